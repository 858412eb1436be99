// The scene keys of an experiment, from the command line to the journal and back.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { must, read } from '../support/api.js';
import { cliFor } from '../support/cli.js';
import { jsonLines, outputOf, run, scratch, startServer } from '../support/programs.js';
import { assertHas, sceneFile, setFlags } from '../support/table.js';

const BOX = { width: 20, height: 10, radius: 0.25, dt: 0.25 };
const KEYS = {
  groups: [
    { n: 30, name: 'hot', temperature: 3, region: [0, 0, 10, 10] },
    { n: 10, name: 'cold', radius: 0.4, mass: 5, temperature: 0.5 },
  ],
  obstacles: [
    { from: [10, 0], to: [10, 0.1 + 0.2], name: 'a "low" wall' },
    { center: [0.5, 5], radius: 2 },
    { center: [15, 5], radius: 3, angles: [200, -20] },
    { center: [5, 5], radius: 1, open: true },
  ],
  gravity: 0.5,
  periodic: 'x',
  wall_temperature: 2,
};

const runScene = async (...args) => jsonLines(await outputOf('carom', ['run', ...args]));
const hashOf = async (server) => (await read(server, '/api/state?balls=none')).hash;

test('a file, --set and a server come to the same run, which a snapshot starts again', async (t) => {
  const file = sceneFile(t, { ...BOX, ...KEYS });
  const [scene, state] = await runScene(file, '--until', 10);
  const { groups, ...others } = KEYS;
  assertHas(scene, { ...others, physics: 2, n: 40 });
  assert.deepEqual(
    scene.groups.map(({ name, n }) => [name, n]),
    groups.map(({ name, n }) => [name, n]),
  );
  const [, flagged] = await runScene('classic', ...setFlags({ ...BOX, ...KEYS }), '--until', 10);
  assert.equal(flagged.hash, state.hash);

  const server = await startServer(t, ['--paused']);
  const cli = cliFor(server);
  await cli.ok('load', file);
  await must(server, 'advance', { until: 10 });
  assert.equal(await hashOf(server), state.hash);
  await cli.ok('load', sceneFile(t, JSON.parse(await cli.ok('snapshot'))));
  assert.equal(await hashOf(server), state.hash);

  await cli.ok('set', 'periodic=null', 'groups=null', 'balls=null', 'gravity=null');
  const unset = await read(server, '/api/scene');
  assertHas(unset, { n: 10, gravity: 0, obstacles: KEYS.obstacles });
  assert.deepEqual([unset.periodic, unset.groups], [undefined, undefined]);
});

test('the most obstacles go through the journal, a restart and a recording', async (t) => {
  const obstacles = Array.from({ length: 10_000 }, (_, i) => ({
    center: [(i % 100) + 1 / 3, Math.floor(i / 100) + 2 / 3],
    radius: 0.1,
    name: `peg ${i}`,
  }));
  const args = ['--paused', '--data-dir', scratch(t)];
  const first = await startServer(t, args);
  await must(first, 'set', { width: 100, height: 100, radius: 0.2, n: 50, obstacles });
  await must(first, 'step', { ticks: 2 });
  const hash = await hashOf(first);
  await first.stop();

  const server = await startServer(t, args);
  assert.equal(await hashOf(server), hash);
  assert.deepEqual((await read(server, '/api/scene')).obstacles, obstacles);
  const recording = await cliFor(server).ok('export', '--from', 1, '--format', 'recording');
  const path = join(scratch(t, { 'pegs.jsonl': recording }), 'pegs.jsonl');
  assert.equal((await run('carom', ['verify', path])).code, 0);
});

test('keys that can have no effect draw a warning', async () => {
  const cases = [
    [{ periodic: 'xy', wall_temperature: 1 }, /wall_temperature has no effect/],
    [{ temperature: 2, groups: [{ n: 2, temperature: 1 }] }, /every group has its own/],
    [
      { ...BOX, obstacles: [{ center: [30, 5], radius: 1, name: 'far' }] },
      /obstacles\[0\] \("far"\) is outside the 20 by 10 table/,
    ],
    [{ gravity: 1, temperature: 1, balls: [{ x: 50, y: 50 }] }, /^$/],
  ];
  for (const [keys, warning] of cases) {
    const { code, stderr } = await run('carom', [
      'run',
      'classic',
      '--until',
      0,
      ...setFlags(keys),
    ]);
    assert.match(stderr, warning);
    assert.equal(code, 0);
  }
});
