// Stores each ball's latest change of motion, and extrapolates its position and velocity from that.
/** @import { Change, Frame, Motion, StateBall } from './messages.js' */

/**
 * Each ball has seven numbers: the time of its change, then x, y, vx, vy, ax and ay at that time.
 */
const STRIDE = 7;

/** @param {Change} change */
export function isPocketed(change) {
  return change[8] === 1;
}

/** @param {Frame} frame A key frame or a state. */
export function countBalls(frame) {
  return frame.type === 'state' ? frame.balls.length : frame.changes.length;
}

export class Trajectories {
  #numbers = new Float64Array(0);
  /** @type {StateBall[]} */
  #balls = [];

  /** @param {Frame} frame A key frame or a state. */
  replace(frame) {
    const count = countBalls(frame);
    if (count !== this.#balls.length) {
      this.#numbers = new Float64Array(count * STRIDE);
      this.#balls = Array.from({ length: count }, (_, id) => ({ id, x: 0, y: 0, vx: 0, vy: 0 }));
    }
    if (frame.type === 'motion') for (const change of frame.changes) this.#set(frame.t0, change);
    else
      for (const { id, x, y, vx, vy, pocketed } of frame.balls)
        this.#set(frame.t, [id, 0, x, y, vx, vy, 0, 0, pocketed ? 1 : 0]);
  }

  /**
   * @param {number} t0
   * @param {Change} change
   */
  change(t0, change) {
    const ball = this.#balls[change[0]];
    if (!ball) return;
    if (isPocketed(change) && !ball.pocketed) {
      const t = t0 + change[1];
      this.#extrapolate(ball, t);
      ball.drop = { t, x: ball.x, y: ball.y };
    }
    this.#set(t0, change);
  }

  /**
   * Sends each ball in a straight line to its place in a key frame, unless that is across a seam.
   * @param {Motion} frame
   * @param {number} t When the balls set off.
   */
  aimAt({ t: end, width = Infinity, changes }, t) {
    for (const { id, x, y, vx } of this.at(t)) {
      const [dx, dy] = [changes[id][2] - x, changes[id][3] - y];
      this.#set(t, [id, 0, x, y, Math.abs(dx) > width / 2 ? vx : dx / (end - t), dy / (end - t)]);
    }
  }

  /**
   * @param {number} t0
   * @param {Change} change
   */
  #set(t0, change) {
    const ball = this.#balls[change[0]];
    if (isPocketed(change)) ball.pocketed = true;
    else if (ball.pocketed) Object.assign(ball, { pocketed: false, drop: undefined });
    const first = change[0] * STRIDE;
    this.#numbers[first] = t0 + change[1];
    for (let i = 1; i < STRIDE; i++) this.#numbers[first + i] = change[i + 1] ?? 0;
  }

  /**
   * Returns the balls at time `t`. The next call overwrites them.
   * @param {number} t
   */
  at(t) {
    for (const ball of this.#balls) this.#extrapolate(ball, t);
    return this.#balls;
  }

  /**
   * @param {StateBall} ball
   * @param {number} t
   */
  #extrapolate(ball, t) {
    const numbers = this.#numbers;
    const i = ball.id * STRIDE;
    const elapsed = t - numbers[i];
    const dvx = numbers[i + 5] * elapsed;
    const dvy = numbers[i + 6] * elapsed;
    ball.x = numbers[i + 1] + (numbers[i + 3] + dvx / 2) * elapsed;
    ball.y = numbers[i + 2] + (numbers[i + 4] + dvy / 2) * elapsed;
    ball.vx = numbers[i + 3] + dvx;
    ball.vy = numbers[i + 4] + dvy;
  }
}
