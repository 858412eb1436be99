// The tick against the clock. Those that need a quiet machine are long tests.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN, LONG, startServer } from '../support/programs.js';
import { assertHas, pausedTable, runningTable, setFlags, watch } from '../support/table.js';
import { cpuSeconds, wakeUps } from '../support/usage.js';

function assertBetween(value, least, most, what) {
  assert.ok(value >= least && value <= most, `${what} is ${value}, not ${least} to ${most}`);
}

test('a table that cannot keep up runs late and says so, until it can', async (t) => {
  const server = await startServer(t, setFlags({ n: 30, dt: 10_000, tick_hz: 1000 }));
  const client = await watch(t, server);
  const pace = await client.sees('pace', ({ late, hz }) => late && hz > 0);
  assert.equal(pace.tick_hz, 1000);
  assert.ok(pace.hz < 900);
  const state = client.latest('state');
  assert.equal(state.t, state.tick * 10_000, 'a late tick is still a whole one');

  await client.must('set', { dt: 0.1, tick_hz: 5 });
  await client.sees('pace', ({ late }) => !late);
});

test('ticks fall on fixed deadlines, at the rate that is set', LONG, async (t) => {
  const { client } = await pausedTable(t);
  for (const hz of [60, 144]) {
    await client.must('set', { tick_hz: hz });
    const { tick } = await client.must('start');
    const first = await client.sees('state', (state) => state.tick > tick);
    const start = performance.now();
    const last = await client.sees('state', (state) => state.tick >= first.tick + 4 * hz);
    const dueMs = ((last.tick - first.tick) * 1000) / hz;
    assertBetween(last.at - first.at, dueMs - 2, dueMs + 2, 'the span of `at`');
    assertBetween(performance.now() - start, dueMs - 50, dueMs + 50, 'the time taken');
    await client.must('pause');
  }
  assertHas(client.latest('heartbeat'), { type: undefined });
  assertHas(client.latest('pace'), { type: undefined });
});

test('after a stall or a pause it does not race to catch up', LONG, async (t) => {
  const { server, client } = await runningTable(t);
  const stalls = [
    [() => server.child.kill('SIGSTOP'), () => server.child.kill('SIGCONT')],
    [() => client.must('pause'), () => client.must('start')],
  ];
  for (const [halt, resume] of stalls) {
    await halt();
    await sleep(2000);
    const { tick } = client.latest('state');
    await resume();
    await sleep(1000);
    assertBetween(client.latest('state').tick - tick, 50, 70, 'the ticks in the next second');
  }
});

test('paused, it is idle but for a heartbeat every 2 s', LONG, async (t) => {
  const { server, client } = await runningTable(t, ['--scene', 'gas']);
  await client.must('pause');
  const [cpu, wakes] = [cpuSeconds(server), wakeUps(server)];
  await sleep(5000);
  assertBetween(cpuSeconds(server) - cpu, 0, 0.03, 'the processor time');
  // TSan adds a thread of its own, which wakes ten times a second.
  const own = wakeUps(server) - wakes - (BIN.includes('tsan') ? 50 : 0);
  assertBetween(own, 0, 40, 'the number of wake-ups');
  assert.equal(client.all('heartbeat').length, 2);
});

test('it exits within 2 s, in mid-tick and with a client that never answers', LONG, async (t) => {
  const { server, client } = await runningTable(t, ['--set', 'n=5000']);
  (await watch(t, server)).socket.pause();
  await sleep(1000);
  await client.must('set', { dt: 1e9 });
  await sleep(200);
  const start = performance.now();
  await server.stop();
  assertBetween(performance.now() - start, 0, 2000, 'the time to exit');
});
