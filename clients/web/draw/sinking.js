// Where a pocketed ball is drawn: on its way down the hole, and then in the tray.
/** @import { Scene, StateBall } from '../feed/messages.js' */
/** @import { Tray } from './geometry.js' */

/** How long a ball takes to sink from sight, in simulated seconds. */
const SINK_S = 0.35;

/**
 * @param {Scene} scene
 * @param {Tray} tray
 * @param {StateBall} ball
 * @param {number} since The time since it dropped.
 * @returns {{x: number, y: number, size: number}} `size` is 1 at the height of the cloth.
 */
export function pocketedPlace({ outline }, tray, { id, x, y }, since) {
  const pockets = outline?.pockets ?? [];
  if (since >= SINK_S || pockets.length === 0)
    return { x: tray.left + id * tray.pitch, y: tray.y, size: 1 };
  const away = (/** @type {number[]} */ pocket) => Math.hypot(pocket[0] - x, pocket[1] - y);
  const [toX, toY] = pockets.reduce((best, pocket) => (away(pocket) < away(best) ? pocket : best));
  const share = since / SINK_S;
  const inward = 1 - (1 - share) ** 3;
  return { x: x + (toX - x) * inward, y: y + (toY - y) * inward, size: 1 - 0.75 * share ** 2 };
}
