// Feeds the page's parser and playback damaged messages, made from the seeds of the viewer's fuzzer.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { ClientState } from '../../../clients/web/feed/client-state.js';
import { Connection } from '../../../clients/web/feed/connection.js';
import { PlaybackController } from '../../../clients/web/feed/playback-controller.js';
import { pick, seeded } from '../../support/random.js';

const ROUNDS = process.env.CAROM_LONG ? 50_000 : 1500;
const MS_PER_MESSAGE = 70;
const FEEDS = ['motion', 'published', 'states', 'experiment'].map((name) =>
  readFileSync(new URL(`../../fuzz/seeds/message/${name}`, import.meta.url), 'utf8')
    .split('\n')
    .filter(Boolean),
);
const VALUES = '0 -1 0.5 2 7 1e89 1e308 -1e999 null true "1" "toString" [] [[]] {}'.split(' ');
/** A number, a word, a string that is no key, or an innermost list or object. */
const VALUE = /-?\d[\d.e]*|true|false|"\w*"(?!:)|\[[^[\]]*\]|{[^{}]*}/y;

function changeValue(random, text) {
  const starts = [0, ...[...text.matchAll(/[:,[]/g)].map(({ index }) => index + 1)];
  VALUE.lastIndex = pick(random, starts);
  return text.replace(VALUE, pick(random, VALUES));
}

function damaged(random) {
  const lines = [...pick(random, FEEDS)];
  for (let changes = 1 + random(3); changes > 0; changes--) {
    const at = random(lines.length);
    const text = lines[at];
    const [cut, way] = [random(text.length + 1), random(8)];
    if (way === 0) lines.splice(at, random(2), pick(random, FEEDS.flat()));
    else if (way === 1) lines[at] = text.slice(0, cut) + text.slice(cut + 1 + random(20));
    else lines[at] = changeValue(random, text);
  }
  return lines;
}

/** Connects the parts as main.js does. Returns a function that receives a message and samples. */
function page() {
  let now = 0;
  const socket = { send() {}, close() {} };
  const never = () => new Promise(() => {});
  const timers = { now: () => now, after: () => () => {} };
  const playbackController = new PlaybackController(timers, (command) => connection.send(command));
  const clientState = new ClientState(() => playbackController.serverNow());
  const connection = new Connection(
    { ...timers, open: () => socket, random: () => 1, probe: never, edgeTime: never },
    {
      message(message) {
        clientState.receive(message, now);
        playbackController.receive(message);
      },
      admit: (header) => playbackController.admit(header),
      onLost() {},
    },
  );
  return (data) => {
    socket.onmessage({ data });
    now += MS_PER_MESSAGE;
    return playbackController.sample(now);
  };
}

function assertDrawable({ scene, state, width, balls }) {
  assert.equal(balls.length, scene.balls.length);
  const numbers = [scene.width, scene.height, state.t, state.tick, state.at, state.stats.energy];
  numbers.push(width);
  for (const { x, y, vx, vy } of balls) numbers.push(x, y, vx, vy);
  assert.ok(numbers.every(Number.isFinite), `${numbers}`);
}

const HEARTBEATS = Array(5).fill('{"type":"heartbeat"}');

test('the feeds are played to their ends when they are whole', () => {
  const ends = FEEDS.map((lines) => [...lines, ...HEARTBEATS].map(page()).at(-1).state.t);
  assert.deepEqual(ends, [3, 3, 3, 3]);
});

test('no damaged message throws, or leaves a picture that cannot be drawn', () => {
  const random = seeded(1);
  let pictures = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const [lines, receive] = [damaged(random), page()];
    try {
      for (const line of [...lines, ...HEARTBEATS]) {
        const picture = receive(line);
        if (picture) assertDrawable(picture);
        if (picture) pictures++;
      }
    } catch (cause) {
      throw new Error(`${cause.message} after:\n${lines.join('\n')}`, { cause });
    }
  }
  assert.ok(pictures > ROUNDS, `only ${pictures} pictures`);
});
