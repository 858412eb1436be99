// Times in place of seqs, on the log feed and in the verbs of `carom` that talk to a server.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { must, read } from '../support/api.js';
import { cliFor } from '../support/cli.js';
import { request } from '../support/http.js';
import { jsonLines, scratch, startServer } from '../support/programs.js';
import { seqsIn, span, statesOf } from '../support/recordings.js';
import { until } from '../support/wait.js';

const iso = (ms) => new Date(ms).toISOString();
const seqsOf = (text) => statesOf(jsonLines(text)).map((state) => state.seq);

/** Gives a paused table's state after a shot, and a time at which that was the present state. */
async function shoot(server) {
  await must(server, 'shoot', { ball: 0, vx: 3, vy: 1 });
  const state = await read(server, '/api/state');
  const ms = state.at + 5;
  await until(() => Date.now() > ms + 5);
  return { ...state, ms };
}

async function tableWithMoments(t) {
  const server = await startServer(t, ['--paused']);
  await must(server, 'step', { ticks: 5 });
  const early = await shoot(server);
  const snapshot = await read(server, '/api/snapshot');
  await must(server, 'step', { ticks: 5 });
  const late = await shoot(server);
  await must(server, 'step', { ticks: 5 });
  return { server, cli: cliFor(server), early, late, snapshot };
}

test('status, snapshot, create and rewind take a seq or a time', async (t) => {
  const { server, cli, early, late, snapshot } = await tableWithMoments(t);
  const { at } = await read(server, `/api/state?seq=${early.seq}`);
  for (const [i, moment] of [`${early.seq}`, iso(early.ms)].entries()) {
    assert.equal((await cli.json('status', '--at', moment)).hash, early.hash);
    const [, seq, time] = /^moment +seq (\d+) at (\S+)\n/.exec(
      await cli.ok('status', '--at', moment),
    );
    assert.deepEqual([Number(seq), Date.parse(time)], [early.seq, at]);
    assert.deepEqual(JSON.parse(await cli.ok('snapshot', '--at', moment)), snapshot);
    await cli.ok('create', `fork${i}`, '--from', moment);
    assert.equal((await cli.json('status', '--table', `fork${i}`)).hash, early.hash);
  }
  await cli.ok('create', 'second', '--table', 'fork0', '--from', '-0s');
  assert.equal((await cli.json('status', '--table', 'second')).hash, early.hash);
  await cli.ok('rewind', iso(late.ms));
  assert.equal((await cli.json('status')).hash, late.hash);

  await cli.fails(1, /seq 1\b/, 'rewind', '-5d');
  await cli.fails(2, /--at/, 'status', '--at', 'noon');
  await cli.fails(2, /takes no SCENE/, 'create', 'x', 'gas', '--from', '1');
  await cli.fails(2, /--table without --from/, 'create', 'x', '--table', 'main');
});

test('the list of commands takes times as the log feed does', async (t) => {
  const { server, early, late } = await tableWithMoments(t);
  const seqs = async (query) =>
    (await read(server, `/api/history/commands?${query}`)).commands.map(({ seq }) => seq);
  assert.deepEqual(await seqs(`at=${early.ms}&to_at=${late.ms}`), [early.seq + 1]);
  assert.deepEqual(await seqs(`at=${late.ms}`), [late.seq + 1]);
  assert.deepEqual(await seqs(`from=${early.seq}&to_at=${early.ms}`), [early.seq]);
  for (const [query, cause] of [
    ['at=5', /before the history.*goes from seq 1/],
    [`at=${early.ms}&to_at=${2 ** 52}`, /yet to come/],
    [`at=${late.ms}&to_at=${early.ms}`, /earlier than at/],
    [`from=1&at=${early.ms}`, /not both/],
    [`to=9&to_at=${late.ms}`, /not both/],
  ])
    assert.match((await request(server, `/api/history/commands?${query}`)).text, cause);
});

test('the log feed, watch and record give the states between two times', async (t) => {
  const { server, cli, early, late } = await tableWithMoments(t);
  const expected = span(early.seq + 1, late.seq);
  const feed = await request(server, `/api/feed?feed=log&at=${early.ms}&to_at=${late.ms}`);
  assert.deepEqual(seqsOf(feed.text), expected);
  const range = ['--after', iso(early.ms), '--to', iso(late.ms)];
  assert.deepEqual(seqsOf(await cli.ok('watch', ...range)), expected);
  const path = join(scratch(t), 'log.jsonl');
  await cli.ok('record', path, ...range);
  assert.deepEqual(seqsIn(path), expected);

  const tooEarly = await request(server, '/api/feed?feed=log&at=1000');
  assert.equal(jsonLines(tooEarly.text).at(-1).error.code, 'not_found');
  const other = join(scratch(t), 'other.jsonl');
  await cli.fails(1, /seq 1\b/, 'record', other, '--after', '-5d');
  await cli.fails(1, /no state is in that range/, 'record', other, '--after', '9', '--to', '4');
});

test('watch and record wait for a time that is yet to come, even on a paused table', async (t) => {
  const server = await startServer(t, ['--paused']);
  const cli = cliFor(server);
  const { seq } = await must(server, 'step', { ticks: 3 });
  const path = join(scratch(t), 'log.jsonl');
  const end = Date.now() + 700;
  const range = ['--after', '0', '--to', iso(end)];
  const [watched] = await Promise.all([
    cli.ok('watch', ...range),
    cli.ok('record', path, ...range),
  ]);
  assert.ok(Date.now() >= end);
  assert.deepEqual(seqsOf(watched), span(1, seq));
  assert.deepEqual(seqsIn(path), span(1, seq));
});
