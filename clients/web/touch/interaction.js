// What a user can do on the table, by pointer or by key: pan, zoom, select a ball, and drag one to
// shoot or move it. Points are in device pixels on the canvas unless a comment says otherwise.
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
 * @property {(command: Command) => Promise<Reply>} send Sends a command, and shows a notice if it
 *   is refused.
 * @property {(command: Command) => Promise<Reply>} request Sends a command, and shows no notice.
 * @property {() => boolean} mayControl
 * @property {() => void} redraw
 *
 * @typedef {object} Drag A drag in progress. Its points are in table coordinates.
 * @property {number} ball
 * @property {number} run
 * @property {keyof typeof TOOLS | 'cue'} tool
 * @property {Point} origin Where the drag began.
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

  /** The selected ball's position on the canvas. */
  get selection() {
    const { selected } = this.#options.values;
    return selected === null ? undefined : this.#renderer.lastFrame?.ballBuffer.at(selected);
  }

  get zoomed() {
    return this.#options.values.zoom > 1;
  }

  /**
   * Zooms by `factor`, and pans so that the point `from` moves to `to`.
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
   * Returns the ball within `tolerance` of a point, and whether a drag from there acts on a ball
   * instead of panning. Among many tiny balls every point is near one, so only the selected one can
   * be dragged. Without zoom there is nothing to pan, so a drag on bare cloth aims the cue ball,
   * and the finger need not cover it.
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
   * Selects the next or the previous ball, and pans to it.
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
   * Starts to drag a ball with the tool that suits it. Nothing is sent until `finishDrag`.
   * @param {number | null} chosen On cloth, null means the cue ball.
   * @param {Point} [pressed] Where the pointer went down. It is left out for a drag by keys.
   */
  startDrag(chosen = this.#options.values.selected, pressed = undefined) {
    const { lastFrame } = this.#renderer;
    const ball = chosen ?? CUE_BALL;
    const tool = this.#toolFor(ball);
    if (!lastFrame || !tool || (chosen === null && lastFrame.picture.scene.model !== 'cloth'))
      return;
    const { scene, balls } = lastFrame.picture;
    // When keys drag a pocketed ball, it starts on the open cloth and not at its pocket.
    const { x, y } = balls[ball].pocketed
      ? { x: scene.width / 4, y: scene.height / 2 }
      : balls[ball];
    const origin = chosen === null && pressed ? toTable(lastFrame.view, pressed) : { x, y };
    this.#activeDrag = { ball, run: scene.run, tool, origin, pointer: origin };
    this.#renderer.overlay = (ctx, frame) => {
      if (this.#currentDrag()?.tool === 'cue') return this.#cue.paint(ctx, frame, ball);
      const action = this.#toolAction();
      action?.tool.paint(
        ctx,
        frame.ballBuffer.at(ball),
        toCanvas(frame.view, action.target),
        frame.view.pixelRatio,
      );
    };
  }

  /**
   * @param {(from: Point) => Point} move Given the drag's current position, returns its new one.
   */
  drag(move) {
    const [activeDrag, lastFrame] = [this.#currentDrag(), this.#renderer.lastFrame];
    if (!activeDrag || !lastFrame) return;
    const { view, picture } = lastFrame;
    const { origin, ball } = activeDrag;
    const pointer = toTable(view, move(toCanvas(view, activeDrag.pointer)));
    activeDrag.pointer = pointer;
    this.cue?.pull({ x: pointer.x - origin.x, y: pointer.y - origin.y }, picture.scene, ball);
    this.#dependencies.redraw();
  }

  finishDrag() {
    const activeDrag = this.#currentDrag();
    if (activeDrag) this.cue?.strike(activeDrag.ball);
    const action = this.#toolAction();
    const command = action?.tool.command(action.picture, action.ball, action.target);
    this.cancelDrag();
    if (command) this.#dependencies.send(command);
  }

  /** Ends the drag without sending a command. */
  cancelDrag() {
    this.#activeDrag = this.#renderer.overlay = undefined;
    this.#cue.clearPreview();
    this.#dependencies.redraw();
  }

  /**
   * @param {number} ball
   * @returns {Drag['tool'] | undefined} Undefined if the ball cannot be dragged.
   */
  #toolFor(ball) {
    const picture = this.#renderer.lastFrame?.picture;
    if (!picture?.balls[ball] || !this.#dependencies.mayControl()) return undefined;
    if (picture.balls[ball].pocketed) return 'move';
    const { tool } = this.#options.values;
    return tool === 'shoot' && picture.scene.model === 'cloth' ? 'cue' : tool;
  }

  /** Returns the drag, unless a new run has begun, in which the same id means a different ball. */
  #currentDrag() {
    return this.#renderer.lastFrame?.picture.scene.run === this.#activeDrag?.run
      ? this.#activeDrag
      : undefined;
  }

  /** Returns the tool and target of the current drag, unless there is none or it uses the cue. */
  #toolAction() {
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

/** A shot travels the length of its arrow in this many ticks, whatever the scene's size and dt. */
const SHOT_TICKS = 30;

/**
 * @typedef {object} Tool Defines what dragging a ball does; a new tool is one more entry in
 *   `TOOLS`. Its points are in table coordinates, except in `paint`.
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
      // The position is rounded to about a hundredth of a radius. A pointer is no more precise than
      // that, and a refusal shows these numbers to the user.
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
