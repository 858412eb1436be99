// What a person can do to the table, by pointer or by key. Points are device pixels on the stage.
/** @import { Context2D } from '../draw/canvas.js' */
/** @import { Point } from '../draw/geometry.js' */
/** @import { Circle } from '../draw/overlays.js' */
/** @import { Renderer } from '../draw/renderer.js' */
/** @import { ViewOptions } from '../draw/view-options.js' */
/** @import { Command, Reply } from '../feed/messages.js' */
/** @import { Picture } from '../feed/playback.js' */
import { SHADED_RADIUS } from '../draw/ball-buffer.js';
import { maxZoom, moveCamera } from '../draw/camera.js';
import { clamp, toCanvas, toTable } from '../draw/geometry.js';
import { paintGhostBall, paintShotArrow } from '../draw/overlays.js';
import { CueShot } from './cue-shot.js';

/**
 * @typedef {object} InteractionDependencies
 * @property {(command: Command) => Promise<Reply>} send Shows a refusal.
 * @property {(command: Command) => Promise<Reply>} request Shows nothing.
 * @property {() => boolean} mayControl
 * @property {() => void} redraw
 *
 * @typedef {object} Drag Its points are on the table.
 * @property {number} ball
 * @property {number} run
 * @property {keyof typeof TOOLS | 'cue'} tool
 * @property {Point} origin Where it was taken.
 * @property {Point} pointer
 */

const CUE_BALL = 0;

export class Interaction {
  #renderer;
  #options;
  #dependencies;
  #cue;
  /** @type {Drag | undefined} */
  #activeDrag;

  /**
   * @param {Renderer} renderer
   * @param {ViewOptions} options
   * @param {InteractionDependencies} dependencies
   */
  constructor(renderer, options, dependencies) {
    this.#renderer = renderer;
    this.#options = options;
    this.#dependencies = dependencies;
    this.#cue = new CueShot(options, dependencies);
  }

  get dragging() {
    return this.#activeDrag !== undefined;
  }

  /** The cue, while a shot is being lined up with it. */
  get cue() {
    return this.#activeDrag?.tool === 'cue' ? this.#cue : undefined;
  }

  /** Where the selected ball is. */
  get selection() {
    const { selected } = this.#options.values;
    return selected === null ? undefined : this.#renderer.lastFrame?.ballBuffer.at(selected);
  }

  get zoomed() {
    return this.#options.values.zoom > 1;
  }

  /**
   * Zooms, and brings what is at `from` to `to`.
   * @param {Point} from
   * @param {Point} to
   */
  panAndZoom(from, to, factor = 1) {
    const { lastFrame } = this.#renderer;
    if (!lastFrame) return;
    const zoomLimit = maxZoom(lastFrame.picture.scene);
    this.#options.set(
      moveCamera(lastFrame.baseView, this.#options.values, { from, to, factor }, zoomLimit),
    );
  }

  /**
   * The ball at a point or within reach of it, and whether a drag from there should take it. In a
   * crowd of specks every point is near one, so a drag pans unless the speck is selected. Where
   * there is nothing to pan, a drag on bare cloth takes the cue, so no finger need hide the ball.
   * @param {Point} point
   * @param {number} tolerance
   */
  hitTest(point, tolerance) {
    const { lastFrame } = this.#renderer;
    const circle = lastFrame?.ballBuffer.nearest(point, tolerance);
    if (!lastFrame || !circle)
      return { ball: null, draggable: !this.zoomed && this.#toolFor(CUE_BALL) === 'cue' };
    const tiny =
      circle.r <= SHADED_RADIUS * lastFrame.view.pixelRatio && lastFrame.ballBuffer.count > 100;
    const draggable =
      this.#dependencies.mayControl() && (!tiny || circle.id === this.#options.values.selected);
    return { ball: circle.id, draggable };
  }

  /** @param {number | null} ball */
  select(ball) {
    this.cancelDrag();
    this.#options.set({ selected: ball });
  }

  /**
   * Selects the next ball or the one before, and brings it into view.
   * @param {1 | -1} step
   * @param {Point} centre
   */
  selectNext(step, centre) {
    const ballBuffer = this.#renderer.lastFrame?.ballBuffer;
    if (!ballBuffer?.count) return;
    const from = this.#options.values.selected ?? (step > 0 ? -1 : 0);
    const ball = (from + step + ballBuffer.count) % ballBuffer.count;
    this.select(ball);
    this.panAndZoom(ballBuffer.at(ball), centre);
  }

  /**
   * Takes a ball with the tool that suits it. Nothing is sent until `finishDrag`.
   * @param {number | null} chosen On cloth, none means the cue ball.
   * @param {Point} [pressed] Where, if by a pointer.
   */
  startDrag(chosen = this.#options.values.selected, pressed = undefined) {
    const { lastFrame } = this.#renderer;
    const ball = chosen ?? CUE_BALL;
    const tool = this.#toolFor(ball);
    if (!lastFrame || !tool || (chosen === null && lastFrame.picture.scene.model !== 'cloth'))
      return;
    const { scene, balls } = lastFrame.picture;
    // By keys, a ball from the tray starts in the open, not at the pocket into which it fell.
    const { x, y } = balls[ball].pocketed
      ? { x: scene.width / 4, y: scene.height / 2 }
      : balls[ball];
    const origin = chosen === null && pressed ? toTable(lastFrame.view, pressed) : { x, y };
    this.#activeDrag = { ball, run: scene.run, tool, origin, pointer: origin };
    this.#renderer.overlay = (ctx, frame) => {
      if (this.#currentDrag()?.tool === 'cue') return this.#cue.paint(ctx, frame, ball);
      const toolTarget = this.#toolTarget();
      toolTarget?.tool.paint(
        ctx,
        frame.ballBuffer.at(ball),
        toCanvas(frame.view, toolTarget.target),
        frame.view.pixelRatio,
      );
    };
  }

  /** @param {(from: Point) => Point} move Where the held ball is now to be aimed. */
  drag(move) {
    const [activeDrag, lastFrame] = [this.#currentDrag(), this.#renderer.lastFrame];
    if (!activeDrag || !lastFrame) return;
    const { x, y } = (activeDrag.pointer = toTable(
      lastFrame.view,
      move(toCanvas(lastFrame.view, activeDrag.pointer)),
    ));
    this.cue?.pull(
      { x: x - activeDrag.origin.x, y: y - activeDrag.origin.y },
      lastFrame.picture.scene,
      activeDrag.ball,
    );
    this.#dependencies.redraw();
  }

  finishDrag() {
    const activeDrag = this.#currentDrag();
    if (activeDrag) this.cue?.strike(activeDrag.ball);
    const toolTarget = this.#toolTarget();
    const command = toolTarget?.tool.command(
      toolTarget.picture,
      toolTarget.ball,
      toolTarget.target,
    );
    this.cancelDrag();
    if (command) this.#dependencies.send(command);
  }

  /** Lets go, and sends nothing. */
  cancelDrag() {
    this.#activeDrag = this.#renderer.overlay = undefined;
    this.#cue.clearPreview();
    this.#dependencies.redraw();
  }

  /**
   * @param {number} ball
   * @returns {Drag['tool'] | undefined} Nothing if it cannot be taken.
   */
  #toolFor(ball) {
    const picture = this.#renderer.lastFrame?.picture;
    if (!picture?.balls[ball] || !this.#dependencies.mayControl()) return undefined;
    if (picture.balls[ball].pocketed) return 'move';
    const { tool } = this.#options.values;
    return tool === 'shoot' && picture.scene.model === 'cloth' ? 'cue' : tool;
  }

  /** Nothing once a new run has begun, since its ball of that id is another ball. */
  #currentDrag() {
    return this.#renderer.lastFrame?.picture.scene.run === this.#activeDrag?.run
      ? this.#activeDrag
      : undefined;
  }

  #toolTarget() {
    const [activeDrag, picture] = [this.#currentDrag(), this.#renderer.lastFrame?.picture];
    if (!activeDrag || !picture || activeDrag.tool === 'cue') return undefined;
    const tool = TOOLS[activeDrag.tool];
    return {
      picture,
      ball: activeDrag.ball,
      tool,
      target: tool.target(picture, activeDrag.ball, activeDrag.pointer),
    };
  }
}

// What dragging a ball does. A new tool is one more row.

/** A shot covers its arrow's length in this many ticks, whatever the scene's size and dt. */
const SHOT_TICKS = 30;

/**
 * @typedef {object} Tool Its points are on the table, except in `paint`.
 * @property {(picture: Picture, ball: number, pointer: Point) => Point} target
 * @property {(ctx: Context2D, ball: Circle, target: Point, pixelRatio: number) => void} paint
 * @property {(picture: Picture, ball: number, target: Point) => Command | undefined} command
 */

/** @type {Record<import('../draw/view-options.js').Values['tool'], Tool>} */
export const TOOLS = {
  shoot: {
    target: (_picture, _ball, pointer) => pointer,
    paint: paintShotArrow,
    command({ scene, state, balls }, ball, target) {
      const [x, y] = [target.x - balls[ball].x, target.y - balls[ball].y];
      if (Math.hypot(x, y) <= scene.balls[ball].radius) return undefined;
      const time = SHOT_TICKS * state.dt;
      return { cmd: 'shoot', ball, vx: x / time, vy: y / time };
    },
  },
  move: {
    target({ scene: { width, height, balls } }, ball, { x, y }) {
      const { radius } = balls[ball];
      // A pointer is no finer than a hundredth of a radius, and a refusal repeats these numbers.
      const decimals = clamp(Math.ceil(2 - Math.log10(radius)), 0, 100);
      /** @type {(value: number, length: number) => number} */
      const snap = (value, length) =>
        clamp(Number(value.toFixed(decimals)), radius, length - radius);
      return { x: snap(x, width), y: snap(y, height) };
    },
    paint: paintGhostBall,
    command: (_picture, ball, { x, y }) => ({ cmd: 'place', ball, x, y }),
  },
};
