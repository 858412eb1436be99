// One client cannot hurt another, and a slow one is kept near the present.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import WebSocket from 'ws';
import { bearer, guardedServer, TOKENS } from '../support/access.js';
import { Client, connect } from '../support/client.js';
import { defer, jsonLines, launch, LONG, startServer } from '../support/programs.js';
import { setFlags } from '../support/table.js';
import { until } from '../support/wait.js';
import { differentRates, gatherWatchers } from '../support/watchers.js';

const GAS = { n: 10_000, radius: 0.5, width: 162, height: 162, temperature: 1, dt: 0.06 };
const CONTROL = { headers: bearer(TOKENS.control) };

const keyFrames = (client) => client.all('motion').filter(({ key }) => key);

/** The rate that a `motion` message is sent at, which its `delay` gives away. */
const rateOf = ({ delay }) => 1000 / (delay - 100);

async function runningGas(t, ticks) {
  const server = await guardedServer(t, { control: TOKENS.control }, setFlags(GAS));
  const controller = await connect(t, server, '?types=reply', CONTROL);
  await controller.must('step', { ticks });
  await controller.must('start');
  return server;
}

test('a motion rate is rounded down to a step, and the usual rates are exact', async (t) => {
  const server = await startServer(t, ['--paused']);
  const exact = [1e-6, 0.1, 0.25, 0.3, 0.5, 1, 2, 2.5, 3, 5, 7, 10, 12, 15, 20, 24, 25, 30, 50, 60];
  const rounded = [0.29, 1.99, 11, 19.999, 23, 59].map((hz, i) => [
    hz,
    [0.25, 1.5, 10, 15, 20, 50][i],
  ]);
  for (const [asked, given] of [...exact.map((hz) => [hz, hz]), ...rounded]) {
    const viewer = await connect(t, server, `?feed=motion&hz=${asked}`);
    const rate = rateOf(await viewer.sees('motion'));
    assert.ok(Math.abs(rate / given - 1) < 0.02, `${asked} gives ${rate}`);
  }
  const viewer = await connect(t, server, '?feed=motion');
  await viewer.sees('motion');
  await viewer.must('sync', { hz: 4.9 });
  assert.equal(rateOf(await until(() => keyFrames(viewer)[1])), 4);
});

test('viewers at near rates are sent the same messages, at most one in each period', async (t) => {
  const server = await startServer(t, setFlags({ tick_hz: 500 }));
  const viewers = [];
  for (const hz of [20, 21.3, 23.9])
    viewers.push(await connect(t, server, `?feed=motion&hz=${hz}`));
  await until(() => {
    const [first, ...others] = viewers.map((v) => v.all('motion').map((m) => JSON.stringify(m)));
    return first.filter((text) => others.every((texts) => texts.includes(text))).length >= 5;
  }, 'shared messages');
  for (const viewer of viewers) {
    const changes = viewer.all('motion').filter(({ key }) => !key);
    const periods = changes.map(({ at }) => Math.floor(at / 50));
    assert.deepEqual(periods, [...new Set(periods)]);
  }
});

test('a repeated sync brings one key frame a second, and the last is not lost', async (t) => {
  const viewer = await connect(t, await startServer(t, ['--paused']), '?feed=motion');
  await viewer.sees('motion');
  const start = performance.now();
  for (let i = 0; i < 9; i++) await viewer.must('sync');
  await viewer.must('sync', { hz: 5 });
  await viewer.sees('motion', (motion) => rateOf(motion) === 5);
  const seconds = (performance.now() - start) / 1000;
  assert.ok(keyFrames(viewer).length <= 2 + seconds, `${keyFrames(viewer).length} in ${seconds} s`);
});

/** A client that answers the first ping, and then leaves the others in `pings` unanswered. */
async function withholdPongs(t, server) {
  const client = new Client(new WebSocket(`ws://127.0.0.1:${server.port}/ws`, { autoPong: false }));
  defer(t, () => client.socket.terminate());
  const pings = [];
  client.socket.on('ping', (payload) => pings.push(payload) === 1 && client.socket.pong(payload));
  await until(() => pings.length >= 2, 'two pings', 10_000);
  return { client, pings };
}

test('a late pong holds back states, but not the effect of a command', async (t) => {
  const server = await startServer(t, ['--paused', ...setFlags({ tick_hz: 200 })]);
  const prompt = await connect(t, server);
  const silent = await connect(t, server, '', { autoPong: false });
  const log = await connect(t, server, '?feed=log');
  let logPings = 0;
  log.socket.on('ping', () => logPings++);
  await prompt.must('start');
  const { client, pings } = await withholdPongs(t, server);
  const lead = (other) => other.latest('state').seq - client.latest('state').seq;
  await until(() => lead(prompt) > 100 && lead(silent) > 100, 'the others to get ahead');

  const { seq } = await client.must('shoot', { ball: 0, vx: 1, vy: 1 });
  assert.ok(client.latest('state').seq >= seq, 'the state comes before the reply');

  const received = client.all('state').length;
  client.socket.on('ping', (payload) => client.socket.pong(payload));
  client.socket.pong(pings.at(-1));
  await until(() => client.all('state').length > received + 100, 'the states to resume');
  assert.equal(logPings, 0);
  assert.deepEqual(pings.slice(0, 2).map(String), ['1', '2']);
});

test('a client that has sent a command can answer hundreds of pings', LONG, async (t) => {
  const server = await startServer(t, ['--paused', ...setFlags({ tick_hz: 1000 })]);
  const client = await connect(t, server);
  let pings = 0;
  client.socket.on('ping', () => pings++);
  await client.must('start');
  await until(() => pings > 200 || client.closed, '200 pings');
  assert.equal(client.closed, undefined);
});

test('a viewer gets its turn beside 300 watchers at different rates', LONG, async (t) => {
  const server = await runningGas(t, 1);
  const watchers = gatherWatchers(t, server, differentRates(300));
  await until(() => watchers.every(({ bytes }) => bytes > 3e6), 'every watcher to be served');
  const viewer = await connect(t, server, '?feed=motion');
  await until(() => viewer.all('motion').length >= 20, "the viewer's frames");
});

test("a controller's log goes ahead of the logs of 24 watchers", LONG, async (t) => {
  const server = await runningGas(t, 600);
  const watchers = gatherWatchers(t, server, Array(24).fill('?feed=log&after=0'));
  await until(() => watchers.every(({ bytes }) => bytes > 1e6), 'every watcher to be served');
  const [recorder] = gatherWatchers(t, server, ['?feed=log&after=0'], CONTROL.headers);
  const total = () => watchers.reduce((sum, { bytes }) => sum + bytes, 0);
  const before = total();
  await until(() => total() > before + 200e6, 'the watchers to read on');
  const share = recorder.bytes / (total() - before);
  assert.ok(share > 0.25, `the controller read ${share} times as much as all the watchers`);
});

const SLOW_READER = `
import asyncio, json, sys, time, websockets

async def main():
    async with websockets.connect(sys.argv[1]) as socket:
        end = time.time() + 25
        while time.time() < end:
            message = json.loads(await socket.recv())
            if "at" in message:
                print(time.time() - message["at"] / 1000, flush=True)
            await asyncio.sleep(0.1)
        socket.transport.abort()

asyncio.run(main())
`;

test('a Python client that takes 0.1 s a message stays within 10 s of now', LONG, async (t) => {
  const server = await startServer(t);
  const readers = ['state', 'motion'].map((feed) => {
    const url = `ws://127.0.0.1:${server.port}/ws?feed=${feed}`;
    const reader = launch('/usr/bin/python3', ['-c', SLOW_READER, url]);
    defer(t, () => reader.stop());
    return reader.done;
  });
  for (const { code, stdout, stderr } of await Promise.all(readers)) {
    assert.equal(code, 0, stderr);
    const lags = jsonLines(stdout);
    t.diagnostic(`the lag was at most ${Math.max(...lags)} s, and ${lags.at(-1)} s at the end`);
    assert.ok(lags.length > 200, `only ${lags.length} messages came`);
    assert.ok(Math.max(...lags) < 10, `it fell ${Math.max(...lags)} s behind`);
  }
});
