// What dragging a ball does. A new tool is one more row.
/** @import { Pen } from '../draw/canvas.js' */
/** @import { Point } from '../draw/geometry.js' */
/** @import { Disc } from '../draw/marks.js' */
/** @import { Command } from '../feed/messages.js' */
/** @import { Picture } from '../feed/playback.js' */
import { clamp } from '../draw/geometry.js';
import { paintGhost, paintShot } from '../draw/marks.js';

/** A shot covers its arrow's length in this many ticks, whatever the scene's size and dt. */
const SHOT_TICKS = 30;

/**
 * @typedef {object} Tool Its points are on the table, except in `paint`.
 * @property {(picture: Picture, ball: number, pointer: Point) => Point} target
 * @property {(pen: Pen, ball: Disc, target: Point, density: number) => void} paint
 * @property {(picture: Picture, ball: number, target: Point) => Command | undefined} command
 */

/** @type {Record<import('../draw/options.js').Values['tool'], Tool>} */
export const TOOLS = {
  shoot: {
    target: (_picture, _ball, pointer) => pointer,
    paint: paintShot,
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
      const place = (value, length) =>
        clamp(Number(value.toFixed(decimals)), radius, length - radius);
      return { x: place(x, width), y: place(y, height) };
    },
    paint: paintGhost,
    command: (_picture, ball, { x, y }) => ({ cmd: 'place', ball, x, y }),
  },
};
