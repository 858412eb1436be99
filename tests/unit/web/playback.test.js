import assert from 'node:assert/strict';
import { test } from 'node:test';
import { blend } from '../../../clients/web/feed/blend.js';
import { Playback } from '../../../clients/web/feed/playback.js';

const SCENE = { run: 1, width: 1000, height: 100, balls: [{ id: 0, radius: 5 }] };

/** A ball that rolls one unit a tick, from x = 10. */
function state(tick, at, fields = {}) {
  const balls = [{ id: 0, x: 10 + tick, y: 50, vx: 1, vy: 0 }];
  return { run: 1, tick, t: tick, at: 1.8e12 + at, running: true, balls, ...fields };
}

function playing(...arrivals) {
  const playback = new Playback();
  playback.setScene(SCENE);
  for (const [message, now] of arrivals) playback.push(message, now);
  return playback;
}

const xAt = (playback, now) => playback.sample(now).balls[0].x;

function between(a, b, span, share) {
  const out = [{ id: 0 }];
  blend(SCENE, { t: 0, balls: [a] }, { t: span, balls: [b] }, share, out);
  return out[0];
}

test('a ball glides from one state to the next and waits there', () => {
  const playback = playing([state(0, 0), 7], [state(1, 1000), 1007]);
  assert.deepEqual(
    [1007, 1257, 1507, 2007, 9000].map((now) => xAt(playback, now)),
    [10, 10.25, 10.5, 11, 11],
  );
  assert.equal(playback.moving, false);
});

test('states that arrive unevenly play at an even speed', () => {
  const playback = playing();
  const delays = [0, 35, 20, 5, 40, 25, 10];
  let tick = 0;
  let last;
  for (let now = 0; now < 5000; now += 10) {
    for (; tick * 20 + delays[tick % 7] <= now; tick++) playback.push(state(tick, tick * 20), now);
    const x = xAt(playback, now);
    if (now > 1000) assert.ok(Math.abs(x - last - 0.5) < 0.06, `moved ${x - last} at ${now}`);
    last = x;
  }
});

test('a pause shows its exact state at once', () => {
  const paused = state(2, 200, { running: false });
  const playback = playing([state(0, 0), 0], [state(1, 100), 100], [paused, 150]);
  assert.equal(playback.sample(150).balls, paused.balls);
});

test('a new run waits for its first state and is never blended with the old', () => {
  const playback = playing([state(500, 0), 0]);
  playback.setScene({ ...SCENE, run: 2 });
  assert.equal(playback.sample(50).scene.run, 1);
  playback.push(state(0, 100, { run: 2 }), 100);
  assert.equal(playback.sample(150).scene.run, 2);
  assert.equal(xAt(playback, 150), 10);
});

test('a restarted server is not blended with the old one', () => {
  const playback = playing([state(500, 0), 0]);
  playback.interrupt();
  playback.push(state(0, 100), 100);
  assert.equal(xAt(playback, 150), 10);
});

test('a tab that was hidden shows the present', () => {
  const playback = playing();
  for (let tick = 0; tick <= 900; tick++) playback.push(state(tick, tick * 20), tick * 20);
  assert.equal(playback.sample(18_000).state.tick, 899);
});

test('a stall leaves no lasting delay', () => {
  const playback = playing();
  for (let tick = 0; tick < 100; tick++) {
    const at = tick * 20 + (tick >= 90 ? 3000 : 0);
    playback.push(state(tick, at), at);
  }
  assert.ok(playback.sample(4980).state.tick >= 93);
});

test('a single bounce is drawn at the cushion', () => {
  const [a, b] = [
    { x: 15, y: 50, vx: -10, vy: 1 },
    { x: 35, y: 54, vx: 10, vy: 1 },
  ];
  assert.deepEqual(between(a, b, 4, 0.25), { id: 0, x: 5, y: 51, vx: 10, vy: 1 });
});

test('a ball is never drawn outside the table', () => {
  const [a, b] = [
    { x: 15, y: 50, vx: -10, vy: 0 },
    { x: 15, y: 50, vx: 10, vy: 0 },
  ];
  assert.equal(between(a, b, 8, 0.5).x, 5);
});

test('a ball that bounced many times is drawn only where it really was', () => {
  const [a, b] = [
    { x: 15, y: 20, vx: -10, vy: 3 },
    { x: 700, y: 80, vx: 4, vy: 9 },
  ];
  assert.deepEqual(between(a, b, 1e4, 0.4), { id: 0, ...a });
});
