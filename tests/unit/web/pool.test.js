import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as settle } from 'node:timers/promises';
import { BallBuffer, pocketedPosition } from '../../../clients/web/draw/ball-buffer.js';
import { fitTable, toCanvas, trayLayout } from '../../../clients/web/draw/geometry.js';
import { buildPrediction, ShotPreview } from '../../../clients/web/feed/shot-preview.js';
import { Trajectories } from '../../../clients/web/feed/trajectories.js';

const POCKETS = [
  [-0.04, -0.04, 0.06],
  [1, 1.07, 0.07],
  [2.04, 1.04, 0.06],
];
const tableOf = (count) => ({
  width: 2,
  height: 1,
  outline: { cushions: [], pockets: POCKETS },
  balls: Array(count).fill({ radius: 0.03 }),
});

test('the pockets and the tray fit any canvas, with any number of balls', () => {
  for (const table of [1, 16, 1000].map(tableOf)) {
    const { left, right, y, radius } = trayLayout(table);
    for (const [width, height] of [
      [1280, 500],
      [300, 2000],
    ]) {
      const view = fitTable(table, { width, height, pixelRatio: 1 });
      for (const [x, up, size] of [...POCKETS, [left, y, radius], [right, y, radius]]) {
        const at = toCanvas(view, { x, y: up });
        assert.ok(Math.min(at.x, at.y, width - at.x, height - at.y) > size * view.scale);
      }
    }
  }
});

test('a ball sinks from the edge of its pocket, lies in the tray, and comes back', () => {
  const tray = trayLayout(tableOf(1));
  const inTray = { x: tray.left, y: tray.y, size: 1 };
  const trajectories = new Trajectories();
  const place = (t, running = true) =>
    pocketedPosition(tray, trajectories.at(t)[0], { t, running });
  const dropped = [0, 0.5, 1, 1.07, 0, 0, 0, 0, 1];
  trajectories.replace({ type: 'motion', t0: 0, changes: [[0, 0, 1, 0.5, 0, 1]] });
  trajectories.change(0, dropped);
  assert.deepEqual(place(0.5), { x: 1, y: 1, size: 1 });
  assert.ok(place(0.7).y > 1.05 && place(0.7).size < 0.8);
  assert.deepEqual([place(0.7, false), place(1)], [inTray, inTray]);
  trajectories.change(1, [0, 0, 1, 0.5, 0, 0]);
  assert.equal(trajectories.at(1)[0].pocketed, false);
  trajectories.replace({ type: 'motion', t0: 0, changes: [dropped] });
  assert.deepEqual(place(0.5), inTray, 'a key frame shows no drop');
});

test('a predicted path bends as the ball does, and follows the ball that it meets', () => {
  const { paths, contact } = buildPrediction([
    [0, 0, 0, 0, 1, 0, 0, 1],
    [5, 1, 9, 9, 0, 0],
    [3, 2, 2, 3, 0, 1],
    [0, 2, 2, 2, 0, 0],
    [3, 3, 2, 4, 0, 0],
  ]);
  const pairs = (points) => points.flatMap(({ x, y }) => [x, y]);
  assert.deepEqual(pairs(paths[0].arcs[0]), [0, 0, 1, 0, 2, 2]);
  assert.deepEqual(pairs([contact, paths[1].end]), [2, 2, 2, 4]);
  assert.equal(paths.map(({ id }) => id).join(), '0,3');
});

test('one preview is in flight, the latest aim is next, and a late answer is dropped', async () => {
  const asked = [];
  const request = ({ aim }) => new Promise((resolve) => asked.push({ aim, resolve }));
  const answer = (i) => settle(asked[i].resolve({ changes: [[0, 0, 1, 1, 0, 0]] }));
  const preview = new ShotPreview(request, () => {});
  for (const aim of [1, 2, 3, 3]) preview.update({ aim }, 'still');
  assert.equal(asked.length, 1);
  await answer(0);
  assert.ok(preview.prediction);
  preview.clear();
  await answer(1);
  assert.equal(asked.map(({ aim }) => aim).join(), '1,3');
  assert.equal(preview.prediction, undefined);
});

test('neither a cue ball nor any ball on a table without pockets has a number', () => {
  const balls = Array(3).fill({ radius: 0.03, color: '#ffffff' });
  const first = (keys) => new BallBuffer({ width: 2, height: 1, balls, ...keys }).firstNumbered;
  assert.equal(first({ model: 'disks' }), 0);
  assert.equal(first({ model: 'cloth', pockets: true }), 1);
  assert.equal(first({ model: 'cloth', pockets: false }), 3);
});

test('a crowd of like balls has numbers on all or on none', () => {
  const firstNumbered = (n, pixels) => {
    const balls = Array(n).fill({ x: 50, y: 50, radius: 1, color: '#ffffff' });
    const ballBuffer = new BallBuffer({ width: 100, height: 100, balls });
    const view = { left: 0, bottom: 0, width: 900, height: 900, scale: pixels, pixelRatio: 1 };
    ballBuffer.update({ balls }, view, false);
    return ballBuffer.firstNumbered;
  };
  assert.equal(firstNumbered(300, 10), 300);
  assert.equal(firstNumbered(300, 13), 0);
  assert.equal(firstNumbered(16, 8), 0);
});
