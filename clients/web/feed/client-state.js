// What the page knows of the table now, gathered from the server's messages.
/** @import { Hello, Message, Pace, Scene, Status, Unavailable } from './messages.js' */

/**
 * A paused table counts as stepping once its states have kept advancing for this long, with no gap
 * of this length between them.
 */
const STEPPING_MS = 400;

/**
 * @typedef {'connecting' | 'disconnected' | 'locked' | 'missing' | 'running' | 'late'
 *   | 'stepping' | 'paused'} Mode
 */

export class ClientState {
  /** @type {Hello | undefined} */
  hello;
  /** @type {Scene | undefined} */
  scene;
  /** @type {Status | undefined} The newest state received on this connection. */
  state;
  /**
   * @type {Status | undefined} The state of the instant that was last drawn, which is a little
   *   older than `state`.
   */
  drawn;
  /**
   * @type {number | undefined} The number of subscribers to the table. Only the motion feed reports
   *   it.
   */
  watching;
  /** Returns the time by the server's clock, in UTC milliseconds. */
  serverNow;
  /** @type {Pace | undefined} */
  pace;
  /** @type {Unavailable | undefined} Why the table has no state, if the server has said. */
  unavailable;
  /** @type {Mode} The mode to report while there is no state. */
  #noStateMode = 'connecting';
  #firstStepAt = -Infinity;
  #lastStepAt = -Infinity;

  /** @param {() => number} serverNow */
  constructor(serverNow = Date.now) {
    this.serverNow = serverNow;
  }

  /**
   * @param {Message} message
   * @param {number} now
   */
  receive(message, now) {
    if (message.type === 'hello') this.hello = message;
    else if (message.type === 'scene') this.scene = message;
    else if (message.type === 'pace') this.pace = message;
    else if (message.type === 'state' || message.type === 'motion')
      this.#receiveState(message, now);
    // Messages with a `serial` come through an edge, whose viewers the server cannot count. That
    // feed may also have lost a `pace` message, so each of its hellos clears the pace.
    if ('watching' in message && !('serial' in message)) this.watching = message.watching;
    if (message.type === 'hello' && message.serial) this.pace = undefined;
  }

  /** @param {'disconnected' | 'locked' | 'missing'} cause */
  onDisconnect(cause = 'disconnected') {
    this.#noStateMode = cause;
    if (cause !== 'disconnected') this.unavailable = undefined;
    this.state = this.pace = this.watching = undefined;
  }

  /**
   * @param {number} now
   * @returns {Mode}
   */
  mode(now) {
    if (!this.state) return this.unavailable ? 'disconnected' : this.#noStateMode;
    if ((this.drawn ?? this.state).running) return this.pace?.late ? 'late' : 'running';
    return this.#stepping(now) ? 'stepping' : 'paused';
  }

  /**
   * Returns whether the table is running or stepping, so that a pause would stop it.
   * @param {number} now
   */
  moving(now) {
    return this.state !== undefined && (this.state.running || this.#stepping(now));
  }

  /** @param {number} now */
  #stepping(now) {
    const lasting = this.#lastStepAt - this.#firstStepAt >= STEPPING_MS;
    return lasting && now - this.#lastStepAt < STEPPING_MS;
  }

  /**
   * @param {Status} state
   * @param {number} now
   */
  #receiveState(state, now) {
    const last = this.state;
    this.state = state;
    this.unavailable = undefined;
    if (!state.running) this.pace = undefined;
    const stepped = !state.running && !state.reason && last?.run === state.run && state.t > last.t;
    if (stepped && now - this.#lastStepAt >= STEPPING_MS) this.#firstStepAt = now;
    this.#lastStepAt = stepped ? now : -Infinity;
  }
}
