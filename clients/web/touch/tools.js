// What dragging a ball does. A new tool is one more row.
/** @import { Context2D } from '../draw/canvas.js' */
/** @import { Point } from '../draw/geometry.js' */
/** @import { Circle } from '../draw/marks.js' */
/** @import { Command } from '../feed/messages.js' */
/** @import { Picture } from '../feed/playback.js' */
import { clamp } from '../draw/geometry.js';
import { paintGhostBall, paintShotArrow } from '../draw/marks.js';

/** A shot covers its arrow's length in this many ticks, whatever the scene's size and dt. */
const SHOT_TICKS = 30;

/**
 * @typedef {object} Tool Its points are on the table, except in `paint`.
 * @property {(picture: Picture, ball: number, pointer: Point) => Point} target
 * @property {(ctx: Context2D, ball: Circle, target: Point, pixelRatio: number) => void} paint
 * @property {(picture: Picture, ball: number, target: Point) => Command | undefined} command
 */

/** @type {Record<import('../draw/options.js').Values['tool'], Tool>} */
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
