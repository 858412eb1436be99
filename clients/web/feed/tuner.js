// Joins a published feed, which may begin anywhere and have gaps. docs/cluster.md gives the rules.

const SERIAL_PREFIX = /^{"type":"(\w+)","serial":(\d+)(,"repeat":true)?/;

/** One for each connection. The messages of a feed that is not published all pass. */
export class StreamSync {
  /** Whether the feed comes from an edge, which must be sent nothing. */
  published = false;
  #serial = 0;
  /** @type {'lost' | 'joining' | 'following'} */
  #phase = 'lost';

  /**
   * Whether a message is to be read.
   * @param {string} text
   */
  admit(text) {
    const [, type, serial, repeat] = SERIAL_PREFIX.exec(text) ?? [];
    if (!type) return true;
    this.published = true;
    if (Number(serial) !== this.#serial + 1) this.resync();
    this.#serial = Number(serial);
    if (this.#phase === 'following') return !repeat;
    if (type === 'hello') this.#phase = 'joining';
    if (this.#phase === 'lost') return false;
    if (type === 'motion') this.#phase = 'following';
    return true;
  }

  /** Something was missed, so nothing passes until the feed begins again. */
  resync() {
    this.#phase = 'lost';
  }
}
