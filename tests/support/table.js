// A server with a client on it, and scenes and checks that several test files use.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { connect } from './client.js';
import { scratch, startServer } from './programs.js';

/** A row that touches both walls and is pushed along its length, so that time cannot pass. */
export const WEDGED = {
  width: 6,
  height: 10,
  radius: 1,
  balls: [1, 3, 5].map((x) => ({ x, y: 5, vx: x === 1 ? 1 : 0, vy: 0 })),
};

/** On cloth: ball 1 drops in the first second, then ball 2, while ball 0 spins and rolls on. */
export const POT = {
  model: 'cloth',
  balls: [
    { x: 0.6, y: 0.6, vx: 0.7, vy: 0.1, wy: -20, wz: 15 },
    { x: 0.3, y: 0.3, vx: -1, vy: -1 },
    { x: 1.27, y: 0.8, vy: 0.6 },
    { x: 1.1, y: 0.69 },
  ],
};

/** The path of a file that holds `scene` for the length of test `t`. */
export function sceneFile(t, scene) {
  return join(scratch(t, { 'scene.json': JSON.stringify(scene) }), 'scene.json');
}

/** Flags that set these scene keys. */
export function setFlags(keys) {
  return Object.entries(keys).flatMap(([key, value]) => [
    '--set',
    `${key}=${JSON.stringify(value)}`,
  ]);
}

/** Connects, and waits for the first state. */
export async function watch(t, server, options) {
  const client = await connect(t, server, '', options);
  await client.sees('state');
  return client;
}

export async function runningTable(t, args = []) {
  const server = await startServer(t, args);
  return { server, client: await watch(t, server) };
}

export function pausedTable(t, args = []) {
  return runningTable(t, ['--paused', ...args]);
}

/** The state that a command left, on a table that then stays paused. */
export function stateAfter(client, reply) {
  return client.sees('state', (state) => state.seq === reply.seq);
}

/** Begins an `advance` that would take years, and waits until it is under way. */
export async function beginEndlessAdvance(client) {
  const { tick } = client.latest('state');
  client.socket.send(JSON.stringify({ cmd: 'advance', until: 1e12, id: 'endless' }));
  await client.sees('state', (state) => state.tick > tick);
}

/** Checks only the fields that `expected` has. */
export function assertHas(actual, expected) {
  const picked = Object.keys(expected).map((key) => [key, actual?.[key]]);
  assert.deepEqual(Object.fromEntries(picked), expected);
}

export function assertRefused(reply, code, message = /./) {
  assert.equal(reply.error?.code, code, JSON.stringify(reply));
  assert.equal(reply.ok, false);
  assert.match(reply.error.message, message);
}
