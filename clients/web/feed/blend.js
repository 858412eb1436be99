// Where the balls are between two states.
/** @import { Scene, State, StateBall } from './messages.js' */

/** How far, in radii, a path with one bounce may miss the later state and still be believed. */
const TOLERANCE = 0.05;

/**
 * Writes into `out` the balls at `share` (0 to 1) of the way from one state to the next.
 * @param {Scene} scene
 * @param {State} from
 * @param {State} to
 * @param {number} share
 * @param {StateBall[]} out One for each ball.
 */
export function blend(scene, from, to, share, out) {
  const span = to.t - from.t;
  const across = Math.min(scene.width, scene.height);
  for (let id = 0; id < out.length; id++) {
    const { radius } = scene.balls[id];
    const a = from.balls[id];
    const b = to.balls[id];
    const ball = out[id];
    const bounce = bounceTime(a, b, span, radius);
    if (bounce >= 0) {
      if (share * span < bounce) coast(a, share * span, ball);
      else coast(b, (share - 1) * span, ball);
    } else {
      coast(share < 0.5 ? a : b, 0, ball);
      // A ball that may have crossed the table and come back has no path worth guessing.
      if ((a.vx ** 2 + a.vy ** 2) * span ** 2 < across ** 2 || sameVelocity(a, b)) {
        ball.x = a.x + (b.x - a.x) * share;
        ball.y = a.y + (b.y - a.y) * share;
      }
    }
    ball.x = Math.min(Math.max(ball.x, radius), scene.width - radius);
    ball.y = Math.min(Math.max(ball.y, radius), scene.height - radius);
  }
}

/**
 * @param {StateBall} a
 * @param {StateBall} b
 */
function sameVelocity(a, b) {
  return a.vx === b.vx && a.vy === b.vy;
}

/**
 * How long after `a` the line that leaves it meets the line that reaches `b`, or -1 if a single
 * bounce does not explain the two.
 * @param {StateBall} a
 * @param {StateBall} b
 * @param {number} span
 * @param {number} radius
 */
function bounceTime(a, b, span, radius) {
  if (sameVelocity(a, b)) return -1;
  const dvx = a.vx - b.vx;
  const dvy = a.vy - b.vy;
  const dx = b.x - b.vx * span - a.x;
  const dy = b.y - b.vy * span - a.y;
  const time = Math.min(Math.max((dx * dvx + dy * dvy) / (dvx ** 2 + dvy ** 2), 0), span);
  const missSquared = (dx - dvx * time) ** 2 + (dy - dvy * time) ** 2;
  return missSquared <= (TOLERANCE * radius) ** 2 ? time : -1;
}

/**
 * @param {StateBall} ball
 * @param {number} time
 * @param {StateBall} out
 */
function coast(ball, time, out) {
  out.x = ball.x + ball.vx * time;
  out.y = ball.y + ball.vy * time;
  out.vx = ball.vx;
  out.vy = ball.vy;
}
