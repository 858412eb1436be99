import assert from 'node:assert/strict';
import { test } from 'node:test';
import { backoffMs } from '../../../clients/web/feed/backoff.js';
import { feedUrl, Link } from '../../../clients/web/feed/link.js';

/** A link whose sockets and clock are in the test's hands. */
function rig() {
  const timers = new Set();
  const world = { now: 0, sockets: [], heard: [], losses: 0 };
  world.link = new Link(
    {
      open() {
        const socket = { sent: [], send: (text) => socket.sent.push(JSON.parse(text)), close() {} };
        world.sockets.push(socket);
        return socket;
      },
      now: () => world.now,
      after(ms, action) {
        const timer = { due: world.now + ms, action };
        timers.add(timer);
        return () => timers.delete(timer);
      },
      random: () => 1,
    },
    { message: (message) => world.heard.push(message), lost: () => world.losses++ },
  );
  world.say = (message) => world.sockets.at(-1).onmessage({ data: JSON.stringify(message) });
  world.pass = (ms) => {
    world.now += ms;
    for (const timer of timers) if (timer.due <= world.now && timers.delete(timer)) timer.action();
  };
  return world;
}

test('the back-off doubles up to five seconds, and half of it is random', () => {
  assert.deepEqual(
    [0, 1, 2, 5, 1e6].map((failures) => backoffMs(failures, 1)),
    [250, 500, 1000, 5000, 5000],
  );
  assert.equal(backoffMs(2, 0), 500);
});

test('the feed lies beside the page, under any path', () => {
  assert.equal(feedUrl('http://localhost:8642/#x'), 'ws://localhost:8642/ws');
  assert.equal(feedUrl('https://localhost/pool/?table=b&x=1'), 'wss://localhost/pool/ws?table=b');
});

test('five seconds of silence is a dead link, and heartbeats put it off', () => {
  const world = rig();
  world.pass(4000);
  world.say({ type: 'heartbeat' });
  world.pass(4999);
  assert.equal(world.losses, 0);
  world.pass(1);
  assert.equal(world.losses, 1);
});

test('it never gives up, and is quick again after a good connection', () => {
  const world = rig();
  for (let i = 0; i < 2000; i++) {
    world.sockets.at(-1).onclose();
    world.pass(5000);
  }
  assert.equal(world.sockets.length, 2001);
  world.say({ type: 'state' });
  world.sockets.at(-1).onclose();
  world.pass(250);
  assert.equal(world.sockets.length, 2002);
});

test('every command gets an answer, and none is kept for a later connection', async () => {
  const world = rig();
  assert.equal((await world.link.send({ cmd: 'reset' })).error.code, 'offline');
  world.say({ type: 'hello' });
  const [first, second] = [world.link.send({ cmd: 'start' }), world.link.send({ cmd: 'step' })];
  const { sent } = world.sockets[0];
  world.say({ type: 'reply', id: sent[0].id, ok: true });
  world.sockets[0].onclose();
  assert.equal((await first).ok, true);
  assert.equal((await second).error.code, 'offline');
  assert.deepEqual(
    sent.map(({ cmd }) => cmd),
    ['start', 'step'],
  );
});

test('a heavy state that is overtaken is skipped, and order is kept', () => {
  const world = rig();
  const heavy = (seq) => ({ type: 'state', seq, balls: 'x'.repeat(300_000) });
  for (const message of [heavy(1), heavy(2), { type: 'scene' }, heavy(3)]) world.say(message);
  world.pass(0);
  assert.deepEqual(
    world.heard.map(({ type, seq }) => seq ?? type),
    [2, 'scene', 3],
  );
});
