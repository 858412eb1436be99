import assert from 'node:assert/strict';
import { test } from 'node:test';
import { applyCamera, moveCamera } from '../../../clients/web/draw/camera.js';
import { rampMaxSpeed, sampleRamp } from '../../../clients/web/draw/color-ramp.js';
import { fitTable, toCanvas, toTable } from '../../../clients/web/draw/geometry.js';

const baseView = fitTable({ width: 500, height: 400 }, { width: 900, height: 600, pixelRatio: 1 });
const HOME = { zoom: 1, panX: 0, panY: 0 };
const near = (a, b) => assert.ok(Math.abs(a - b) < 1e-9, `${a} is not ${b}`);

test('what is under the fingers stays under them', () => {
  const [from, to] = [
    { x: 300, y: 200 },
    { x: 340, y: 170 },
  ];
  let camera = HOME;
  for (const factor of [3, 1, 2.5, 0.5]) {
    const held = toTable(applyCamera(baseView, camera), from);
    camera = moveCamera(baseView, camera, { from, to, factor }, 100);
    const { x, y } = toCanvas(applyCamera(baseView, camera), held);
    near(Math.hypot(x - to.x, y - to.y), 0);
  }
});

test('the table cannot be lost from sight', () => {
  const fling = { from: { x: 0, y: 0 }, to: { x: 1e6, y: -1e6 } };
  const far = moveCamera(baseView, HOME, { ...fling, factor: 1e9 }, 20);
  assert.equal(far.zoom, 20);
  near(applyCamera(baseView, far).left, baseView.left);
  near(applyCamera(baseView, far).bottom, baseView.bottom);
  assert.deepEqual(moveCamera(baseView, far, { ...fling, factor: 1e-9 }, 20), HOME);
});

test('faster is always lighter, on a scale that ends at a round number', () => {
  const lightness = sampleRamp(32).map(
    (rgb) => 0.21 * (rgb >> 16) + 0.72 * ((rgb >> 8) & 255) + 0.07 * (rgb & 255),
  );
  assert.ok(lightness.every((value, i) => i === 0 || value > lightness[i - 1]));
  assert.equal(rampMaxSpeed([{ vx: 0.05, vy: 0.12 }]), 0.3);
  assert.equal(rampMaxSpeed([]), 1);
});
