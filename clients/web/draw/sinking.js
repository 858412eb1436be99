// Where a pocketed ball is drawn: on its way down the hole, and then in the tray.
/** @import { StateBall, Status } from '../feed/messages.js' */
/** @import { Tray } from './geometry.js' */

/** How long a ball takes to sink from sight, in simulated seconds. */
const DROP_SECONDS = 0.35;

/**
 * @param {Tray} tray
 * @param {StateBall} ball At the centre of its pocket.
 * @param {Status} state If the table has stopped, no ball is left hanging.
 * @returns {{x: number, y: number, size: number}} `size` is 1 at the height of the cloth.
 */
export function pocketedPosition(tray, { id, x, y, drop }, { t, running }) {
  if (!drop || !running || t < drop.t || t >= drop.t + DROP_SECONDS)
    return { x: tray.left + id * tray.pitch, y: tray.y, size: 1 };
  const progress = (t - drop.t) / DROP_SECONDS;
  const left = (1 - progress) ** 3;
  return { x: x + (drop.x - x) * left, y: y + (drop.y - y) * left, size: 1 - 0.75 * progress ** 2 };
}
