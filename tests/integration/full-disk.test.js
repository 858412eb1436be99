// A disk that is really full: a small tmpfs, in a mount namespace of the test's own.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { call, must, post, read } from '../support/api.js';
import { request } from '../support/http.js';
import { assertUnbroken, readLog, stateOf, withoutTime } from '../support/journal.js';
import { defer, launch, scratch, startServer } from '../support/programs.js';
import { assertRefused } from '../support/table.js';
import { until } from '../support/wait.js';

const DISK_BYTES = 8 << 20;
const MOUNT = `mount -t tmpfs -o size=${DISK_BYTES} tmpfs "$0"`;
const OPTIONS = {
  skip:
    spawnSync('unshare', ['-rm', 'sh', '-c', MOUNT, tmpdir()]).status !== 0 &&
    'a tmpfs cannot be mounted here (it takes unshare -rm)',
};
const LARGE = { n: 5000, width: 400, height: 400, radius: 1 };

/** A process holds the namespace, and others reach the tmpfs as that process's working folder. */
async function smallDisk(t) {
  const script = `${MOUNT} && cd "$0" && echo mounted && exec cat`;
  const holder = launch('/usr/bin/env', ['unshare', '-rm', 'sh', '-c', script, scratch(t)]);
  defer(t, () => holder.stop());
  await until(() => holder.stdout);
  const folder = `/proc/${holder.child.pid}/cwd`;
  const enter = ['nsenter', '-t', holder.child.pid, '-U', '-m', '-w', '--preserve-credentials'];
  const filler = join(folder, 'filler');
  const reserve = join(folder, 'journal.reserve');
  return {
    serve: (...args) => startServer(t, ['--paused', '--data-dir', '.', ...args], { via: enter }),
    fill() {
      assert.throws(() => appendFileSync(filler, Buffer.alloc(DISK_BYTES)), { code: 'ENOSPC' });
    },
    free: () => rmSync(filler),
    hasReserve: () => existsSync(reserve) && statSync(reserve).size === DISK_BYTES / 8,
  };
}

const resetLarge = (server) => call(server, 'POST', '/api/command?table=large', { cmd: 'reset' });

/** Lets the table `large` grow until the journal is refused more room. */
async function growUntilFull(server) {
  const refused = await until(async () => (await resetLarge(server)).json.error);
  assert.equal(refused.code, 'unavailable');
}

async function serveWithLargeTable(disk) {
  const server = await disk.serve();
  await must(server, 'step', { ticks: 5 });
  await call(server, 'PUT', '/api/tables/large', LARGE);
  for (let i = 0; i < 5; i++) assert.equal((await resetLarge(server)).status, 200);
  return server;
}

async function assertRecovers(t, server, disk) {
  await until(async () => (await post(server, { cmd: 'step' })).status === 200);
  await until(async () => (await request(server, '/healthz')).status === 200);
  await until(disk.hasReserve);
  const { seq } = await stateOf(server);
  const { messages } = await readLog(t, server, 'after=0', seq);
  assert.ok(messages.every((message) => message.type !== 'gap'));
  assertUnbroken(messages);
}

for (const cause of ['the journal', 'another program']) {
  test(`a table can be removed from a disk that ${cause} has filled`, OPTIONS, async (t) => {
    const disk = await smallDisk(t);
    const server = await serveWithLargeTable(disk);
    for (let round = 0; round < 2; round++) {
      if (cause === 'the journal') await growUntilFull(server);
      disk.fill();
      if (round === 1) await growUntilFull(server);
      assert.equal((await call(server, 'DELETE', '/api/tables/large')).status, 200);
      await assertRecovers(t, server, disk);
      await until(async () => (await call(server, 'PUT', '/api/tables/large', LARGE)).json.ok);
    }
  });
}

for (const end of ['stop', 'kill']) {
  test(`after a ${end} on a full disk, a lower --retain-bytes makes room`, OPTIONS, async (t) => {
    const disk = await smallDisk(t);
    const first = await serveWithLargeTable(disk);
    await growUntilFull(first);
    await first[end]();
    disk.fill();
    const second = await disk.serve('--retain-bytes', 1_000_000);
    await until(async () => (await read(second, '/api/history?table=large')).first > 1);
    await until(async () => (await resetLarge(second)).status === 200);
    await assertRecovers(t, second, disk);
  });
}

test(
  'a server starts on a full disk, says so, and goes on once it has room',
  OPTIONS,
  async (t) => {
    const disk = await smallDisk(t);
    let server = await serveWithLargeTable(disk);
    const before = withoutTime(await stateOf(server));
    for (let start = 0; start < 3; start++) {
      await server.stop();
      disk.fill();
      server = await disk.serve();
      assert.deepEqual(withoutTime(await stateOf(server)), before);
      assertRefused((await post(server, { cmd: 'step' })).json, 'unavailable', /No space left/);
      assert.equal((await request(server, '/healthz')).status, 503);
    }
    disk.free();
    await assertRecovers(t, server, disk);
  },
);

test('a table that is too large for the disk is refused, and takes no room', OPTIONS, async (t) => {
  const disk = await smallDisk(t);
  const server = await disk.serve();
  for (const n of [120_000, 250_000]) {
    const scene = { n, width: 2000, height: 2000, radius: 1 };
    const { json } = await call(server, 'PUT', '/api/tables/huge', scene);
    assertRefused(json, 'unavailable', /No space left/);
  }
  await serveWithLargeTable({ serve: () => server });
  await assertRecovers(t, server, disk);
});
