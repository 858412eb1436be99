// What a person can do to the table, by pointer or by key. Points are device pixels on the stage.
/** @import { Point } from '../draw/geometry.js' */
/** @import { ViewOptions } from '../draw/options.js' */
/** @import { Stage } from '../draw/stage.js' */
/** @import { Command } from '../feed/messages.js' */
import { deepestZoom, moved } from '../draw/camera.js';
import { SHADED_RADIUS } from '../draw/discs.js';
import { toCanvas, toTable } from '../draw/geometry.js';
import { TOOLS } from './tools.js';

/** @typedef {{send: (command: Command) => unknown, mayControl: () => boolean, redraw: () => void}} Page */

export class Hand {
  #stage;
  #options;
  #page;
  /** @type {{ball: number, run: number, pointer: Point} | undefined} `pointer` is on the table. */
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
  }

  get holding() {
    return this.#held !== undefined;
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
   * crowd of specks every point is near one, so a drag pans unless the speck is selected.
   * @param {Point} point
   * @param {number} reach
   */
  find(point, reach) {
    const { shown } = this.#stage;
    const disc = shown?.discs.nearest(point, reach);
    if (!shown || !disc) return { ball: null, takes: false };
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
   * Takes a ball with the present tool. Nothing is sent until `release`.
   * @param {number | null} ball
   */
  take(ball = this.#options.values.selected) {
    const picture = this.#stage.shown?.picture;
    if (ball === null || !picture?.balls[ball] || !this.#page.mayControl()) return;
    const { x, y } = picture.balls[ball];
    this.#held = { ball, run: picture.scene.run, pointer: { x, y } };
    this.#stage.overlay = (pen, { view, discs }) => {
      const aim = this.#aim();
      aim?.tool.paint(pen, discs.at(ball), toCanvas(view, aim.target), view.density);
    };
  }

  /** @param {(from: Point) => Point} move Where the held ball is now to be aimed. */
  drag(move) {
    const view = this.#stage.shown?.view;
    if (!this.#held || !view) return;
    this.#held.pointer = toTable(view, move(toCanvas(view, this.#held.pointer)));
    this.#page.redraw();
  }

  release() {
    const aim = this.#aim();
    const command = aim?.tool.command(aim.picture, aim.ball, aim.target);
    this.drop();
    if (command) this.#page.send(command);
  }

  /** Lets go, and sends nothing. */
  drop() {
    this.#held = this.#stage.overlay = undefined;
    this.#page.redraw();
  }

  /** Nothing once a new run has begun, since its ball of that id is another ball. */
  #aim() {
    const picture = this.#stage.shown?.picture;
    if (!this.#held || picture?.scene.run !== this.#held.run) return undefined;
    const { ball, pointer } = this.#held;
    const tool = TOOLS[this.#options.values.tool];
    return { picture, ball, tool, target: tool.target(picture, ball, pointer) };
  }
}
