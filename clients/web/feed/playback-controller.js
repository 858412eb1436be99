// Turns a connection's messages into pictures on the server's clock, and keeps that clock true.
/** @import { Command, Message, MotionHeader, Reply } from './messages.js' */
import { LagControl } from './lag-control.js';
import { Playback } from './playback.js';
import { MAX_ROUND_TRIPS, ServerClock } from './server-clock.js';

const BURST_INTERVAL_MS = 20;
/** Long enough for heartbeats to come between the answers. */
const SYNC_INTERVAL_MS = 5000;
/** An edge is asked over HTTP, which takes a new connection. */
const EDGE_SYNC_INTERVAL_MS = 30_000;

export class PlaybackController {
  #timers;
  #send;
  #lagControl;
  #clock = new ServerClock();
  #playback = new Playback();
  #following = false;
  #syncIntervalMs = SYNC_INTERVAL_MS;
  /** Numbers the series of round trips, of which only the latest goes on. */
  #syncGeneration = 0;

  /**
   * @param {Timers} timers
   * @param {(command: Command) => Promise<Reply>} send
   */
  constructor(timers, send) {
    this.#timers = timers;
    this.#send = send;
    this.#lagControl = new LagControl(send, timers.now);
  }

  /** Whether a later sample may differ from the last without another message arriving. */
  get moving() {
    return this.#playback.moving;
  }

  /** In UTC milliseconds. */
  serverNow() {
    return this.#clock.read(this.#timers.now());
  }

  /** @param {number} now By the timers. */
  sample(now) {
    return this.#playback.sample(this.#clock.read(now));
  }

  /**
   * Whether to pass a `motion` message to `receive`.
   * @param {MotionHeader} header
   */
  admit(header) {
    const admitted = this.#lagControl.admit(header, this.serverNow() - header.at);
    if (!admitted) this.#playback.interrupt();
    return admitted;
  }

  /** @param {Message} message */
  receive(message) {
    if (message.type === 'hello')
      this.#syncIntervalMs = message.serial ? EDGE_SYNC_INTERVAL_MS : SYNC_INTERVAL_MS;
    if (message.type === 'pace') this.#lagControl.pace = message;
    if (message.type === 'scene') {
      this.#lagControl.balls = message.n;
      this.#playback.setScene(message);
    }
    if (message.type !== 'state' && message.type !== 'motion') return;
    if (this.#clock.observeTimestamp(message.at, this.#timers.now()) || !this.#following)
      this.#syncClock();
    this.#following = true;
    this.#playback.push(message, this.serverNow());
  }

  /** The feed has ended. The picture stays until another begins. */
  interrupt() {
    this.#following = false;
    this.#syncGeneration++;
    this.#playback.interrupt();
    this.#lagControl = new LagControl(this.#send, this.#timers.now);
  }

  /** The device may have slept, and its clock with it. */
  wake() {
    if (this.#following) this.#syncClock();
  }

  /** A burst of round trips, then one now and then. */
  async #syncClock() {
    const syncGeneration = ++this.#syncGeneration;
    for (let trips = 1; syncGeneration === this.#syncGeneration; trips++) {
      const sent = this.#timers.now();
      const { now } = await this.#send({ cmd: 'time' });
      if (now !== undefined && this.#clock.addRoundTrip(sent, now, this.#timers.now())) trips = 1;
      const intervalMs = trips < MAX_ROUND_TRIPS ? BURST_INTERVAL_MS : this.#syncIntervalMs;
      await new Promise((resolve) => this.#timers.after(intervalMs, () => resolve(undefined)));
    }
  }
}

// Real time, for the parts that take their clock from outside so that tests can supply another.

/**
 * @typedef {object} Timers
 * @property {() => number} now In milliseconds, and steady whatever the wall clock does.
 * @property {(ms: number, action: () => void) => () => void} after Returns a way to cancel.
 */

/** @type {Timers} */
export const TIMERS = {
  now: () => performance.now(),
  after(ms, action) {
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
};
