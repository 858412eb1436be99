// carom export's moments, events and clips, and recordings that hold events.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { gzipSync } from 'node:zlib';
import { must } from '../support/api.js';
import { cliFor } from '../support/cli.js';
import { jsonLines, scratch, startServer } from '../support/programs.js';
import { seeded } from '../support/random.js';
import { makeHistory, span, statesOf, textOf } from '../support/recordings.js';

const CSV = ['--format', 'csv'];
const CLIP = ['--format', 'recording'];
const CLIPS = process.env.CAROM_LONG ? 150 : 6;

const isEvent = ({ type }) => ['collision', 'wall_hit', 'pocket'].includes(type);
const untimed = (lines) => lines.map(({ at, check, ...rest }) => rest);

test('exporting the past', async (t) => {
  const server = await startServer(t, ['--paused', '--set', 'seed=3', '--set', 'dt=20']);
  const cli = cliFor(server);
  await must(server, 'step', { ticks: 10 });
  await must(server, 'advance', { until: 215 });
  await must(server, 'rewind', { seq: 5 });
  await must(server, 'step', { ticks: 3 });
  await must(server, 'load', { scene: 'classic' });
  await makeHistory(server);
  await must(server, 'load', { scene: 'eight-ball', set: { dt: 0.25 } });
  await must(server, 'place', { ball: 0, x: 0.3, y: 0.3 });
  await must(server, 'shoot', { ball: 0, vx: -1, vy: -1 });
  const last = (await must(server, 'step', { ticks: 12 })).seq;

  const folder = scratch(t);
  const record = async (name, ...flags) => {
    await cli.ok('record', join(folder, name), '--after', 0, ...flags);
    return join(folder, name);
  };
  const save = (name, lines) => {
    const text = Array.isArray(lines) ? lines.map((l) => `${JSON.stringify(l)}\n`).join('') : lines;
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const exported = async (...words) => jsonLines(await cli.ok('export', ...words));
  const plain = await record('plain.jsonl', '--to', last);
  const thinned = await record('thinned.jsonl.zst', '--to', last, '--every', 7);
  const withEvents = await record('events.jsonl', '--to', 30, '--events');
  await cli.start(t, 'record', withEvents, '--to', last, '--events').done;
  const lines = jsonLines(textOf(withEvents));
  const states = statesOf(lines);
  const thinnedLast = last - (last % 7);
  const indexOf = (seq) => lines.indexOf(states[seq - 1]);
  const eventsOf = (from, to) => lines.slice(indexOf(from - 1) + 1, indexOf(to)).filter(isEvent);

  await t.test('a resumed recording with events verifies, exports and plays', async (t) => {
    const kinds = new Set(lines.filter(isEvent).map(({ type }) => type));
    assert.equal(kinds.size, 3);
    assert.match(await cli.ok('verify', withEvents), /\), \d+ events and/);
    assert.deepEqual(untimed(await exported(withEvents)), untimed(await exported(plain)));
    const player = await startServer(t, ['--replay', withEvents, '--paused']);
    assert.equal((await must(player, 'rewind', { seq: last })).recorded_seq, last);
  });

  await t.test('verify refuses a changed, missing or repeated event', async () => {
    const index = lines.findIndex(({ type }) => type === 'collision');
    const verify = (pattern, ...replacement) => {
      const changed = [...lines.slice(0, index), ...replacement, ...lines.slice(index + 1)];
      return cli.fails(1, pattern, 'verify', save('changed', changed));
    };
    await verify(/collision line of seq \d+ differs: impulse/, { ...lines[index], impulse: 1 });
    await verify(/line of seq \d+ (is missing|differs)/);
    await verify(/too many|differs/, lines[index], lines[index]);
    const none = lines.filter(({ type }) => type !== 'collision' && type !== 'wall_hit');
    await cli.fails(1, /line of seq \d+ is missing/, 'verify', save('changed', none));
  });

  await t.test('verify refuses a missing step, advance or rewind, and names gzip', async () => {
    for (const name of ['step', 'advance', 'rewind']) {
      const gone = lines.find(({ command }) => command?.cmd === name);
      const rest = lines.filter((line) => line !== gone);
      await cli.fails(1, /a command line is missing/, 'verify', save('changed', rest));
    }
    const zipped = save('log.gz', gzipSync(readFileSync(plain)));
    for (const verb of ['verify', 'export']) await cli.fails(1, /gzip.*gunzip/, verb, zipped);
  });

  await t.test('events are those of carom run, from any source', async () => {
    const run = ['run', 'classic', '--set', 'seed=3', '--set', 'dt=20', '--ticks', 10, '--events'];
    const events = jsonLines(await cli.ok(...run)).filter(isEvent);
    const rows = await cli.ok(...run, ...CSV);
    assert.ok(events.length > 5);
    for (const source of [[plain], [thinned], []]) {
      const words = [...source, '--to', 11, '--events'];
      assert.deepEqual((await exported(...words)).filter(isEvent), events);
      assert.equal((await cli.ok('export', ...words, ...CSV)).replace(/^\w+,\w+,/gm, ''), rows);
      const rest = await exported(...source, '--from', 9, '--to', thinnedLast, '--events');
      assert.deepEqual(rest.filter(isEvent), eventsOf(9, thinnedLast));
      assert.deepEqual(
        untimed(statesOf(rest)),
        untimed(span(9, thinnedLast, source[0] === thinned ? 7 : 1).map((k) => states[k - 1])),
      );
    }
  });

  await t.test('a recording that lacks a command is not computed wrongly', async (t) => {
    const rest = lines.filter(({ command }) => command?.cmd !== 'shoot');
    const { code, stderr } = await cli.start(t, 'export', save('changed', rest), '--events').done;
    assert.equal(code, 1);
    assert.match(stderr, /line \d+: state \d+ is not as computed again/);
  });

  await t.test('--every-ticks gives each tick once, even from a thinned recording', async () => {
    const expected = states
      .slice(6, thinnedLast)
      .filter(({ tick, run }, i, all) => all[i - 1]?.tick !== tick || all[i - 1].run !== run)
      .filter(({ tick }) => tick % 4 === 0)
      .map(({ balls, ...rest }) => rest);
    const flags = ['--from', 7, '--to', thinnedLast, '--every-ticks', 4];
    const frames = async (source) =>
      (await cli.ok('export', ...source, ...flags, '--format', 'xyz')).replace(/ at=\d+/g, '');
    for (const source of [[plain], [thinned], []]) {
      const found = await exported(...source, ...flags, '--balls', 'none');
      assert.deepEqual(untimed(statesOf(found)), untimed(expected));
      assert.ok(found.every((line) => !('balls' in line)));
      const columns = ['--balls', 'none', '--columns', 'seq,tick'];
      assert.equal(
        await cli.ok('export', ...source, ...flags, ...CSV, ...columns),
        `seq,tick\n${expected.map(({ seq, tick }) => `${seq},${tick}\n`).join('')}`,
      );
    }
    assert.equal(await frames([thinned]), await frames([plain]));
  });

  await t.test("a file's times count from its end, and must be inside it", async () => {
    const start = Date.parse('2020-02-03T14:00:00Z');
    const timed = save(
      'timed',
      lines.map((l) => (l.type === 'state' ? { ...l, at: start + 60000 * l.seq } : l)),
    );
    const seqs = async (from, to) =>
      statesOf(await exported(timed, '--from', from, '--to', to)).map(({ seq }) => seq);
    assert.deepEqual(await seqs('2020-02-03T14:05:59.9Z', '14:08Z'), span(5, 8));
    assert.deepEqual(await seqs('-5m', '-0s'), span(last - 5, last));
    const range = new RegExp(`outside the recording.* \\(seq 1\\) to .* \\(seq ${last}\\)`);
    await cli.fails(1, range, 'export', timed, '--from', '-1d');
    await cli.fails(1, range, 'export', timed, '--to', '2021-01-01 00:00');
    await cli.fails(1, /pipe/, 'export', '-', '--from', '-5m');
    await cli.fails(2, /--from must be a seq, or a time/, 'export', timed, '--from', 'noon');
  });

  await t.test('a clip of any range verifies, exports and plays alone', async (t) => {
    const random = seeded(13);
    const starts = lines.filter(({ type }) => type === 'checkpoint').map(({ seq }) => seq);
    for (let i = 0; i < CLIPS; i++) {
      const upTo = (limit) => 1 + random(limit);
      const from = i === 0 ? starts[1] : upTo(thinnedLast);
      const to = i === 1 ? last : from - 1 + upTo(thinnedLast - from + 1);
      const source = [[thinned], [withEvents], []][i % 3];
      const flags = ['--from', from, '--to', to, ...(i % 2 ? ['--events'] : [])];
      const clip = save('clip', await cli.ok('export', ...source, ...flags, ...CLIP));
      assert.match(await cli.ok('verify', clip), new RegExp(`\\(seq ${from} to ${to}\\)`));
      const again = await exported(clip, '--events');
      assert.deepEqual(untimed(statesOf(again)), untimed(states.slice(from - 1, to)));
      assert.deepEqual(again.filter(isEvent), eventsOf(from + 1, to));
      if (i > 1 && !process.env.CAROM_LONG) continue;
      await t.test(`seq ${from} to ${to} plays`, async (t) => {
        const player = await startServer(t, ['--replay', clip, '--paused']);
        assert.equal((await must(player, 'rewind', { seq: to })).t, states[to - 1].t);
        assert.equal((await must(player, 'reset')).recorded_seq, from);
      });
    }
    const thin = await cli.ok('export', plain, '--from', 3, '--to', 44, '--every', 10, ...CLIP);
    assert.match(await cli.ok('verify', save('clip', thin)), /4 states \(seq 10 to 40, every 10/);
  });

  await t.test('a clip marks a gap, and either side of the gap verifies', async (t) => {
    const parts = [
      save('early', await cli.ok('export', plain, '--to', 8, ...CLIP)),
      save('late', await cli.ok('export', plain, '--from', 20, ...CLIP)),
    ];
    const across = await cli.start(t, 'export', ...parts, '--from', 4, '--to', 25, ...CLIP).done;
    assert.equal(across.code, 0);
    assert.match(across.stderr, /verify only up to seq 8; cut the rest with --from 20/);
    const clip = save('across', across.stdout);
    await cli.fails(1, /a gap: seq 9 to 19/, 'verify', clip);
    const player = await startServer(t, ['--replay', clip, '--paused']);
    assert.equal((await must(player, 'rewind', { seq: 25 })).t, states[24].t);
    const { stdout } = await cli.start(t, 'export', clip, '--from', 12, ...CLIP).done;
    assert.match(await cli.ok('verify', save('clip', stdout)), /seq 20 to 25/);
  });
});
