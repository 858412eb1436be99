// Recordings that an editor, another tool or a power cut has changed, and very large lines.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { must, post, read } from '../support/api.js';
import { cliFor, envFor } from '../support/cli.js';
import {
  isSanitized,
  jsonLines,
  launch,
  LONG,
  run,
  scratch,
  startServer,
} from '../support/programs.js';
import { makeHistory, recordTo, seqsIn, span, statesOf, textOf } from '../support/recordings.js';
import { until } from '../support/wait.js';

const zstd = (input) => execFileSync('zstd', ['-cq'], { input });
const capped = (bytes) => (isSanitized() ? {} : { limits: [`--as=${bytes}`] });
const outline = (lines) => lines.map((line) => line.slice(0, 110).trimEnd()).join('\n');
const withZeros = (bytes, count) => Buffer.from(bytes).fill(0, bytes.length - count);

/** Gives a paused table a history with every command, some sent while it runs. */
async function useEveryCommand(server) {
  const runBriefly = async () => {
    const { seq } = await must(server, 'start');
    await until(async () => (await read(server, '/api/state')).seq > seq + 1);
  };
  await runBriefly();
  await must(server, 'pause');
  await must(server, 'shoot', { ball: 1, vx: 0.1 + 0.2, vy: -3.5 });
  await runBriefly();
  const { t } = await must(server, 'step', { ticks: 2 });
  await must(server, 'advance', { until: t + 0.71 });
  await must(server, 'set', { restitution: 0.9, dt: 0.25 });
  await must(server, 'step', { ticks: 2 });
  await must(server, 'reset', { seed: 7 });
  await must(server, 'rewind', { seq: 3 });
  const balls = [{ x: 1, y: 0.5 }];
  await must(server, 'load', {
    scene: { name: 'a "b"', model: 'cloth', width: 3, height: 2, balls },
  });
  await must(server, 'place', { ball: 0, x: 1.5, y: 1 });
  await must(server, 'shoot', { ball: 0, vx: 1, vy: 0.2, follow: 0.3, side: -0.2 });
  const { seq } = await must(server, 'step', { ticks: 4 });
  return seq % 2 ? (await must(server, 'step')).seq : seq;
}

test('an edited recording', async (t) => {
  const server = await startServer(t, ['--paused']);
  const cli = cliFor(server);
  const last = await useEveryCommand(server);
  const folder = scratch(t);
  const [path, thin, copy] = ['log.jsonl', 'thin.jsonl', 'copy'].map((name) => join(folder, name));
  await recordTo(t, cli, path, last, '--after', 0);
  await recordTo(t, cli, thin, last, '--after', 0, '--every', 2);
  const linesOf = (file) => textOf(file).split(/(?<=\n)/);
  const states = statesOf(jsonLines(textOf(path)));

  /** Gives the refusal of `lines`, or '' if the states at `seqs` are played as recorded. */
  async function replay(lines, seqs = [], { gaps = false } = {}) {
    writeFileSync(copy, lines.join(''));
    const player = launch('caromd', ['--port', 0, '--paused', '--replay', copy]);
    try {
      await until(() => player.stdout.includes('\n') || player.ended);
      if (player.ended) {
        assert.equal((await player.done).code, 1, player.stderr);
        assert.match(player.stderr, /copy, line \d+: /);
        return player.stderr;
      }
      player.url = player.stdout.match(/^listening on (\S+)/)[1];
      player.port = Number(new URL(player.url).port);
      for (const seq of seqs) {
        // Where lines are missing just before a checkpoint, the replay has a gap, and says so.
        const { error } = (await post(player, { cmd: 'rewind', seq })).json;
        if (gaps && /is in a gap/.test(error?.message)) continue;
        assert.equal(error, undefined);
        const { hash, t } = await read(player, '/api/state');
        const recorded = { hash: states[seq - 1].hash, t: states[seq - 1].t };
        assert.deepEqual({ hash, t }, recorded, `seq ${seq} of\n${outline(lines)}`);
      }
      return '';
    } finally {
      await player.stop();
    }
  }

  await t.test('is refused by --replay at the line where one is missing', async () => {
    const lines = linesOf(path);
    for (const [part, type] of [
      ['"cmd":"pause"', 'command'],
      ['"cmd":"start"', 'command'],
      ['"cmd":"step"', 'command'],
      ['"cmd":"shoot"', 'command'],
      ['"type":"cut"', 'cut'],
      ['"run":2,"tick":0,"t":0,"check"', 'checkpoint'],
    ]) {
      const index = lines.findIndex((line) => line.includes(part));
      const rest = lines.filter((_, i) => i !== index);
      const state = rest.findIndex((line, i) => i >= index && line.includes('"type":"state"'));
      assert.match(
        await replay(rest),
        new RegExp(`line ${state + 1}: .* a ${type} line is missing`),
      );
    }
    const pause = lines.find((line) => line.includes('"cmd":"pause"'));
    const twice = lines.flatMap((line) => (line === pause ? [line, line] : line));
    assert.match(await replay(twice), /command of seq \d+ is a repeat/);
    assert.match(await replay(linesOf(thin).filter((line) => line !== pause)), /is missing/);
    // Without its checkpoint a rewind cannot be played, even if another run follows at once.
    const withoutRun = linesOf(thin).filter((line) => !line.includes('"run":3,'));
    assert.match(await replay(withoutRun), /is missing|are missing/);
    assert.equal(await replay(linesOf(thin), [last]), '');
  });

  await t.test('is refused or played truly, whatever line is lost or moved', LONG, async () => {
    for (const lines of [linesOf(path), linesOf(thin)]) {
      for (let i = 0; i < lines.length - 2; i++) {
        const [before, after] = [lines.slice(0, i), lines.slice(i + 2)];
        const [a, b] = [lines[i], lines[i + 1]];
        for (const middle of [[b], [a, a, b], [b, a]])
          await replay([...before, ...middle, ...after], span(1, last), { gaps: true });
      }
    }
  });

  await t.test('is told that its messages have been indented', async () => {
    const lines = jsonLines(textOf(path)).map((message) => `${JSON.stringify(message, null, 2)}\n`);
    const cause = /line 1: a message is spread over several lines; jq -c/;
    assert.match(await replay(lines), cause);
    for (const verb of ['verify', 'export', 'record']) await cli.fails(1, cause, verb, copy);
  });

  await t.test('is told that carriage returns alone do not end its lines', async () => {
    writeFileSync(copy, textOf(path).replaceAll('\n', '\r'));
    await cli.fails(
      1,
      /no recording: it has no whole line that ends in a line feed/,
      'verify',
      copy,
    );
  });

  await t.test('verifies, exports and plays with its keys sorted', async () => {
    const sorted = execFileSync('jq', ['-cS', '.', path], { encoding: 'utf8' });
    assert.equal(await replay([sorted], [5, last]), '');
    assert.equal(await cli.ok('verify', copy), await cli.ok('verify', path));
    const rows = (file) => cli.ok('export', file, '--format', 'csv', '--from', last - 3);
    assert.equal(await rows(copy), await rows(path));
    for (const altered of ['"ball":2,"cmd":"shoot"', '"ball":1,"big":1,"cmd":"shoot"']) {
      writeFileSync(copy, sorted.replace('"ball":1,"cmd":"shoot"', altered));
      await cli.fails(1, /does not match its check/, 'verify', copy);
    }
  });
});

test('a recording that ends in zeros', async (t) => {
  const server = await startServer(t, ['--paused']);
  const cli = cliFor(server);
  const first = await makeHistory(server);
  const folder = scratch(t);
  const paths = ['log.jsonl.zst', 'log.jsonl'].map((name) => join(folder, name));
  for (const path of paths) await recordTo(t, cli, path, first, '--after', 0);
  const { seq: last } = await must(server, 'step', { ticks: 30 });
  for (const path of paths) await recordTo(t, cli, path, last);

  await t.test('keeps what is whole', async (t) => {
    for (const path of paths) {
      const whole = readFileSync(path);
      for (const count of [2000, 3, 6]) {
        writeFileSync(path, withZeros(whole, count));
        const verified = await run('carom', ['verify', path]);
        assert.match(verified.stderr, /^carom: .* has a torn end, which is not checked\n$/);
        const kept = Number(verified.stdout.match(/^ok: (\d+) states/)[1]);
        assert.ok(kept >= first);
        const exported = await run('carom', ['export', path]);
        assert.equal(exported.code, 0);
        assert.equal(statesOf(jsonLines(exported.stdout)).length, kept);
        if (count !== 2000) continue;
        const player = await startServer(t, ['--paused', '--replay', path]);
        assert.equal((await read(player, '/api/history')).last, kept);
        await recordTo(t, cli, path, last);
        assert.deepEqual(seqsIn(path), span(1, last));
        await cli.ok('verify', path);
      }
    }
  });

  await t.test('is begun again if nothing else is left', async (t) => {
    writeFileSync(paths[0], Buffer.alloc(300_000));
    await recordTo(t, cli, paths[0], last, '--after', 0);
    assert.deepEqual(seqsIn(paths[0]), span(1, last));
  });

  await t.test('is whole if the zeros belong to its last frame', async () => {
    const opening = textOf(paths[0]).split(/(?<=\n)/, 3);
    // One frame without a checksum: a stored block, and an empty last block, which ends in zeros.
    const text = Buffer.from(opening.join(''));
    const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0]);
    header.writeUIntLE(text.length << 3, 6, 3);
    writeFileSync(paths[0], Buffer.concat([header, text, Buffer.from([1, 0, 0])]));
    assert.match(await cli.ok('verify', paths[0]), /^ok: 1 state /);
  });

  await t.test('is damaged if more data follows the zeros', async () => {
    const frame = zstd(readFileSync(paths[1]));
    writeFileSync(paths[0], Buffer.concat([frame, Buffer.alloc(300_000), frame]));
    await cli.fails(1, /compressed data is damaged/, 'verify', paths[0]);
  });

  await t.test('is carried on when they hide only the checksum of a full frame', async (t) => {
    const path = join(folder, 'full.jsonl.zst');
    const { seq } = await must(server, 'step', { ticks: 1000 });
    await recordTo(t, cli, path, seq, '--after', 0);
    const text = textOf(path);
    const end = text.indexOf('\n', 2 ** 20 + 200) + 1;
    const start = text.lastIndexOf('\n', end - 2) + 1;
    const full = text.slice(0, start < 2 ** 20 ? end : start);
    writeFileSync(path, withZeros(zstd(full), 3));
    await recordTo(t, cli, path, seq, '--after', 0);
    assert.deepEqual(seqsIn(path), span(1, seq));
  });
});

test('an enormous line is refused by every reader, in little memory', async (t) => {
  const server = await startServer(t, ['--paused']);
  const folder = scratch(t);
  const [opening, path] = ['log.jsonl', 'huge.zst'].map((name) => join(folder, name));
  await recordTo(t, cliFor(server), opening, 1);
  const repeated = (text, megabytes) => Array(megabytes / 4).fill(zstd(Buffer.alloc(4e6, text)));
  const values = /line 4: .*the line holds more values than any message/;
  for (const [start, frames, end, refusal] of [
    ['{"type":"state","seq":2,"x":"', repeated('a', 280), '"}', /line 4: .* expand to over 8 MB/],
    ['{"seq":2,"x":[', repeated('0,', 4), '0]}', values],
    ['{"seq":2,"balls":[[', repeated('0,', 4), '0]]}', values],
  ]) {
    const parts = [zstd(textOf(opening) + start), ...frames, zstd(`${end}\n`)];
    writeFileSync(path, Buffer.concat(parts));
    const size = statSync(path).size;
    for (const [program, ...args] of [
      ['carom', 'verify'],
      ['carom', 'export'],
      ['carom', 'record'],
      ['caromd', '--port', 0, '--replay'],
    ]) {
      const options = { env: envFor(server), ...(program === 'carom' && capped(200e6)) };
      const { code, stderr } = await run(program, [...args, path], options);
      assert.match(stderr, refusal);
      assert.equal(code, 1);
    }
    assert.equal(statSync(path).size, size);
  }
});

test(
  'a state of a million balls is read in 1 GB',
  { skip: LONG.skip || isSanitized() },
  async (t) => {
    const scene = ['n=1000000', 'radius=0.5', 'width=1700', 'height=1700'];
    const server = await startServer(t, ['--paused', ...scene.flatMap((key) => ['--set', key])]);
    const folder = scratch(t);
    const [path, spaced] = ['log.jsonl', 'spaced.jsonl'].map((name) => join(folder, name));
    const recorder = cliFor(server).start(t, 'record', path);
    await until(() => statSync(path, { throwIfNoEntry: false })?.size > 0, 'a state', 90_000);
    assert.equal((await recorder.stop()).code, 0);
    await server.stop();
    // With a space in it, no line can be compared as text.
    execFileSync('sh', ['-c', `sed 's/^{/{ /' "$0" > "$1"`, path, spaced]);
    for (const file of [path, spaced]) {
      const { stdout, stderr } = await run('carom', ['verify', file], capped(1e9));
      assert.match(stdout, /^ok: 1 state /, stderr);
    }
    const quiet = { ...capped(1e9), stdio: ['ignore', 'ignore', 'pipe'] };
    assert.equal((await run('carom', ['export', path, '--format', 'csv'], quiet)).code, 0);
    for (const bytes of [100e6, 200e6, 300e6]) {
      const { code, stderr } = await run('carom', ['verify', path], capped(bytes));
      assert.match(stderr, /out of memory/);
      assert.doesNotMatch(stderr, /broken|differs/);
      assert.notEqual(code, 0);
    }
  },
);
