// What a person can do to the table, by pointer or by key. Points are device pixels on the stage.
/** @import { Point } from '../draw/geometry.js' */
/** @import { ViewOptions } from '../draw/options.js' */
/** @import { Stage } from '../draw/stage.js' */
/** @import { Command, Reply } from '../feed/messages.js' */
import { deepestZoom, moved } from '../draw/camera.js';
import { SHADED_RADIUS } from '../draw/discs.js';
import { toCanvas, toTable } from '../draw/geometry.js';
import { Cue } from './cue.js';
import { TOOLS } from './tools.js';

/**
 * @typedef {object} Page
 * @property {(command: Command) => Promise<Reply>} send Shows a refusal.
 * @property {(command: Command) => Promise<Reply>} ask Shows nothing.
 * @property {() => boolean} mayControl
 * @property {() => void} redraw
 *
 * @typedef {object} Held Its points are on the table.
 * @property {number} ball
 * @property {number} run
 * @property {keyof typeof TOOLS | 'cue'} tool
 * @property {Point} grip Where it was taken.
 * @property {Point} pointer
 */

const CUE_BALL = 0;

export class Hand {
  #stage;
  #options;
  #page;
  #cue;
  /** @type {Held | undefined} */
  #held;

  /**
   * @param {Stage} stage
   * @param {ViewOptions} options
   * @param {Page} page
   */
  constructor(stage, options, page) {
    this.#stage = stage;
    this.#options = options;
    this.#page = page;
    this.#cue = new Cue(options, page);
  }

  get holding() {
    return this.#held !== undefined;
  }

  /** The cue, while a shot is being lined up with it. */
  get cue() {
    return this.#held?.tool === 'cue' ? this.#cue : undefined;
  }

  /** Where the selected ball is. */
  get selection() {
    const { selected } = this.#options.values;
    return selected === null ? undefined : this.#stage.shown?.discs.at(selected);
  }

  get zoomed() {
    return this.#options.values.zoom > 1;
  }

  /**
   * Zooms, and brings what is at `from` to `to`.
   * @param {Point} from
   * @param {Point} to
   */
  look(from, to, factor = 1) {
    const { shown } = this.#stage;
    if (!shown) return;
    const deepest = deepestZoom(shown.picture.scene);
    this.#options.set(moved(shown.whole, this.#options.values, { from, to, factor }, deepest));
  }

  /**
   * The ball at a point or within reach of it, and whether a drag from there should take it. In a
   * crowd of specks every point is near one, so a drag pans unless the speck is selected. Where
   * there is nothing to pan, a drag on bare cloth takes the cue, so no finger need hide the ball.
   * @param {Point} point
   * @param {number} reach
   */
  find(point, reach) {
    const { shown } = this.#stage;
    const disc = shown?.discs.nearest(point, reach);
    if (!shown || !disc)
      return { ball: null, takes: !this.zoomed && this.#toolFor(CUE_BALL) === 'cue' };
    const speck = disc.r <= SHADED_RADIUS * shown.view.density && shown.discs.count > 100;
    const takes = this.#page.mayControl() && (!speck || disc.id === this.#options.values.selected);
    return { ball: disc.id, takes };
  }

  /** @param {number | null} ball */
  select(ball) {
    this.drop();
    this.#options.set({ selected: ball });
  }

  /**
   * Selects the next ball or the one before, and brings it into view.
   * @param {1 | -1} step
   * @param {Point} centre
   */
  selectNext(step, centre) {
    const discs = this.#stage.shown?.discs;
    if (!discs?.count) return;
    const from = this.#options.values.selected ?? (step > 0 ? -1 : 0);
    const ball = (from + step + discs.count) % discs.count;
    this.select(ball);
    this.look(discs.at(ball), centre);
  }

  /**
   * Takes a ball with the tool that suits it. Nothing is sent until `release`.
   * @param {number | null} chosen On cloth, none means the cue ball.
   * @param {Point} [pressed] Where, if by a pointer.
   */
  take(chosen = this.#options.values.selected, pressed = undefined) {
    const { shown } = this.#stage;
    const ball = chosen ?? CUE_BALL;
    const tool = this.#toolFor(ball);
    if (!shown || !tool || (chosen === null && shown.picture.scene.model !== 'cloth')) return;
    const { scene, balls } = shown.picture;
    // By keys, a ball from the tray starts in the open, not at the pocket into which it fell.
    const { x, y } = balls[ball].pocketed
      ? { x: scene.width / 4, y: scene.height / 2 }
      : balls[ball];
    const grip = chosen === null && pressed ? toTable(shown.view, pressed) : { x, y };
    this.#held = { ball, run: scene.run, tool, grip, pointer: grip };
    this.#stage.overlay = (pen, now) => {
      if (this.#current()?.tool === 'cue') return this.#cue.paint(pen, now, ball);
      const aim = this.#aim();
      aim?.tool.paint(pen, now.discs.at(ball), toCanvas(now.view, aim.target), now.view.density);
    };
  }

  /** @param {(from: Point) => Point} move Where the held ball is now to be aimed. */
  drag(move) {
    const [held, shown] = [this.#current(), this.#stage.shown];
    if (!held || !shown) return;
    const { x, y } = (held.pointer = toTable(shown.view, move(toCanvas(shown.view, held.pointer))));
    this.cue?.pull({ x: x - held.grip.x, y: y - held.grip.y }, shown.picture.scene, held.ball);
    this.#page.redraw();
  }

  release() {
    const held = this.#current();
    if (held) this.cue?.strike(held.ball);
    const aim = this.#aim();
    const command = aim?.tool.command(aim.picture, aim.ball, aim.target);
    this.drop();
    if (command) this.#page.send(command);
  }

  /** Lets go, and sends nothing. */
  drop() {
    this.#held = this.#stage.overlay = undefined;
    this.#cue.putDown();
    this.#page.redraw();
  }

  /**
   * @param {number} ball
   * @returns {Held['tool'] | undefined} Nothing if it cannot be taken.
   */
  #toolFor(ball) {
    const picture = this.#stage.shown?.picture;
    if (!picture?.balls[ball] || !this.#page.mayControl()) return undefined;
    if (picture.balls[ball].pocketed) return 'move';
    const { tool } = this.#options.values;
    return tool === 'shoot' && picture.scene.model === 'cloth' ? 'cue' : tool;
  }

  /** Nothing once a new run has begun, since its ball of that id is another ball. */
  #current() {
    return this.#stage.shown?.picture.scene.run === this.#held?.run ? this.#held : undefined;
  }

  #aim() {
    const [held, picture] = [this.#current(), this.#stage.shown?.picture];
    if (!held || !picture || held.tool === 'cue') return undefined;
    const tool = TOOLS[held.tool];
    return {
      picture,
      ball: held.ball,
      tool,
      target: tool.target(picture, held.ball, held.pointer),
    };
  }
}
