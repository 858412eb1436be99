// Who can reach the server. Foreign names appear only in headers: all traffic goes to loopback.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { endianness } from 'node:os';
import { test } from 'node:test';
import { request, upgrade } from '../support/http.js';
import { startServer } from '../support/programs.js';
import { until } from '../support/wait.js';

/** The IPv4 and IPv6 addresses that listen on `port`, as the kernel lists them. */
function listeners(port) {
  const LISTENING = '0A';
  return ['/proc/net/tcp', '/proc/net/tcp6']
    .filter(existsSync)
    .flatMap((table) => readFileSync(table, 'utf8').trim().split('\n'))
    .map((row) => row.trim().split(/[\s:]+/))
    .filter((row) => row[5] === LISTENING && parseInt(row[2], 16) === port)
    .map((row) => Buffer.from(row[1], 'hex'))
    .map((bytes) => (endianness() === 'LE' ? bytes.swap32() : bytes).join('.'));
}

/** The statuses of a WebSocket, the page and an API route. */
async function statuses(server, headers) {
  const responses = [
    await upgrade(server, headers),
    await request(server, '/', { headers }),
    await request(server, '/api/scenes', { headers }),
  ];
  return responses.map(({ status }) => status);
}

async function assertAdmitted(server, headers) {
  assert.deepEqual(await statuses(server, headers), [101, 200, 200], JSON.stringify(headers));
}

async function assertForbidden(server, headers) {
  assert.deepEqual(await statuses(server, headers), [403, 403, 403], JSON.stringify(headers));
}

test('it listens on loopback only, by default and by name', async (t) => {
  for (const args of [[], ['--host', '127.0.0.1'], ['--host', 'localhost']]) {
    const server = await startServer(t, args);
    assert.deepEqual([...new Set(listeners(server.port))], ['127.0.0.1']);
  }
});

test('scripts, which send no Origin, and its own page are let in', async (t) => {
  const server = await startServer(t, ['--paused']);
  await assertAdmitted(server, {});
  for (const name of ['127.0.0.1', 'localhost']) {
    const host = `${name}:${server.port}`;
    await assertAdmitted(server, { Host: host, Origin: `http://${host}` });
  }
});

test('a foreign Origin gets a 403 and a log line', async (t) => {
  const server = await startServer(t, ['--paused']);
  const own = `127.0.0.1:${server.port}`;
  for (const Origin of [
    'http://other.example',
    'null',
    `http://${own}.example`,
    'http://127.0.0.1:1',
  ]) {
    await assertForbidden(server, { Origin });
  }
  await until(() => /Origin.*other\.example/.test(server.stderr), 'a log line');
});

test('a foreign Host gets a 403 and a log line, even with an Origin to match', async (t) => {
  const server = await startServer(t, ['--paused']);
  for (const name of ['other.example', 'localhost.example', '127.0.0.1.example']) {
    const Host = `${name}:${server.port}`;
    await assertForbidden(server, { Host });
    await assertForbidden(server, { Host, Origin: `http://${Host}` });
  }
  await until(() => /Host.*other\.example/.test(server.stderr), 'a log line');
});

test('a header too long to hold is not taken for an absent one', async (t) => {
  const server = await startServer(t, ['--paused']);
  const name = `${'a'.repeat(1500)}.example`;
  await assertForbidden(server, { Origin: `http://${name}` });
  await assertForbidden(server, { Host: name });
});

test('a refused header reaches the log as plain text', async (t) => {
  const server = await startServer(t, ['--paused']);
  await assertForbidden(server, { Origin: 'http://a\x9b2J.example' });
  await until(() => /http:\/\/a\?+2J\.example/.test(server.stderr), 'a log line');
});

test('--allow-origin and --allow-host admit exactly those named', async (t) => {
  const origins = ['https://one.example', 'http://two.example:3000'];
  const hosts = ['pool.example', 'hall.example'];
  const server = await startServer(t, [
    '--paused',
    ...origins.flatMap((origin) => ['--allow-origin', origin]),
    ...hosts.flatMap((host) => ['--allow-host', host]),
  ]);
  for (const Origin of origins) await assertAdmitted(server, { Origin });
  for (const Host of hosts) await assertAdmitted(server, { Host, Origin: `http://${Host}` });
  await assertAdmitted(server, { Host: `pool.example:${server.port}` });
  await assertAdmitted(server, {});
  await assertForbidden(server, { Origin: 'https://one.example.test' });
  await assertForbidden(server, { Origin: 'http://two.example:3001' });
  await assertForbidden(server, { Host: 'whirlpool.example' });
});
