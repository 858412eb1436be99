// What a subscriber receives, and in what order.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { jsonLines, run, startServer } from '../support/programs.js';
import {
  assertHas,
  pausedTable,
  runningTable,
  setFlags,
  stateAfter,
  watch,
} from '../support/table.js';

test('a feed opens with hello, the scene and the current state', async (t) => {
  const before = Date.now();
  const { client } = await pausedTable(t);
  const [hello, scene, state] = client.messages;

  assertHas(hello, { type: 'hello', protocol: 1, table: 'main', role: 'control' });
  assert.match(hello.version, /^\d+\.\d+\.\d+$/);
  assert.match(hello.history, /^[0-9a-f]{8,}$/);

  assertHas(scene, { type: 'scene', run: 1, name: 'classic', model: 'disks', n: 10, listed: 0 });
  assertHas(scene, { width: 500, height: 400, seed: 1, tick_hz: 60 });
  assertHas(scene, { restitution: 1, wall_restitution: 1 });
  assert.equal(scene.balls.length, 10);
  for (const [id, ball] of scene.balls.entries()) {
    assertHas(ball, { id, radius: 25, mass: 1 });
    assert.match(ball.color, /^#[0-9a-f]{6}$/);
    assert.equal(state.balls[id].id, id);
  }

  assertHas(state, { type: 'state', seq: 1, run: 1, tick: 0, t: 0, dt: 0.3, running: false });
  const energy = state.balls.reduce((sum, { vx, vy }) => sum + (vx * vx + vy * vy) / 2, 0);
  assertHas(state.stats, { collisions: 0, wall_hits: 0, energy, safeguards: 0 });
  assert.ok(state.at > before - 1000 && state.at < Date.now() + 1000, `at is ${state.at}`);
});

test('a running table makes one state a tick, at t = tick × dt exactly', async (t) => {
  const { client } = await runningTable(t);
  await client.sees('state', () => client.all('state').length >= 20);
  let previous = { seq: 0, at: 0 };
  for (const state of client.all('state')) {
    assertHas(state, { seq: state.tick + 1, t: state.tick * 0.3, run: 1, running: true });
    assert.ok(state.seq > previous.seq && state.at >= previous.at);
    previous = state;
  }
});

test('every client, early or late, sees the same table', async (t) => {
  const { server, client } = await runningTable(t);
  const other = await watch(t, server);
  await other.must('set', { n: 17, dt: 0.1 });
  await client.sees('state', (state) => state.run === 2 && state.tick >= 3);
  const paused = await client.must('pause');
  const state = await stateAfter(client, paused);
  assertHas(state, { running: false, dt: 0.1 });

  for (const watcher of [other, await watch(t, server)]) {
    assert.deepEqual(await stateAfter(watcher, paused), state);
    assert.deepEqual(watcher.latest('scene'), client.latest('scene'));
    assert.deepEqual(watcher.latest('hello'), client.latest('hello'));
  }
  assert.equal(other.all('reply').length, 1, 'a reply goes only to the client that asked');
});

test('a state always follows the scene of its own run', async (t) => {
  const { server, client } = await runningTable(t);
  const watcher = await watch(t, server);
  for (let n = 1; n <= 30; n++) client.socket.send(JSON.stringify({ cmd: 'set', n }));
  for (const subscriber of [client, watcher]) {
    await subscriber.sees('state', (state) => state.run === 31);
    let scene;
    for (const message of subscriber.messages) {
      if (message.type === 'scene') scene = message;
      if (message.type === 'state') assertHas(scene, { run: message.run, n: message.balls.length });
    }
  }
});

test('a quiet feed carries heartbeats and nothing else', async (t) => {
  const { client } = await pausedTable(t);
  assert.deepEqual(await client.sees('heartbeat'), { type: 'heartbeat' });
  const others = client.messages.map(({ type }) => type).filter((type) => type !== 'heartbeat');
  assert.deepEqual(others, ['hello', 'scene', 'state']);
});

test('each start of the server has a history of its own', async (t) => {
  const [first, second] = await Promise.all([pausedTable(t), pausedTable(t)]);
  assert.notEqual(first.client.latest('hello').history, second.client.latest('hello').history);
});

test("the server reaches carom run's state whatever the dt", async (t) => {
  const client = await watch(t, await startServer(t, ['--paused']));
  for (const radius of [25, 0.001]) {
    const scene = { n: 30, seed: 5, radius, width: 24 * radius, height: 20 * radius };
    const until = 8 * radius;
    const { stdout } = await run('carom', ['run', 'classic', ...setFlags(scene), '--until', until]);
    const exact = jsonLines(stdout).at(-1);
    assert.ok(exact.stats.collisions > 300, 'enough collisions to magnify a wrong last bit');

    for (const dt of [until / 700, until / 3.3, 1e9]) {
      await client.must('load', { scene: { ...scene, dt } });
      const state = await stateAfter(client, await client.must('advance', { until }));
      assertHas(state, { t: until, stats: exact.stats });
      for (const [id, ball] of exact.balls.entries()) {
        const error = (key) => Math.abs(state.balls[id][key] - ball[key]);
        for (const key of ['x', 'y']) assert.ok(error(key) <= 1e-6 * radius, `${key} of ${id}`);
        for (const key of ['vx', 'vy']) assert.ok(error(key) <= 5.1e-7 * Math.abs(ball[key]));
      }
    }
  }
});

test('a client that stops reading holds up nobody, and then sees the present', async (t) => {
  const { server, client } = await pausedTable(t, ['--set', 'n=2000']);
  const stalled = await watch(t, server);
  stalled.socket.pause();

  const steps = 120; // About 15 MB, far beyond what the kernel holds for a socket.
  for (let i = 0; i < steps; i++) await stateAfter(client, await client.must('step'));
  const last = await client.must('set', { n: 3 });

  stalled.socket.resume();
  assert.deepEqual(await stateAfter(stalled, last), await stateAfter(client, last));
  assertHas(stalled.latest('scene'), { run: 2, n: 3 });
  const received = stalled.all('state').length;
  assert.ok(received < steps / 2, `a backlog of ${received} states`);
});
