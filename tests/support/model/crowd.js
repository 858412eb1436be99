// The clients of one table, through the lives of its server, and the random things that they do.
import { connect } from '../client.js';
import { stateOf } from '../journal.js';
import { deck, pick } from '../random.js';
import { until } from '../wait.js';
import { catchUp } from './history.js';
import { orders } from './orders.js';

const FEEDS = ['state', 'motion', 'log'];
const FILLER = 'filler'.repeat(9);
/** So many replies are more than the buffers of a socket on loopback hold. */
const FILLERS = 2000;

export class Crowd {
  /** Every client that there has been, each with its `query` and the orders that it `sent`. */
  clients = [];
  /** The exact states that were read over HTTP. */
  snapshots = [];
  #t;
  #random;
  #nextOrder;
  #nextDeed;
  #server;
  /** Reads the state feed, and neither stalls nor leaves. */
  #lookout;
  #present = [];
  #lastId = 0;

  constructor(t, random) {
    this.#t = t;
    this.#random = random;
    this.#nextOrder = orders(random);
    const often = (times, deed) => Array(times).fill(deed);
    this.#nextDeed = deck(random, [
      ...often(12, () => this.#command()),
      ...often(5, () => this.#watch()),
      ...often(2, () => this.#join(pick(random, FEEDS))),
      () => this.#stall(),
      () => this.#resume(pick(random, this.#present)),
      () => this.#leave(),
      async () => this.snapshots.push(await stateOf(this.#server)),
    ]);
  }

  async arrive(server) {
    this.#server = server;
    this.#lookout = await this.#connect({ feed: 'state' });
    await this.#lookout.sees('state');
    for (const feed of FEEDS) await this.#join(feed);
  }

  act() {
    return this.#nextDeed()();
  }

  /** Sends a few commands, and waits for none. */
  blurt() {
    for (let i = this.#random(4); i > 0; i--) this.#send(this.#speaker(), this.#order());
  }

  /** Starts the table, and lets it tick on beyond its last commit. */
  async setRunning() {
    this.#send(this.#lookout, { command: { cmd: 'start' } });
    await until(() => isAnswered(this.#lookout), 'the start');
    const { seq = 0 } = repliesOf(this.#lookout).at(-1);
    await this.#lookout.sees(
      'state',
      (state) => state.seq > seq + 5 || (state.seq >= seq && !state.running),
    );
  }

  /** After the server's end: reads all that it had sent. */
  async disperse() {
    const all = [this.#lookout, ...this.#present.splice(0)];
    for (const client of all) this.#resume(client);
    await until(() => all.every((client) => client.closed), 'the connections to end');
  }

  /** Pauses the table, and waits until everyone has caught up. Gives the last seq. */
  async settle() {
    const all = [this.#lookout, ...this.#present];
    for (const client of all) this.#resume(client);
    await until(() => all.every(isAnswered), 'a reply to each command');
    this.#send(this.#lookout, { command: { cmd: 'pause' } });
    await until(() => isAnswered(this.#lookout), 'the pause');
    const { seq } = await stateOf(this.#server);
    for (const client of all) {
      const { feed, every = 1, after = 0 } = client.query;
      const last = seq - (seq % every);
      if (last > after) await catchUp(client, feed === 'motion' ? feed : 'state', last);
    }
    return seq;
  }

  async #connect(query) {
    const client = await connect(this.#t, this.#server, `?${new URLSearchParams(query)}`);
    this.clients.push(Object.assign(client, { query, sent: [] }));
    return client;
  }

  async #join(feed) {
    const random = this.#random;
    const after = Math.max(0, this.#lookout.latest('state').seq - random(300));
    const { history } = this.clients[0].latest('hello');
    const filters = {
      state: [{}, { hz: 30 }],
      motion: [{}, { hz: 100 }, { hz: 1000 }],
      log: [{ after }, { after, history }, { after, every: 2 + random(6) }],
    };
    this.#present.push(await this.#connect({ feed, ...pick(random, filters[feed]) }));
  }

  #leave() {
    const [client] = this.#present.splice(this.#random(this.#present.length || 1), 1);
    client?.socket.terminate();
  }

  /** Replies fill the buffers, so that the server feels the stall at once. */
  #stall() {
    const client = pick(this.#random, this.#present);
    if (!client || client.socket.isPaused) return;
    client.socket.pause();
    const filler = JSON.stringify({ cmd: 'time', id: FILLER });
    for (let i = 0; i < FILLERS; i++) client.socket.send(filler);
  }

  #resume(client) {
    client?.socket.resume();
  }

  #speaker() {
    const client = pick(this.#random, [this.#lookout, ...this.#present]);
    return client.socket.isPaused ? this.#lookout : client;
  }

  #order() {
    return this.#nextOrder(this.#lookout.latest('scene'), this.#lookout.latest('state'));
  }

  #send(client, order) {
    const id = order.command && ++this.#lastId;
    client.sent.push({ ...order, id });
    client.socket.send(order.text ?? JSON.stringify({ ...order.command, id }));
  }

  /** Half of the commands race with what comes next. */
  async #command() {
    const client = this.#speaker();
    this.#send(client, this.#order());
    if (this.#random(2)) await until(() => isAnswered(client), 'a reply');
  }

  /** Lets some ticks pass, if the table is running. */
  #watch() {
    const goal = this.#lookout.latest('state').seq + this.#random(25);
    return this.#lookout.sees('state', ({ seq, running }) => seq >= goal || !running);
  }
}

export function repliesOf(client) {
  return client.all('reply').filter(({ id }) => id !== FILLER);
}

function isAnswered(client) {
  return repliesOf(client).length >= client.sent.length;
}
