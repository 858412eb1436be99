// Turns a connection's messages into pictures on the server's clock, and keeps that clock true.
/** @import { Command, Message, MotionHead, Reply } from './messages.js' */
/** @import { Timers } from './timers.js' */
import { KEPT_TRIPS, ServerClock } from './clock.js';
import { Playback } from './playback.js';
import { Throttle } from './throttle.js';

const BURST_GAP_MS = 20;
/** Long enough for heartbeats to come between the answers. */
const USUAL_GAP_MS = 5000;
/** An edge is asked over HTTP, which takes a new connection. */
const EDGE_GAP_MS = 30_000;

export class Player {
  #timers;
  #send;
  #throttle;
  #clock = new ServerClock();
  #playback = new Playback();
  #following = false;
  #restMs = USUAL_GAP_MS;
  /** Numbers the series of round trips, of which only the latest goes on. */
  #series = 0;

  /**
   * @param {Timers} timers
   * @param {(command: Command) => Promise<Reply>} send
   */
  constructor(timers, send) {
    this.#timers = timers;
    this.#send = send;
    this.#throttle = new Throttle(send, timers.now);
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
   * @param {MotionHead} head
   */
  admit(head) {
    const admitted = this.#throttle.admit(head, this.serverNow() - head.at);
    if (!admitted) this.#playback.interrupt();
    return admitted;
  }

  /** @param {Message} message */
  receive(message) {
    if (message.type === 'hello') this.#restMs = message.serial ? EDGE_GAP_MS : USUAL_GAP_MS;
    if (message.type === 'pace') this.#throttle.pace = message;
    if (message.type === 'scene') {
      this.#throttle.balls = message.n;
      this.#playback.setScene(message);
    }
    if (message.type !== 'state' && message.type !== 'motion') return;
    if (this.#clock.witness(message.at, this.#timers.now()) || !this.#following) this.#measure();
    this.#following = true;
    this.#playback.push(message, this.serverNow());
  }

  /** The feed has ended. The picture stays until another begins. */
  interrupt() {
    this.#following = false;
    this.#series++;
    this.#playback.interrupt();
    this.#throttle = new Throttle(this.#send, this.#timers.now);
  }

  /** The device may have slept, and its clock with it. */
  wake() {
    if (this.#following) this.#measure();
  }

  /** A burst of round trips, then one now and then. */
  async #measure() {
    const series = ++this.#series;
    for (let trips = 1; series === this.#series; trips++) {
      const sent = this.#timers.now();
      const { now } = await this.#send({ cmd: 'time' });
      if (now !== undefined && this.#clock.addTrip(sent, now, this.#timers.now())) trips = 1;
      const gapMs = trips < KEPT_TRIPS ? BURST_GAP_MS : this.#restMs;
      await new Promise((resolve) => this.#timers.after(gapMs, () => resolve(undefined)));
    }
  }
}
