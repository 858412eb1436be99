// A snapshot loads again as the same table, however large it is and whichever way it is sent.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { must, read } from '../support/api.js';
import { cliFor } from '../support/cli.js';
import { request } from '../support/http.js';
import { isSanitized, LONG, scratch, startServer } from '../support/programs.js';
import { assertHas, assertRefused, POT, WEDGED } from '../support/table.js';

const MB = 1e6;
const hashOf = async (server, table) =>
  (await read(server, `/api/state?balls=none&table=${table}`)).hash;
const snapshotOf = async (server) => (await request(server, '/api/snapshot')).text;
const put = async (server, body) =>
  JSON.parse((await request(server, '/api/tables/copy', { method: 'PUT', body })).text);

/** Copies `main` through `carom snapshot`, and then `carom create`, `carom load` and a plain PUT. */
async function assertCopies(t, server) {
  const cli = cliFor(server);
  const text = await cli.ok('snapshot');
  const path = join(scratch(t, { 'moment.json': text }), 'moment.json');
  const hash = await hashOf(server, 'main');
  await cli.ok('create', 'copy', path);
  assert.equal(await hashOf(server, 'copy'), hash);
  await cli.ok('load', 'classic', '--table', 'copy');
  await cli.ok('load', path, '--table', 'copy');
  assert.equal(await hashOf(server, 'copy'), hash);
  await cli.ok('remove', 'copy');
  assertHas(await put(server, text), { ok: true });
  assert.equal(await hashOf(server, 'copy'), hash);
}

test('a cloth snapshot keeps its spin and its pocketed balls', async (t) => {
  const server = await startServer(t, ['--paused']);
  await must(server, 'load', { scene: POT });
  await must(server, 'advance', { until: 1 });
  const { balls } = JSON.parse(await snapshotOf(server));
  assert.ok(balls.some((ball) => ball.pocketed) && balls.some((ball) => ball.wz));
  await assertCopies(t, server);
});

const HARD = {
  'a wedged row': { ...WEDGED, balls: WEDGED.balls.map((ball) => ({ ...ball, vx: 0, vy: 1 })) },
  'balls that cling': { n: 60, width: 20, height: 20, radius: 1, restitution: 0, dt: 3 },
  'the smallest balls': { n: 20, width: 2e-8, height: 2e-8, radius: 1e-9, dt: 1e-8 },
  'the largest table': { n: 20, width: 1e12, height: 1e12, radius: 6e10, dt: 1e11 },
  'the hottest gas': { n: 20, temperature: 1e22, dt: 1e-9 },
  'a crowded cloth': { model: 'cloth', n: 60, temperature: 2, restitution: 0, dt: 0.2 },
};

test('the snapshots of hard scenes load again', async (t) => {
  const server = await startServer(t, ['--paused']);
  for (const [name, scene] of Object.entries(HARD)) {
    await must(server, 'load', { scene });
    for (let round = 0; round < 3; round++) {
      await must(server, 'step', { ticks: 3 });
      const hash = await hashOf(server, 'main');
      await must(server, 'load', { scene: JSON.parse(await snapshotOf(server)) });
      assert.equal(await hashOf(server, 'main'), hash, name);
    }
  }
});

test('a snapshot of over 8 MB reaches the server whole', async (t) => {
  const server = await startServer(t, ['--paused', '--set', 'n=90000']);
  const text = await snapshotOf(server);
  assert.ok(text.length > 8.5 * MB);
  await cliFor(server).ok('create', 'copy', join(scratch(t, { moment: text }), 'moment'));
  assert.equal(await hashOf(server, 'copy'), await hashOf(server, 'main'));
});

/** A scene of 40,000 balls, which white space brings to 18 MB. */
function paddedScene() {
  const ball = (_, i) => `{"x":${1 + (i % 200)},"y":${1 + Math.floor(i / 200)}}`.padEnd(450);
  return `{"width":201,"height":201,"radius":0.25,"balls":[${Array.from({ length: 40_000 }, ball)}]}`;
}

test('a list of balls may pass 16 MB, and needs little memory', async (t) => {
  const limits = isSanitized() ? undefined : [`--data=${264 * MB}`];
  const server = await startServer(t, ['--paused', '--max-memory-bytes', 200 * MB], { limits });
  assertHas(await put(server, paddedScene()), { ok: true, n: 40_000 });
});

test('nothing else gains that room by being called balls', async (t) => {
  const limits = isSanitized() ? undefined : [`--data=${96 * MB}`];
  const server = await startServer(t, ['--paused', '--max-memory-bytes', 32 * MB], { limits });
  const zeros = `${'0,'.repeat(MB)}0`;
  for (const balls of [`[[${zeros}]]`, `[${zeros}]`, `[],"n":[${zeros}]`]) {
    const { error } = await put(server, `{"balls":${balls}}`);
    assert.match(error.message, /reading the message needs .*max_memory_bytes/);
  }
});

test('--max-message-bytes and --max-balls bound a list of balls', async (t) => {
  const cases = [
    [['--max-message-bytes', 100_000], /at most 100000 bytes \(max_message_bytes\)/],
    [['--max-balls', 100], /at most 16828416 bytes \(max_message_bytes\)/],
  ];
  for (const [flags, message] of cases) {
    const server = await startServer(t, ['--paused', ...flags]);
    assertRefused(await put(server, paddedScene()), 'too_large', message);
  }
});

const LARGE = {
  'a million disks': { n: 1e6 },
  '100,000 balls on cloth': { model: 'cloth', n: 1e5, width: 60, height: 60, temperature: 1 },
};

for (const [name, scene] of Object.entries(LARGE)) {
  test(`a snapshot of ${name} loads again`, LONG, async (t) => {
    const server = await startServer(t, ['--paused']);
    await must(server, 'load', { scene });
    await must(server, 'step');
    await assertCopies(t, server);
  });
}
