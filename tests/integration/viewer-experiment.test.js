import assert from 'node:assert/strict';
import { test } from 'node:test';
import { must } from '../support/api.js';
import { blue, BUILT, openViewer } from '../support/desktop.js';
import { PICTURES, showsProbes } from '../support/experiment-picture.js';
import { startServer } from '../support/programs.js';

test('it draws obstacles, seams, thermal walls, the piston and edits', BUILT, async (t) => {
  const server = await startServer(t, ['--paused']);
  const viewer = await openViewer(t, server.url, { size: '900x640' });
  for (const { scene, commands, probes } of Object.values(PICTURES)) {
    for (const command of [['load', { scene }], ...commands]) await must(server, ...command);
    await showsProbes(viewer.picture, probes);
  }
  await must(server, 'edit', { obstacles: [{ from: [20, 20], to: [20, 40] }] });
  await showsProbes(viewer.picture, [
    ['brass', 20, 30],
    ['felt', 30, 30],
    ['steel', 70.5, 40],
  ]);
});

test('it wraps a description, and numbers all of a crowd or none', BUILT, async (t) => {
  const server = await startServer(t, ['--paused', '--scene', 'bulk']);
  const viewer = await openViewer(t, server.url, { size: '900x640' });
  const secondLine = (r, g, b, x, y) => x < 400 && y > 54 && y < 66 && b > 100;
  await viewer.shows((picture) => picture.find(secondLine).count > 50);
  await viewer.shows((picture) => picture.find(blue).count > 10_000);
  const ivory = (r, g, b, x, y) => y > 120 && y < 500 && r > 225 && r > b + 5;
  assert.ok(viewer.picture().find(ivory).count < 100);
  await viewer.press('plus', 'plus');
  await viewer.shows((picture) => picture.find(ivory).count > 1000);
});
