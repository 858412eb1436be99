// caromd --replay, on recordings taken from a live server's log feed.
import assert from 'node:assert/strict';
import { get } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { call, follow, must, post, read } from '../support/api.js';
import { connect } from '../support/client.js';
import { request } from '../support/http.js';
import { run, scratch, startServer } from '../support/programs.js';
import { assertValid, MESSAGE } from '../support/schema.js';
import { until } from '../support/wait.js';

/** The log feed's lines, as far as state `last`; without that, only the first. */
async function record(server, query, last) {
  const response = await new Promise((done, fail) =>
    get(`${server.url}api/feed?feed=log&${query}`, { agent: false }, done).on('error', fail),
  );
  const lines = [];
  for await (const line of createInterface(response)) {
    const { type, seq } = JSON.parse(line);
    if (type !== 'hello' && type !== 'heartbeat') lines.push(`${line}\n`);
    if (last ? type === 'state' && seq === last : lines.length > 0) break;
  }
  response.destroy();
  return lines;
}

const physics = ({ tick, t, dt, hash, stats, balls }) => ({ tick, t, dt, hash, stats, balls });

test('a replay', async (t) => {
  const live = await startServer(t, ['--paused']);
  await must(live, 'step', { ticks: 20 });
  await must(live, 'shoot', { ball: 0, vx: 3, vy: 1 });
  await must(live, 'advance', { until: 20.123 });
  await must(live, 'set', { restitution: 0.9, tick_hz: 500 });
  await must(live, 'step', { ticks: 10 });
  await must(live, 'load', { scene: { n: 5, seed: 7, tick_hz: 500 } });
  const { seq: last } = await must(live, 'step', { ticks: 40 });
  const whole = await record(live, 'after=0', last);
  const states = whole.map((line) => JSON.parse(line)).filter(({ type }) => type === 'state');
  const recorded = (seq) => physics(states.find((state) => state.seq === seq));
  const lastTenth = last - (last % 10);
  const other = await startServer(t, ['--paused']);
  const folder = scratch(t, {
    whole: whole.join(''),
    head: (await record(live, 'after=0', 30)).join(''),
    middle: (await record(live, 'after=30', 35)).join(''),
    tail: (await record(live, `after=${last - 5}`, last)).join(''),
    thin: (await record(live, 'after=0&every=10', lastTenth)).join(''),
    torn: whole.join('').slice(0, -20),
    foreign: (await record(other, 'after=0', 1)).join(''),
    headless: whole.slice(1).join(''),
    holed: [...whole.slice(0, 8), ...whole.slice(10)].join(''),
    altered: whole.join('').replace('"vx":3,', '"vx":4,'),
    empty: '',
    prose: 'Dear diary\n',
    'replay.json': JSON.stringify({ replay: ['head'], paused: true }),
  });
  const play = (t, names, ...flags) =>
    startServer(t, ['--replay', ...names.map((name) => join(folder, name)), ...flags]);
  const shown = (server) => read(server, '/api/state');
  const extent = async (server) => {
    const { first, last, replay } = await read(server, '/api/history');
    return { first, last, replay };
  };
  const server = await play(t, ['whole'], '--paused');

  await t.test('says what it is, and how far it goes', async (t) => {
    assert.deepEqual(await extent(server), { first: 1, last, replay: true });
    const { messages } = await follow(t, server);
    await until(() => messages.length >= 3, 'a state');
    assert.equal(messages[0].replay, true);
    assert.equal(messages[2].recorded_seq, 1);
  });

  await t.test('seeks either way to the recorded state, in a new run each time', async (t) => {
    const client = await connect(t, server);
    let before = await shown(server);
    for (const seq of [last, 22, 21, 1, last - 41, last - 40, 23, 23]) {
      await client.must('rewind', { seq });
      const state = await shown(server);
      assert.deepEqual(physics(state), recorded(seq));
      assert.deepEqual(
        [state.recorded_seq, state.seq, state.run],
        [seq, before.seq + 1, before.run + 1],
      );
      await client.sees('scene', (scene) => scene.run === state.run);
      before = state;
    }
  });

  await t.test('steps by ticks, advances to a time, and resets to its start', async () => {
    assert.equal((await must(server, 'reset')).recorded_seq, 1);
    const stepped = await must(server, 'step', { ticks: 25 });
    assert.deepEqual([stepped.tick, stepped.recorded_seq], [25, 27]);
    const advanced = await must(server, 'advance', { until: 20.123 });
    assert.equal(advanced.t, 20.123);
    assert.deepEqual(physics(await shown(server)), recorded(advanced.recorded_seq));
    const { json } = await post(server, { cmd: 'step', ticks: 1000 });
    assert.match(json.error.message, /the recording has ended/);
    assert.deepEqual(physics(await shown(server)), recorded(last));
  });

  await t.test('plays at the recorded rate until tick_hz is set', async () => {
    const rate = async () => (await read(server, '/api/scene')).tick_hz;
    await must(server, 'rewind', { seq: last });
    assert.equal(await rate(), 500);
    await must(server, 'set', { tick_hz: 7 });
    await must(server, 'rewind', { seq: last - 1 });
    assert.equal(await rate(), 7);
    await must(server, 'set', { tick_hz: null });
    assert.equal(await rate(), 500);
  });

  await t.test('pauses at its end, says why, and starts again from the beginning', async (t) => {
    const client = await connect(t, server);
    await client.must('rewind', { seq: last - 10 });
    await client.must('start');
    const end = await client.sees('state', (state) => state.reason);
    assert.deepEqual(
      [end.running, end.recorded_seq, end.reason],
      [false, last, 'the recording has ended'],
    );
    const again = await client.must('start');
    assert.deepEqual([again.running, again.recorded_seq], [true, 1]);
    await client.must('pause');
  });

  await t.test('refuses in words whatever would change it', async () => {
    const before = await shown(server);
    for (const [command, words] of [
      [{ cmd: 'shoot', ball: 0, vx: 1, vy: 1 }, /plays a recording, which shoot would change/],
      [{ cmd: 'place', ball: 0, x: 1, y: 1 }, /plays a recording, which place would change/],
      [{ cmd: 'load', scene: 'gas' }, /plays a recording, which load would change/],
      [{ cmd: 'set', tick_hz: 5, dt: 1 }, /only tick_hz can be set/],
      [{ cmd: 'reset', seed: 3 }, /only tick_hz can be set/],
      [{ cmd: 'rewind', seq: last + 1 }, /outside the recording/],
    ]) {
      assert.match((await post(server, command)).json.error.message, words);
    }
    const made = await call(server, 'PUT', '/api/tables/second', '');
    assert.match(made.json.error.message, /makes no tables/);
    assert.match((await request(server, '/api/feed?feed=log')).text, /has no log feed/);
    assert.deepEqual(await shown(server), before);
  });

  await t.test('loops with a seq that only rises, and a scene before each run', async (t) => {
    const looping = await play(t, ['head'], '--loop', '--set', 'tick_hz=1000');
    const client = await connect(t, looping);
    await until(() => client.all('scene').length >= 4, 'three loops');
    let [seq, run] = [0, 0];
    for (const message of client.messages) {
      assertValid(MESSAGE, message);
      if (message.type === 'scene') run = message.run;
      if (message.type !== 'state') continue;
      assert.ok(message.seq > seq && message.running);
      assert.deepEqual([message.run, message.t], [run, recorded(message.recorded_seq).t]);
      seq = message.seq;
    }
    assert.equal((await request(looping, '/healthz')).status, 200);
    assert.match((await request(looping, '/metrics')).text, /^carom_ticks_total\S* [1-9]/m);
  });

  await t.test('joins files in any order, and crosses a gap in a new run', async (t) => {
    const joined = await play(t, ['tail', 'middle', 'head'], '--paused');
    assert.deepEqual(await extent(joined), { first: 1, last, replay: true });
    const { json } = await post(joined, { cmd: 'rewind', seq: 40 });
    assert.match(json.error.message, new RegExp(`gap of the recording, from 36 to ${last - 6}`));
    const { run } = await must(joined, 'rewind', { seq: 28 });
    const edge = await must(joined, 'step', { ticks: 7 });
    assert.deepEqual([edge.recorded_seq, edge.run], [35, run]);
    assert.equal((await must(joined, 'step')).run, run + 1);
    assert.deepEqual(physics(await shown(joined)), recorded(last - 5));
  });

  await t.test('fills in the states that a thinned recording left out', async (t) => {
    const thin = await play(t, ['thin'], '--paused');
    await must(thin, 'rewind', { seq: lastTenth - 3 });
    assert.deepEqual(physics(await shown(thin)), recorded(lastTenth - 3));
  });

  await t.test('leaves out a torn last line, and says so', async (t) => {
    const torn = await play(t, ['torn']);
    assert.equal((await extent(torn)).last, last - 1);
    await until(() => /torn ends in the middle of a line/.test(torn.stderr), 'a warning');
  });

  await t.test('is found relative to the configuration file', async (t) => {
    const configured = await startServer(t, ['--config', join(folder, 'replay.json')]);
    assert.equal((await extent(configured)).last, 30);
  });

  await t.test('does not start on what it cannot play', async () => {
    for (const [args, code, words] of [
      [['head', 'foreign'], 1, /foreign, line 1: its history is \w+, but head is of/],
      [['headless'], 1, /headless, line 2: a state has no checkpoint before it/],
      [['holed'], 1, /holed, line 9: lines are missing/],
      [['altered'], 1, /altered, line \d+: the command of seq 22 does not match its check/],
      [['empty'], 1, /empty is not a recording/],
      [['prose'], 1, /prose, line 1: /],
      [['absent'], 1, /absent/],
      [['head', '--set', 'n=3'], 1, /only tick_hz can be set/],
      [['head', '--data-dir', 'data'], 2, /cannot go with --data-dir/],
    ]) {
      const result = await run('caromd', ['--port', 0, '--replay', ...args], { cwd: folder });
      assert.match(result.stderr, words);
      assert.equal(result.code, code);
    }
  });

  await t.test('lets pause cancel an advance or a seek that would take for ever', async (t) => {
    // One line claims that the recording goes on for a long time.
    const far = 1e12;
    const [checkpoint] = await record(live, `after=0&every=${far}`);
    const file = join(scratch(t, { far: `${checkpoint}{"type":"state","seq":${far}}\n` }), 'far');
    const client = await connect(t, await startServer(t, ['--replay', file, '--paused']));
    for (const command of [
      { cmd: 'advance', until: 1e11 },
      { cmd: 'rewind', seq: far },
    ]) {
      client.socket.send(JSON.stringify(command));
      assert.equal((await client.command('pause')).error.code, 'cancelled');
      assert.equal((await client.reply()).ok, true);
    }
  });
});
