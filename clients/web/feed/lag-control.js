// Keeps a slow link or device in the present: late motion is dropped for a key frame, and asked for
// less often if that keeps happening.
/** @import { Command, MotionHeader, Pace, Reply } from './messages.js' */

const MAX_HZ = 20;
const MIN_HZ = 0.1;
/** A message is late at this age, and later on a large table, which takes time to write and send. */
const LATE_MS = 400;
const LATE_MS_PER_BALL = 0.01;
/** Falling behind twice within this time lowers the rate; keeping up for as long raises it. */
const STABLE_MS = 10_000;

export class LagControl {
  /** @type {Pace | undefined} */
  pace;
  balls = 0;
  #send;
  #hz = MAX_HZ;
  /** When the last `sync` was answered. */
  #syncedAt = -Infinity;
  #syncPending = false;
  #needsKeyFrame = false;
  /** Whether the next message is the key frame that we asked for. */
  #requestedKeyFrameIsNext = false;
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
   * @param {MotionHeader} head
   * @param {number} ageMs How long ago it was due.
   */
  admit({ key, running }, ageMs) {
    if (key) this.#needsKeyFrame = false;
    // To ask again because a key frame was slow to come would only bring a stream of them.
    const wasRequested = key && this.#requestedKeyFrameIsNext;
    this.#requestedKeyFrameIsNext = false;
    if (running && !wasRequested && !this.#syncPending && !this.#needsKeyFrame) {
      const stable = this.#now() - this.#syncedAt > Math.max(STABLE_MS, 3000 / this.#hz);
      // A table that runs late is itself up to a couple of ticks behind.
      const ticksMs = this.pace?.late ? 2000 / this.pace.hz : 0;
      if (ageMs > LATE_MS + this.balls * LATE_MS_PER_BALL + ticksMs) {
        this.#needsKeyFrame = !key;
        if (!key || this.#hz > MIN_HZ) this.#sync(stable ? this.#hz : this.#hz / 4);
      } else if (stable && this.#hz < MAX_HZ) {
        this.#sync(this.#hz * 2);
      }
    }
    return !this.#needsKeyFrame;
  }

  /** @param {number} hz */
  async #sync(hz) {
    this.#hz = Math.min(Math.max(hz, MIN_HZ), MAX_HZ);
    // The reply comes behind the backlog, which says nothing of the new rate.
    this.#syncPending = true;
    await this.#send({ cmd: 'sync', hz: this.#hz });
    this.#syncPending = false;
    this.#requestedKeyFrameIsNext = true;
    this.#syncedAt = this.#now();
  }
}
