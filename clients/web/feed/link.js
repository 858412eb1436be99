// The connection to the server: messages in, commands out, and reconnecting for ever.
/** @import { Command, Hello, Message, MotionHead, Reply } from './messages.js' */
import { backoffMs } from './backoff.js';
import { readMessage, readMotionHead } from './reader.js';
import { Tuner } from './tuner.js';
import { Watchdog } from './watchdog.js';

/** The server's reasons for closing when the table is not there. */
const NO_TABLE = ['there is no such table', 'the table was removed'];
/** States and key frames longer than this are costly to parse, so one that is overtaken is dropped unread. */
const HEAVY_LENGTH = 200_000;

/**
 * @typedef {object} Platform What a link needs from its surroundings.
 * @property {() => WebSocket} open
 * @property {() => number} now In milliseconds.
 * @property {(ms: number, action: () => void) => () => void} after Returns a way to cancel.
 * @property {() => number} random
 * @property {() => Promise<{missing?: boolean, balls?: number}>} probe Asks by another way.
 * @property {() => Promise<Reply>} edgeTime Asks an edge the time. Rejects if it does not say.
 *
 * @typedef {object} Listener
 * @property {(message: Message) => void} message
 * @property {(head: MotionHead) => boolean} admit Whether a `motion` is worth parsing.
 * @property {(why: 'disconnected' | 'locked' | 'missing') => void} lost
 */

/** WebSocket.OPEN. */
const OPEN = 1;

/**
 * @param {string} message
 * @returns {Reply}
 */
function offline(message) {
  return { type: 'reply', ok: false, error: { code: 'offline', message } };
}

export class Link {
  #platform;
  #listener;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Hello['role'] | undefined} */
  #role;
  #failures = 0;
  #nextId = 1;
  /** @type {Map<number, {length: number, resolve: (reply: Reply) => void}>} */
  #waiting = new Map();
  #watchdog;
  #tuner = new Tuner();
  #cancelRetry = () => {};
  /** The newest heavy state or key frame, not yet parsed. */
  #held = '';
  #parseMs = 0;

  /**
   * Starts connecting at once.
   * @param {Platform} platform
   * @param {Listener} listener
   */
  constructor(platform, listener) {
    this.#platform = platform;
    this.#listener = listener;
    this.#watchdog = new Watchdog(platform, () => this.#drop(''));
    this.#connect();
  }

  /**
   * Never rejects: without a connection the reply is a refusal with the code `offline`. Nothing is
   * kept for later, when it might no longer be wanted.
   * @param {Command} command
   * @returns {Promise<Reply>}
   */
  async send(command) {
    // A socket that the server is closing has not yet said so.
    if (!this.#socket || !this.#role || this.#socket.readyState > OPEN)
      return offline('Not connected, so nothing was sent.');
    if (this.#tuner.published) return this.#askEdge(command);
    const id = this.#nextId++;
    const text = JSON.stringify({ ...command, id });
    this.#socket.send(text);
    return new Promise((resolve) => this.#waiting.set(id, { length: text.length, resolve }));
  }

  /** Cuts short the wait for the next attempt. */
  hurry() {
    if (!this.#socket) this.#connect();
  }

  /** Connects afresh, unless it is known that the server itself is at the other end. */
  leaveEdge() {
    if (this.#role && !this.#tuner.published) return;
    this.#drop('');
    this.hurry();
  }

  /** @param {Command} command */
  async #askEdge({ cmd }) {
    const refusal = offline('An edge takes no commands without a token.');
    return cmd === 'time' ? this.#platform.edgeTime().catch(() => refusal) : refusal;
  }

  #connect() {
    this.#cancelRetry();
    this.#tuner = new Tuner();
    this.#socket = this.#platform.open();
    this.#socket.onmessage = (event) => this.#receive(event.data);
    this.#socket.onclose = (event) => this.#drop(event.reason);
    this.#watchdog.restart(false);
  }

  /**
   * Does not wait for the socket to close, which on a dead link takes minutes.
   * @param {string} reason The server's, or ''.
   */
  async #drop(reason) {
    if (!this.#socket) return;
    const role = this.#role;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = this.#role = undefined;
    this.#held = '';
    this.#watchdog.stop();
    for (const { resolve } of this.#waiting.values())
      resolve(offline('The connection was lost before the server answered.'));
    this.#waiting.clear();
    const waitMs = backoffMs(this.#failures++, this.#platform.random());
    this.#cancelRetry = this.#platform.after(waitMs, () => this.#connect());

    // A browser does not tell a page why an upgrade was refused.
    const missing = role ? NO_TABLE.includes(reason) : (await this.#platform.probe()).missing;
    if (this.#role) return; // A later attempt got through meanwhile.
    if (missing) this.#listener.lost('missing');
    else this.#listener.lost(role === 'none' ? 'locked' : 'disconnected');
  }

  /** @param {string} text */
  #receive(text) {
    if (this.#tuner.admit(text)) this.#read(text);
    this.#watchdog.restart(this.#role !== 'none');
  }

  /** @param {string} text */
  #read(text) {
    const head = readMotionHead(text);
    if (!head || this.#listener.admit(head))
      this.#take(text, head?.key ?? text.startsWith('{"type":"state"'));
    else this.#tuner.lose();
  }

  /**
   * @param {string} text
   * @param {boolean} whole Whether it replaces the balls of all messages before it.
   */
  #take(text, whole) {
    if (whole && text.length > HEAVY_LENGTH) {
      // Resting as long as the last one took leaves time for the controls.
      if (!this.#held) this.#platform.after(this.#parseMs, () => this.#release());
      this.#held = text;
    } else {
      this.#release();
      this.#deliver(readMessage(text));
    }
  }

  #release() {
    const text = this.#held;
    if (!text) return;
    this.#held = '';
    const start = this.#platform.now();
    this.#deliver(readMessage(text));
    this.#parseMs = this.#platform.now() - start;
  }

  /** @param {Message | undefined} message */
  #deliver(message) {
    if (!message) return;
    if (message.type === 'hello') this.#role = message.role;
    if (message.type === 'state' || message.type === 'motion') this.#failures = 0;
    if (message.type === 'reply') this.#answer(message);
    this.#listener.message(message);
  }

  /** @param {Reply} reply */
  #answer(reply) {
    // A missing table ends the connection, and is no verdict on a command or a token.
    if (reply.id === undefined && reply.error?.code === 'not_found') return;
    // A command that was too long to be read is refused without its id.
    const longest = () => [...this.#waiting].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
    const id = reply.id ?? longest();
    this.#waiting.get(id)?.resolve(reply);
    this.#waiting.delete(id);
  }
}
