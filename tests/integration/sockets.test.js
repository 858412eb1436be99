// Sockets that never finish a request, and what a newcomer meets when every place is taken.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { bearer, call, guardedServer, TOKENS, tryControl } from '../support/access.js';
import { certify } from '../support/certificates.js';
import { connect } from '../support/client.js';
import { request, upgrade } from '../support/http.js';
import { metricBecomes, readMetrics } from '../support/metrics.js';
import { defer, LONG, startServer } from '../support/programs.js';
import { frame, openSocket, requestHead, upgradeHead } from '../support/sockets.js';
import { assertHas, assertRefused, beginEndlessAdvance, watch } from '../support/table.js';
import { cpuSeconds, descriptorsOf, openDescriptors } from '../support/usage.js';
import { until } from '../support/wait.js';

const BOSS = bearer(TOKENS.control);
const postHead = (length, headers) =>
  requestHead('POST', '/api/command', { 'Content-Length': length, ...headers });
const UNFINISHED = ['', 'GET / HTTP/1.1\r\nHost: loc', `${postHead(100)}{`];

/** With 200 descriptors there are 136 sockets, of which subscribers may have 102. */
function crampedServer(t, tokens = { control: TOKENS.control }) {
  return guardedServer(t, tokens, [], { limits: ['--nofile=200'] });
}

async function fillSeats(t, server, count) {
  for (let i = 0; i < count; i++) await connect(t, server);
  assert.equal((await upgrade(server)).status, 503);
}

async function assertOperable(t, server) {
  assert.equal((await request(server, '/healthz')).status, 200);
  assert.equal((await request(server, '/metrics')).status, 200);
  assert.equal(await tryControl(server, BOSS), 200);
  await (await watch(t, server, { headers: BOSS })).must('step');
}

/** Leaves the server no descriptor, behind its back. */
function takeDescriptors(server) {
  const pid = `--pid=${server.child.pid}`;
  const open = descriptorsOf(server);
  const lowestFree = [...open.keys(), open.length].find((fd) => !open.includes(fd));
  execFileSync('prlimit', [pid, `--nofile=${lowestFree}:`]);
  return () => execFileSync('prlimit', [pid, '--nofile=200:']);
}

test('at the limit of clients a newcomer gets a 503, and a controller gets in', async (t) => {
  const server = await guardedServer(t, { control: TOKENS.control }, ['--max-clients', 3]);
  await fillSeats(t, server, 3);
  assertRefused((await call(server, 'GET', '/api/feed')).json, 'unavailable', /max_clients/);
  await assertOperable(t, server);
});

test('so too when descriptors run out, and unfinished requests hold the rest', async (t) => {
  const server = await crampedServer(t);
  await fillSeats(t, server, 102);
  assert.match(server.stderr, /allows 200 open files, so at most 102 clients fit/);
  for (const text of UNFINISHED) {
    for (let i = 0; i < 100; i++) await openSocket(t, server, text);
    assert.equal((await upgrade(server)).status, 503);
    await assertOperable(t, server);
  }
  assert.equal((await readMetrics(server)).clients, 102 + UNFINISHED.length);
});

test('clients that are answered and never close cannot hold the places either', async (t) => {
  const server = await crampedServer(t);
  for (let i = 0; i < 200; i++) await openSocket(t, server, requestHead('GET', '/healthz'));
  await assertOperable(t, server);
});

test('nor can commands that wait over HTTP, so a pause gets in', async (t) => {
  const server = await crampedServer(t, {});
  const client = await watch(t, server);
  await beginEndlessAdvance(client);
  const step = '{"cmd":"step"}';
  const answers = [];
  await until(async () => {
    const socket = await openSocket(t, server, postHead(step.length) + step);
    socket.on('data', (bytes) => answers.push(String(bytes)));
    return answers.length > 0;
  }, 'a refusal');
  assert.match(answers[0], /^HTTP\/1.1 503/);
  assert.equal(await tryControl(server), 200);
  assertRefused(await client.reply(), 'cancelled');
});

test('with no descriptor at all, a newcomer still gets a 503', async (t) => {
  const server = await crampedServer(t);
  const client = await watch(t, server, { headers: BOSS });
  const giveBack = takeDescriptors(server);
  defer(t, giveBack); // A sanitizer opens files as the server exits.
  for (let i = 0; i < 3; i++)
    assertRefused((await call(server, 'GET', '/healthz')).json, 'unavailable', /no socket/);
  await client.must('step');
  giveBack();
  await assertOperable(t, server);
});

test('the CPU stays calm at each of these limits', LONG, async (t) => {
  const server = await crampedServer(t);
  const assertCalm = async (what) => {
    const before = cpuSeconds(server);
    for (let i = 0; i < 200; i++) await Promise.all([openSocket(t, server), pause(10)]);
    const spent = cpuSeconds(server) - before;
    t.diagnostic(`${what}: ${spent.toFixed(2)} s of CPU for 200 newcomers in 2 s`);
    assert.ok(spent < 0.3);
  };
  await fillSeats(t, server, 102);
  await metricBecomes(server, 'connections', (count) => count === 103);
  await pause(200);
  const giveBack = takeDescriptors(server);
  await assertCalm('no descriptor');
  giveBack();
  await assertCalm('no socket');
});

test('and when HTTP clients hang up, or send a stray byte, as they are served', LONG, async (t) => {
  const server = await startServer(t, ['--paused', '--set', 'n=20000']);
  await request(server, '/api/state');
  const before = cpuSeconds(server);
  for (const path of ['/api/feed?balls=none', '/api/state']) {
    for (let i = 0; i < 20; i++) {
      const socket = await openSocket(t, server, requestHead('GET', path));
      await pause(50);
      if (i % 2) socket.end();
      else socket.write('x');
    }
  }
  await metricBecomes(server, 'clients', (count) => count === 0);
  const spent = cpuSeconds(server) - before;
  t.diagnostic(`${spent.toFixed(2)} s of CPU in 2 s`);
  assert.ok(spent < 0.15);
});

test('a socket that never finishes is closed within 30 s', LONG, async (t) => {
  const plain = await guardedServer(t, { control: TOKENS.control });
  const hidden = await guardedServer(t, TOKENS);
  const secure = await startServer(t, ['--paused', ...certify(t).flags]);
  const more = frame(' ', { opcode: 0, fin: false });
  const begun = Buffer.concat([frame(' '.repeat(20_000), { fin: false }), more]);
  const chunked = requestHead('POST', '/api/command', { 'Transfer-Encoding': 'chunked', ...BOSS });
  /** The server, what is sent first, and what is sent each second after. */
  const cases = {
    'nothing sent': [plain, ''],
    'a dribbled header': [plain, 'GET / HTTP/1.1\r\nCookie: ', () => 'a'],
    'a missing body': [plain, postHead(1000)],
    "a watcher's dribbled body": [plain, postHead(1000), () => ' '],
    "a controller's dribbled body": [plain, postHead(1000, BOSS), () => ' '],
    'dribbled chunks': [plain, chunked, () => '1\r\n \r\n'],
    'a refused body that goes on': [plain, postHead(1e9), () => ' '],
    'a long message, dribbled': [plain, upgradeHead('', BOSS), (i) => (i ? more : begun)],
    'no token shown': [hidden, upgradeHead()],
    'no TLS handshake': [secure, ''],
    'a dribbled TLS handshake': [secure, Buffer.of(22, 3, 1, 2, 0), () => Buffer.of(1)],
  };
  const idle = [plain, hidden, secure].map(openDescriptors);
  const began = performance.now();
  const check = async ([name, [server, first, next]]) => {
    const socket = (await openSocket(t, server, first)).resume();
    for (let i = 0; !socket.destroyed; i++) {
      await pause(1000);
      if (next) socket.write(next(i));
      assert.ok(performance.now() - began < 34_000, `${name} is still open`);
    }
    t.diagnostic(`${name}: closed within ${Math.round((performance.now() - began) / 1000)} s`);
  };
  const steady = async () => {
    const socket = await openSocket(t, plain, postHead(33 * 2000, BOSS));
    for (let i = 0; i < 33; i++) {
      await pause(1000);
      socket.write((i ? '' : '{"cmd":"step"}').padEnd(2000));
    }
    const [, body] = (await socket.toArray()).join('').split('\r\n\r\n');
    assertHas(JSON.parse(body), { ok: true });
  };
  await Promise.all([...Object.entries(cases).map(check), steady()]);
  await until(() => [plain, hidden, secure].every((s, i) => openDescriptors(s) === idle[i]));
});
