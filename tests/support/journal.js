// Reading a table's history, and holding it to what clients saw.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from './client.js';
import { request } from './http.js';

/** The exact present state. */
export async function stateOf(server, table = 'main') {
  return JSON.parse((await request(server, `/api/state?table=${table}`)).text);
}

/** Follows the log feed until it has given state `seq`. Gives the client, which has then left. */
export async function readLog(t, server, query, seq) {
  const logger = await connect(t, server, `?feed=log&${query}`);
  await logger.sees('state', (state) => state.seq >= seq);
  logger.socket.terminate();
  return logger;
}

export function withoutTime(message) {
  return { ...message, at: undefined };
}

/** The states must count up from `first`, and be interrupted only where a gap says so. */
export function assertUnbroken(messages, first = 1) {
  let next = first;
  for (const message of messages) {
    if (message.type === 'state') assert.equal(message.seq, next++);
    if (message.type !== 'gap') continue;
    assert.equal(message.from, next);
    assert.ok(message.to >= message.from);
    next = message.to + 1;
  }
}

function assertRoundsTo(exact, rounded) {
  const rest = (state) => ({ ...state, at: 0, hash: 0, balls: state.balls.length });
  assert.deepEqual(rest(exact), rest(rounded));
  for (const [id, ball] of exact.balls.entries()) {
    for (const [key, value] of Object.entries(ball)) {
      const error = Math.abs(value - rounded.balls[id][key]);
      assert.ok(error <= 1e-4 + 1e-6 * Math.abs(value), `seq ${exact.seq}: ${key} of ball ${id}`);
    }
  }
}

/** Each of the states `seen` must be among `logged`: to the bit if it is exact, else to rounding. */
export function assertAgree(logged, seen) {
  assert.ok(seen.length > 0, 'nothing was seen');
  const bySeq = new Map(logged.map((state) => [state.seq, state]));
  for (const state of seen) {
    const again = bySeq.get(state.seq);
    assert.ok(again, `seq ${state.seq} is not in the log`);
    if (state.hash) assert.deepEqual(withoutTime(again), withoutTime(state));
    else assertRoundsTo(again, state);
  }
}

/** Every file of a folder, as {name: bytes}. */
export function contentsOf(folder) {
  return Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]),
  );
}
