// From a message's text to one of the shapes of messages.js. What is damaged is dropped here, since
// one NaN in the player's clock or paths would outlast the message that brought it.
/** @import { Message, MotionHead } from './messages.js' */

/** Beyond anything that a table gives, and yet so small that playing it cannot overflow. */
const GREATEST = 1e90;
const SHORT_ROW = 6;

/** @param {unknown} value */
const isNumber = (value) => typeof value === 'number' && Math.abs(value) <= GREATEST;
/** @param {any} value */
const isPositive = (value) => isNumber(value) && value > 0;
/**
 * @param {any} list
 * @param {(item: any, index: number) => boolean} test
 */
const all = (list, test) => Array.isArray(list) && list.every(test);
/** @param {any} row */
const isRow = (row) => all(row, isNumber);

/** @param {any} frame */
function hasStatus({ run, tick, t, dt, at, stats }) {
  return isRow([run, tick, t, dt, at, stats?.energy, stats?.collisions, stats?.wall_hits]);
}

/** @param {any} head */
const isHead = (head) => hasStatus(head) && isRow([head.t0, head.delay]);

/** @type {Record<string, (message: any) => boolean>} */
const CHECKS = {
  scene: ({ run, width, height, n, outline, balls }) =>
    isNumber(run) &&
    all([width, height], isPositive) &&
    (outline === undefined || (all(outline?.cushions, isRow) && all(outline.pockets, isRow))) &&
    all(balls, (ball, id) => ball?.id === id && isPositive(ball.radius) && isPositive(ball.mass)) &&
    balls.length === n,
  state: (state) =>
    hasStatus(state) &&
    all(state.balls, (ball, id) => ball?.id === id && isRow([ball.x, ball.y, ball.vx, ball.vy])),
  motion: (motion) =>
    isHead(motion) &&
    all(
      motion.changes,
      (row, id) => isRow(row) && row.length >= SHORT_ROW && (!motion.key || row[0] === id),
    ),
  pace: ({ hz, tick_hz }) => isRow([hz, tick_hz]),
  reply: ({ now }) => now === undefined || isNumber(now),
};

/** @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} text
 * @returns {Message | undefined} A type from a later release passes unchecked.
 */
export function readMessage(text) {
  const message = parse(text);
  if (typeof message?.type !== 'string') return undefined;
  return !Object.hasOwn(CHECKS, message.type) || CHECKS[message.type](message)
    ? message
    : undefined;
}

/**
 * All of a `motion` message but its changes, which come last.
 * @param {string} text
 * @returns {MotionHead | undefined}
 */
export function readMotionHead(text) {
  if (!text.startsWith('{"type":"motion"')) return undefined;
  const head = parse(`${text.slice(0, text.indexOf(',"changes":'))}}`);
  return head && isHead(head) ? head : undefined;
}
