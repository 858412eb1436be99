// A feed's subscriber, on the `ws` package.
import { once } from 'node:events';
import WebSocket from 'ws';
import { defer } from './programs.js';
import { until } from './wait.js';

export class Client {
  /** Everything received, in order. */
  messages = [];
  #read = 0;
  #nextId = 1;

  constructor(socket) {
    this.socket = socket;
    socket.on('message', (data) => this.messages.push(JSON.parse(data)));
    socket.on('error', () => {}); // A close follows.
    socket.on('close', (code, reason) => (this.closed = { code, reason: String(reason) }));
  }

  all(type) {
    return this.messages.filter((message) => message.type === type);
  }

  latest(type) {
    return this.messages.findLast((message) => message.type === type);
  }

  /** Waits until the newest message of `type` passes `test`. */
  sees(type, test = () => true) {
    return until(() => {
      const message = this.latest(type);
      return message && test(message) && message;
    }, `a ${type} with ${test}`);
  }

  /** Sends raw text, and returns the next reply that has not been taken. */
  ask(text) {
    this.socket.send(text);
    return this.reply();
  }

  async reply() {
    const index = this.#read++;
    return until(() => this.all('reply')[index], 'a reply');
  }

  /** Sends a command and returns its reply, whether or not it is a refusal. */
  command(cmd, fields = {}) {
    return this.ask(JSON.stringify({ cmd, id: this.#nextId++, ...fields }));
  }

  /** Sends a command that must succeed. */
  async must(cmd, fields) {
    const reply = await this.command(cmd, fields);
    if (!reply.ok) throw new Error(`${cmd} was refused: ${reply.error.message}`);
    return reply;
  }
}

/** Connects to `server` for the length of test `t`, and waits for the socket to open. */
export async function connect(t, server, query = '', options = {}) {
  const socket = new WebSocket(`${server.url.replace(/^http/, 'ws')}ws${query}`, {
    maxPayload: 2 ** 30,
    ...options,
  });
  const client = new Client(socket);
  defer(t, () => socket.terminate());
  await once(socket, 'open');
  return client;
}
