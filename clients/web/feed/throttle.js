// Keeps a slow link or device in the present: late motion is dropped for a key frame, and asked for
// less often if that keeps happening.
/** @import { Command, MotionHead, Pace, Reply } from './messages.js' */

const FULL_HZ = 20;
const MIN_HZ = 0.1;
/** A message is late at this age, and later on a large table, which takes time to write and send. */
const LATE_MS = 400;
const LATE_MS_PER_BALL = 0.01;
/** Falling behind twice within this time lowers the rate; keeping up for as long raises it. */
const CALM_MS = 10_000;

export class Throttle {
  /** @type {Pace | undefined} */
  pace;
  balls = 0;
  #send;
  #hz = FULL_HZ;
  /** When the last `sync` was answered. */
  #syncedAt = -Infinity;
  #asking = false;
  #needsKey = false;
  /** Whether the next message is the key frame that we asked for. */
  #answerDue = false;
  #now;

  /**
   * One for each connection.
   * @param {(command: Command) => Promise<Reply>} send
   * @param {() => number} now
   */
  constructor(send, now) {
    this.#send = send;
    this.#now = now;
  }

  /**
   * Whether a message is worth reading. After a refusal, none is until a key frame.
   * @param {MotionHead} head
   * @param {number} ageMs How long ago it was due.
   */
  admit({ key, running }, ageMs) {
    if (key) this.#needsKey = false;
    // To ask again because a key frame was slow to come would only bring a stream of them.
    const excused = key && this.#answerDue;
    this.#answerDue = false;
    if (running && !excused && !this.#asking && !this.#needsKey) {
      const calm = this.#now() - this.#syncedAt > Math.max(CALM_MS, 3000 / this.#hz);
      // A table that runs late is itself up to a couple of ticks behind.
      const ticksMs = this.pace?.late ? 2000 / this.pace.hz : 0;
      if (ageMs > LATE_MS + this.balls * LATE_MS_PER_BALL + ticksMs) {
        this.#needsKey = !key;
        if (!key || this.#hz > MIN_HZ) this.#sync(calm ? this.#hz : this.#hz / 4);
      } else if (calm && this.#hz < FULL_HZ) {
        this.#sync(this.#hz * 2);
      }
    }
    return !this.#needsKey;
  }

  /** @param {number} hz */
  async #sync(hz) {
    this.#hz = Math.min(Math.max(hz, MIN_HZ), FULL_HZ);
    // The reply comes behind the backlog, which says nothing of the new rate.
    this.#asking = true;
    await this.#send({ cmd: 'sync', hz: this.#hz });
    this.#asking = false;
    this.#answerDue = true;
    this.#syncedAt = this.#now();
  }
}
