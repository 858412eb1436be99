// Players: their link and token, the limits on their commands, and the cues that they aim.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bearer, call, guardedServer, playToken, TOKENS } from '../support/access.js';
import { follow } from '../support/api.js';
import { connect } from '../support/client.js';
import { ROOT, scratch } from '../support/programs.js';
import { assertValid, MESSAGE } from '../support/schema.js';
import { assertHas, assertRefused } from '../support/table.js';
import { until } from '../support/wait.js';

const { control, watch } = TOKENS;
const RACK = ['--scene', 'eight-ball-rack'];
const SHOT = { ball: 0, aim: 0, speed: 3 };

const connectAs = (t, server, token, query = '') =>
  connect(t, server, query, { headers: bearer(token) });
const post = async (server, token, command, query = '') =>
  (await call(server, 'POST', `/api/command${query}`, command, bearer(token))).json;
const isDown = (aim) => !('ball' in aim);

/** A racked table, with a connection for each role. */
async function game(t, args = []) {
  const server = await guardedServer(t, { control }, [...RACK, ...args]);
  const token = await playToken(server);
  const [host, player, watcher] = await Promise.all(
    [control, token, undefined].map((shown) => connectAs(t, server, shown)),
  );
  return { server, token, host, player, watcher };
}

test('a play token plays on its own table, and only watches the others', async (t) => {
  const server = await guardedServer(t, { control, watch });
  await call(server, 'PUT', '/api/tables/pool', 'nine-ball-rack', bearer(control));
  const path = '/api/join?table=pool&role=play';
  const { json } = await call(server, 'GET', path, undefined, bearer(control));
  assert.equal(json.role, 'play');
  assert.match(json.link, /\/\?table=pool#token=play\.pool\.[0-9a-f]{32}$/);
  const token = await playToken(server, 'pool');

  for (const [query, role] of [
    ['?table=pool', 'play'],
    ['', 'watch'],
  ]) {
    const feed = await follow(t, server, query, { headers: bearer(token) });
    assertHas(await until(() => feed.messages[0], 'a hello'), { role });
    assertHas(await (await connectAs(t, server, token, query)).sees('hello'), { role });
    assertHas(await (await connect(t, server, query)).must('auth', { token }), { role });
  }
  assertHas(await post(server, token, { cmd: 'shoot', ...SHOT }, '?table=pool'), { ok: true });
  assertRefused(await post(server, token, { cmd: 'start' }), 'forbidden', /play on table pool/);
  for (const altered of [token.replace('pool', 'main'), token.slice(0, -1), 'play.', 'play.main.'])
    assertRefused(await post(server, altered, { cmd: 'start' }), 'unauthorized');

  const { json: unknown } = await call(
    server,
    'GET',
    '/api/join?role=control',
    undefined,
    bearer(control),
  );
  assertRefused(unknown, 'invalid', /role/);
});

test('a play token outlasts a restart, and ends when either token is replaced', async (t) => {
  const token = await playToken(await guardedServer(t, { control, watch }));
  const server = await guardedServer(t, { control, watch }, RACK);
  assert.equal(await playToken(server), token);

  let controlToken = control;
  for (const name of ['watch', 'control']) {
    const old = await playToken(server, 'main', controlToken);
    const kept = await connectAs(t, server, name === 'watch' ? control : 'new-watch');
    const player = await connectAs(t, server, old);
    await player.must('aim', SHOT);
    await kept.sees('aim');
    writeFileSync(server.files[name], `new-${name}`);
    server.child.kill('SIGHUP');
    if (name === 'control') controlToken = 'new-control';
    await player.sees('hello', ({ role }) => role === 'none');
    await kept.sees('aim', isDown);
    assertRefused(await player.command('shoot', SHOT), 'unauthorized');
    assertRefused(await player.command('auth', { token: old }), 'unauthorized', /invitation/);
  }
  assertHas(await post(server, await playToken(server, 'main', controlToken), { cmd: 'start' }), {
    ok: true,
  });
});

test('a recording takes no players', async (t) => {
  const token = await playToken(await guardedServer(t, { control }));
  const recording = join(ROOT, 'tests', 'samples', '1-pool', 'recording.jsonl');
  const server = await guardedServer(t, { control }, ['--replay', recording]);
  const { json } = await call(server, 'GET', '/api/join?role=play', undefined, bearer(control));
  assertRefused(json, 'conflict', /recording/);
  assertRefused(await post(server, token, { cmd: 'reset' }), 'forbidden', /recording/);
  assertRefused(await post(server, control, { cmd: 'aim', ...SHOT }), 'conflict', /recording/);
});

test('a player cannot change the scene, stall the table or fill its queue', async (t) => {
  const { host, player } = await game(t, ['--max-pending', 4]);
  for (const seed of [7, 'random', null])
    assertRefused(await player.command('reset', { seed }), 'forbidden', /seed/);
  assertRefused(await player.command('shoot', { ...SHOT, speed: 1e9 }), 'forbidden', /at most/);

  await host.must('load', { scene: 'classic' });
  const advancing = host.command('advance', { until: 1e12 });
  await player.sees('state', ({ tick }) => tick > 0);
  const shots = [1, 2, 3].map(() => player.command('shoot', SHOT));
  assertRefused(await shots[0], 'busy', /half of max_pending/);
  const pausing = host.command('pause');
  assertRefused(await advancing, 'cancelled');
  for (const reply of [pausing, ...shots.slice(1)]) assertHas(await reply, { ok: true });
});

test('the journal and the log name the player, and hold neither tokens nor aims', async (t) => {
  const { server, token, player } = await game(t, ['--data-dir', scratch(t)]);
  await player.must('aim', SHOT);
  const replies = [player.command('shoot', SHOT), player.command('shoot', { ball: 0 })];
  assertHas(await replies[0], { ok: true, seq: 2 });
  assertRefused(await replies[1], 'invalid');
  const log = await connect(t, server, '?feed=log&after=0&to=2');
  await player.must('aim', SHOT);
  await until(() => log.closed, 'the end of the log');
  assert.deepEqual(
    log.all('command').map(({ sender, command }) => [sender, command.cmd]),
    [['player 127.0.0.1', 'shoot']],
  );
  assert.deepEqual(log.all('aim'), []);
  await until(() => /player 127.0.0.1 changed table main/.test(server.stderr), 'the log');
  assert.ok(!(server.stderr + JSON.stringify(log.messages)).includes(token.slice(-32)));
});

test('aims', async (t) => {
  const { server, token, host, player, watcher } = await game(t);
  const raise = async (client, fields = SHOT) => {
    await client.must('aim', fields);
    return watcher.sees('aim', (aim) => aim.speed === fields.speed);
  };

  await t.test(
    'reach both feeds and late joiners, in both forms, but not the sender',
    async (t) => {
      const viewer = await connect(t, server, '?feed=motion');
      const filtered = await connect(t, server, '?types=state,reply');
      const aim = await raise(player, { ball: 0, aim: 90, speed: 2, side: -0.25 });
      const fields = { ball: 0, vx: 0, vy: 2, aim: 90, speed: 2, follow: 0, side: -0.25 };
      assert.deepEqual(assertValid(MESSAGE, aim), { type: 'aim', player: 1, ...fields });
      assert.deepEqual(await viewer.sees('aim'), aim);

      await host.must('aim', { ball: 1, vx: -4, vy: 0 });
      assertHas(await player.sees('aim'), { player: 2, ball: 1, aim: 180, speed: 4 });
      const late = await follow(t, server, '');
      await until(() => late.messages.length >= 5, 'both cues');
      assert.deepEqual(
        late.messages.map(({ type }) => type),
        ['hello', 'scene', 'state', 'aim', 'aim'],
      );
      await host.must('aim');
      assert.deepEqual(assertValid(MESSAGE, await player.sees('aim', isDown)), {
        type: 'aim',
        player: 2,
      });
      assert.equal(player.all('aim').length, 2);
      await filtered.must('time');
      assert.deepEqual(filtered.all('aim'), []);
      assert.equal(watcher.all('state').length, 1);
    },
  );

  await t.test('are checked as shots are', async () => {
    for (const [fields, cause] of [
      [{ ...SHOT, ball: 16 }, /ball/],
      [{ ...SHOT, follow: 1, side: 1 }, /miss the ball/],
      [{ ball: 0 }, /vx/],
      [{ player: 2 }, /player/],
    ])
      assertRefused(await player.command('aim', fields), 'invalid', cause);
  });

  await t.test('end with a shot, a new run or the connection', async (t) => {
    const leaver = await connectAs(t, server, token);
    for (const [client, end] of [
      [player, () => player.must('shoot', SHOT)],
      [player, () => host.must('reset')],
      [leaver, () => leaver.socket.terminate()],
    ]) {
      const { player: number } = await raise(client);
      await end();
      assertHas(await watcher.sees('aim', isDown), { player: number });
    }
  });

  await t.test('over HTTP belong to the address', async () => {
    await post(server, token, { cmd: 'aim', ...SHOT });
    const { player: number } = await watcher.sees('aim', ({ speed }) => speed === 3);
    await post(server, token, { cmd: 'aim', ...SHOT, speed: 4 });
    assertHas(await watcher.sees('aim', ({ speed }) => speed === 4), { player: number });
    await post(server, token, { cmd: 'shoot', ...SHOT });
    assertHas(await watcher.sees('aim', isDown), { player: number });
  });

  await t.test('in a burst are thinned out, and the last one arrives', async () => {
    const before = watcher.all('aim').length;
    const start = performance.now();
    for (let speed = 1; speed <= 1000; speed++)
      host.socket.send(JSON.stringify({ cmd: 'aim', ...SHOT, speed }));
    await watcher.sees('aim', ({ speed }) => speed === 1000);
    assert.ok(watcher.all('aim').length - before <= 1 + (30 * (performance.now() - start)) / 1000);
  });
});

test('the racks wait for a break, and differ from one run to the next', async (t) => {
  const { host, watcher } = await game(t);
  for (const [scene, n] of [
    ['eight-ball-rack', 16],
    ['nine-ball-rack', 10],
  ]) {
    assertHas(await host.must('load', { scene }), { n, warnings: undefined });
    const racks = new Set();
    for (let i = 0; i < 10; i++) {
      const { seq } = await host.must('reset');
      const { stats, balls } = await watcher.sees('state', (state) => state.seq === seq);
      assert.equal(stats.energy, 0);
      racks.add(JSON.stringify(balls));
    }
    assert.equal(racks.size, 10);
    await host.must('shoot', { ball: 0, aim: 0, speed: 9 });
    const { seq } = await host.must('advance', { until: 'rest' });
    const { stats } = await watcher.sees('state', (state) => state.seq === seq);
    assert.ok(stats.collisions >= n - 1);
  }
});
