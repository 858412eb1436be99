// Tells a dead link from one that is busy with a long message, of which a browser shows nothing
// until it is whole.
/** @import { Platform } from './link.js' */

/** Silence is counted in beats, so that a long stall of the page itself counts as only one. */
const WATCHDOG_INTERVAL_MS = 900;
const INTERVALS_PER_PROBE = 3;
const TIMEOUT_INTERVALS = 5;
/** A ball takes about 100 bytes, so this allows for a link of 280 kB a second. */
const BALLS_PER_INTERVAL = 2500;

export class Watchdog {
  #platform;
  #onDead;
  #cancel = () => {};

  /**
   * @param {Platform} platform
   * @param {() => void} onDead
   */
  constructor(platform, onDead) {
    this.#platform = platform;
    this.#onDead = onDead;
  }

  /** @param {boolean} following Whether the link is one that scenes and states may be coming on. */
  restart(following) {
    this.stop();
    let intervals = 0;
    let allowed = TIMEOUT_INTERVALS;
    const check = async () => {
      if (++intervals >= allowed) return this.#onDead();
      this.#cancel = this.#platform.after(WATCHDOG_INTERVAL_MS, check);
      if (!following || intervals % INTERVALS_PER_PROBE !== 0) return;
      // Patience lasts only as long as the server keeps answering by the other way.
      const probedAt = intervals;
      const { balls = 0 } = await this.#platform.probe();
      const needed = TIMEOUT_INTERVALS + Math.floor(balls / BALLS_PER_INTERVAL);
      allowed = Math.max(
        allowed,
        Math.min(needed, probedAt + INTERVALS_PER_PROBE + TIMEOUT_INTERVALS),
      );
    };
    this.#cancel = this.#platform.after(WATCHDOG_INTERVAL_MS, check);
  }

  stop() {
    this.#cancel();
  }
}
