import { test } from 'node:test';
import { must } from '../support/api.js';
import { BUILT, openViewer } from '../support/desktop.js';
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
  await showsProbes(viewer.picture, [['brass', 20, 30], ['felt', 30, 30], ['steel', 70.5, 40]]);
});
