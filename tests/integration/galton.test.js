import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { must, read } from '../support/api.js';
import { jsonLines, LONG, manyHits, outputOf, ROOT, startServer } from '../support/programs.js';
import { until } from '../support/wait.js';

const SCENE = JSON.parse(readFileSync(join(ROOT, 'config/scenes/galton.json'), 'utf8'));
const BIN_WALLS = SCENE.obstacles.filter(({ from }) => from?.[1] === 0);

async function assertSettlesInOneHump(seed) {
  const args = ['run', 'galton', '--set', `seed=${seed}`, '--until', 'rest'];
  const { balls } = jsonLines(await outputOf('carom', args)).at(-1);
  const left = balls.filter(({ y }) => y > BIN_WALLS[0].to[1]);
  assert.equal(left.length, 0, `seed ${seed} leaves balls above the bins`);
  const counts = Array(BIN_WALLS.length + 1).fill(0);
  for (const { x } of balls) counts[BIN_WALLS.filter(({ from }) => from[0] < x).length]++;
  // From the middle outwards, a bin may exceed the one before it only by chance.
  const middle = BIN_WALLS.length / 2;
  for (const side of [counts.slice(middle), counts.slice(0, middle + 1).reverse()]) {
    const falls = side.every((n, i) => i === 0 || n - side[i - 1] <= 2 * Math.sqrt(n + 1));
    assert.ok(falls && side[0] > 30 && side.at(-1) < 3, `seed ${seed} gives ${counts}`);
  }
}

test('the Galton board empties its hopper into one hump', manyHits(), () =>
  assertSettlesInOneHump(1),
);

test('it does so for the seeds that follow', LONG, async () => {
  for (let seed = 2; seed <= 20; seed++) await assertSettlesInOneHump(seed);
});

test('it starts again with the next seed once it has settled', LONG, async (t) => {
  const server = await startServer(t, ['--paused', '--scene', 'galton']);
  await must(server, 'step', { ticks: 1500 });
  await until(async () => (await read(server, '/api/state?balls=none')).tick === 1500);
  await must(server, 'start');
  await until(async () => (await read(server, '/api/scene?balls=none')).seed === 2);
});
