import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from '../support/client.js';
import { BUILT, blue, openViewer } from '../support/desktop.js';
import { startServer } from '../support/programs.js';

const SCENE = {
  model: 'cloth',
  width: 2,
  height: 1,
  radius: 0.05,
  balls: [
    { x: 1, y: 0.5, color: '#0000ff' },
    ...Array.from({ length: 8 }, (_, i) => ({ x: 0.3 + i / 5, y: 0.8, color: '#808080' })),
    { x: 0.5, y: 0.5 }, // The 9 has a yellow stripe.
  ].map((ball) => ({ vx: 0, vy: 0, ...ball })),
};
const yellow = (r, g, b) => r > 90 && g > 0.7 * r && b < 0.25 * r;
const black = (r, g, b) => r + g + b < 12;

test('it draws pockets and stripes, and a drag pots a ball into the tray', BUILT, async (t) => {
  const server = await startServer(t, ['--paused']);
  const client = await connect(t, server);
  await client.must('load', { scene: SCENE });
  const { outline } = await client.sees('scene', (scene) => scene.model === 'cloth');
  const viewer = await openViewer(t, server.url, { size: '900x640' });
  await viewer.shows((picture) => picture.find(blue).count > 300);
  const picture = viewer.picture();
  const cue = picture.find(blue);
  const stripe = picture.find(
    (r, g, b, x, y) => Math.abs(y - cue.y) < cue.height && yellow(r, g, b),
  );
  const middle = ({ left, top, width, height }) => [left + width / 2, top + height / 2];
  const [left, top] = middle(cue);
  const scale = (left - middle(stripe)[0]) / 0.5;
  const pixel = (x, y) => [left + (x - 1) * scale, top - (y - 0.5) * scale].map(Math.round);

  assert.ok(blue(...picture.at(...pixel(1, 0.5))), 'the cue ball has no number');
  assert.ok(stripe.height < 0.7 * stripe.width);
  assert.equal(outline.pockets.length, 6);
  for (const [x, y] of outline.pockets) assert.ok(black(...picture.at(...pixel(x, y))));

  await viewer.drag(pixel(1, 0.5), pixel(1, 0.1));
  const { balls } = await client.sees('state', (state) => state.balls[0].vy !== 0);
  assert.ok(Math.hypot(balls[0].vx, balls[0].vy + 0.4 / 0.25) < 0.08);
  await client.must('advance', { until: 2 });
  await client.sees('state', (state) => state.balls[0].pocketed);
  const [, belowPockets] = pixel(
    1,
    Math.min(...outline.pockets.map(([, y, radius]) => y - radius)),
  );
  await viewer.shows((now) => now.find(blue).count > 300 && now.find(blue).top > belowPockets);
});
