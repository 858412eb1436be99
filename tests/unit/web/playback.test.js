import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { LagControl } from '../../../clients/web/feed/lag-control.js';
import { Playback } from '../../../clients/web/feed/playback.js';
import { ServerClock } from '../../../clients/web/feed/server-clock.js';

const CASES = JSON.parse(readFileSync(new URL('../../samples/playback.json', import.meta.url)));
const rounded = (key, value) => (typeof value === 'number' ? Number(value.toFixed(9)) : value);

for (const { name, steps } of CASES.playback) {
  test(name, () => {
    const playback = new Playback();
    let n;
    for (const { now, message, expect } of steps) {
      if (message) {
        n = (message.key ? message.changes : message.balls)?.length ?? n;
        playback.setScene({ run: message.run, n });
        playback.push(message, now);
        continue;
      }
      const { scene, state, width, balls } = playback.sample(now);
      const { tick, t, running } = state;
      const rows = balls.map(({ x, y, vx, vy }) => [x, y, vx, vy]);
      const picture = { run: scene.run, tick, t, running, width, balls: rows };
      const shown = JSON.stringify(picture, rounded);
      assert.deepEqual(JSON.parse(shown), expect, `at ${now}: ${shown}`);
    }
  });
}

for (const { name, trips, offset } of CASES.clock) {
  test(name, () => {
    const clock = new ServerClock();
    for (const { sent, server, received } of trips) clock.addRoundTrip(sent, server, received);
    assert.equal(clock.offset, offset);
  });
}

/** Plays a ball that rolls one unit a tick from x = 0. Returns a way to tell it of a tick. */
function rolling(playback) {
  const common = { type: 'motion', run: 1, running: true, delay: 150 };
  const changes = [[0, 0, 0, 0, 1, 0]];
  playback.setScene({ run: 1, n: 1 });
  playback.push({ ...common, tick: 0, t: 0, t0: 0, at: 0, key: true, changes }, 0);
  return (t, at) => playback.push({ ...common, tick: t, t, t0: t - 1, at, changes: [] }, at);
}

test('messages do not pile up while nothing is drawn', () => {
  const playback = new Playback();
  const tell = rolling(playback);
  for (let tick = 1; tick <= 1000; tick++) tell(tick, 50 * tick);
  assert.equal(playback.sample(-Infinity).balls[0].x, 992);
  assert.equal(playback.sample(50_000).balls[0].x, 997);
});

test("play goes on when the server's clock is set back", () => {
  const playback = new Playback();
  const tell = rolling(playback);
  tell(1, 50);
  tell(2, -60_000);
  tell(3, -59_950);
  assert.equal(playback.sample(-59_825).balls[0].x, 2.5);
});

test('a small correction to the clock is slewed, and a large one is not', () => {
  const clock = new ServerClock();
  clock.addRoundTrip(0, 5020, 40);
  assert.equal(clock.read(100), 5100);
  clock.addRoundTrip(100, 5090, 100);
  assert.deepEqual([clock.read(200), clock.read(400)], [5195, 5390]);
  clock.addRoundTrip(500, 9500, 500);
  assert.equal(clock.read(500), 9500);
});

test('a message from the future shows that our clock stood still', () => {
  const clock = new ServerClock();
  clock.addRoundTrip(0, 5001, 2);
  assert.equal(clock.observeTimestamp(5090, 100), false);
  assert.equal(clock.observeTimestamp(65_200, 200), true);
  assert.equal(clock.read(200), 65_200);
});

test('a stall costs a key frame, lasting lateness lowers the rate, and keeping up restores it', async () => {
  const rates = [];
  let now = 0;
  const lagControl = new LagControl(
    async ({ hz }) => rates.push(hz),
    () => now,
  );
  const [change, key] = [{ running: true }, { running: true, key: true }];
  assert.equal(await lagControl.admit(change, 50), true);
  for (let i = 0; i < 3; i++) {
    assert.equal(await lagControl.admit(change, 2000), false);
    assert.equal(await lagControl.admit(change, 50), false);
    assert.equal(await lagControl.admit(key, 50), true);
  }
  for (; now < 60_000; now += 1000) assert.equal(await lagControl.admit(change, 50), true);
  assert.deepEqual(rates, [20, 5, 1.25, 2.5, 5, 10, 20]);
});

test("neither an old pause nor a slow table is taken for the link's fault", () => {
  const lagControl = new LagControl(assert.fail, () => 0);
  assert.equal(lagControl.admit({ running: false }, 1e6), true);
  lagControl.pace = { late: true, hz: 0.5 };
  assert.equal(lagControl.admit({ running: true }, 3000), true);
});

test('key frames that are always late lower the rate, but set off no stream of requests', async () => {
  const rates = [];
  const lagControl = new LagControl(
    async ({ hz }) => rates.push(hz),
    () => 0,
  );
  const arrive = async () => assert.ok(await lagControl.admit({ running: true, key: true }, 3000));
  await arrive();
  await arrive();
  assert.deepEqual(rates, [20]);
  for (let i = 0; i < 50; i++) await arrive();
  assert.deepEqual(rates, [20, 5, 1.25, 0.3125, 0.1]);
});
