// Another program has the journal open, as a sqlite3 shell would; and damage to one table's pages.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { call, must, post, read } from '../support/api.js';
import { request } from '../support/http.js';
import { stateOf } from '../support/journal.js';
import { defer, launch, run, scratch, startServer } from '../support/programs.js';
import { assertRefused } from '../support/table.js';
import { until } from '../support/wait.js';

const serve = (t, folder, ...args) => startServer(t, ['--paused', '--data-dir', folder, ...args]);
const LOCKED = /another program, such as a sqlite3 shell, holds a lock on .*journal\.sqlite/;

const SHELL = `
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
for statement in sys.argv[2:]:
    database.execute(statement).fetchall()
print('ready', flush=True)
sys.stdin.read()`;

/** Runs the statements, and keeps the connection open until it is stopped. */
async function openShell(t, folder, ...statements) {
  const path = join(folder, 'journal.sqlite');
  const shell = launch('/usr/bin/env', ['python3', '-c', SHELL, path, ...statements]);
  defer(t, () => shell.stop());
  await until(() => shell.stdout || shell.ended);
  assert.equal(shell.stderr, '');
  return shell;
}

async function usedFolder(t, end = 'stop') {
  const folder = scratch(t);
  const server = await serve(t, folder);
  const { seq } = await must(server, 'step');
  await server[end]();
  return { folder, seq };
}

const READ = 'SELECT count(*) FROM entries';

for (const [shell, end, statements] of [
  ['an idle shell', 'stop', [READ]],
  ['a reader in a transaction', 'kill', ['BEGIN', READ]],
]) {
  test(`${shell} hinders neither a start nor a running server`, async (t) => {
    const { folder, seq } = await usedFolder(t, end);
    await openShell(t, folder, ...statements);
    const server = await serve(t, folder);
    assert.equal((await stateOf(server)).seq, seq);
    await openShell(t, folder, ...statements);
    const stepped = await must(server, 'step');
    await server.stop();
    assert.equal((await stateOf(await serve(t, folder))).seq, stepped.seq);
  });
}

test('a program that locks the journal is named', { concurrency: true }, async (t) => {
  const writers = ['before a start', 'while the server runs'].map((when) =>
    t.test(`if it is a writer ${when}, which holds up only writes`, async (t) => {
      const { folder, seq } = await usedFolder(t);
      let server = when === 'before a start' ? null : await serve(t, folder);
      const shell = await openShell(t, folder, 'BEGIN IMMEDIATE');
      server ??= await serve(t, folder);
      assertRefused((await post(server, { cmd: 'step' })).json, 'unavailable', LOCKED);
      assert.equal((await stateOf(server)).seq, seq);
      await shell.stop();
      await must(server, 'step');
      await until(async () => (await request(server, '/healthz')).status === 200);
    }),
  );
  const exclusive = t.test('if it shuts out readers too, which stops a start', async (t) => {
    const { folder } = await usedFolder(t);
    await openShell(t, folder, 'PRAGMA locking_mode = EXCLUSIVE', READ);
    const { code, stderr } = await run('caromd', ['--port', 0, '--data-dir', folder]);
    assert.equal(code, 1);
    assert.match(stderr, LOCKED);
    assert.doesNotMatch(stderr, /damaged/);
  });
  await Promise.all([...writers, exclusive]);
});

test("a page lost from one table's history stops neither a start nor retention", async (t) => {
  const PAGE = 4096;
  const folder = scratch(t);
  const first = await serve(t, folder);
  await call(first, 'PUT', '/api/tables/lab', { n: 5000, width: 400, height: 400, radius: 1 });
  await call(first, 'POST', '/api/command?table=lab', { cmd: 'reset' });
  const { seq } = await must(first, 'reset');
  await first.stop();
  // The first of the two large checkpoints fills most of the first half of the file. The second
  // page maps each page to the one before it, and would let SQLite find its way past the damage.
  const path = join(folder, 'journal.sqlite');
  const bytes = readFileSync(path);
  const page = Math.floor(bytes.length / PAGE / 4);
  bytes.fill(0xa5, (page - 1) * PAGE, page * PAGE);
  bytes.writeUInt32BE(0, PAGE + 5 * (page - 2) + 1);
  writeFileSync(path, bytes);

  const second = await serve(t, folder, '--retain-bytes', 1);
  await until(() => /history cannot be deleted: table lab: .* is damaged/.test(second.stderr));
  await until(async () => (await read(second, '/api/history')).first === seq);
  assert.equal((await call(second, 'DELETE', '/api/tables/lab')).status, 200);
  await must(second, 'step');
  await second.stop();
  await must(await serve(t, folder), 'step');
});
