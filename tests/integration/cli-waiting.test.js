// `carom` when it takes a while: watching, progress and cancelling.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { cliFor, envFor } from '../support/cli.js';
import { BIN, defer, jsonLines, launch, startServer } from '../support/programs.js';
import { assertHas, pausedTable } from '../support/table.js';
import { until } from '../support/wait.js';

const lineCount = (program) => program.stdout.split('\n').length - 1;

/** Runs carom on a terminal of its own, whose keyboard is the result's standard input. */
function onTerminal(t, server, args) {
  const env = envFor(server, { TERM: 'xterm', SHELL: '/bin/sh', CAROM: join(BIN, 'carom') });
  const terminal = launch('/usr/bin/script', ['-qec', `exec "$CAROM" ${args}`, '/dev/null'], {
    env,
  });
  defer(t, () => terminal.stop());
  return terminal;
}

test('watch prints only states, each as it comes, and ends quietly with its reader', async (t) => {
  const cli = cliFor(await startServer(t, ['--paused']));
  const whole = cli.start(t, 'watch');
  const bare = cli.start(t, 'watch', '--balls', 'none', '--hz', 50);
  await until(() => lineCount(whole) === 1 && lineCount(bare) === 1, 'the first states');
  await cli.ok('reset');
  await until(() => lineCount(whole) === 2 && lineCount(bare) === 2, 'the new run');
  const summary = ({ type, run, balls }) => [type, run, balls?.length];
  assert.deepEqual(jsonLines(whole.stdout).map(summary), [
    ['state', 1, 10],
    ['state', 2, 10],
  ]);
  assert.deepEqual(summary(jsonLines(bare.stdout)[1]), ['state', 2, undefined]);

  whole.child.stdout.destroy();
  await until(() => whole.ended, 'watch to end on a paused table');
  assertHas(await whole.done, { code: 0, stderr: '' });

  await cli.ok('set', 'tick_hz=2000');
  await cli.ok('start');
  await until(() => lineCount(bare) > 5, 'more states');
  bare.child.stdout.destroy();
  await until(() => bare.ended, 'watch to end on a running table');
  assertHas(await bare.done, { code: 0, stderr: '' });
});

test('watch says so when the server goes', async (t) => {
  const server = await startServer(t, ['--paused']);
  const program = cliFor(server).start(t, 'watch');
  await until(() => program.stdout, 'a state');
  await server.stop();
  const { code, stderr } = await program.done;
  assert.equal(code, 1);
  assert.match(stderr, /^carom: .*the server stopped.*\n$/);
});

test('an interrupt cancels a step on the server', async (t) => {
  const { server, client } = await pausedTable(t);
  const cli = cliFor(server);
  const program = cli.start(t, 'step', 1e14);
  await client.sees('state', ({ tick }) => tick > 0);
  const { code, stdout, stderr } = await program.stop('SIGINT');
  assert.deepEqual({ code, stdout }, { code: 1, stdout: '' });
  assert.match(stderr, /^carom: step was cancelled by pause at t = .*\n$/);
  const { tick } = await cli.json('status');
  assertHas(await cli.json('step'), { tick: tick + 1 });
});

test('advance and run show progress on a terminal, and Ctrl-C ends them', async (t) => {
  const server = await startServer(t, ['--paused']);
  const progress = /\[[# ]{20}\] +\d+% +tick [1-9]\d*, t = /;
  const advance = onTerminal(t, server, 'advance 1e12');
  await until(() => progress.test(advance.stdout), 'progress');
  advance.child.stdin.write('\x03');
  const { code, stdout } = await advance.done;
  assert.equal(code, 1);
  assert.ok(stdout.includes('\r\x1b[Kcarom: advance was cancelled'), stdout);

  const local = onTerminal(t, server, 'run classic --ticks 1e14');
  await until(() => progress.test(local.stdout), 'progress');
  local.child.stdin.write('\x03');
  assert.notEqual((await local.done).code, 0);
});

test('run also ends quietly with its reader', async (t) => {
  const program = launch('carom', ['run', 'classic', '--ticks', 1e14, '--every', 1]);
  defer(t, () => program.stop());
  await until(() => program.stdout, 'output');
  program.child.stdout.destroy();
  await until(() => program.ended, 'run to end');
  assertHas(await program.done, { code: 0, stderr: '' });
});
