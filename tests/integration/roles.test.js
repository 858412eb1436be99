// The whole grid of role, route and command, and what a watcher can make the server spend.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bearer, call, guardedServer, playToken, TOKENS, tryControl } from '../support/access.js';
import { connect } from '../support/client.js';
import { request, upgrade } from '../support/http.js';
import { startServer } from '../support/programs.js';
import { COMMAND, readApiFile } from '../support/schema.js';
import { assertHas, assertRefused } from '../support/table.js';
import { until } from '../support/wait.js';

const { control, watch, wrong } = TOKENS;
const SCENE = { balls: [{ x: 100, y: 100, vx: 1 }] };
const CODES = { 401: 'unauthorized', 403: 'forbidden' };

/** Each but the last two makes a new state, when taken in this order on a paused table. */
const COMMANDS = [
  ['load', { scene: SCENE }],
  ['step', {}],
  ['advance', { until: 3 }],
  ['shoot', { ball: 0, vx: 2, vy: 3 }],
  ['place', { ball: 0, x: 200, y: 200 }],
  ['set', { restitution: 0.5 }],
  ['edit', { n: 2, temperature: 3 }],
  ['piston', { width: 400, speed: 1 }],
  ['reset', {}],
  ['start', {}],
  ['pause', {}],
  ['rewind', { seq: 1 }],
  ['preview', { ball: 0, vx: 2, vy: 3 }],
  ['aim', { ball: 0, vx: 2, vy: 3 }],
];
const FOR_PLAYERS = ['shoot', 'preview', 'place', 'aim', 'start', 'reset'];
const READINGS = [
  ...['state', 'scene', 'snapshot', 'scenes', 'tables', 'feed', 'join'],
  ...['history', 'history/commands'],
];

/** The play tokens are known only once a server runs, so these callers name a table instead. */
const PLAYERS = [
  { who: 'a play token', table: 'main', role: 'play', reads: 200, plays: 200, controls: 403 },
  { who: "another table's play token", table: 'other', role: 'watch', reads: 200, controls: 403 },
];

/**
 * For each caller: its role (none if it is turned away), and its status to read and to control. Its
 * status to play is that to control, unless it is given.
 */
const GRID = [
  {
    server: 'open',
    tokens: {},
    callers: [
      { who: 'no token', role: 'control', reads: 200, controls: 200 },
      { who: 'a needless token', token: wrong, role: 'control', reads: 200, controls: 200 },
      { who: 'a proxy', more: { Via: '1.1 proxy' }, role: 'watch', reads: 200, controls: 403 },
    ],
  },
  {
    server: 'public',
    tokens: { control },
    callers: [
      { who: 'no token', role: 'watch', reads: 200, controls: 401 },
      { who: 'a wrong token', token: wrong, reads: 401, controls: 401 },
      { who: 'the control token', token: control, role: 'control', reads: 200, controls: 200 },
    ],
  },
  {
    server: 'private',
    tokens: { control, watch },
    callers: [
      { who: 'no token', role: 'none', reads: 401, controls: 401 },
      { who: 'a wrong token', token: wrong, reads: 401, controls: 401 },
      { who: 'the watch token', token: watch, role: 'watch', reads: 200, controls: 403 },
      { who: 'the control token', token: control, role: 'control', reads: 200, controls: 200 },
    ],
  },
];

async function survey(server) {
  const read = async (path) => (await call(server, 'GET', path, undefined, bearer(control))).json;
  const names = (await read('/api/tables')).tables.map(({ name }) => name);
  return { names, scene: await read('/api/scene'), state: await read('/api/state') };
}

/**
 * Checks that `attempt`, which gives a reply, changes something if and only if it is let in.
 * `before` is a survey of the server as it is now. Returns the survey that follows.
 */
async function assertOutcome(server, before, status, what, attempt) {
  const changes = status === 200 && !['preview', 'aim'].includes(what);
  const reply = await attempt();
  assert.equal(reply.error?.code, CODES[status], `${what}: ${JSON.stringify(reply)}`);
  const after = await survey(server);
  assert[changes ? 'notDeepEqual' : 'deepEqual'](after, before, what);
  return after;
}

/** Tries every command through `send`, which is given the status to expect and gives the reply. */
async function checkCommands(server, { controls, plays = controls }, send) {
  const host = (command) => call(server, 'POST', '/api/command', command, bearer(control));
  await host({ cmd: 'load', scene: SCENE });
  let seen = await survey(server);
  for (const [cmd, fields] of COMMANDS) {
    const status = FOR_PLAYERS.includes(cmd) ? plays : controls;
    seen = await assertOutcome(server, seen, status, cmd, async () => {
      const reply = await send(cmd, fields, status);
      // A player can start the table, but not pause it for the next comparison.
      if (cmd === 'start' && status === 200 && controls !== 200) await host({ cmd: 'pause' });
      return reply;
    });
  }
}

async function checkReadings(server, headers, { role, reads, controls }) {
  for (const name of READINGS) {
    // A feed that is let in never ends.
    const method = name === 'feed' && reads === 200 ? 'HEAD' : 'GET';
    const { status, text, ...response } = await request(server, `/api/${name}`, {
      method,
      headers,
    });
    assert.equal(status, reads, name);
    if (status === 200) continue;
    assertRefused(JSON.parse(text), 'unauthorized');
    assert.equal(response.headers['www-authenticate'], 'Bearer');
  }
  assert.equal((await request(server, '/metrics', { headers })).status, reads);
  assert.equal((await request(server, '/api/join?role=play', { headers })).status, controls);
  const naming = await call(server, 'POST', '/api/command', { cmd: 'tables' }, headers);
  assert.equal(naming.status, reads);
  assert.equal((await request(server, '/', { headers })).status, role ? 200 : 401);
}

async function checkChanges(server, headers, caller) {
  await checkCommands(server, caller, async (cmd, fields, expected) => {
    const { status, json } = await call(
      server,
      'POST',
      '/api/command',
      { cmd, ...fields },
      headers,
    );
    assert.equal(status, expected, cmd);
    return json;
  });
  const { controls } = caller;
  const spare = `/api/tables/spare-${(await survey(server)).names.length}`;
  await call(server, 'PUT', spare, {}, bearer(control));
  for (const [method, path, body] of [
    ['PUT', `${spare}-new`, {}],
    ['DELETE', spare],
  ]) {
    await assertOutcome(server, await survey(server), controls, `${method} ${path}`, async () => {
      const { status, json } = await call(server, method, path, body, headers);
      assert.equal(status, controls === 200 && method === 'PUT' ? 201 : controls);
      return json;
    });
  }
}

async function checkSocket(server, client, caller) {
  const { role, reads } = caller;
  await client.sees('hello', (hello) => hello.role === role);
  assert.equal((await client.command('tables')).error?.code, CODES[reads]);
  await checkCommands(server, caller, (cmd, fields) => client.command(cmd, fields));
  if (reads === 200) await client.sees('state');
  else assert.deepEqual([...new Set(client.messages.map(({ type }) => type))], ['hello', 'reply']);
}

test('the grid has every command that needs more than watching', () => {
  const all = readApiFile(COMMAND).oneOf.map(({ $ref }) => $ref.split('/').pop());
  const tried = COMMANDS.map(([cmd]) => cmd);
  assert.deepEqual([...tried, 'auth', 'tables', 'time', 'sync'].sort(), all.sort());
});

for (const { server: kind, tokens, callers } of GRID) {
  test(`every route and command of the ${kind} server`, async (t) => {
    const server = await guardedServer(t, tokens);
    await call(server, 'PUT', '/api/tables/other', {}, bearer(control));
    const players = await Promise.all(
      PLAYERS.map(async (player) => ({ ...player, token: await playToken(server, player.table) })),
    );
    for (const caller of [...callers, ...players]) {
      const headers = { ...bearer(caller.token), ...caller.more };
      await t.test(`${caller.who}, over HTTP`, async () => {
        await checkReadings(server, headers, caller);
        await checkChanges(server, headers, caller);
      });
      await t.test(`${caller.who}, over WebSocket`, async (t) => {
        if (!caller.role) return assert.equal((await upgrade(server, headers)).status, 401);
        await checkSocket(server, await connect(t, server, '', { headers }), caller);
      });
      if (!caller.token) continue;
      await t.test(`${caller.who}, shown by auth`, async (t) => {
        const client = await connect(t, server);
        const reply = await client.command('auth', { token: caller.token });
        if (caller.role) assertHas(reply, { ok: true, role: caller.role });
        else assertRefused(reply, 'unauthorized');
        await checkSocket(server, client, caller.role ? caller : callers[0]);
      });
    }
  });
}

test('any forwarding header keeps a request from counting as local', async (t) => {
  const server = await guardedServer(t, {});
  const names = [
    ...['Forwarded', 'Via', 'X-Real-IP', 'CF-Connecting-IP', 'True-Client-IP', 'X-Client-IP'],
    ...['For', 'Host', 'Proto', 'Port', 'Server'].map((name) => `X-Forwarded-${name}`),
  ];
  const admitted = [];
  for (const name of names.flatMap((name) => [name, name.toLowerCase(), name.toUpperCase()])) {
    for (const value of ['127.0.0.1', '']) {
      if ((await tryControl(server, { [name]: value })) !== 403) admitted.push(`${name}: ${value}`);
    }
  }
  assert.deepEqual(admitted, []);
  const client = await connect(t, server, '', { headers: { 'X-Forwarded-For': '127.0.0.1' } });
  assertHas(await client.command('auth', { token: wrong }), { role: 'watch' });
  assertRefused(await client.command('start'), 'forbidden', /--token-file/);
});

test('the log names the last forwarded address, if it is one', async (t) => {
  const server = await startServer(t, ['--paused']);
  const cases = [
    ['192.0.2.1, 192.0.2.2', '192.0.2.2'],
    [['192.0.2.1', '2001:db8::3'], '2001:db8::3'],
    ['192.0.2.1, someone', '127.0.0.1'],
    ['1'.repeat(600), '127.0.0.1'],
  ];
  for (const [list] of cases) await tryControl(server, { 'X-Forwarded-For': list });
  const named = () => server.stderr.match(/(?<=refused a command of )\S+(?= )/g) ?? [];
  await until(() => named().length === cases.length, 'the log');
  assert.deepEqual(
    named(),
    cases.map(([, address]) => address),
  );
});

test('a forwarded request controls with the token', async (t) => {
  const server = await guardedServer(t, { control });
  assert.equal(await tryControl(server, { Via: '1.1 proxy', ...bearer(control) }), 200);
});

test('a private server does not tell a stranger which tables exist', async (t) => {
  const server = await guardedServer(t, { control, watch });
  for (const query of ['?table=main', '?table=absent']) {
    assert.equal((await request(server, `/api/state${query}`)).status, 401);
    assert.equal((await call(server, 'POST', `/api/command${query}`, { cmd: 'step' })).status, 401);
    const hello = await (await connect(t, server, query)).sees('hello');
    assertHas(hello, { role: 'none', history: undefined });
  }
});

test("a watcher's pause does not cancel an advance", async (t) => {
  const server = await guardedServer(t, { control });
  const teacher = await connect(t, server, '', { headers: bearer(control) });
  const pupil = await connect(t, server);
  const advancing = teacher.command('advance', { until: 1e12 });
  await until(() => pupil.all('state').length > 10, 'an advance old enough to cancel');
  assertRefused(await pupil.command('pause'), 'unauthorized');
  await teacher.must('reset');
  assertRefused(await advancing, 'cancelled', /by reset/);
});

test('a watcher may send only small messages', async (t) => {
  const server = await guardedServer(t, { control });
  const padded = (size) => '{"cmd":"tables"}'.padEnd(size);
  const client = await connect(t, server);
  assertHas(await client.ask(padded(4096)), { ok: true });
  for (const size of [4097, 100_000]) {
    assertRefused(await client.ask(padded(size)), 'too_large', /4096 bytes/);
  }
  await client.must('auth', { token: control });
  assertHas(await client.ask('{"cmd":"pause"}'.padEnd(100_000)), { ok: true });

  const post = async (body, headers) =>
    (await request(server, '/api/command', { method: 'POST', body, headers })).status;
  assert.equal(await post(padded(4096)), 200);
  assert.equal(await post(padded(4097)), 401);
  assert.equal(await post(padded(4097), { 'Transfer-Encoding': 'chunked' }), 413);
});

test("a watcher's burst is read slowly, and none of it is lost", async (t) => {
  const server = await guardedServer(t, { control });
  const client = await connect(t, server);
  const ids = Array.from({ length: 200 }, (_, id) => id);
  const start = performance.now();
  for (const id of ids) client.socket.send(JSON.stringify({ cmd: 'step', id }).padEnd(2000));
  await until(() => client.all('reply').length === ids.length, 'every reply');
  // At 64 in each 200 ms, that takes two whole periods. A slow machine only makes it longer.
  assert.ok(performance.now() - start > 200);
  assert.deepEqual(
    client.all('reply').map(({ id, error }) => [id, error.code]),
    ids.map((id) => [id, 'unauthorized']),
  );
});
