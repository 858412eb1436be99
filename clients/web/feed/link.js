// The connection to the server: messages in, commands out, and reconnecting for ever.
/** @import { Command, Message, Reply } from './messages.js' */
import { backoffMs } from './backoff.js';

const SILENCE_MS = 5000;
/** States longer than this are costly to parse, so one that is overtaken is dropped unread. */
const HEAVY_LENGTH = 200_000;

/**
 * @typedef {object} Platform What a link needs from its surroundings.
 * @property {() => WebSocket} open
 * @property {() => number} now In milliseconds.
 * @property {(ms: number, action: () => void) => () => void} after Returns a way to cancel.
 * @property {() => number} random
 *
 * @typedef {object} Listener
 * @property {(message: Message) => void} message
 * @property {() => void} lost
 */

/**
 * The feed that lies beside a page, whatever path the page is served under.
 * @param {string} pageUrl
 */
export function feedUrl(pageUrl) {
  const url = new URL('ws', pageUrl);
  const table = new URL(pageUrl).searchParams.get('table');
  if (table) url.searchParams.set('table', table);
  return url.href.replace(/^http/, 'ws');
}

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
  #greeted = false;
  #failures = 0;
  #nextId = 1;
  /** @type {Map<number | undefined, (reply: Reply) => void>} */
  #waiting = new Map();
  #cancelWatchdog = () => {};
  /** The newest heavy state, not yet parsed. */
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
    this.#connect();
  }

  /**
   * Never rejects: without a connection the reply is a refusal with the code `offline`. Nothing is
   * kept for later, when it might no longer be wanted.
   * @param {Command} command
   * @returns {Promise<Reply>}
   */
  async send(command) {
    if (!this.#socket || !this.#greeted) return offline('Not connected, so nothing was sent.');
    const id = this.#nextId++;
    this.#socket.send(JSON.stringify({ ...command, id }));
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  #connect() {
    this.#socket = this.#platform.open();
    this.#socket.onmessage = (event) => this.#receive(event.data);
    this.#socket.onclose = () => this.#drop();
    this.#restartWatchdog();
  }

  #restartWatchdog() {
    this.#cancelWatchdog();
    this.#cancelWatchdog = this.#platform.after(SILENCE_MS, () => this.#drop());
  }

  /** Does not wait for the socket to close, which on a dead link takes minutes. */
  #drop() {
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = undefined;
    this.#greeted = false;
    this.#held = '';
    this.#cancelWatchdog();
    for (const resolve of this.#waiting.values())
      resolve(offline('The connection was lost before the server answered.'));
    this.#waiting.clear();
    const waitMs = backoffMs(this.#failures++, this.#platform.random());
    this.#platform.after(waitMs, () => this.#connect());
    this.#listener.lost();
  }

  /** @param {string} text */
  #receive(text) {
    this.#restartWatchdog();
    if (text.length > HEAVY_LENGTH && text.startsWith('{"type":"state"')) {
      // Resting as long as the last one took leaves time for the controls.
      if (!this.#held) this.#platform.after(this.#parseMs, () => this.#release());
      this.#held = text;
    } else {
      this.#release();
      this.#deliver(JSON.parse(text));
    }
  }

  #release() {
    const text = this.#held;
    if (!text) return;
    this.#held = '';
    const start = this.#platform.now();
    this.#deliver(JSON.parse(text));
    this.#parseMs = this.#platform.now() - start;
  }

  /** @param {Message} message */
  #deliver(message) {
    if (message.type === 'hello') this.#greeted = true;
    if (message.type === 'state') this.#failures = 0;
    if (message.type === 'reply') {
      this.#waiting.get(message.id)?.(message);
      this.#waiting.delete(message.id);
    }
    this.#listener.message(message);
  }
}
