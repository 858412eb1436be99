// The server's clock, as an offset from a steady clock of our own. All times are in milliseconds.

export const MAX_ROUND_TRIPS = 16;
/** Disagreement beyond what the trips' lengths explain, by this much, means that a clock stepped. */
const STEP_MS = 50;
/** A correction is spread over 20 times its length, unless it is large. */
const SLEW_RATE = 0.05;
const JUMP_MS = 100;

export class ServerClock {
  /** The best estimate of the server's clock minus ours, which `read` works its way to. */
  offset = -Infinity;
  /** @type {{offset: number, length: number}[]} */
  #roundTrips = [];
  #shortestRoundTripMs = Infinity;
  #appliedOffset = -Infinity;
  #readAt = 0;

  /**
   * @param {number} sent
   * @param {number} server The answer to `time`.
   * @param {number} received
   * @returns {boolean} Whether the estimate starts afresh from this trip.
   */
  addRoundTrip(sent, server, received) {
    const trip = { offset: server - (sent + received) / 2, length: received - sent };
    const tolerance = (trip.length + this.#shortestRoundTripMs) / 2 + STEP_MS;
    if (Math.abs(trip.offset - this.offset) > tolerance) this.#roundTrips = [];
    this.#roundTrips = [...this.#roundTrips, trip].slice(-MAX_ROUND_TRIPS);
    const best = this.#roundTrips.reduce((a, b) => (b.length <= a.length ? b : a));
    this.offset = best.offset;
    this.#shortestRoundTripMs = best.length;
    return this.#roundTrips.length === 1;
  }

  /**
   * No message is from the future. That gives a first estimate, and shows when our own clock has
   * stood still, as a sleeping phone's may.
   * @param {number} at A message's stamp.
   * @param {number} now When it arrived.
   * @returns {boolean} Whether it disproved the trips.
   */
  observeTimestamp(at, now) {
    const measured = this.#roundTrips.length > 0;
    if (at - now <= this.offset + (measured ? this.#shortestRoundTripMs / 2 + JUMP_MS : 0))
      return false;
    this.offset = at - now;
    this.#roundTrips = [];
    return measured;
  }

  /**
   * The server's time at our `now`; -Infinity until something has been heard.
   * @param {number} now
   */
  read(now) {
    const maxSlew = Math.max(0, now - this.#readAt) * SLEW_RATE;
    const error = this.offset - this.#appliedOffset;
    this.#readAt = Math.max(this.#readAt, now);
    if (Math.abs(error) <= JUMP_MS)
      this.#appliedOffset += Math.min(Math.max(error, -maxSlew), maxSlew);
    else this.#appliedOffset = this.offset;
    return now + this.#appliedOffset;
  }
}
