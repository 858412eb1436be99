// Asks the server where a shot would go, one request at a time, and turns the answer into curves.
/** @import { Change, Command, Reply } from './messages.js' */
import { isPocketed } from './paths.js';

/** Paths are shown for the ball that is struck and this many others, the first to change course. */
const OBJECT_BALLS = 2;

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{id: number, arcs: Point[][], end: Point}} Track Each arc is a quadratic Bézier curve.
 * @typedef {{tracks: Track[], contact?: Point}} Forecast The struck ball's track is the first, and
 *   `contact` is where it is when it first meets another.
 */

export class Preview {
  /** @type {Forecast | undefined} The latest answer, which may be to a slightly older question. */
  forecast;
  #ask;
  #changed;
  /** @type {{shot: object, key: string} | undefined} */
  #wanted;
  #busy = false;
  /** Counts the times that it was cleared, so that a late answer is not shown for the next shot. */
  #round = 0;

  /**
   * @param {(command: Command) => Promise<Reply>} ask
   * @param {() => void} changed
   */
  constructor(ask, changed) {
    this.#ask = ask;
    this.#changed = changed;
  }

  /**
   * @param {object} shot The fields of `shoot`.
   * @param {unknown} table The same shot is asked about again only when this differs.
   */
  want(shot, table) {
    const key = JSON.stringify([shot, table]);
    if (key === this.#wanted?.key) return;
    this.#wanted = { shot, key };
    if (!this.#busy) this.#catchUp();
  }

  clear() {
    this.#wanted = this.forecast = undefined;
    this.#round++;
  }

  async #catchUp() {
    this.#busy = true;
    for (let asked; this.#wanted && this.#wanted !== asked; ) {
      asked = this.#wanted;
      const round = this.#round;
      const { changes } = await this.#ask({ cmd: 'preview', ...asked.shot });
      if (round !== this.#round) continue;
      this.forecast = changes?.length ? forecastOf(changes) : undefined;
      this.#changed();
    }
    this.#busy = false;
  }
}

/**
 * @param {Change[]} changes In order of time, the shot first.
 * @returns {Forecast}
 */
export function forecastOf(changes) {
  const [struck] = changes[0];
  // Balls that were moving already change course too, but not at an instant when the struck one does.
  const own = new Map(changes.filter(([id]) => id === struck).map((row) => [row[1], row]));
  const met = changes.filter(([id, s]) => id !== struck && s > 0 && own.has(s));
  const later = met.length > 0 ? changes.slice(changes.indexOf(met[0])) : [];
  const ids = [...new Set([struck, ...later.map(([id]) => id)])].slice(0, 1 + OBJECT_BALLS);
  const tracks = ids.map((id) =>
    trackOf((id === struck ? changes : later).filter((row) => row[0] === id)),
  );
  const touch = own.get(met[0]?.[1]);
  return { tracks, contact: touch && { x: touch[2], y: touch[3] } };
}

/**
 * Under a constant acceleration a ball follows a parabola, which is just what such a curve is.
 * @param {Change[]} rows Of one ball.
 * @returns {Track}
 */
function trackOf(rows) {
  const arcs = rows.slice(0, -1).flatMap((row, i) => {
    if (isPocketed(row)) return [];
    const [, s, x, y, vx, vy, ax = 0, ay = 0] = row;
    const half = (rows[i + 1][1] - s) / 2;
    const bend = { x: x + vx * half, y: y + vy * half };
    const to = { x: x + 2 * half * (vx + ax * half), y: y + 2 * half * (vy + ay * half) };
    return [[{ x, y }, bend, to]];
  });
  const [id, , x, y] = rows[rows.length - 1];
  return { id, arcs, end: { x, y } };
}
