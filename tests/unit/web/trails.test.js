import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Trails } from '../../../clients/web/draw/trails.js';

const scene = (n, fields) => ({
  width: 100,
  height: 100,
  balls: Array.from({ length: n }, (_, id) => ({ id, radius: 1 })),
  ...fields,
});

/** Records ball 0 at each [scene, x], one unit of time apart, and returns the lines of its trail. */
function linesThrough(points) {
  const trails = new Trails();
  for (const [t, [scene, x]] of points.entries()) {
    const balls = scene.balls.map(({ id }) => ({ x: id ? 0 : x, y: 0, vx: 2, vy: 0 }));
    trails.record({ scene, state: { run: 1, tick: t, t }, balls }, null);
  }
  const lines = [];
  let pen;
  const ctx = {
    beginPath: () => (pen = undefined),
    moveTo: (x) => (pen = x),
    lineTo(x) {
      if (pen !== undefined) lines.push(`${pen} to ${x}`);
      pen = x;
    },
    stroke() {},
  };
  trails.paintUnder(ctx, { left: 0, bottom: 0, scale: 1 }, { at: () => ({ color: 0, r: 1 }) });
  return lines;
}

test('a trail breaks at a seam', () => {
  const joined = scene(1, { periodic: 'x' });
  assert.deepEqual(linesThrough([97, 99, 1, 3].map((x) => [joined, x])), ['97 to 99', '1 to 3']);
});

test('a trail goes on through an edit, unless that moves its ball', () => {
  const last = scene(1);
  const points = [[scene(2), 10], [scene(3), 12], [last, 40], [last, 42]];
  assert.deepEqual(linesThrough(points), ['10 to 12', '40 to 42']);
});
