// carom export, and the manual's recipes for recordings.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { cliFor, envFor } from '../support/cli.js';
import { codeBlocks } from '../support/manual.js';
import { BIN, jsonLines, run, scratch, startServer } from '../support/programs.js';
import { makeHistory, recordTo, span, statesOf, textOf } from '../support/recordings.js';

const CSV = ['--format', 'csv'];

test('exporting', async (t) => {
  const server = await startServer(t, ['--paused', '--set', 'seed=3']);
  const cli = cliFor(server);
  const last = await makeHistory(server);
  const cwd = scratch(t);
  const path = join(cwd, 'log.jsonl.zst');
  await recordTo(t, cli, path, last, '--after', 0);
  const states = statesOf(jsonLines(textOf(path)));
  const output = async (program, script) => {
    const env = envFor(server, { PATH: `${BIN}:${process.env.PATH}` });
    const { code, stdout, stderr } = await run(program, ['-c', script], { cwd, env });
    assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
    return stdout;
  };

  await t.test('lines are the states of the range, each after its scene', async () => {
    const lines = jsonLines(await cli.ok('export', path, '--from', 10, '--to', 45, '--every', 5));
    assert.deepEqual(
      statesOf(lines),
      span(10, 45, 5).map((seq) => states[seq - 1]),
    );
    const scenes = lines.filter((line) => line.type === 'scene');
    assert.equal(lines[0], scenes[0]);
    assert.deepEqual(
      scenes.map((scene) => [scene.run, scene.restitution]),
      [
        [1, 1],
        [1, 0.9],
        [2, 0.9],
      ],
    );
  });

  await t.test('rows are those of carom run, after seq and run', async () => {
    const rows = await cli.ok('export', path, '--to', 11, ...CSV);
    assert.match(rows, /^seq,run,tick,.*\n1,1,0,/);
    const local = await cli.ok(
      'run',
      'classic',
      '--set',
      'seed=3',
      '--ticks',
      10,
      '--every',
      1,
      ...CSV,
    );
    assert.equal(rows.replace(/^\w+,\w+,/gm, ''), local);
  });

  await t.test("the server's history gives the same, and ends by itself", async () => {
    for (const range of [
      [],
      ['--from', 7, '--to', 40, '--every', 7],
      ['--from', last, '--to', 1e9],
    ]) {
      assert.equal(
        await cli.ok('export', ...range, ...CSV),
        await cli.ok('export', path, ...range, ...CSV),
      );
    }
  });

  await t.test('an empty or backward range is an error', async () => {
    await cli.fails(1, /no state is in that range/, 'export', path, '--from', last + 1);
    await cli.fails(1, new RegExp(`has seq 1 to ${last}`), 'export', '--from', last + 1);
    await cli.fails(2, /--to/, 'export', '--from', 5, '--to', 4);
    await cli.fails(
      2,
      /not both/,
      'run',
      'classic',
      '--ticks',
      1,
      '--every',
      1,
      '--events',
      ...CSV,
    );
  });

  await t.test('a gap is warned of, and a formula is no colour', async (t) => {
    const copy = join(cwd, 'copy.jsonl');
    writeFileSync(copy, textOf(path).replace(/^\{"type":"state","seq":9,.*\n/m, ''));
    const { code, stderr } = await cli.start(t, 'export', copy).done;
    assert.equal(code, 0);
    assert.match(stderr, /a gap: no states between seq 8 and 10/);
    writeFileSync(copy, textOf(path).replace('"color":"#', '"color":"='));
    await cli.fails(1, /color must be/, 'export', copy, ...CSV);
  });

  await t.test('a closed pipe ends it quietly, and a full disk does not', async () => {
    assert.equal(await output('/bin/sh', 'carom export --format csv | head -c 7'), 'seq,run');
    const full = await output('/bin/sh', 'carom export log.jsonl.zst 2>&1 >/dev/full; echo $?');
    assert.match(full, /cannot write the output: No space left.*\n1\n/);
  });

  await t.test("the manual's recipes work", async () => {
    const recipes = codeBlocks('docs/recording.md', 'sh').filter(
      (block) => !/carom record/.test(block),
    );
    await output('/bin/sh', `set -e\n${recipes.join('')}`);
    const made = (name) => jsonLines(textOf(join(cwd, name)));
    assert.deepEqual(
      made('energy.jsonl'),
      states.map((state) => [state.seq, state.stats.energy]),
    );
    assert.equal(made('commands.jsonl')[1].command.cmd, 'shoot');
    const [recipe] = codeBlocks('docs/recording.md', 'python');
    const means = JSON.parse(await output('/usr/bin/python3', recipe));
    const speeds = span(1, last, 10)
      .map((seq) => states[seq - 1].balls[2])
      .map(({ vx, vy }) => Math.hypot(vx, vy));
    assert.ok(Math.abs(means[2] - speeds.reduce((a, b) => a + b) / speeds.length) < 1e-8);
  });
});
