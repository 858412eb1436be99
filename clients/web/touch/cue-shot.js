// The cue, and a shot that the user is lining up with it on cloth. Nothing changes on the table
// until `strike`.
/** @import { Context2D } from '../draw/canvas.js' */
/** @import { Point } from '../draw/geometry.js' */
/** @import { RenderedFrame } from '../draw/renderer.js' */
/** @import { ViewOptions } from '../draw/view-options.js' */
/** @import { Scene } from '../feed/messages.js' */
/** @import { Press, Tool } from './tool.js' */
/** @import { ToolDependencies } from './tools.js' */
import { SHADED_RADIUS } from '../draw/ball-buffer.js';
import { clamp } from '../draw/geometry.js';
import { paintCue, paintPredictedPaths, paintShotLabel } from '../draw/overlays.js';
import { ShotPreview } from '../feed/shot-preview.js';
import { beginPlacing } from './ball-tools.js';

/**
 * A shot's speed, in m/s. It grows with the square of the pull, which gives fine control of gentle
 * shots.
 */
const SPEED = { min: 0.05, initial: 2, max: 12 };
/**
 * The shortest pull that shoots, and the pull that gives full speed. They are in ball radii, at the
 * size that a ball has on screen without zoom.
 */
const PULL = { min: 1.5, max: 26 };
/**
 * For measuring a pull, a ball's radius counts as at least about this many CSS pixels. This lets a
 * finger set the speed accurately on a small screen.
 */
const MIN_RADIUS = 8;
const CUE_BALL = 0;

/**
 * @param {ViewOptions} options
 * @param {ToolDependencies} dependencies
 * @returns {Tool}
 */
export function createCueTool(options, dependencies) {
  const shot = new CueShot(options, dependencies);
  return {
    suits: ({ model }) => model === 'cloth',
    begin(press) {
      const { balls } = press.frame.picture;
      const ball = ballToPlay(press, options);
      if (ball === undefined || !balls[ball]) return undefined;
      const onBareCloth = press.ball === null ? press.point : undefined;
      if (balls[ball].pocketed)
        return onBareCloth ? undefined : beginPlacing({ ...press, ball }, dependencies.send);
      const origin = onBareCloth ?? { ...balls[ball] };
      return {
        ball,
        origin,
        move: ({ x, y }, { picture }) =>
          shot.pull({ x: x - origin.x, y: y - origin.y }, picture.scene, ball),
        adjust: (degrees, factor) => shot.adjust(degrees, factor),
        paint: (ctx, _pointer, frame) => shot.paint(ctx, frame, ball),
        finish: () => shot.strike(ball),
        release: () => shot.clearPreview(),
      };
    },
  };
}

/**
 * Returns the ball that a press is meant for. Without zoom there is nothing to pan, so a drag on
 * bare cloth aims the cue ball, and the finger need not cover it. Among many tiny balls every point
 * is near one, so only the selected one can be played.
 * @param {Press} press
 * @param {ViewOptions} options
 */
function ballToPlay({ frame: { ballBuffer, view }, point, ball }, { values }) {
  if (ball === null) return point && values.zoom > 1 ? undefined : CUE_BALL;
  const tiny = ballBuffer.at(ball).r <= SHADED_RADIUS * view.pixelRatio && ballBuffer.count > 100;
  return tiny && ball !== values.selected ? undefined : ball;
}

class CueShot {
  #options;
  #dependencies;
  #preview;
  #aim = 0;
  /** It is 0 while the pull is too short to count as a shot. */
  #speed = SPEED.initial;

  /**
   * @param {ViewOptions} options
   * @param {ToolDependencies} dependencies
   */
  constructor(options, dependencies) {
    this.#options = options;
    this.#dependencies = dependencies;
    this.#preview = new ShotPreview(dependencies.request, dependencies.redraw);
  }

  /**
   * @param {Point} back The vector from the drag's start to the pointer, in table coordinates.
   * @param {Scene} scene
   * @param {number} ball
   */
  pull({ x, y }, { width, balls }, ball) {
    const pixel = width / Math.min(innerWidth, innerHeight);
    const unit =
      Math.max(balls[ball].radius, width / 100, MIN_RADIUS * pixel) / this.#options.values.zoom;
    const fraction = (Math.hypot(x, y) / unit - PULL.min) / (PULL.max - PULL.min);
    this.#aim = (Math.atan2(-y, -x) * 180) / Math.PI;
    this.#speed = fraction > 0 ? clamp(SPEED.max * fraction ** 2, SPEED.min, SPEED.max) : 0;
  }

  /**
   * @param {number} degrees The angle to turn by, anticlockwise.
   * @param {number} factor The factor to multiply the speed by.
   */
  adjust(degrees, factor) {
    this.#aim += degrees;
    this.#speed = clamp((this.#speed || SPEED.initial) * factor, SPEED.min, SPEED.max);
  }

  /**
   * @param {Context2D} ctx
   * @param {RenderedFrame} frame
   * @param {number} ball
   */
  paint(ctx, { picture, view, ballBuffer }, ball) {
    const shot = this.#shot(ball);
    const layout = picture.balls.reduce((sum, { x, y }) => sum + x + Math.PI * y, 0);
    if (shot.speed > 0) this.#preview.update(shot, layout);
    else this.#preview.clear();
    if (this.#preview.prediction)
      paintPredictedPaths(ctx, view, ballBuffer, this.#preview.prediction);
    const circle = ballBuffer.at(ball);
    const gap = circle.r * (0.3 + 9 * Math.sqrt(shot.speed / SPEED.max));
    paintCue(ctx, circle, shot.aim, gap, shot.side);
    const label = `${shot.speed.toFixed(2)} m/s, ${shot.aim.toFixed(1)}°`;
    if (shot.speed > 0) paintShotLabel(ctx, circle, label, view.pixelRatio);
  }

  /** @param {number} ball */
  async strike(ball) {
    if (this.#speed === 0) return;
    const { ok, running } = await this.#dependencies.send({ cmd: 'shoot', ...this.#shot(ball) });
    if (ok && !running) await this.#dependencies.send({ cmd: 'start' });
  }

  clearPreview() {
    this.#preview.clear();
  }

  /** @param {number} ball */
  #shot(ball) {
    const { follow, side } = this.#options.values;
    return { ball, aim: ((this.#aim % 360) + 360) % 360, speed: this.#speed, follow, side };
  }
}
