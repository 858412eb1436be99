// The cloth model on a server: its commands, its feeds and its journal.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { must, post, read } from '../support/api.js';
import { cliFor } from '../support/cli.js';
import { connect } from '../support/client.js';
import { assertAgree, assertUnbroken, readLog, stateOf } from '../support/journal.js';
import { jsonLines, run, scratch, startServer } from '../support/programs.js';
import { assertHas, assertRefused, POT, sceneFile } from '../support/table.js';
import { until } from '../support/wait.js';

const RADIUS = 0.028575;
const REST = { until: 'rest' };

const pocketedIn = (state) => state.balls.filter((ball) => ball.pocketed).map(({ id }) => id);

/** Checks `state` against the last of `rows` ([id, t, x, ...]) for each ball, by its time. */
function assertOnCourse(rows, state) {
  for (const ball of state.balls) {
    const row = rows.findLast(([id, t]) => id === ball.id && t <= state.t + 1e-9);
    const [, t, x, y, vx, vy, ax = 0, ay = 0, pocketed] = row;
    const s = state.t - t;
    const miss = Math.hypot(
      x + (vx + (ax * s) / 2) * s - ball.x,
      y + (vy + (ay * s) / 2) * s - ball.y,
    );
    assert.ok(miss <= 1e-3 * RADIUS, `ball ${ball.id} is ${miss} out at seq ${state.seq}`);
    assert.equal(pocketed === 1, ball.pocketed === true);
  }
}

const rowsOf = ({ t0, changes }) => changes.map(([id, s, ...rest]) => [id, t0 + s, ...rest]);

test('a table with cloth', async (t) => {
  const server = await startServer(t, ['--paused']);
  const cli = cliFor(server);
  const state = () => read(server, '/api/state');
  const refused = async (command, code, message) =>
    assertRefused((await post(server, command)).json, code, message);
  async function settle(scene, set) {
    await must(server, 'load', { scene, set });
    await must(server, 'advance', REST);
    return state();
  }

  await t.test('ends with the same hash for any dt, and as carom run does', async () => {
    for (const scene of ['eight-ball', 'nine-ball', 'carom']) {
      const local = jsonLines((await run('carom', ['run', scene, '--until', 'rest'])).stdout).at(
        -1,
      );
      assert.equal(local.stats.energy, 0);
      for (const dt of [null, 0.0137, 100])
        assertHas(await settle(scene, { dt }), { hash: local.hash, stats: local.stats });
    }
  });

  await t.test('stays as it is when asked for a rest that it has', async () => {
    const { seq } = await settle(POT);
    assertHas(await cli.json('advance', 'rest'), { seq });
  });

  await t.test('takes a ball back from a pocket, and into the mouth of one', async () => {
    assert.deepEqual(pocketedIn(await settle(POT)), [1, 2]);
    await refused({ cmd: 'shoot', ball: 1, vx: 1, vy: 0 }, 'conflict', /ball 1 is in a pocket/);
    await must(server, 'place', { ball: 1, x: 1.27, y: 0.01 });
    assert.deepEqual(pocketedIn(await state()), [2]);
    await cli.ok('shoot', 1, 'aim=-90', 'speed=0.3');
    await cli.ok('advance', 'rest');
    const after = await state();
    assert.deepEqual([pocketedIn(after), after.stats.pocketed], [[1, 2], 3]);
  });

  await t.test('loads its snapshot, with spin and pocketed balls, to the same hash', async () => {
    await must(server, 'load', { scene: POT });
    await must(server, 'advance', { until: 0.7 });
    const before = await state();
    assert.deepEqual(pocketedIn(before), [1]);
    await must(server, 'load', { scene: await read(server, '/api/snapshot') });
    assertHas(await state(), { hash: before.hash, balls: before.balls });
  });

  await t.test('takes fewer balls, or more', async () => {
    await must(server, 'load', { scene: 'eight-ball' });
    for (const n of [0, 3, 40]) {
      await must(server, 'set', { n });
      await must(server, 'advance', REST);
      const { balls, stats } = await state();
      assert.deepEqual([balls.length, stats.energy], [n, 0]);
    }
  });

  await t.test('previews a shot without a change, and then plays it so', async () => {
    const before = await settle('nine-ball');
    const id = before.balls.find((ball) => !ball.pocketed).id;
    const shot = [id, 'aim=12', 'speed=3', 'follow=0.4', 'side=-0.2'];
    const preview = JSON.parse(await cli.ok('preview', ...shot));
    assertHas(preview, { at_rest: true, t0: before.t, seq: before.seq });
    assert.deepEqual(await state(), before);
    const { seq } = await cli.json('shoot', ...shot);
    const { vx, vy, wy } = (await state()).balls[id];
    assert.ok(Math.abs(Math.atan2(vy, vx) - Math.PI / 15) < 1e-12);
    assert.ok(Math.abs(wy * RADIUS - vx) < 1e-12, 'a follow of 0.4 rolls at once');
    const last = (await must(server, 'advance', REST)).seq;
    const still = before.balls.map((b) => [b.id, 0, b.x, b.y, 0, 0, 0, 0, Number(b.pocketed)]);
    const states = (await readLog(t, server, `after=${seq}`, last)).all('state');
    assert.ok(states.length > 100);
    for (const played of states) assertOnCourse([...still, ...rowsOf(preview)], played);
  });

  await t.test('refuses in words', async () => {
    const shoot = { cmd: 'shoot', ball: 0, aim: 0, speed: 1 };
    await must(server, 'load', { scene: POT, set: { roll_friction: 0 } });
    await refused({ cmd: 'advance', ...REST }, 'invalid', /never come to rest/);
    await refused({ ...shoot, follow: 0.8, side: 0.8 }, 'invalid', /miss the ball/);
    await refused({ ...shoot, vx: 1 }, 'invalid', /not both/);
    await refused({ ...shoot, cmd: 'preview', ball: 4 }, 'invalid', /ball must be/);
    await refused({ cmd: 'place', ball: 0, x: 0.6, y: 0.01 }, 'invalid', /outside the cloth/);
    await refused({ cmd: 'place', ball: 0, x: 1.1, y: 0.7 }, 'conflict', /overlap/);
    await refused({ cmd: 'set', n: 0, width: 0.2 }, 'invalid', /set pockets to false/);
    await refused({ cmd: 'set', model: 'disks' }, 'invalid', /needs "model": "cloth"/);
    await must(server, 'load', { scene: 'classic' });
    await refused({ ...shoot, side: 0.1 }, 'invalid', /only the cloth model has spin/);
    await refused({ cmd: 'set', pockets: true }, 'invalid', /pockets needs "model": "cloth"/);
    await cli.fails(2, /speed/, 'shoot', 0, 'aim=1', 'sped=1');
    await refused({ cmd: 'advance', until: 'still' }, 'invalid', /a number or "rest"/);
    await cli.fails(2, /a number or rest/, 'run', 'carom', '--until', 'still');
    await cli.fails(2, /VX is missing/, 'preview', 0);
    await cli.fails(2, /unexpected "4"/, 'shoot', 0, 1, 2, 4);
  });
});

test('every feed tells of each drop once, and the motion feed follows the curves', async (t) => {
  const server = await startServer(t, [
    '--paused',
    '--scene',
    sceneFile(t, { ...POT, tick_hz: 300 }),
  ]);
  const queries = [
    '?feed=motion',
    '?feed=log&after=0',
    '',
    '?hz=1',
    '?types=pocket',
    '?feed=log&every=7',
  ];
  const feeds = await Promise.all(queries.map((query) => connect(t, server, query)));
  const [viewer, log] = feeds;
  await viewer.sees('motion');
  await must(server, 'start');
  await log.sees('state', ({ stats }) => stats.pocketed === 2);
  await must(server, 'pause');
  await must(server, 'place', { ball: 1, x: 0.3, y: 0.3 });
  await must(server, 'shoot', { ball: 1, aim: 225, speed: 1, follow: -0.3 });
  await must(server, 'start');
  await log.sees('state', ({ stats }) => stats.pocketed === 3);
  const { seq } = await must(server, 'pause');
  await viewer.sees('motion', (motion) => motion.seq === seq);
  await log.sees('state', (state) => state.seq === seq);

  const drops = log.all('pocket');
  assert.deepEqual(
    drops.map(({ ball }) => ball),
    [1, 2, 1],
  );
  for (const feed of feeds) {
    await until(() => feed.all('pocket').length >= 3, 'three drops');
    assert.deepEqual(feed.all('pocket'), drops);
  }

  const states = log.all('state');
  const rows = [];
  let next;
  for (const motion of viewer.all('motion')) {
    rows.push(...rowsOf(motion));
    if (motion.key) next = motion.seq;
    while (next <= motion.seq) assertOnCourse(rows, states[next++ - 1]);
  }
  assert.equal(next, seq + 1);
});

test('the journal carries cloth through a kill, and a rewind plays the same again', async (t) => {
  const args = ['--paused', '--data-dir', scratch(t), '--scene', sceneFile(t, POT)];
  const first = await startServer(t, args);
  const middle = await must(first, 'advance', { until: 0.7 });
  const shot = { ball: 3, aim: 33.3, speed: 2, follow: -0.5, side: 0.25 };
  await must(first, 'shoot', shot);
  await must(first, 'advance', REST);
  const rest = await stateOf(first);
  const before = await readLog(t, first, 'after=0', rest.seq);
  await first.kill();

  const server = await startServer(t, args);
  assertHas(await stateOf(server), { hash: rest.hash, stats: rest.stats });
  const after = await readLog(t, server, 'after=0', rest.seq);
  assertUnbroken(after.messages);
  assertAgree(after.all('state'), before.all('state'));
  assert.deepEqual(after.all('pocket'), before.all('pocket'));

  const live = await connect(t, server);
  const { run } = await must(server, 'rewind', { seq: middle.seq });
  await must(server, 'shoot', shot);
  const { seq } = await must(server, 'advance', REST);
  assertHas(await stateOf(server), { hash: rest.hash, stats: rest.stats });
  const again = before
    .all('pocket')
    .slice(1)
    .map((drop) => ({ ...drop, run }));
  assert.deepEqual((await readLog(t, server, `after=${rest.seq}`, seq)).all('pocket'), again);
  await until(() => live.all('pocket').length >= again.length, 'the later drops');
  assert.deepEqual(live.all('pocket'), again);
});

test('restart_after moves to the next seed, and goes on after a kill', async (t) => {
  const scene = { ...POT, jitter: 1e-4, seed: 7, dt: 2, tick_hz: 200, restart_after: 0.02 };
  const args = ['--data-dir', scratch(t), '--scene', sceneFile(t, scene)];
  const first = await startServer(t, args);
  const seen = await (await connect(t, first)).sees('scene', ({ run }) => run >= 3);
  await first.kill();
  const server = await startServer(t, args);
  const log = await connect(t, server, '?feed=log&after=0');
  const { run } = await read(server, '/api/scene');
  assert.ok(run >= seen.run);
  await log.sees('scene', (next) => next.run >= run + 2);
  assertUnbroken(log.messages);
  for (const next of log.all('scene')) assert.equal(next.seed, 6 + next.run);
  const ended = log.all('state').filter((state, i, all) => all[i + 1]?.run > state.run);
  for (const { stats } of ended) assert.equal(stats.energy, 0);
  assert.equal(new Set(ended.map(({ hash }) => hash)).size, ended.length);
});

test('restart_after passes over a seed whose balls would overlap', async (t) => {
  const server = await startServer(t, ['--paused']);
  const balls = [1, 1 + 2 * RADIUS].map((x) => ({ x, y: 0.5 }));
  const scene = { model: 'cloth', balls, jitter: 0.001, tick_hz: 200, restart_after: 0 };
  const usable = [];
  for (let seed = 12; seed > 0; seed--) {
    const { json } = await post(server, { cmd: 'load', scene: { ...scene, seed } });
    if (json.ok) usable.unshift(seed);
  }
  assert.ok(usable.at(-1) - usable[0] >= usable.length, 'some seed between is refused');
  const log = await connect(t, server, '?feed=log');
  await log.sees('state');
  await must(server, 'start');
  await log.sees('scene', ({ seed }) => seed > 12);
  assert.deepEqual(
    log
      .all('scene')
      .map(({ seed }) => seed)
      .filter((seed) => seed <= 12),
    usable,
  );
});
