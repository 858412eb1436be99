// Makes a sample data folder and its recordings. Usage: node tests/samples/make.js KIND FOLDER
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, post } from '../support/api.js';
import { withScope } from '../support/bench.js';
import { cliFor } from '../support/cli.js';
import { stateOf } from '../support/journal.js';
import { startServer } from '../support/programs.js';
import { setFlags, WEDGED } from '../support/table.js';
import { until } from '../support/wait.js';

const DISK_COMMANDS = [
  { cmd: 'step', ticks: 10 },
  { cmd: 'shoot', ball: 1, vx: 31.7, vy: -12.1 },
  { cmd: 'advance', until: 400.5 },
  { cmd: 'set', dt: 5000, wall_restitution: 0.999 },
  { cmd: 'step', ticks: 3 },
  { cmd: 'rewind', seq: 8 },
  { cmd: 'start' },
  { cmd: 'pause' },
  { cmd: 'step', ticks: 3 },
  { cmd: 'reset', seed: 5 },
  { cmd: 'set', n: 4, restitution: 0.8 },
  { cmd: 'step', ticks: 5 },
  { cmd: 'load', scene: WEDGED },
  { cmd: 'step' },
  { cmd: 'place', ball: 1, x: 3, y: 8 },
  { cmd: 'step', ticks: 5 },
];

/** A break, shots with spin, the cue ball pocketed and placed again, and a rewind. */
const POOL_COMMANDS = [
  { cmd: 'advance', until: 'rest' },
  { cmd: 'shoot', ball: 0, aim: 25, speed: 3, follow: 0.4, side: -0.3 },
  { cmd: 'advance', until: 'rest' },
  { cmd: 'place', ball: 0, x: 0.1, y: 0.1 },
  { cmd: 'shoot', ball: 0, aim: -135, speed: 1 },
  { cmd: 'advance', until: 'rest' },
  { cmd: 'place', ball: 0, x: 0.6, y: 0.6 },
  { cmd: 'shoot', ball: 0, vx: 2.5, vy: 0.2, follow: -0.6, side: 0.2 },
  { cmd: 'step', ticks: 2 },
  { cmd: 'rewind', seq: 3 },
  { cmd: 'shoot', ball: 0, aim: 170, speed: 4, side: 0.5 },
  { cmd: 'advance', until: 'rest' },
];

/** The tables beside `main` in the folder of a killed server. Most keys are left at their defaults. */
const KILLED_TABLES = {
  defaults: [{ seed: 1 }, { cmd: 'step', ticks: 6 }],
  grown: [
    { n: 60, seed: 2, dt: 20 },
    { cmd: 'step', ticks: 3 },
  ],
  cloth: [
    { model: 'cloth', n: 5, seed: 3 },
    { cmd: 'shoot', ball: 2, aim: 40, speed: 2, follow: 0.3, side: 0.1 },
    { cmd: 'step', ticks: 4 },
    { cmd: 'set', dt: 2 },
    { cmd: 'advance', until: 'rest' },
  ],
};

/** Records `table` from its first state to its present one. */
async function record(scope, server, table, file) {
  const last = `{"type":"state","seq":${(await stateOf(server, table)).seq},`;
  const recorder = cliFor(server).start(scope, 'record', file, '--after', 0, '--table', table);
  await until(() => existsSync(file) && readFileSync(file, 'utf8').includes(last));
  await recorder.stop();
}

async function apply(server, table, commands) {
  for (const command of commands) {
    const { status, json } = await call(server, 'POST', `/api/command?table=${table}`, command);
    assert.equal(status, 200, json.error?.message);
  }
}

const KINDS = {
  async disks(scope, folder) {
    const keys = setFlags({ n: 3, dt: 25, tick_hz: 1 });
    const server = await startServer(scope, ['--paused', '--data-dir', folder, ...keys]);
    for (const command of DISK_COMMANDS) await post(server, command);
    await record(scope, server, 'main', join(folder, 'recording.jsonl'));
  },

  async pool(scope, folder) {
    const scene = ['--scene', 'nine-ball', ...setFlags({ seed: 4, dt: 1.5 })];
    const server = await startServer(scope, ['--paused', '--data-dir', folder, ...scene]);
    await apply(server, 'main', POOL_COMMANDS);
    await record(scope, server, 'main', join(folder, 'recording.jsonl'));
  },

  async killed(scope, folder) {
    const keys = setFlags({ n: 4, seed: 9, dt: 10, tick_hz: 10 });
    const server = await startServer(scope, ['--data-dir', folder, ...keys]);
    for (const [table, [scene, ...commands]] of Object.entries(KILLED_TABLES)) {
      assert.equal((await call(server, 'PUT', `/api/tables/${table}`, scene)).status, 201);
      await apply(server, table, commands);
      await record(scope, server, table, join(folder, `${table}.jsonl`));
    }
    await until(async () => (await stateOf(server)).seq >= 10);
    await record(scope, server, 'main', join(folder, 'main.jsonl'));
    await server.kill();
  },
};

const [kind, folder] = process.argv.slice(2);
assert.ok(kind in KINDS && folder, `usage: make.js ${Object.keys(KINDS).join('|')} FOLDER`);
mkdirSync(folder);
await withScope((scope) => KINDS[kind](scope, folder));
