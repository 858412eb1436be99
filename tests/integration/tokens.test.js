// Where tokens come from, where they must never show, and how they are replaced.
import assert from 'node:assert/strict';
import { chmodSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bearer, call, guardedServer, TOKENS, tryControl } from '../support/access.js';
import { connect } from '../support/client.js';
import { request } from '../support/http.js';
import { BIN, defer, launch, run, scratch, startServer } from '../support/programs.js';
import { assertHas, assertRefused } from '../support/table.js';
import { until } from '../support/wait.js';

const { control, watch, wrong } = TOKENS;
const PUBLIC = ['--paused', '--public-url', 'https://pool.example/hall'];

const tokenIn = (path) => readFileSync(path, 'utf8').trim();
const modeOf = (path) => statSync(path).mode & 0o777;

/** Sends SIGHUP, and gives what the log says of it. */
function reload(server) {
  const from = server.stderr.length;
  server.child.kill('SIGHUP');
  return until(() => server.stderr.slice(from).match(/reload: (.*)\n/)?.[1], 'a reload');
}

test('--public-url makes a private token, keeps it, and prints it to no pipe', async (t) => {
  const env = { XDG_STATE_HOME: scratch(t) };
  const path = join(env.XDG_STATE_HOME, 'carom', 'token');
  const first = await startServer(t, PUBLIC, { env });
  const token = tokenIn(path);
  assert.match(token, /^[0-9a-f]{32}$/);
  assert.equal(modeOf(path), 0o600);
  assert.equal(await tryControl(first), 401);
  assert.equal(await tryControl(first, bearer(token)), 200);
  const { stdout, stderr } = await first.stop();
  assert.ok(stderr.includes(path));
  assert.ok(!(stdout + stderr).includes(token));

  chmodSync(path, 0o644);
  const second = await startServer(t, PUBLIC, { env });
  assert.equal(await tryControl(second, bearer(token)), 200);
  assert.equal(modeOf(path), 0o600);

  rmSync(path);
  await reload(second);
  assert.equal(await tryControl(second, bearer(token)), 401);
  assert.equal(await tryControl(second, bearer(tokenIn(path))), 200);
});

test('a watch token alone brings a control token, kept under HOME', async (t) => {
  const HOME = scratch(t, { watch });
  const server = await startServer(t, ['--paused', '--watch-token-file', join(HOME, 'watch')], {
    env: { HOME, XDG_STATE_HOME: '' },
  });
  assert.equal(await tryControl(server, bearer(watch)), 403);
  const token = tokenIn(join(HOME, '.local/state/carom/token'));
  assert.equal(await tryControl(server, bearer(token)), 200);
});

test('a terminal is shown both links, each with its token', async (t) => {
  const folder = scratch(t, { watch: 'a&b#c' });
  const command = `exec "$CAROMD" --port 0 --watch-token-file watch ${PUBLIC.join(' ')}`;
  const terminal = launch('/usr/bin/script', ['-qec', command, '/dev/null'], {
    cwd: folder,
    env: { CAROMD: join(BIN, 'caromd'), XDG_STATE_HOME: folder, SHELL: '/bin/sh' },
  });
  defer(t, () => terminal.stop());
  await until(() => /To control: .*\r\n/.test(terminal.stdout), 'the links');
  const link = (name) => terminal.stdout.match(new RegExp(`To ${name}: +(\\S+)`))[1];
  assert.equal(link('watch'), 'https://pool.example/hall/#token=a%26b%23c');
  const token = tokenIn(join(folder, 'carom', 'token'));
  assert.equal(link('control'), `https://pool.example/hall/#token=${token}`);
  terminal.child.stdin.write('\x03');
  assertHas(await terminal.done, { code: 0 });
});

test('no token shows in a log, a feed, a reply or the command line', async (t) => {
  const server = await guardedServer(t, { control, watch });
  const client = await connect(t, server);
  const seen = [readFileSync(`/proc/${server.child.pid}/cmdline`, 'utf8')];
  for (const token of [wrong, watch, control]) {
    for (const sent of [token, `${token} x`, [token]])
      await client.command('auth', { token: sent });
    await client.ask(`{"cmd":"auth","token":"${token}"`);
    await client.ask(`{"cmd":"auth","token":${token}}`);
    await client.command('step', { token });
    for (const path of ['/api/state', '/api/tables', '/absent', `/api/state?token=${token}`]) {
      const { text, headers } = await request(server, path, { headers: bearer(token) });
      seen.push(text, JSON.stringify(headers));
    }
  }
  writeFileSync(server.files.control, `${control} ${wrong}`);
  await reload(server);
  const { stdout, stderr } = await server.stop();
  assert.match(stderr, /unauthorized: refused/);
  seen.push(stdout, stderr, ...client.messages.map((message) => JSON.stringify(message)));
  const shows = (text) => Object.values(TOKENS).some((token) => text.includes(token.slice(0, 8)));
  assert.deepEqual(seen.filter(shows), []);
});

test('only the whole token counts, from a file with a byte-order mark and CRLF', async (t) => {
  const server = await guardedServer(t, { control: `\ufeff${control}\r\n\r\n` });
  assert.equal(await tryControl(server, bearer(control)), 200);
  assert.equal(await tryControl(server, { Authorization: `bearer ${control}` }), 200);
  const near = [control.slice(0, -1), `${control}0`, control.toUpperCase(), `${control} x`];
  for (const token of [...near, ' ', control.padEnd(600, 'x')]) {
    assert.equal(await tryControl(server, bearer(token)), 401, token);
  }
  assert.equal(await tryControl(server, { Authorization: `Basic ${control}` }), 401);
  const inUrl = await call(server, 'POST', `/api/command?token=${control}`, { cmd: 'pause' });
  assertHas(inUrl.json, { ok: false });
});

test('a bad token file keeps the server from starting, and is named', async (t) => {
  const utf16 = Buffer.from(`\ufeff${control}`, 'utf16le');
  const cwd = scratch(t, { empty: '\n', two: 'a\nb\n', utf16, good: control });
  for (const [args, message] of [
    [['absent'], /absent.*No such file/],
    [['empty'], /empty: .*one word/],
    [['two'], /two: .*one word/],
    [['utf16'], /utf16 .*UTF-16/],
    [['good', '--watch-token-file', 'good'], /must differ/],
  ]) {
    const result = await run('caromd', ['--port', 0, '--token-file', ...args], { cwd });
    assertHas(result, { code: 1, stdout: '' });
    assert.match(result.stderr, message);
  }
});

test('SIGHUP demotes the connections that used the old token', async (t) => {
  const server = await guardedServer(t, { control });
  const clients = [
    await connect(t, server, '', { headers: bearer(control) }),
    await connect(t, server),
  ];
  await clients[1].must('auth', { token: control });
  await reload(server);
  for (const client of clients) await client.must('step');

  writeFileSync(server.files.control, 'new');
  await reload(server);
  assert.equal(await tryControl(server, bearer(control)), 401);
  for (const client of clients) {
    await client.sees('hello', ({ role }) => role === 'watch');
    assertRefused(await client.command('step'), 'unauthorized');
  }
  await clients[0].must('auth', { token: 'new' });
  await clients[0].must('step');
  await clients[1].sees('state', ({ tick }) => tick === 3);
});

test('SIGHUP ends the feeds of an old watch token', async (t) => {
  const server = await guardedServer(t, { control, watch });
  const headers = bearer(watch);
  const client = await connect(t, server, '', { headers });
  const stream = request(server, '/api/feed', { headers });
  await until(async () => {
    const { json } = await call(server, 'GET', '/api/tables', undefined, headers);
    return json.tables[0].subscribers === 2;
  });
  writeFileSync(server.files.watch, 'new');
  await reload(server);
  await call(server, 'POST', '/api/command', { cmd: 'step' }, bearer(control));
  assert.doesNotMatch((await stream).text, /"tick":1/);
  assertRefused(await client.command('tables'), 'unauthorized');
  assertHas(client.latest('hello'), { role: 'none' });
  assert.ok(client.all('state').every(({ tick }) => tick === 0));
  await client.must('auth', { token: 'new' });
  await client.sees('state', ({ tick }) => tick === 1);
});

test('a bad file at SIGHUP keeps both old tokens', async (t) => {
  const server = await guardedServer(t, { control, watch });
  const client = await connect(t, server, '', { headers: bearer(control) });
  writeFileSync(server.files.control, 'new');
  for (const spoil of [(f) => writeFileSync(f, ''), (f) => writeFileSync(f, 'new'), rmSync]) {
    spoil(server.files.watch);
    assert.match(await reload(server), /old tokens stay/);
    await client.must('step');
    assert.equal(await tryControl(server, bearer('new')), 401);
    assert.equal(await tryControl(server, bearer(watch)), 403);
  }
});

test("a scene's name cannot forge a log line or steer a terminal", async (t) => {
  const name = 'x\n2000-01-01 error forged: \x1b[2J\x9b2J %s%n';
  const cwd = scratch(t, { [`${name}.json`]: '{"dt":-1}' });
  const refused = await run('caromd', ['--port', 0, '--scene', `${name}.json`], { cwd });
  assertHas(refused, { code: 1 });
  assert.equal(refused.stderr.trim().split('\n').length, 1);

  const server = await guardedServer(t, {});
  await call(server, 'PUT', '/api/tables/named', { name });
  await call(server, 'POST', '/api/command', { cmd: 'load', scene: { name } });
  await call(server, 'POST', '/api/command', { cmd: 'load', scene: name });
  const { stderr } = await server.stop();
  assert.doesNotMatch(refused.stderr + stderr, /^2000|[^\P{Cc}\n]/mu);
});
