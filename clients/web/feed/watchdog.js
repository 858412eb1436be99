// Tells a dead link from one that is busy with a long message, of which a browser shows nothing
// until it is whole.
/** @import { Platform } from './link.js' */

/** Silence is counted in beats, so that a long stall of the page itself counts as only one. */
const BEAT_MS = 900;
const BEATS_TO_ASK = 3;
const BEATS_TO_GIVE_UP = 5;
/** A ball takes about 100 bytes, so this allows for a link of 280 kB a second. */
const BALLS_PER_BEAT = 2500;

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
    let beats = 0;
    let allowed = BEATS_TO_GIVE_UP;
    const beat = async () => {
      if (++beats >= allowed) return this.#onDead();
      this.#cancel = this.#platform.after(BEAT_MS, beat);
      if (!following || beats % BEATS_TO_ASK !== 0) return;
      // Patience lasts only as long as the server keeps answering by the other way.
      const asked = beats;
      const { balls = 0 } = await this.#platform.probe();
      const earned = BEATS_TO_GIVE_UP + Math.floor(balls / BALLS_PER_BEAT);
      allowed = Math.max(allowed, Math.min(earned, asked + BEATS_TO_ASK + BEATS_TO_GIVE_UP));
    };
    this.#cancel = this.#platform.after(BEAT_MS, beat);
  }

  stop() {
    this.#cancel();
  }
}
