// Limits that lie outside the memory budget: the address space, and the size of a journal's entry.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { call } from '../support/access.js';
import { isSanitized, outputOf, run, startServer } from '../support/programs.js';
import { assertRefused } from '../support/table.js';

const put = async (server, name, scene) =>
  (await call(server, 'PUT', `/api/tables/${name}`, scene)).json;
const post = async (server, table, command) =>
  (await call(server, 'POST', `/api/command?table=${table}`, command)).json;

test('under ulimit -v, tables that are asked for at once are made or busy', async (t) => {
  if (isSanitized()) return t.skip('a sanitizer takes no cap');
  const server = await startServer(t, ['--paused'], { limits: [`--as=${1_000_000 * 1024}`] });
  const replies = await Promise.all(
    Array.from({ length: 16 }, (_, i) => put(server, `t${i}`, { n: 25_000 })),
  );
  const outcomes = new Set(replies.map((reply) => reply.error?.code ?? 'made'));
  assert.deepEqual([...outcomes].sort(), ['busy', 'made']);
});

test('under ulimit -v, busy tables share the workers whose stacks fit', async (t) => {
  if (isSanitized()) return t.skip('a sanitizer takes no cap');
  const [workers, otherThreads] = [16, 5];
  const server = await startServer(t, ['--paused'], { limits: [`--as=${workers * 2 ** 24}`] });
  const names = Array.from({ length: 30 }, (_, i) => `t${i}`);
  for (const name of names) await put(server, name, { n: 20, dt: 1e12 });
  for (const name of names) assert.ok((await post(server, name, { cmd: 'start' })).ok);
  assert.ok((await post(server, 'main', { cmd: 'step' })).ok);
  assert.ok(readdirSync(`/proc/${server.child.pid}/task`).length <= workers + otherThreads);
});

test('--max-balls is at most what a checkpoint can hold', async () => {
  await outputOf('caromd', ['--check', '--port', 0, '--max-balls', 22_727_000]);
  for (const flags of [['--check'], []]) {
    const args = [...flags, '--port', 0, '--max-balls', 50_000_000];
    const { code, stderr } = await run('caromd', args, { timeout: 10_000 });
    assert.equal(code, 2);
    assert.match(stderr, /max.balls.* 22,?727,?000/);
  }
});

test('a scene whose checkpoint the journal could not store is refused', async (t) => {
  const limits = ['--max-balls', 20e6, '--max-memory-bytes', 16e6];
  const server = await startServer(t, ['--paused', ...limits]);
  const scene = { model: 'cloth', n: 11_363_501 };
  const cause = /a checkpoint of these 11363501 balls .* at most 1000 MB/;
  assertRefused(await put(server, 'huge', scene), 'too_large', cause);
  assertRefused(await post(server, 'main', { cmd: 'load', scene }), 'too_large', cause);
  const storable = { ...scene, n: scene.n - 1 };
  assertRefused(await put(server, 'huge', storable), 'too_large', /max_memory_bytes/);
});
