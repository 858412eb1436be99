// Holds replies to the table's history, and that history to the commands that were sent.
import assert from 'node:assert/strict';
import { assertHas, assertRefused } from '../table.js';
import { repliesOf } from './crowd.js';
import { statusOf } from './views.js';

const ANSWERED_AT_ONCE = ['auth', 'tables', 'time', 'sync'];
/** Each of these that is accepted makes a state of its own. */
const ALWAYS_LOGGED = ['reset', 'load', 'rewind', 'shoot', 'place'];

/** A client's orders, each with its `reply` if that came. */
function exchangesOf(client) {
  const exchanges = client.sent.map((order) => ({ ...order }));
  const isPrompt = ({ command }) => ANSWERED_AT_ONCE.includes(command?.cmd);
  const inTurn = exchanges.filter((exchange) => !isPrompt(exchange));
  for (const reply of repliesOf(client)) {
    const exchange = exchanges.filter(isPrompt).find(({ id }) => id === reply.id) ?? inTurn.shift();
    assert.ok(exchange && !exchange.reply, `nothing asked for ${JSON.stringify(reply)}`);
    assert.equal(reply.id, exchange.id, `${JSON.stringify(reply)} is out of turn`);
    exchange.reply = reply;
  }
  return exchanges;
}

/** What each command must have done to the state of its reply. */
const EFFECTS = {
  start: (command, { state }) => assert.equal(state.running, true),
  pause: (command, { state }) => assert.equal(state.running, false),
  set: (command, { state, scene }) => assertHas({ ...scene, dt: state.dt, cmd: 'set' }, command),
  edit({ temperature, ...keys }, { state, scene }) {
    assertHas({ gravity: 0, ...scene, cmd: 'edit' }, keys);
    if (temperature === undefined) return;
    assert.ok(Math.abs(state.stats.energy - temperature * scene.n) <= 1e-12 * state.stats.energy);
  },
  piston: ({ width, speed }, { state }) => assert.deepEqual(state.piston, { width, speed }),
  reset({ seed }, { state, scene }) {
    assertHas({ ...state, seed: scene.seed }, { tick: 0, t: 0, seed: seed ?? scene.seed });
  },
  load: ({ set }, { state }) => assertHas(state, { tick: 0, t: 0, dt: set.dt }),
  step({ ticks }, { state }, history) {
    assert.deepEqual(history.at(state.seq - ticks + 1).command?.command, { cmd: 'step', ticks });
  },
  advance({ until }, { state, scene }) {
    if (until !== 'rest') return assert.equal(state.t, until);
    // Under gravity, balls that have settled go on hopping, but are too slow to rise by a radius.
    const largest = Math.max(0, ...scene.balls.map(({ radius }) => radius));
    const fastest = Math.max(0, ...state.balls.map(({ vx, vy }) => Math.hypot(vx, vy)));
    assert.ok(fastest <= Math.sqrt(2 * (scene.gravity ?? 0) * largest), `a speed is ${fastest}`);
  },
  shoot({ ball, vx, vy, speed }, { state }) {
    const shot = state.balls[ball];
    if (speed === undefined) assertHas(shot, { vx, vy });
    else assert.ok(Math.abs(Math.hypot(shot.vx, shot.vy) - speed) <= 1e-12 * speed);
  },
  place: ({ ball, x, y }, { state }) => assertHas(state.balls[ball], { x, y, vx: 0, vy: 0 }),
  rewind({ seq }, { state }, history) {
    const { t, hash, stats } = history.at(seq).state;
    assertHas(state, { t, hash, stats });
  },
};

function checkExchange({ command, refusal, reply }, history) {
  if (reply.error?.code === 'unavailable') return; // The server was stopping.
  if (refusal) return assertRefused(reply, refusal);
  if (!reply.ok || ANSWERED_AT_ONCE.includes(command.cmd)) return;
  const moment = history.at(reply.seq);
  assert.deepEqual(statusOf(reply), statusOf(moment.state));
  assert.equal(reply.n, moment.scene.n);
  if (ALWAYS_LOGGED.includes(command.cmd)) assert.equal(moment.command?.command.cmd, command.cmd);
  EFFECTS[command.cmd]?.(command, moment, history);
}

/** No command is in the journal more often than it was accepted, or left in doubt. */
function checkNoneInvented(exchanges, history) {
  const endedEarly = ({ code, message }) =>
    ['cancelled', 'unavailable'].includes(code) || history.reasons.has(message);
  const mayHaveRun = ({ reply, refusal }) =>
    !refusal && (!reply || reply.ok || endedEarly(reply.error));
  const unclaimed = exchanges.filter(mayHaveRun).map(({ command }) => command.cmd);
  for (const { seq, sender, command } of history.commands) {
    if (sender === 'server') continue;
    const index = unclaimed.indexOf(command.cmd);
    assert.ok(index >= 0, `the journal has one ${command.cmd} too many by seq ${seq}`);
    unclaimed.splice(index, 1);
  }
}

/** Gives the number of replies that were checked. */
export function checkReplies(clients, history) {
  const exchanges = clients.flatMap(exchangesOf);
  const answered = exchanges.filter(({ reply }) => reply);
  for (const exchange of answered) {
    try {
      checkExchange(exchange, history);
    } catch (cause) {
      throw new Error(`${JSON.stringify(exchange).slice(0, 600)}: ${cause.message}`, { cause });
    }
  }
  checkNoneInvented(exchanges, history);
  return answered.length;
}
