// No scene can hang the server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { LONG, startServer } from '../support/programs.js';
import {
  assertHas,
  assertRefused,
  pausedTable,
  setFlags,
  stateAfter,
  watch,
  WEDGED,
} from '../support/table.js';

const HARD_SCENES = {
  'restitution 0 in a crowd': { n: 300, radius: 1, width: 40, height: 40, restitution: 0, dt: 1e4 },
  'dt = 1e9': { n: 30, dt: 1e9 },
  'a mass ratio of 1e20': {
    dt: 100,
    balls: [
      { x: 50, y: 200 },
      { x: 101, y: 200, vx: -1, mass: 1e20 },
    ],
  },
};

const INTERRUPTIONS = [['pause'], ['load', { scene: 'classic' }]];

for (const [name, scene] of Object.entries(HARD_SCENES)) {
  test(`with ${name}, pause and load are answered`, async (t) => {
    const { client } = await pausedTable(t);
    for (const [cmd, fields] of INTERRUPTIONS) {
      await client.must('load', { scene });
      // The step is sure to be taken first, where a tick after `start` might not be.
      const stepping = client.command('step', { ticks: 1e9 });
      assertHas(await client.must(cmd, fields), { running: false });
      assertRefused(await stepping, 'cancelled');
    }
    assertHas(await client.must('step'), { tick: 1, n: 10 });
  });

  test(`with ${name}, a running table answers within a second`, LONG, async (t) => {
    const { client } = await pausedTable(t);
    for (const [cmd, fields] of INTERRUPTIONS) {
      await client.must('load', { scene });
      await client.must('start');
      await sleep(700);
      const start = performance.now();
      await client.must(cmd, fields);
      const elapsed = performance.now() - start;
      assert.ok(elapsed < 1000, `${cmd} took ${elapsed} ms`);
    }
  });
}

test('an endless tick keeps no newcomer waiting, and ends early as one tick', async (t) => {
  const server = await startServer(t, setFlags({ dt: 1e12 }));
  const client = await watch(t, server);
  await client.sees('pace', ({ late }) => late);
  assertHas((await watch(t, server)).latest('state'), { tick: 0, running: true });
  const reply = await client.must('set', { dt: 0.5 });
  assertHas(reply, { tick: 1, running: true });
  assert.ok(reply.t > 0 && reply.t < 1e12);
  const next = await client.sees('state', (state) => state.tick > 1);
  assert.equal(next.t, reply.t + (next.tick - 1) * 0.5);
});

test('a row wedged from wall to wall pauses the table and names a ball', async (t) => {
  const { client } = await pausedTable(t);
  await client.must('load', { scene: WEDGED });
  await client.must('start');
  const stuck = await client.sees('state', (state) => state.reason);
  assertHas(stuck, { running: false, t: 0 });
  assert.match(stuck.reason, /ball [012]\b/);
  assertRefused(await client.command('step'), 'conflict', /ball [012]\b/);

  await client.must('load', { scene: 'classic' });
  assertHas(await stateAfter(client, await client.must('step')), { tick: 1, reason: undefined });
});

test('an advance into a wedge is refused, and names a ball', async (t) => {
  const { client } = await pausedTable(t, setFlags(WEDGED));
  assertRefused(await client.command('advance', { until: 5 }), 'conflict', /ball [012]\b/);
});
