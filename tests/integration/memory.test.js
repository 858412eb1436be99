// The memory budget, and the other limits under a cap on memory. A server that went past its cap
// would abort, and so fail its test.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { call } from '../support/access.js';
import { connect } from '../support/client.js';
import { request, upgrade } from '../support/http.js';
import { contentsOf, readLog, stateOf } from '../support/journal.js';
import { metricBecomes, readMetrics } from '../support/metrics.js';
import { isSanitized, LONG, run, scratch, startServer } from '../support/programs.js';
import { openSocket, requestHead } from '../support/sockets.js';
import { assertHas, assertRefused, beginEndlessAdvance, watch } from '../support/table.js';
import { peakResidentBytes } from '../support/usage.js';
import { until } from '../support/wait.js';

const MB = 1e6;
/** Threads' stacks, libraries and SQLite's cache count towards the cap, and not the budget. */
const OVERHEAD = 64 * MB;
const NO_MEMORY = /needs [\d.]+ MB of memory, and [\d.]+ MB are free .*\(max_memory_bytes\)/;
const claimed = (share) => `memory_claimed_bytes{share="${share}"}`;

/** Of a budget of 16 MB, tables have 12: enough for 7,829 balls. */
function cappedServer(t, budget, args = []) {
  const limits = isSanitized() ? undefined : [`--data=${budget + OVERHEAD}`];
  return startServer(t, ['--paused', '--max-memory-bytes', budget, ...args], { limits });
}

const put = async (server, name, scene) =>
  (await call(server, 'PUT', `/api/tables/${name}`, scene)).json;
const post = async (server, command, table = 'main') =>
  (await call(server, 'POST', `/api/command?table=${table}`, command)).json;

test('the default budget follows the memory that the process may have', async (t) => {
  if (isSanitized()) return t.skip('a sanitizer takes no cap');
  const server = await startServer(t, ['--paused'], { limits: [`--data=${256 * MB}`] });
  const metrics = await readMetrics(server);
  const limits = ['tables', 'readers', 'commands'].map(
    (share) => metrics[`memory_limit_bytes{share="${share}"}`] / MB,
  );
  assert.deepEqual(limits, [144, 36, 12]);
  assertRefused(await post(server, { cmd: 'set', n: 1e6 }), 'too_large', NO_MEMORY);
});

test('tables asked for at once share the budget, and a removal gives it back', async (t) => {
  const server = await cappedServer(t, 16 * MB);
  const before = (await readMetrics(server))[claimed('tables')];
  const names = Array.from({ length: 40 }, (_, i) => `t${i}`);
  const replies = await Promise.all(names.map((name) => put(server, name, { n: 3000 })));
  const made = names.filter((_, i) => replies[i].ok);
  assert.equal(made.length, 2);
  for (const reply of replies.filter(({ ok }) => !ok)) assertRefused(reply, 'busy', NO_MEMORY);
  assertRefused(await put(server, 'vast', { n: 1e6 }), 'too_large', /a table of 1000000 balls/);
  for (const name of made) await call(server, 'DELETE', `/api/tables/${name}`);
  await metricBecomes(server, claimed('tables'), (bytes) => bytes === before);
});

test('with the budget full, nothing grows, and all else works', async (t) => {
  const server = await cappedServer(t, 16 * MB);
  const client = await watch(t, server);
  const large = await client.must('set', { n: 3000 });
  await client.must('set', { n: 100 });
  assertHas(await put(server, 'hog', { n: 7400 }), { ok: true });
  const { hash, seq } = await stateOf(server);

  assertRefused(await client.command('set', { n: 3000 }), 'busy', NO_MEMORY);
  assertRefused(await client.command('edit', { n: 3000 }), 'busy', NO_MEMORY);
  const obstacles = Array(100).fill({ center: [1, 1], radius: 1 });
  assertRefused(await client.command('edit', { obstacles }), 'busy', NO_MEMORY);
  assertRefused(await client.command('load', { scene: { n: 3000 } }), 'busy', NO_MEMORY);
  assertRefused(await client.command('rewind', { seq: large.seq }), 'busy', NO_MEMORY);
  assertRefused(await client.ask('{"cmd":"step"}'.padEnd(100_000)), 'busy', NO_MEMORY);
  const logger = await request(server, '/api/feed?feed=log');
  assertRefused(JSON.parse(logger.text), 'busy', /the log of a table of 100 balls/);
  assertHas(await stateOf(server), { hash, seq });

  await client.must('preview', { ball: 0, vx: 1, vy: 1 });
  await client.must('rewind', { seq });
  assertHas(await post(server, { cmd: 'reset' }, 'hog'), { ok: true });
  assertHas(await post(server, { cmd: 'set', n: 10 }, 'hog'), { ok: true });
  assertHas(await client.must('rewind', { seq: large.seq }), { n: 3000 });
});

test('a logger that meets a run too large for the budget is told, and can resume', async (t) => {
  const server = await cappedServer(t, 16 * MB);
  await post(server, { cmd: 'set', n: 3000 });
  const { seq } = await post(server, { cmd: 'set', n: 10 });
  await put(server, 'hog', { n: 6500 });
  const logger = await connect(t, server, '?feed=log&after=0');
  assertRefused(await logger.reply(), 'busy', /the log of a table of 3000 balls/);
  await until(() => logger.closed);
  assert.equal(logger.latest('state').seq, 1);

  await post(server, { cmd: 'set', n: 10 }, 'hog');
  const resumed = await readLog(t, server, 'after=1', seq);
  assert.deepEqual(
    resumed.all('state').map((state) => state.balls.length),
    [3000, 10],
  );
  await metricBecomes(server, claimed('tables'), (bytes) => bytes < MB);
});

test('a server whose tables do not fit does not start, and loses nothing', async (t) => {
  const folder = scratch(t);
  const first = await cappedServer(t, 16 * MB, ['--data-dir', folder]);
  for (const name of ['a', 'b']) await put(first, name, { n: 3000 });
  const { hash } = await stateOf(first, 'b');
  await first.stop();

  const before = contentsOf(folder);
  const tight = ['--port', 0, '--max-memory-bytes', 8 * MB];
  const { code, stderr } = await run('caromd', [...tight, '--data-dir', folder]);
  assert.equal(code, 1);
  assert.match(stderr, /cannot bring back table b: .*max_memory_bytes/);
  assert.deepEqual(contentsOf(folder), before);
  assertHas(await stateOf(await cappedServer(t, 16 * MB, ['--data-dir', folder]), 'b'), { hash });
  assert.match((await run('caromd', [...tight, '--set', 'n=5000'])).stderr, NO_MEMORY);
});

test('unfinished messages share the budget, and give it back when they leave', async (t) => {
  const server = await cappedServer(t, 16 * MB);
  const client = await watch(t, server);
  const before = (await readMetrics(server))[claimed('tables')];
  const head = requestHead('POST', '/api/command', { 'Content-Length': 200_001 });
  const hoarder = await openSocket(t, server, head + ' '.repeat(200_000));
  await metricBecomes(server, claimed('tables'), (bytes) => bytes === before + 48 * 200_000);
  const padded = '{"cmd":"step"}'.padEnd(100_000);
  assertRefused(await client.ask(padded), 'busy', NO_MEMORY);
  await client.must('step');
  hoarder.destroy();
  await metricBecomes(server, claimed('tables'), (bytes) => bytes === before);
  assertHas(await client.ask(padded), { ok: true });
  await metricBecomes(server, claimed('tables'), (bytes) => bytes === before);
});

for (const feed of ['state', 'motion']) {
  test(`stalled readers of the ${feed} feed are dropped, and one who reads is not`, async (t) => {
    const server = await cappedServer(t, 16 * MB, ['--set', 'n=7000']);
    const reader = await connect(t, server, `?feed=${feed}`);
    const stalled = [];
    await until(async () => {
      const client = await connect(t, server, `?feed=${feed}`);
      client.socket.pause();
      stalled.push(client);
      const { seq } = await reader.must('reset');
      await reader.sees(feed, (message) => message.seq === seq);
      reader.messages = reader.all('reply');
      const metrics = await readMetrics(server);
      assert.ok(metrics[claimed('readers')] <= 3 * MB);
      return metrics.dropped_readers_total > 0;
    }, 'a reader to be dropped');
    assert.match(server.stderr, /dropped 127.0.0.1, which is not reading/);
    for (const client of stalled) client.socket.terminate();
    await metricBecomes(server, claimed('readers'), (bytes) => bytes === 0);
    await reader.must('step');
  });
}

test('waiting commands have a share of their own, and a pause gets past it', async (t) => {
  const server = await cappedServer(t, MB);
  const client = await watch(t, server);
  await beginEndlessAdvance(client);
  for (let id = 0; id < 100; id++) client.socket.send(JSON.stringify({ cmd: 'step', id }));
  assertRefused(await client.reply(), 'busy', /a waiting command needs .*for commands/);
  assertHas(await post(server, { cmd: 'pause' }), { ok: true });
  await until(() => client.all('reply').length === 101, 'every reply');
  await metricBecomes(server, claimed('commands'), (bytes) => bytes === 0);
});

test('far past each limit, the refusal names it and takes no memory', async (t) => {
  const limits = ['--max-message-bytes', MB, '--max-tables', 2, '--max-pending', 8];
  const server = await cappedServer(t, 32 * MB, limits);
  const client = await watch(t, server, { generateMask: (mask) => mask.fill(0) }); // For speed.
  const claim = { method: 'POST', headers: { 'Content-Length': 1e12 } };
  const announced = await request(server, '/api/command', claim);
  assertRefused(JSON.parse(announced.text), 'too_large', /max_message_bytes/);

  const piece = '0,'.repeat(MB / 2);
  const pieces = isSanitized() ? 2 : 100; // More than the cap, where there is one.
  for (let i = 0; i <= pieces; i++) client.socket.send(i ? piece : '[', { fin: i === pieces });
  assertRefused(await client.reply(), 'too_large', /max_message_bytes/);
  assertRefused(await client.ask(piece), 'too_large', /needs 48.0 MB/);
  assertRefused(await client.ask(`[${'0,'.repeat(240_000)}0]`), 'invalid', /object/);
  assertRefused(await client.ask('['.repeat(400_000)), 'invalid', /nested over 16/);
  assertRefused(await client.command('set', { n: 1e7 }), 'too_large', /0 to 1000000,/);
  assertHas(await put(server, 'second', {}), { ok: true });
  assertRefused(await put(server, 'third', { n: 1e6 }), 'too_large', /max_tables/);
  assert.equal((await upgrade(server, {}, `/ws?table=${'x'.repeat(600)}`)).status, 400);

  await beginEndlessAdvance(client);
  for (let id = 0; id < 1000; id++) client.socket.send(JSON.stringify({ cmd: 'step', id }));
  assertRefused(await client.reply(), 'busy', /max_pending/);
  assertHas(await post(server, { cmd: 'pause' }), { ok: true });
});

const LARGE = {
  disks: { n: 40_000 },
  cloth: { n: 20_000, model: 'cloth', width: 50, height: 50 },
  listed: {
    width: 2000,
    height: 2000,
    radius: 1,
    balls: Array.from({ length: 20_000 }, (_, i) => ({
      x: 5 + (i % 150) * 13,
      y: 5 + Math.floor(i / 150) * 13,
      vx: Math.sin(i),
    })),
  },
};

for (const [kind, scene] of Object.entries(LARGE)) {
  test(`a budget full of ${kind} tables, all in use, stays under its cap`, LONG, async (t) => {
    const budget = 500 * MB;
    const server = await cappedServer(t, budget, ['--data-dir', scratch(t)]);
    const names = [];
    while ((await put(server, `t${names.length}`, scene)).ok) names.push(`t${names.length}`);
    assert.ok(names.length >= 4);
    const use = async (table) => {
      for (const route of ['state', 'scene', 'snapshot'])
        assert.equal((await request(server, `/api/${route}?table=${table}`)).status, 200);
      for (const feed of ['state', 'motion']) {
        const client = await connect(t, server, `?table=${table}&feed=${feed}`);
        await client.sees(feed);
        client.socket.terminate();
      }
      for (const cmd of ['step', 'reset'])
        assertHas(await post(server, { cmd }, table), { ok: true });
    };
    for (let round = 0; round < 3; round++) await Promise.all(names.map(use));
    const bytes = (await readMetrics(server))[claimed('tables')];
    t.diagnostic(`${names.length} tables claim ${bytes} bytes; peak ${peakResidentBytes(server)}`);
  });
}
