// The cluster of `./run cluster`, with each node in the test's own hands.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { findProgram } from './nginx.js';
import { BIN, ROOT, defer, launch, scratch } from './programs.js';
import { until } from './wait.js';

/** In the order of their ports. */
export const NODES = ['edge1', 'edge2', 'server1', 'server2', 'hub', 'redis'];
const taken = new Set();

/** The first of a row of free ports, below those that the system hands out. */
export async function freePortRow() {
  for (;;) {
    const first = 10 * randomInt(2000, 3000);
    if (taken.has(first)) continue;
    taken.add(first);
    const holders = NODES.map((_, i) => createServer().listen(first + i, '127.0.0.1'));
    const results = await Promise.allSettled(holders.map((holder) => once(holder, 'listening')));
    await Promise.all(holders.map((holder) => new Promise((done) => holder.close(done))));
    if (results.every(({ status }) => status === 'fulfilled')) return first;
  }
}

export function isListening(port) {
  return new Promise((done) => {
    const socket = connect(port, '127.0.0.1', () => done(Boolean(socket.destroy())));
    socket.on('error', () => done(false));
  });
}

/** What `./run cluster` runs once it has built the programs. */
export function launchCluster(args) {
  const script = join(ROOT, 'config/scripts/cluster.sh');
  return launch(findProgram('bash'), [script, ...args], { env: { CAROM_BIN: BIN } });
}

class Node {
  constructor(folder, port) {
    Object.assign(this, { folder, port, url: `http://127.0.0.1:${port}/` });
  }

  async start() {
    const command = ['--pdeathsig', 'TERM', join(this.folder, 'start')];
    this.program = launch(findProgram('setpriv'), command, { detached: true });
    await until(
      async () => this.program.ended || isListening(this.port),
      `${this.folder} to listen`,
    );
    assert.ok(!this.program.ended, this.program.stderr + this.program.stdout);
  }

  /** To nginx's workers too. */
  signal(name) {
    process.kill(-this.program.child.pid, name);
  }

  async kill() {
    this.ended = true; // From now on a page may complain of it.
    if (!this.program.ended) this.signal('SIGKILL');
    await this.program.done;
  }

  /** It must exit cleanly, unless it has been killed. */
  async stop() {
    if (this.program.ended && this.ended) return;
    const { code, stderr } = await this.program.stop();
    assert.equal(code, 0, stderr);
    assert.doesNotMatch(stderr, /exited on signal/);
  }

  /** Of an nginx: its first worker, in the form that usage.js takes. */
  worker() {
    const { pid } = this.program.child;
    return until(() => {
      const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g);
      const found = children?.find((id) => /worker/.test(readFileSync(`/proc/${id}/cmdline`)));
      return found && { child: { pid: Number(found) } };
    }, 'a worker');
  }
}

/** Runs a cluster for the length of test `t`. Gives its nodes by name, and its tokens. */
export async function startCluster(t, serverFlags = []) {
  const [folder, port] = [scratch(t), await freePortRow()];
  const flags = ['--prepare', '--dir', folder, '--port', port, '--', ...serverFlags];
  const { code, stderr } = await launchCluster(flags).done;
  assert.equal(code, 0, stderr);
  const secret = (name) => readFileSync(join(folder, name), 'utf8').trim();
  const cluster = { token: secret('token'), publishToken: secret('publish-token') };
  for (const name of [...NODES].reverse()) {
    const node = (cluster[name] = new Node(join(folder, name), port + NODES.indexOf(name)));
    await node.start();
    defer(t, () => node.stop());
  }
  return cluster;
}
