// The motion feed, as the page's player rebuilds it, against the exact log.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Playback } from '../../clients/web/feed/playback.js';
import { follow } from '../support/api.js';
import { connect } from '../support/client.js';
import { scratch, startServer } from '../support/programs.js';
import { assertRefused, setFlags } from '../support/table.js';
import { until } from '../support/wait.js';

const FAST = setFlags({ n: 30, tick_hz: 400 });

/** The log's messages up to `seq`, from the beginning. */
async function logTo(t, server, seq) {
  const log = await connect(t, server, '?feed=log&after=0');
  await log.sees('state', (state) => state.seq >= seq);
  return log.all('state');
}

/**
 * Plays `messages`, and checks each state that they tell of against `exact(seq)`. Each message is
 * stamped by its seq, so that every tick has an instant of its own. As in playback, a key frame in
 * which no time has passed takes none. Returns the seqs checked.
 */
function checkPlayback(messages, exact) {
  const playback = new Playback();
  const checked = [];
  let [last, skipped] = [undefined, 0];
  for (const message of messages) {
    if (message.type === 'scene') playback.setScene(message);
    if (message.type !== 'motion') continue;
    if (message.key && message.run === last?.run && message.t === last.t)
      skipped += message.seq - last.seq;
    last = message;
    playback.push({ ...message, at: message.seq - skipped, delay: 0, running: true }, -Infinity);
    for (let seq = message.key ? message.seq : checked.at(-1) + 1; seq <= message.seq; seq++) {
      const { scene, balls } = playback.sample(seq - skipped);
      const state = exact(seq, message);
      const tolerance = 1e-3 * Math.min(...scene.balls.map(({ radius }) => radius));
      assert.equal(balls.length, state.balls.length);
      for (const { id, x, y } of state.balls) {
        const miss = Math.hypot(balls[id].x - x, balls[id].y - y);
        assert.ok(miss <= tolerance, `ball ${id} is ${miss} out at seq ${seq}`);
      }
      checked.push(seq);
    }
  }
  return checked;
}

/** Waits until `viewer` has been told of more ticks, in several messages that are no key frames. */
function playsOn(viewer) {
  const changes = () => viewer.all('motion').filter(({ key, t, t0 }) => !key && t > t0).length;
  const before = changes();
  return until(() => changes() >= before + 3, 'more motion');
}

test('positions match the exact log at every tick, through commands, joins and stalls', async (t) => {
  const server = await startServer(t, ['--paused', ...FAST]);
  const viewer = await connect(t, server, '?feed=motion');
  await viewer.sees('motion');
  const play = async (cmd, fields) => {
    await viewer.must(cmd, fields);
    await playsOn(viewer);
  };
  await play('start');
  await play('shoot', { ball: 3, vx: 90, vy: -70 });
  const late = await connect(t, server, '?feed=motion&hz=7');
  const stalled = await connect(t, server, '?feed=motion');
  await playsOn(stalled);
  stalled.socket.pause();
  await play('set', { dt: 0.7, restitution: 0.9 });
  await play('rewind', { seq: 20 });
  await play('load', { scene: { n: 1, tick_hz: 400 } });
  await play('place', { ball: 0, x: 100, y: 100 });
  await play('load', { scene: 'brownian', set: { n: 100, tick_hz: 200 } });
  stalled.socket.resume();
  await stalled.must('sync', { hz: 40 });
  await playsOn(stalled);
  await viewer.must('pause');
  const { seq } = await viewer.must('step', { ticks: 5 });

  const states = await logTo(t, server, seq);
  for (const client of [viewer, late, stalled]) {
    await client.sees('motion', (motion) => motion.seq === seq);
    const checked = checkPlayback(client.messages, (wanted) => states[wanted - 1]);
    assert.ok(checked.length > 2 * client.all('motion').length, 'ticks between messages count');
  }
});

test('so they do in a replay, through a seek', async (t) => {
  const live = await startServer(t, ['--paused', ...FAST]);
  const driver = await connect(t, live);
  await driver.must('step', { ticks: 100 });
  await driver.must('shoot', { ball: 0, vx: 50, vy: 20 });
  const { seq } = await driver.must('step', { ticks: 100 });
  const { messages } = await follow(t, live, '?feed=log&after=0');
  await until(() => messages.some((m) => m.type === 'state' && m.seq === seq), 'the whole log');
  const lines = messages.filter(({ type }) => !['hello', 'heartbeat'].includes(type));
  const states = lines.filter(({ type }) => type === 'state');
  const folder = scratch(t, { log: lines.map((line) => `${JSON.stringify(line)}\n`).join('') });

  const server = await startServer(t, ['--paused', '--replay', join(folder, 'log')]);
  const viewer = await connect(t, server, '?feed=motion');
  await viewer.sees('motion');
  for (const from of [1, 50]) {
    await viewer.must('rewind', { seq: from });
    const started = await viewer.must('start');
    await viewer.sees('motion', (m) => m.seq > started.seq && m.recorded_seq === seq && !m.running);
  }
  const checked = checkPlayback(
    viewer.messages,
    (wanted, motion) => states[motion.recorded_seq - (motion.seq - wanted) - 1],
  );
  assert.ok(checked.length > 2 * viewer.all('motion').length, 'ticks between messages count');
});

test('a paused table sends only heartbeats, which count the watchers', async (t) => {
  const server = await startServer(t, ['--paused']);
  const other = await connect(t, server);
  const viewer = await connect(t, server, '?feed=motion');
  assert.equal((await viewer.sees('heartbeat')).watching, 2);
  const types = viewer.messages.map(({ type }) => type);
  assert.deepEqual(types, ['hello', 'scene', 'motion', 'heartbeat']);

  await viewer.must('sync');
  await until(() => viewer.all('motion')[1]?.key, 'another key frame');
  assertRefused(await other.command('sync'), 'conflict', /motion feed/);
});
