// carom record, while its file is rotated in the ways that logrotate has.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { gzipSync } from 'node:zlib';
import { must } from '../support/api.js';
import { cliFor } from '../support/cli.js';
import { jsonLines, scratch, startServer } from '../support/programs.js';
import { reaches, recordTo, seqsIn, span, statesOf } from '../support/recordings.js';
import { until } from '../support/wait.js';

const step = async (server, ticks) => (await must(server, 'step', { ticks })).seq;

test('a rotated recording', async (t) => {
  const server = await startServer(t, ['--paused']);
  const cli = cliFor(server);
  let last = await step(server, 5);
  const record = async (t, name) => {
    const path = join(scratch(t), name);
    const recorder = cli.start(t, 'record', path, '--after', 0);
    await reaches(recorder, path, last);
    const more = async () => reaches(recorder, path, (last = await step(server, 3)));
    return { path, recorder, more };
  };
  const assertWhole = async (...files) => {
    for (const file of files) await cli.ok('verify', file);
    assert.match(await cli.ok('verify', ...files), new RegExp(`^ok: ${last} states \\(seq 1 to`));
  };
  const assertCalm = async (recorder) => {
    const { code, stderr } = await recorder.stop();
    assert.doesNotMatch(stderr, /WARNING/);
    assert.equal(code, 0);
  };

  for (const name of ['log.jsonl', 'log.jsonl.zst']) {
    await t.test(`carries on from the end of copytruncate's copy of ${name}`, async (t) => {
      const { path, recorder, more } = await record(t, name);
      writeFileSync(`${path}.2`, readFileSync(path));
      truncateSync(path);
      await more();
      // This copy is made during a write, and further states arrive before the truncation.
      const size = readFileSync(path).length;
      await more();
      writeFileSync(`${path}.1`, readFileSync(path).subarray(0, size + 20));
      truncateSync(path);
      await more();
      await assertCalm(recorder);
      await assertWhole(`${path}.2`, `${path}.1`, path);
    });
  }

  await t.test('carries on after create and SIGHUP, and after a SIGHUP alone', async (t) => {
    const { path, recorder, more } = await record(t, 'log.jsonl');
    recorder.child.kill('SIGHUP');
    await more();
    renameSync(path, `${path}-20270101`);
    writeFileSync(path, '', { flag: 'a' });
    recorder.child.kill('SIGHUP');
    await more();
    await assertCalm(recorder);
    await assertWhole(`${path}-20270101`, path);
  });

  await t.test('carries on when the old file is compressed at once', async (t) => {
    for (const lose of [truncateSync, rmSync]) {
      const { path, recorder, more } = await record(t, 'log.jsonl');
      const old = readFileSync(path);
      recorder.child.kill('SIGSTOP');
      lose(path);
      writeFileSync(`${path}.1.gz`, gzipSync(old));
      recorder.child.kill('SIGCONT');
      await more();
      assert.match((await recorder.stop()).stderr, /give logrotate delaycompress/);
      const seqs = statesOf(jsonLines(String(old))).map((state) => state.seq);
      assert.deepEqual([...seqs, ...seqsIn(path)], span(1, last));
    }
  });

  await t.test('carries on from a file that was rotated while it was stopped', async (t) => {
    const path = join(scratch(t), 'log.jsonl');
    // An older file of the recorder's own series is of another history, which must not be blamed.
    await recordTo(t, cliFor(await startServer(t, ['--paused'])), path, 1);
    assert.match(await recordTo(t, cli, path, last), /HISTORY IS NOT THE ONE RECORDED/);
    assert.ok(existsSync(path.replace(/jsonl$/, '000001.jsonl')));
    renameSync(path, `${path}.1`);
    last = await step(server, 3);
    assert.doesNotMatch(await recordTo(t, cli, path, last, '--after', 0), /WARNING/);
    await assertWhole(`${path}.1`, path);
  });
});

test('a server that plays a recording is not taken for another history', async (t) => {
  const [path, data] = [join(scratch(t), 'log.jsonl'), scratch(t)];
  const live = await startServer(t, ['--paused', '--data-dir', data]);
  const cli = cliFor(live);
  await recordTo(t, cli, path, await step(live, 3), '--after', 0);
  const player = await startServer(t, ['--replay', path]);
  const refused = cliFor(player).start(t, 'record', path);
  await until(() => refused.ended || refused.stderr.includes('WARNING'));
  assert.match(refused.stderr, /^carom: carrying on .*\ncarom: .*plays a recording.*\n$/);
  assert.equal((await refused.done).code, 1);

  // A recorder that was running waits for the live server to come back.
  const recorder = cli.start(t, 'record', path);
  await reaches(recorder, path, await step(live, 3));
  await live.stop();
  const standIn = await startServer(t, ['--port', live.port, '--replay', path]);
  await until(() => /plays a recording.*trying again/.test(recorder.stderr));
  await standIn.stop();
  const back = await startServer(t, ['--port', live.port, '--data-dir', data]);
  const last = await step(back, 3);
  await reaches(recorder, path, last);
  assert.doesNotMatch(recorder.stderr, /WARNING/);
  assert.deepEqual(seqsIn(path), span(1, last));
});
