import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { PNG } from 'pngjs';
import { bearer, call, guardedServer, TOKENS } from '../support/access.js';
import { BIN, defer, launch, scratch } from '../support/programs.js';
import { until } from '../support/wait.js';

const PRIVATE = { control: TOKENS.control, watch: TOKENS.watch };
const LAN = '192.0.2.7';
/** Runs what follows it in a network of its own, which has a LAN address and leads nowhere. */
const SET_UP = `PATH=$PATH:/usr/sbin; ip link set lo up && ip link add name lan0 type veth peer name lan1 &&
  ip address add ${LAN}/24 dev lan0 && ip link set lan0 up && ip link set lan1 up && exec "$@"`;
const ISOLATED = ['unshare', '-rn', 'sh', '-c', SET_UP, 'sh'];
const NAMESPACE = {
  skip: spawnSync('env', [...ISOLATED, 'true']).status !== 0 && 'it takes unshare -rn, ip and veth',
};

const ask = (server, query, headers) =>
  call(server, 'GET', `/api/join${query}`, undefined, headers);

/** What a private caromd prints as it starts, up to `last`. It is run by way of `prefix`. */
async function announcement(t, { prefix = [], flags = '', terminal = true, last }) {
  const cwd = scratch(t, PRIVATE);
  const command = `exec '${BIN}/caromd' --port 0 --token-file control --watch-token-file watch ${flags}`;
  const shell = terminal ? ['script', '-qec', command, '/dev/null'] : ['sh', '-c', command];
  const running = launch('/usr/bin/env', [...prefix, ...shell], { cwd });
  defer(t, () => {
    if (!terminal) return running.stop();
    running.child.stdin.write('\x03');
    return running.done;
  });
  await until(() => last.test(running.stdout + running.stderr), `caromd to print ${last}`);
  return running.stdout + running.stderr;
}

/** Reads the code that a terminal shows in half blocks. */
function scanTerminal(t, text) {
  const rows = text.match(/(?<=231m)[ ▀▄█]+/g);
  const image = new PNG({ width: 4 * rows[0].length, height: 8 * rows.length });
  for (let i = 0; i < image.width * image.height; i++) {
    const [x, y] = [i % image.width >> 2, Math.floor(i / image.width) >> 2];
    const dark = (y % 2 ? '▄█' : '▀█').includes(rows[y >> 1][x]);
    image.data.writeUInt32BE(dark ? 0xff : 0xffffffff, 4 * i);
  }
  const path = join(scratch(t, { 'code.png': PNG.sync.write(image) }), 'code.png');
  return execFileSync('zbarimg', ['-q', '--raw', '--nodbus', path], { encoding: 'utf8' }).trim();
}

test('the link is --public-url with the watch token, for those who may watch', async (t) => {
  const server = await guardedServer(t, PRIVATE, ['--public-url', 'https://school.test/physics']);
  const { json } = await ask(server, '', bearer(TOKENS.control));
  assert.equal(json.link, `https://school.test/physics/#token=${TOKENS.watch}`);
  assert.equal(json.local, false);
  assert.ok(json.modules.every((row) => row.length === json.modules.length));
  assert.equal((await ask(server, '')).status, 401);
  assert.equal((await ask(server, '?table=none', bearer(TOKENS.watch))).status, 404);
});

test('the link is beside the page that asks, and never holds the control token', async (t) => {
  const server = await guardedServer(t, { control: TOKENS.control });
  for (const [Referer, link, local] of [
    ['https://school.test/a/index.html?next=/b', 'https://school.test/a/', false],
    ['http://127.school.test', 'http://127.school.test/', false],
    ['http://localhost:81/a/', 'http://localhost:81/a/', true],
    ['http://[::1]:81/', 'http://[::1]:81/', true],
    ['nonsense', server.url, true],
  ]) {
    const { json } = await ask(server, '', { Referer, ...bearer(TOKENS.control) });
    assert.deepEqual([json.link, json.local], [link, local]);
  }
});

test('on loopback, a terminal is told how to let others in', async (t) => {
  assert.doesNotMatch(await announcement(t, { last: /add --host 0\.0\.0\.0/ }), /█/);
});

test('a terminal gets a code of the LAN link, and a log gets no token', NAMESPACE, async (t) => {
  const open = { prefix: ISOLATED, flags: '--host 0.0.0.0' };
  const shown = await announcement(t, { ...open, last: /To control/ });
  const port = shown.match(/listening on \S+:(\d+)/)[1];
  assert.equal(scanTerminal(t, shown), `http://${LAN}:${port}/#token=${TOKENS.watch}`);
  const logged = await announcement(t, { ...open, terminal: false, last: /can join at .*\n/ });
  assert.match(logged, new RegExp(`others can join at http://${LAN}:\\d+/\n`));
  for (const secret of [TOKENS.watch, TOKENS.control, '█']) assert.ok(!logged.includes(secret));
});
