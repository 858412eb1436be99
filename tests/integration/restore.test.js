// Tables are restored in the background, and one that is slow or damaged does not hurt the others.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { call, must, read } from '../support/api.js';
import { cliFor } from '../support/cli.js';
import { connect } from '../support/client.js';
import { upgrade } from '../support/http.js';
import { contentsOf, stateOf, withoutTime } from '../support/journal.js';
import { readMetrics } from '../support/metrics.js';
import { LONG, manyHits, outputOf, scratch, startServer } from '../support/programs.js';
import { assertHas, assertRefused } from '../support/table.js';
import { until } from '../support/wait.js';

const serve = (t, folder, ...args) => startServer(t, ['--paused', '--data-dir', folder, ...args]);
const get = async (server, path) => (await call(server, 'GET', path)).json;
const order = async (server, table, command) =>
  (await call(server, 'POST', `/api/command?table=${table}`, command)).json;

/** Gives a folder whose table `heavy`, of `n` balls, was killed with over 2,000,000 hits to compute. */
async function killDuringStep(t, n) {
  const folder = scratch(t);
  const server = await serve(t, folder);
  await call(server, 'PUT', '/api/tables/heavy', { scene: 'gas', set: { n } });
  const light = await must(server, 'step', { ticks: 5 });
  const client = await connect(t, server, '?table=heavy&balls=none');
  client.socket.send(JSON.stringify({ cmd: 'step', ticks: 1e6 }));
  await client.sees('state', (state) => state.tick > 0);
  await server.kill();
  return { folder, light };
}

test('a light table is served while a heavy one is restored, and a stop is prompt', async (t) => {
  const { folder, light } = await killDuringStep(t, 50_000);
  const server = await serve(t, folder);
  assertHas(await stateOf(server), { seq: light.seq });
  assert.ok((await get(server, '/healthz')).ok);
  assert.equal((await readMetrics(server)).restoring_tables, 1);
  const client = await connect(t, server, '?table=heavy');
  await client.sees('hello');
  await server.stop();
  await until(() => client.closed);
  assert.deepEqual(client.all('state'), []);
  assert.doesNotMatch(server.stderr, /table heavy is back/);
});

test(
  'reads, feeds and commands wait for a restore, and an abandoned one loses nothing',
  manyHits(),
  async (t) => {
    const { folder } = await killDuringStep(t, 100);
    const undisturbed = serve(t, scratch(t, contentsOf(folder))).then((copy) =>
      read(copy, '/api/state?table=heavy&balls=none'),
    );
    await (await serve(t, folder)).stop();
    const server = await serve(t, folder);
    const client = await connect(t, server, '?table=heavy&balls=none');
    const [state, history, reply] = await Promise.all([
      read(server, '/api/state?table=heavy&balls=none'),
      read(server, '/api/history?table=heavy'),
      client.must('pause'),
    ]);
    assert.deepEqual(withoutTime(state), withoutTime(await undisturbed));
    for (const { seq } of [reply, await client.sees('state')]) assert.equal(seq, state.seq);
    assert.equal(history.last, state.seq);
    assert.equal(client.messages[0].type, 'hello');
  },
);

test('they are refused after 10 s, and the table can be removed', LONG, async (t) => {
  const { folder } = await killDuringStep(t, 400_000);
  const server = await serve(t, folder);
  const [began, client] = [performance.now(), await connect(t, server, '?table=heavy')];
  const watcher = cliFor(server).start(t, 'watch', '--table', 'heavy', '--balls', 'none');
  // The server gets too little of the processor to finish, however fast the machine is.
  const brake = setInterval(() => {
    server.child.kill('SIGSTOP');
    setTimeout(() => server.child.kill('SIGCONT'), 190);
  }, 200);
  const refusals = await Promise.all([
    get(server, '/api/state?table=heavy'),
    get(server, '/api/feed?table=heavy'),
    order(server, 'heavy', { cmd: 'start' }),
    client.reply(),
  ])
    .finally(() => until(() => /still being restored.*; trying again/.test(watcher.stderr)))
    .finally(() => clearInterval(brake));
  assert.ok(!watcher.ended, 'carom watch goes on waiting');
  assert.ok(performance.now() - began >= 10_000);
  for (const refusal of refusals) assertRefused(refusal, 'unavailable', /still being restored/);
  assert.ok(client.all('heartbeat').length > 0);
  assert.match(await cliFor(server).ok('tables'), /^heavy +restoring$/m);
  await cliFor(server).ok('remove', 'heavy');
  assert.deepEqual(await get(server, '/healthz'), { ok: true, problems: [] });
});

/** Flips a bit in every copy of `text` in the journal. Doing it again undoes it. */
function flip(folder, text) {
  const path = join(folder, 'journal.sqlite');
  const bytes = readFileSync(path);
  for (let at = -1; (at = bytes.indexOf(text, at + 1)) >= 0; ) bytes[at + text.length] ^= 1;
  writeFileSync(path, bytes);
}

/** Gives a folder with a table `lab`, in which the latest checkpoint of `victim` is damaged. */
async function damage(t, victim) {
  const folder = scratch(t);
  const server = await serve(t, folder);
  await call(server, 'PUT', '/api/tables/lab', {});
  for (const name of ['first', 'second', 'marked-1'])
    assert.ok((await order(server, victim, { cmd: 'load', scene: { name } })).ok);
  const state = await stateOf(server, victim);
  await server.stop();
  flip(folder, 'marked-');
  return { folder, state };
}

test('a damaged table is reported, the others are served, and its data is kept', async (t) => {
  const { folder, state } = await damage(t, 'lab');
  const server = await serve(t, folder, '--retain-bytes', 1);
  const cause = /table lab cannot be restored: .*is damaged at seq 4/;
  await must(server, 'reset');
  await until(async () => (await read(server, '/api/history')).first > 1, 'main to be trimmed');

  assert.match(server.stderr, cause);
  const health = await call(server, 'GET', '/healthz');
  assert.equal(health.status, 503);
  assertHas(health.json.problems[0], { cause: 'damaged', table: 'lab' });
  const { tables, unavailable } = await read(server, '/api/tables');
  assert.deepEqual([tables.length, unavailable.length], [1, 1]);
  assertHas(unavailable[0], { name: 'lab', cause: 'damaged' });
  assert.match(await cliFor(server).ok('tables'), /^main +paused.*\nlab +damaged .*seq 4/m);
  for (const route of ['state', 'scene', 'snapshot', 'history', 'feed'])
    assertRefused(await get(server, `/api/${route}?table=lab`), 'unavailable', cause);
  assertRefused(await order(server, 'lab', { cmd: 'reset' }), 'unavailable', cause);
  assert.equal((await upgrade(server, {}, '/ws?table=lab')).status, 503);
  assert.equal((await call(server, 'PUT', '/api/tables/lab', {})).status, 409);
  await server.stop();

  flip(folder, 'marked-');
  const mended = await serve(t, folder);
  assert.deepEqual(withoutTime(await stateOf(mended, 'lab')), withoutTime(state));
  assert.equal((await read(mended, '/api/history?table=lab')).first, 1);
});

test('damage after the latest checkpoint is found while the table is restored', async (t) => {
  const folder = scratch(t);
  const first = await serve(t, folder);
  await must(first, 'shoot', { ball: 0, vx: 123456, vy: 0 });
  await first.kill();
  const merge =
    'import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute("PRAGMA wal_checkpoint(TRUNCATE)")';
  await outputOf('/usr/bin/python3', ['-c', merge, join(folder, 'journal.sqlite')]);
  flip(folder, '"vx":12345');
  const server = await serve(t, folder);
  assertRefused(await get(server, '/api/state'), 'unavailable', /damaged at seq 2/);
  assert.equal((await get(server, '/healthz')).problems[0].cause, 'damaged');
});

test('of several requests to remove a damaged main, one does and the others conflict', async (t) => {
  const server = await serve(
    t,
    (await damage(t, 'main')).folder,
    '--set',
    'n=2000',
    '--set',
    'radius=1',
  );
  const remove = () => call(server, 'DELETE', '/api/tables/main');
  const answers = await Promise.all([remove(), remove(), remove()]);
  assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 409, 409]);
  for (const { json } of answers.filter(({ status }) => status === 409))
    assertRefused(json, 'conflict', /already replacing|cannot be removed/);
  assert.equal((await stateOf(server)).balls.length, 2000);
});

for (const victim of ['lab', 'main']) {
  test(`a damaged table ${victim} can be removed`, async (t) => {
    const { folder } = await damage(t, victim);
    const server = await serve(t, folder, '--set', 'n=7');
    await cliFor(server).ok('remove', victim);
    assert.ok((await get(server, '/healthz')).ok);
    const balls = async (server) =>
      Object.fromEntries(
        (await read(server, '/api/tables')).tables.map(({ name, n }) => [name, n]),
      );
    const left = victim === 'main' ? { lab: 10, main: 7 } : { main: 10 };
    assert.deepEqual(await balls(server), left);
    assert.equal((await call(server, 'DELETE', '/api/tables/main')).status, 409);
    await server.stop();
    assert.deepEqual(await balls(await serve(t, folder)), left);
  });
}
