import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFrameScheduler } from '../../../clients/web/draw/frame-scheduler.js';

const FRAME_MS = 16;

/** Animates for 60 refreshes of a screen, and lists those in which nothing was drawn. */
function leftOut(t, { lateMs = () => 0, costMs = () => 1, again = () => true } = {}) {
  let clock = 0;
  const waiting = [];
  t.mock.method(performance, 'now', () => clock);
  globalThis.requestAnimationFrame = (callback) => waiting.push(callback);
  t.after(() => delete globalThis.requestAnimationFrame);
  const frames = Array.from({ length: 60 }, (_, frame) => frame);
  const drawn = [];
  const redraw = createFrameScheduler((now) => {
    const frame = now / FRAME_MS;
    drawn.push(frame);
    clock += costMs(frame);
    if (again(frame)) redraw();
  });
  for (const frame of frames) {
    redraw();
    clock = Math.max(clock, frame * FRAME_MS + lateMs(frame));
    assert.equal(waiting.length, 1);
    waiting.pop()(frame * FRAME_MS);
  }
  return frames.filter((frame) => !drawn.includes(frame));
}

test('an animation leaves out one frame, once it is steady', (t) => {
  assert.deepEqual(leftOut(t), [12]);
});

test('it leaves out another after a late frame', (t) => {
  assert.deepEqual(leftOut(t, { lateMs: (frame) => (frame === 30 ? 14 : 0) }), [12, 43]);
});

test('frames that are always late, or asked for one by one, are all drawn', (t) => {
  assert.deepEqual(leftOut(t, { lateMs: () => 14 }), []);
  assert.deepEqual(leftOut(t, { again: () => false }), []);
});

test('a slow frame is followed by an equally long wait', (t) => {
  assert.deepEqual(leftOut(t, { costMs: (frame) => (frame === 2 ? 15 : 1) }), [3, 16]);
});
