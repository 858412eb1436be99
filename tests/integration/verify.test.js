// carom verify.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { cliFor } from '../support/cli.js';
import { jsonLines, scratch, startServer } from '../support/programs.js';
import { pick, seeded } from '../support/random.js';
import { makeHistory, recordTo, textOf } from '../support/recordings.js';

const ROUNDS = process.env.CAROM_LONG ? 400 : 8;

test('verifying a recording', async (t) => {
  const server = await startServer(t, ['--paused']);
  const cli = cliFor(server);
  const last = await makeHistory(server);
  const folder = scratch(t);
  const [path, copy] = ['log.jsonl', 'copy'].map((name) => join(folder, name));
  await recordTo(t, cli, path, last, '--after', 0);
  const text = textOf(path);
  const lines = text.trimEnd().split('\n');
  const indexOf = (start) => lines.findIndex((line) => line.startsWith(start));
  const saved = (contents) => (writeFileSync(copy, contents), copy);
  const edited = (edit) => {
    const messages = jsonLines(text);
    edit(messages);
    return saved(messages.map((message) => `${JSON.stringify(message)}\n`).join(''));
  };
  const zstd = (input) => execFileSync('zstd', ['-cq'], { input });
  const passed = await cli.ok('verify', path);
  const nine = indexOf('{"type":"state","seq":9,');

  await t.test('says what it checked', () => {
    assert.match(passed, new RegExp(`^ok: ${last} states \\(seq 1 to ${last}\\) and 7 commands`));
  });

  await t.test('the same values pass in any form', async () => {
    const forms = [
      `\uFEFF${text.replaceAll('\n', '\r\n\r\n')}`,
      text.trimEnd(),
      text.replaceAll('":', '": '),
      execFileSync('jq', ['-c', '.', path]),
      Buffer.concat([zstd(text.slice(0, 5000)), zstd(text.slice(5000))]),
    ];
    for (const form of forms) assert.equal(await cli.ok('verify', saved(form)), passed);
    const later = edited((messages) => Object.assign(messages[nine], { at: 5, spin: 1 }));
    assert.equal(await cli.ok('verify', later), passed);
  });

  await t.test('names the first state and field that differ', async () => {
    const moved = edited((messages) => (messages[nine].balls[3].x = messages[nine + 1].t = 1));
    await cli.fails(
      1,
      /line \d+: state 9 differs: balls\[3\]\.x is 1, but should be/,
      'verify',
      moved,
    );
    await cli.fails(
      1,
      /stats is absent/,
      'verify',
      edited((messages) => delete messages[nine].stats),
    );
    await cli.fails(
      1,
      /balls\[9\] is absent/,
      'verify',
      edited((messages) => messages[nine].balls.pop()),
    );
  });

  await t.test('a missing or repeated line fails', async () => {
    const without = (index) => edited((messages) => messages.splice(index, 1));
    const twice = (index) => edited((messages) => messages.splice(index, 0, messages[index]));
    const shot = lines.findIndex((line) => line.includes('"shoot"'));
    await cli.fails(1, /a gap: state 9 is missing/, 'verify', without(nine));
    await cli.fails(1, /state 9 is a repeat/, 'verify', twice(nine));
    await cli.fails(1, /starts with a checkpoint/, 'verify', without(0));
    await cli.fails(1, /scene of state 1 is missing/, 'verify', without(1));
    await cli.fails(
      1,
      /seq \d+ is a tick of a paused table: a command line is missing/,
      'verify',
      without(shot),
    );
    await cli.fails(1, /repeat/, 'verify', twice(shot));
    await cli.fails(1, /repeat/, 'verify', path, path);
    const misspelt = edited((messages) => (messages.at(-1).type = 'State'));
    await cli.fails(1, /"State" is no type/, 'verify', misspelt);
  });

  await t.test('any one changed digit fails, even a last one that no double can tell', async () => {
    const random = seeded(4);
    const change = async (index, pattern) => {
      const line = lines[index];
      const compared = line.replace(/(?<="state".*"at":)\d+/, (at) => ' '.repeat(at.length));
      const { index: at } = pick(random, [...compared.matchAll(pattern)]);
      const digit = (Number(line[at]) + pick(random, [1, 9])) % 10;
      const changed = lines.map((each, i) =>
        i === index ? line.slice(0, at) + digit + line.slice(at + 1) : each,
      );
      await cli.fails(1, /line \d+/, 'verify', saved(`${changed.join('\n')}\n`));
    };
    const ofType = (type) =>
      [...lines.keys()].filter((i) => lines[i].startsWith(`{"type":"${type}"`));
    for (let round = 0; round < ROUNDS; round++) {
      for (const type of ['checkpoint', 'scene', 'command', 'cut', 'state'])
        await change(pick(random, ofType(type)), /\d/g);
      await change(pick(random, ofType('state')), /(?<=[\d.]{17})\d(?=[,}])/g);
    }
  });

  await t.test('a torn end is a warning, and damage before the end is a failure', async (t) => {
    for (const torn of [
      text.slice(0, -20),
      Buffer.concat([zstd(text), zstd(text).subarray(0, 20)]),
    ]) {
      const { code, stderr } = await cli.start(t, 'verify', saved(torn)).done;
      assert.equal(code, 0);
      assert.match(stderr, /torn end/);
    }
    const damaged = zstd(text);
    damaged[damaged.length - 1] ^= 1;
    await cli.fails(1, /compressed data is damaged/, 'verify', saved(damaged));
    await cli.fails(1, /line 1:/, 'verify', saved('seq,x\n1,2\n'));
    await cli.fails(1, /holds no recording/, 'verify', saved(''));
    await cli.fails(1, /cannot read .*No such file/, 'verify', join(folder, 'none'));
  });
});
