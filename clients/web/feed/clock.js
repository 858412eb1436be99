// The server's clock, as an offset from a steady clock of our own. All times are in milliseconds.

export const KEPT_TRIPS = 16;
/** Disagreement beyond what the trips' lengths explain, by this much, means that a clock stepped. */
const STEP_MS = 50;
/** A correction is spread over 20 times its length, unless it is large. */
const SLEW = 0.05;
const JUMP_MS = 100;

export class ServerClock {
  /** The best estimate of the server's clock minus ours, which `read` works its way to. */
  offset = -Infinity;
  /** @type {{offset: number, length: number}[]} */
  #trips = [];
  #bestLength = Infinity;
  #applied = -Infinity;
  #readAt = 0;

  /**
   * @param {number} sent
   * @param {number} server The answer to `time`.
   * @param {number} received
   * @returns {boolean} Whether the estimate starts afresh from this trip.
   */
  addTrip(sent, server, received) {
    const trip = { offset: server - (sent + received) / 2, length: received - sent };
    const explained = (trip.length + this.#bestLength) / 2 + STEP_MS;
    if (Math.abs(trip.offset - this.offset) > explained) this.#trips = [];
    this.#trips = [...this.#trips, trip].slice(-KEPT_TRIPS);
    const best = this.#trips.reduce((a, b) => (b.length <= a.length ? b : a));
    this.offset = best.offset;
    this.#bestLength = best.length;
    return this.#trips.length === 1;
  }

  /**
   * No message is from the future. That gives a first estimate, and shows when our own clock has
   * stood still, as a sleeping phone's may.
   * @param {number} at A message's stamp.
   * @param {number} now When it arrived.
   * @returns {boolean} Whether it disproved the trips.
   */
  witness(at, now) {
    const measured = this.#trips.length > 0;
    if (at - now <= this.offset + (measured ? this.#bestLength / 2 + JUMP_MS : 0)) return false;
    this.offset = at - now;
    this.#trips = [];
    return measured;
  }

  /**
   * The server's time at our `now`; -Infinity until something has been heard.
   * @param {number} now
   */
  read(now) {
    const reach = Math.max(0, now - this.#readAt) * SLEW;
    const error = this.offset - this.#applied;
    this.#readAt = Math.max(this.#readAt, now);
    if (Math.abs(error) <= JUMP_MS) this.#applied += Math.min(Math.max(error, -reach), reach);
    else this.#applied = this.offset;
    return now + this.#applied;
  }
}
