// The parts of the timeline that need no DOM: its range, its text, and fetching past states.

/** @typedef {{first: number, last: number}} Range A range of seqs that includes both ends. */

/** @type {[number, string][]} */
const UNITS = [
  [86_400, 'd'],
  [3600, 'h'],
  [60, 'min'],
  [1, 's'],
];

/**
 * Returns the part of a history that is `length` long, with `present` as near to its middle as
 * possible.
 * @param {Range} history
 * @param {number} present
 * @param {number} length Infinity selects the whole history.
 * @returns {Range}
 */
export function visibleRange({ first, last }, present, length) {
  const size = Math.min(Math.ceil(length), last - first);
  const from = Math.min(Math.max(present - Math.floor(size / 2), first), last - size);
  return { first: from, last: from + size };
}

/**
 * Formats an age in its two largest units, such as "2 h 5 min ago".
 * @param {number} ms
 */
export function formatAge(ms) {
  const seconds = Math.floor(ms / 1000);
  const largest = UNITS.findIndex(([size]) => seconds >= size);
  if (largest < 0) return 'just now';
  const [[size, name], [smallSize, smallName] = [1, '']] = UNITS.slice(largest);
  const rest = Math.floor((seconds % size) / smallSize);
  return `${Math.floor(seconds / size)} ${name}${rest ? ` ${rest} ${smallName}` : ''} ago`;
}

/**
 * Looks up one seq at a time, because a server allows few readers of its log. Of the seqs that are
 * requested during a lookup, only the newest is looked up next.
 * @template T
 */
export class HistoryPreview {
  #lookUp;
  #onResult;
  /** @type {number | undefined} */
  #wanted;
  #busy = false;

  /**
   * @param {(seq: number) => Promise<T>} lookUp Must not reject.
   * @param {(seq: number, result: T) => void} onResult
   */
  constructor(lookUp, onResult) {
    this.#lookUp = lookUp;
    this.#onResult = onResult;
  }

  /** @param {number | undefined} seq Undefined cancels the request. */
  async request(seq) {
    this.#wanted = seq;
    if (this.#busy) return;
    this.#busy = true;
    for (let requested; this.#wanted !== undefined && this.#wanted !== requested; ) {
      requested = this.#wanted;
      const result = await this.#lookUp(requested);
      if (this.#wanted !== undefined) this.#onResult(requested, result);
    }
    this.#busy = false;
  }
}
