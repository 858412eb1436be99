// Chooses the balls that get a trail or an arrow, when there are too many for all to have one.
/** @import { StateBall } from '../feed/messages.js' */
/** @import { View } from './geometry.js' */
import { toTable } from './geometry.js';

/** @typedef {{x0: number, y0: number, x1: number, y1: number}} Region In table coordinates. */

/** @type {Region} */
export const EVERYWHERE = { x0: -Infinity, y0: -Infinity, x1: Infinity, y1: Infinity };
/** Balls this near to a region, as a share of its size, may draw into it, so they are sampled too. */
const MARGIN = 0.15;
/** The multiples of this number spread evenly between whole numbers, in any range of ids. */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/**
 * Returns the part of the table's plane that a canvas shows.
 * @param {View} view
 * @param {{width: number, height: number}} canvas
 * @returns {Region}
 */
export function regionInSight(view, { width, height }) {
  const [a, b] = [toTable(view, { x: 0, y: 0 }), toTable(view, { x: width, y: height })];
  const [x0, x1] = [Math.min(a.x, b.x), Math.max(a.x, b.x)];
  return { x0, x1, y0: Math.min(a.y, b.y), y1: Math.max(a.y, b.y) };
}

/**
 * @param {Region} region
 * @param {{x: number, y: number}} point
 */
export function contains({ x0, y0, x1, y1 }, { x, y }) {
  return x >= x0 && x <= x1 && y >= y0 && y <= y1;
}

/**
 * Samples the balls in and near a region, so that about `limit` of those in it are chosen. A ball's
 * rank depends on its id alone, so the sample changes little from one frame to the next.
 * @param {StateBall[]} balls
 * @param {Region} region
 * @param {number} limit
 * @returns {{sampled: StateBall[], share: number}} `share` is the part of the balls that is chosen.
 */
export function sampleBalls(balls, region, limit) {
  let count = 0;
  for (const ball of balls) if (contains(region, ball)) count++;
  const share = Math.min(1, limit / count);
  const { x0, y0, x1, y1 } = region;
  const [dx, dy] = [MARGIN * (x1 - x0), MARGIN * (y1 - y0)];
  const near = { x0: x0 - dx, y0: y0 - dy, x1: x1 + dx, y1: y1 + dy };
  const sampled = balls.filter((ball) => {
    const multiple = ball.id * GOLDEN_RATIO;
    return multiple - Math.floor(multiple) < share && contains(near, ball);
  });
  return { sampled, share };
}
