// carom record.
import assert from 'node:assert/strict';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { must, read } from '../support/api.js';
import { cliFor, envFor } from '../support/cli.js';
import { BIN, jsonLines, run, scratch, startServer } from '../support/programs.js';
import { makeHistory, reaches, recordTo, seqsIn, span, textOf } from '../support/recordings.js';
import { until } from '../support/wait.js';

const step = async (server, ticks) => (await must(server, 'step', { ticks })).seq;
const filesIn = (folder) =>
  readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
const untimed = (path) =>
  jsonLines(textOf(path)).map((line) => (line.type === 'state' ? { ...line, at: 0 } : line));

/** Waits until a file that has no state yet has its checkpoint and scene. */
const opens = (path) => until(() => existsSync(path) && textOf(path).includes('{"type":"scene"'));

test('recording one server', async (t) => {
  const server = await startServer(t, ['--paused']);
  const cli = cliFor(server);
  let last = await makeHistory(server);

  await t.test('starts now, or after a seq, and ends well on Ctrl-C', async (t) => {
    const [now, after] = ['now.jsonl', 'after.jsonl'].map((name) => join(scratch(t), name));
    const recorder = cli.start(t, 'record', now);
    await reaches(recorder, now, last);
    assert.deepEqual(await recorder.stop('SIGINT'), {
      code: 0,
      signal: null,
      stdout: '',
      stderr: '',
    });
    assert.deepEqual(
      untimed(now).map((line) => line.type),
      ['checkpoint', 'scene', 'state'],
    );
    await recordTo(t, cli, after, last, '--after', 20);
    assert.deepEqual(seqsIn(after), span(21, last));
    await cli.fails(1, /yet to come/, 'record', `${after}2`, '--after', last + 1);
  });

  await t.test('a file torn anywhere is carried on to the same lines', async (t) => {
    const path = join(scratch(t), 'log.jsonl');
    await recordTo(t, cli, path, last, '--after', 0);
    const [text, whole] = [textOf(path), untimed(path)];
    const command = text.indexOf('"cmd":"reset"');
    const places = [
      5,
      text.indexOf('\n') + 1,
      text.indexOf('{"type":"state"') + 5,
      command,
      text.indexOf('\n', command) + 1,
      30_000,
    ];
    for (const size of places) {
      writeFileSync(path, text.slice(0, size));
      await recordTo(t, cli, path, last, '--after', 0);
      assert.deepEqual(untimed(path), whole, `torn at ${size}`);
    }
  });

  await t.test('a torn frame is dropped and fetched again', async (t) => {
    const path = join(scratch(t), 'log.jsonl.zst');
    await recordTo(t, cli, path, last, '--after', 0);
    await recordTo(t, cli, path, (last = await step(server, 5)));
    truncateSync(path, readFileSync(path).length - 2);
    await recordTo(t, cli, path, last);
    assert.deepEqual(seqsIn(path), span(1, last));
  });

  await t.test('rotated files sort in order, stand alone, and survive a restart', async (t) => {
    const folder = scratch(t);
    const path = join(folder, 'log.jsonl');
    const flags = ['--after', 0, '--every', 3, '--rotate-bytes', '10k'];
    await recordTo(t, cli, path, last - (last % 3), ...flags);
    renameSync(path, join(folder, 'log.000090.jsonl')); // As if killed while rotating.
    last = await step(server, 20);
    await recordTo(t, cli, path, last - (last % 3), ...flags);
    const files = filesIn(folder);
    assert.ok(files.length > 3);
    assert.deepEqual(seqsIn(...files), span(1, last, 3));
    for (const file of files) await cli.ok('verify', file);
    assert.match(await cli.ok('verify', ...files), /every 3/);
  });

  await t.test('one stopped before its first state carries on from where it began', async (t) => {
    for (const name of ['log.jsonl', 'log.jsonl.zst']) {
      const path = join(scratch(t), name);
      const start = (last = await step(server, 11 - (last % 10)));
      const recorder = cli.start(t, 'record', path, '--every', 10);
      await until(() => existsSync(path) && readFileSync(path).length > 0);
      assert.equal((await recorder.stop()).code, 0);
      assert.match(await cli.ok('verify', path), /^ok: no state yet/);
      last = await step(server, 39);
      await recordTo(t, cli, path, last, '--every', 10);
      assert.deepEqual(seqsIn(path), span(start, last, 10));
      assert.match(await cli.ok('verify', path), /^ok: 4 states .* 1 command/);
    }
  });

  await t.test('a file that is deleted or emptied is fetched again', async (t) => {
    const path = join(scratch(t), 'log.jsonl');
    await recordTo(t, cli, path, last, '--after', 20);
    const recorder = cli.start(t, 'record', path);
    for (const lose of [rmSync, truncateSync]) {
      await reaches(recorder, path, (last = await step(server, 2)));
      lose(path);
      await reaches(recorder, path, last);
      assert.deepEqual(seqsIn(path), span(21, last));
    }
    assert.match((await recorder.stop()).stderr, /WARNING: .*log.jsonl HAS BEEN DELETED/);
    await cli.ok('verify', path);
  });

  await t.test('a file that is moved away is carried on in a new one', async (t) => {
    const [path, moved] = ['log.jsonl', 'moved.jsonl'].map((name) => join(scratch(t), name));
    const recorder = cli.start(t, 'record', path, '--after', 0);
    await reaches(recorder, path, last);
    renameSync(path, moved);
    await opens(path);
    assert.match((await recorder.stop()).stderr, /WARNING: .*log.jsonl HAS BEEN MOVED AWAY/);
    await recordTo(t, cli, path, (last = await step(server, 5)), '--after', 0);
    assert.deepEqual(seqsIn(moved, path), span(1, last));
    await cli.ok('verify', moved, path);
  });

  await t.test('rotates by time', async (t) => {
    const folder = scratch(t);
    const recorder = cli.start(t, 'record', join(folder, 'log.jsonl'), '--rotate-seconds', 0.02);
    await until(async () => (last = await step(server, 1)) && filesIn(folder).length > 2);
    await reaches(recorder, join(folder, 'log.jsonl'), last);
    await cli.ok('verify', ...filesIn(folder));
  });

  await t.test('a file that is not ours to add to is left as it is', async (t) => {
    const others = { 'notes.txt': 'milk\neggs\n', 'word.txt': 'milk', 'a.jsonl': '{"type":"x"}\n' };
    const folder = scratch(t, others);
    for (const [name, text] of Object.entries(others)) {
      await cli.fails(1, /is not a recording/, 'record', join(folder, name));
      assert.equal(textOf(join(folder, name)), text);
    }
    const path = join(folder, 'log.jsonl');
    const first = cli.start(t, 'record', path, '--after', 0);
    await reaches(first, path, last);
    await cli.fails(1, /another recorder/, 'record', path);
    await first.stop();
    const torn = textOf(path).slice(0, -9);
    writeFileSync(path, torn);
    await cli.fails(1, /--every 1, not 2/, 'record', path, '--every', 2);
    await cli.fails(1, /table main, not lab/, 'record', path, '--table', 'lab');
    assert.equal(textOf(path), torn);
    writeFileSync(path, torn.replace('{"type":"state","seq":9,', '?'));
    await cli.fails(1, /is damaged: line/, 'record', path);
  });

  await t.test('a full disk is an error, and leaves the file whole', async (t) => {
    await cli.fails(1, /cannot write \/dev\/full: No space left/, 'record', '/dev/full');
    const path = join(scratch(t), 'log.jsonl');
    await recordTo(t, cli, path, last);
    const start = last;
    last = await step(server, 100);
    const limited = ['-c', 'ulimit -f 40; exec "$0" record "$1"', join(BIN, 'carom'), path];
    const { code, stderr } = await run('/bin/sh', limited, { env: envFor(server) });
    assert.equal(code, 1);
    assert.match(stderr, /cannot write .*File too large/);
    await cli.ok('verify', path);
    await recordTo(t, cli, path, last);
    assert.deepEqual(seqsIn(path), span(start, last));
  });

  await t.test('wrong usage and a missing table are errors', async (t) => {
    const path = join(scratch(t), 'log.jsonl');
    await cli.fails(2, /must be a size/, 'record', path, '--rotate-bytes', '5x');
    await cli.fails(2, /--every/, 'record', path, '--every', 0);
    await cli.fails(1, /lab/, 'record', path, '--table', 'lab');
  });
});

test('a wrong token is an error', async (t) => {
  const folder = scratch(t, { control: 'c'.repeat(32), watch: 'w'.repeat(32) });
  const flags = [
    '--token-file',
    join(folder, 'control'),
    '--watch-token-file',
    join(folder, 'watch'),
  ];
  const cli = cliFor(await startServer(t, flags), { CAROM_TOKEN: 'x'.repeat(32) });
  await cli.fails(1, /token/, 'record', join(folder, 'log.jsonl'));
});

test('it outlasts a server, and begins a new file for another history', async (t) => {
  const [folder, data] = [scratch(t), scratch(t)];
  const path = join(folder, 'log.jsonl');
  let server = await startServer(t, ['--paused', '--data-dir', data]);
  const cli = cliFor(server);
  const recorder = cli.start(t, 'record', path, '--after', 0);
  await reaches(recorder, path, await step(server, 10));
  await server.kill();
  server = await startServer(t, ['--port', server.port, '--data-dir', data]);
  const last = await step(server, 10);
  await reaches(recorder, path, last);
  assert.doesNotMatch(recorder.stderr, /WARNING/);

  const ours = (await read(server, '/api/history')).history;
  await server.stop();
  server = await startServer(t, ['--port', server.port, '--paused']);
  const theirs = (await read(server, '/api/history')).history;
  await until(() => recorder.stderr.includes(`history is ${theirs}, not ${ours}`));
  await reaches(recorder, path, await step(server, last + 10));
  assert.match(recorder.stderr, /WARNING: THE SERVER'S HISTORY IS NOT THE ONE RECORDED/);
  const files = filesIn(folder);
  assert.deepEqual(
    files.map((file) => seqsIn(file)),
    [span(1, last), span(1, last + 11)],
  );
  await cli.fails(1, /does not join up/, 'verify', ...files);
});

test('a server restored from a backup is noticed, whether behind us or past us', async (t) => {
  const [data, backup, folder] = [scratch(t), scratch(t), scratch(t)];
  const serve = (from) => startServer(t, ['--paused', '--data-dir', from]);
  await (await serve(data)).stop();
  cpSync(data, backup, { recursive: true });
  const [behind, past] = ['behind.jsonl', 'past.jsonl'].map((name) => join(folder, name));
  const original = await serve(data);
  await recordTo(t, cliFor(original), behind, await step(original, 20), '--after', 0);
  cpSync(behind, past);

  const restored = await serve(backup);
  const cli = cliFor(restored);
  await must(restored, 'shoot', { ball: 0, vx: 1, vy: 1 });
  const recorder = cli.start(t, 'record', behind);
  await until(() => /WARNING.*yet to come/.test(recorder.stderr));
  const last = await step(restored, 30);
  await reaches(recorder, behind, last);
  assert.match(await recordTo(t, cli, past, last), /WARNING.*our state \d+ differs/);
  for (const path of [behind, past]) assert.deepEqual(seqsIn(path), span(1, last));
  assert.equal(filesIn(folder).length, 4);
});

test('history that expired meanwhile is a gap line and a warning', async (t) => {
  const server = await startServer(t, ['--paused', '--retain-bytes', 1]);
  const cli = cliFor(server);
  const path = join(scratch(t), 'log.jsonl');
  await recordTo(t, cli, path, 1);
  const expired = async () =>
    (await must(server, 'reset')) && (await read(server, '/api/history')).first > 3;
  await until(expired);
  assert.match(await recordTo(t, cli, path, await step(server, 3)), /WARNING: a gap: seq 2 to/);
  assert.deepEqual(
    untimed(path)
      .slice(2, 5)
      .map((line) => line.type),
    ['state', 'gap', 'checkpoint'],
  );
  await cli.fails(1, /line 4: a gap: seq 2 to/, 'verify', path);
});
