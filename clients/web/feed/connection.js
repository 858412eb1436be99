// The connection to the server: messages in, commands out, and reconnecting for ever.
/** @import { Command, Hello, Message, MotionHeader, Reply } from './messages.js' */
import { parseMessage, parseMotionHeader } from './messages.js';

/** The server's reasons for closing when the table is not there. */
const NO_TABLE_REASONS = ['there is no such table', 'the table was removed'];
/** States and key frames longer than this are costly to parse, so one that is overtaken is dropped unread. */
const LARGE_MESSAGE_LENGTH = 200_000;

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
 * @property {(header: MotionHeader) => boolean} admit Whether a `motion` is worth parsing.
 * @property {(cause: 'disconnected' | 'locked' | 'missing') => void} onLost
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

export class Connection {
  #platform;
  #listener;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Hello['role'] | undefined} */
  #role;
  #failures = 0;
  #nextId = 1;
  /** @type {Map<number, {length: number, resolve: (reply: Reply) => void}>} */
  #pending = new Map();
  #watchdog;
  #streamSync = new StreamSync();
  #cancelRetry = () => {};
  /** The newest heavy state or key frame, not yet parsed. */
  #deferredText = '';
  #parseMs = 0;

  /**
   * Starts connecting at once.
   * @param {Platform} platform
   * @param {Listener} listener
   */
  constructor(platform, listener) {
    this.#platform = platform;
    this.#listener = listener;
    this.#watchdog = new Watchdog(platform, () => this.#disconnect(''));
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
    if (this.#streamSync.published) return this.#sendToEdge(command);
    const id = this.#nextId++;
    const text = JSON.stringify({ ...command, id });
    this.#socket.send(text);
    return new Promise((resolve) => this.#pending.set(id, { length: text.length, resolve }));
  }

  /** Cuts short the wait for the next attempt. */
  retryNow() {
    if (!this.#socket) this.#connect();
  }

  /** Connects afresh, unless it is known that the server itself is at the other end. */
  leaveEdge() {
    if (this.#role && !this.#streamSync.published) return;
    this.#disconnect('');
    this.retryNow();
  }

  /** @param {Command} command */
  async #sendToEdge({ cmd }) {
    const refusal = offline('An edge takes no commands without a token.');
    return cmd === 'time' ? this.#platform.edgeTime().catch(() => refusal) : refusal;
  }

  #connect() {
    this.#cancelRetry();
    this.#streamSync = new StreamSync();
    this.#socket = this.#platform.open();
    this.#socket.onmessage = (event) => this.#receive(event.data);
    this.#socket.onclose = (event) => this.#disconnect(event.reason);
    this.#watchdog.restart(false);
  }

  /**
   * Does not wait for the socket to close, which on a dead link takes minutes.
   * @param {string} reason The server's, or ''.
   */
  async #disconnect(reason) {
    if (!this.#socket) return;
    const role = this.#role;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = this.#role = undefined;
    this.#deferredText = '';
    this.#watchdog.stop();
    for (const { resolve } of this.#pending.values())
      resolve(offline('The connection was lost before the server answered.'));
    this.#pending.clear();
    const waitMs = backoffMs(this.#failures++, this.#platform.random());
    this.#cancelRetry = this.#platform.after(waitMs, () => this.#connect());

    // A browser does not tell a page why an upgrade was refused.
    const missing = role
      ? NO_TABLE_REASONS.includes(reason)
      : (await this.#platform.probe()).missing;
    if (this.#role) return; // A later attempt got through meanwhile.
    if (missing) this.#listener.onLost('missing');
    else this.#listener.onLost(role === 'none' ? 'locked' : 'disconnected');
  }

  /** @param {string} text */
  #receive(text) {
    if (this.#streamSync.admit(text)) this.#read(text);
    this.#watchdog.restart(this.#role !== 'none');
  }

  /** @param {string} text */
  #read(text) {
    const header = parseMotionHeader(text);
    if (!header || this.#listener.admit(header))
      this.#parseOrDefer(text, header?.key ?? text.startsWith('{"type":"state"'));
    else this.#streamSync.resync();
  }

  /**
   * @param {string} text
   * @param {boolean} replacesAll Whether it replaces the balls of all messages before it.
   */
  #parseOrDefer(text, replacesAll) {
    if (replacesAll && text.length > LARGE_MESSAGE_LENGTH) {
      // Resting as long as the last one took leaves time for the controls.
      if (!this.#deferredText) this.#platform.after(this.#parseMs, () => this.#flushDeferred());
      this.#deferredText = text;
    } else {
      this.#flushDeferred();
      this.#deliver(parseMessage(text));
    }
  }

  #flushDeferred() {
    const text = this.#deferredText;
    if (!text) return;
    this.#deferredText = '';
    const start = this.#platform.now();
    this.#deliver(parseMessage(text));
    this.#parseMs = this.#platform.now() - start;
  }

  /** @param {Message | undefined} message */
  #deliver(message) {
    if (!message) return;
    if (message.type === 'hello') this.#role = message.role;
    if (message.type === 'state' || message.type === 'motion') this.#failures = 0;
    if (message.type === 'reply') this.#resolveReply(message);
    this.#listener.message(message);
  }

  /** @param {Reply} reply */
  #resolveReply(reply) {
    // A missing table ends the connection, and is no verdict on a command or a token.
    if (reply.id === undefined && reply.error?.code === 'not_found') return;
    // A command that was too long to be read is refused without its id.
    const longest = () => [...this.#pending].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
    const id = reply.id ?? longest();
    this.#pending.get(id)?.resolve(reply);
    this.#pending.delete(id);
  }
}

// How long to wait before connecting again.

const MIN_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 5000;

/**
 * The wait doubles up to a ceiling. Half of it is random, so that a room full of viewers does not
 * return to a restarted server all at once.
 * @param {number} failures Attempts that have failed since the last good connection.
 * @param {number} random From 0 to 1.
 */
export function backoffMs(failures, random) {
  return (Math.min(MAX_BACKOFF_MS, MIN_BACKOFF_MS * 2 ** failures) * (1 + random)) / 2;
}

// Tells a dead link from one that is busy with a long message, of which a browser shows nothing
// until it is whole.

/** Silence is counted in beats, so that a long stall of the page itself counts as only one. */
const WATCHDOG_INTERVAL_MS = 900;
const INTERVALS_PER_PROBE = 3;
const TIMEOUT_INTERVALS = 5;
/** A ball takes about 100 bytes, so this allows for a link of 280 kB a second. */
const BALLS_PER_INTERVAL = 2500;

class Watchdog {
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
    let intervals = 0;
    let allowed = TIMEOUT_INTERVALS;
    const check = async () => {
      if (++intervals >= allowed) return this.#onDead();
      this.#cancel = this.#platform.after(WATCHDOG_INTERVAL_MS, check);
      if (!following || intervals % INTERVALS_PER_PROBE !== 0) return;
      // Patience lasts only as long as the server keeps answering by the other way.
      const probedAt = intervals;
      const { balls = 0 } = await this.#platform.probe();
      const needed = TIMEOUT_INTERVALS + Math.floor(balls / BALLS_PER_INTERVAL);
      allowed = Math.max(
        allowed,
        Math.min(needed, probedAt + INTERVALS_PER_PROBE + TIMEOUT_INTERVALS),
      );
    };
    this.#cancel = this.#platform.after(WATCHDOG_INTERVAL_MS, check);
  }

  stop() {
    this.#cancel();
  }
}

// Joins a published feed, which may begin anywhere and have gaps. docs/cluster.md gives the rules.

const SERIAL_PREFIX = /^{"type":"(\w+)","serial":(\d+)(,"repeat":true)?/;

/** One for each connection. The messages of a feed that is not published all pass. */
export class StreamSync {
  /** Whether the feed comes from an edge, which must be sent nothing. */
  published = false;
  #serial = 0;
  /** @type {'lost' | 'joining' | 'following'} */
  #phase = 'lost';

  /**
   * Whether a message is to be read.
   * @param {string} text
   */
  admit(text) {
    const [, type, serial, repeat] = SERIAL_PREFIX.exec(text) ?? [];
    if (!type) return true;
    this.published = true;
    if (Number(serial) !== this.#serial + 1) this.resync();
    this.#serial = Number(serial);
    if (this.#phase === 'following') return !repeat;
    if (type === 'hello') this.#phase = 'joining';
    if (this.#phase === 'lost') return false;
    if (type === 'motion') this.#phase = 'following';
    return true;
  }

  /** Something was missed, so nothing passes until the feed begins again. */
  resync() {
    this.#phase = 'lost';
  }
}
