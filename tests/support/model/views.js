// Holds all that a client was shown on its feed to the table's history.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { Trajectories } from '../../../clients/web/feed/trajectories.js';
import { assertAgree, withoutTime } from '../journal.js';

export function statusOf({ seq, run, tick, t, dt, running, reason }) {
  return { seq, run, tick, t, dt, running, reason };
}

/** `tolerance` is in smallest radii. */
function checkPlaces(balls, { state, scene }, tolerance) {
  const most = tolerance * Math.min(...scene.balls.map(({ radius }) => radius));
  assert.equal(balls.length, state.balls.length);
  for (const { id, x, y, pocketed } of state.balls) {
    const where = `ball ${id} at seq ${state.seq}`;
    assert.equal(Boolean(balls[id].pocketed), Boolean(pocketed), `whether ${where} is pocketed`);
    const miss = Math.hypot(balls[id].x - x, balls[id].y - y);
    assert.ok(miss <= most, `${where} is ${miss} out`);
  }
}

/** The messages of `type`. Each must have a new seq, but for `sync`, and come under its own scene. */
function framesOf(client, type, history) {
  const frames = [];
  let repeats = client.sent.filter(({ command }) => command?.cmd === 'sync').length;
  let scene;
  for (const message of client.messages) {
    if (message.type === 'scene') scene = message;
    if (message.type !== type) continue;
    const last = frames.at(-1)?.seq ?? 0;
    const askedFor = message.key && message.seq === last && repeats-- > 0;
    assert.ok(message.seq > last || askedFor, `seq ${message.seq} is out of order`);
    assert.deepEqual(scene, history.at(message.seq).scene);
    frames.push(message);
  }
  return frames;
}

function checkStateFeed(client, history) {
  const states = framesOf(client, 'state', history);
  for (const state of states) {
    assertAgree([history.at(state.seq).state], [state]);
    checkPlaces(state.balls, history.at(state.seq), 1e-6);
  }
  return states.length;
}

/** Carries `trajectories` on from the message `before`, through each tick that `motion` covers. */
function followMotion(trajectories, before, motion, history) {
  assert.equal(motion.t0, before?.t, `seq ${motion.seq} does not follow from the message before`);
  const changes = [...motion.changes];
  for (let seq = before.seq + 1; seq <= motion.seq; seq++) {
    const { t } = history.at(seq).state;
    while (changes.length > 0 && (seq === motion.seq || motion.t0 + changes[0][1] <= t))
      trajectories.change(motion.t0, changes.shift());
    checkPlaces(trajectories.at(t), history.at(seq), 1e-3);
  }
  return motion.seq - before.seq;
}

function checkMotionFeed(client, history) {
  const trajectories = new Trajectories();
  const counts = ({ stats }) => [stats.collisions, stats.wall_hits, stats.pocketed];
  let before;
  let ticks = 0;
  for (const motion of framesOf(client, 'motion', history)) {
    const moment = history.at(motion.seq);
    assert.deepEqual(statusOf(motion), statusOf(moment.state));
    assert.deepEqual(counts(motion), counts(moment.state));
    if (motion.key) {
      trajectories.replace(motion);
      checkPlaces(trajectories.at(motion.t), moment, 1e-3);
    }
    ticks += motion.key ? 1 : followMotion(trajectories, before, motion, history);
    before = motion;
  }
  return ticks;
}

function checkLogFeed(client, history) {
  const { after, every = 1 } = client.query;
  const states = framesOf(client, 'state', history);
  for (const [i, state] of states.entries()) {
    const seq = (Math.floor(after / every) + 1 + i) * every;
    assert.deepEqual(withoutTime(state), withoutTime(history.at(seq).state));
  }
  const due = ({ seq }) => seq > after && seq <= (states.at(-1)?.seq ?? 0);
  assert.deepEqual(client.all('command').filter(due), history.commands.filter(due));
  return states.length;
}

function checkDrops(client, history) {
  const untold = [...history.drops];
  for (const drop of client.all('pocket')) {
    const index = untold.findIndex((logged) => isDeepStrictEqual(logged, drop));
    assert.ok(index >= 0, `${JSON.stringify(drop)} never happened, or was told twice`);
    untold.splice(index, 1);
  }
}

const CHECKS = { state: checkStateFeed, motion: checkMotionFeed, log: checkLogFeed };

/** Gives the number of states that were checked. */
export function checkView(client, history) {
  for (const hello of client.all('hello')) assert.equal(hello.history, history.id);
  checkDrops(client, history);
  return CHECKS[client.query.feed](client, history);
}
