// Makes a sample journal and its recording in a new folder. Usage: node tests/samples/make.js FOLDER
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { post } from '../support/api.js';
import { withScope } from '../support/bench.js';
import { cliFor } from '../support/cli.js';
import { stateOf } from '../support/journal.js';
import { startServer } from '../support/programs.js';
import { setFlags, WEDGED } from '../support/table.js';
import { until } from '../support/wait.js';

const COMMANDS = [
  { cmd: 'step', ticks: 10 },
  { cmd: 'shoot', ball: 1, vx: 31.7, vy: -12.1 },
  { cmd: 'advance', until: 400.5 },
  { cmd: 'set', dt: 5000, wall_restitution: 0.999 },
  { cmd: 'step', ticks: 3 },
  { cmd: 'rewind', seq: 8 },
  { cmd: 'start' },
  { cmd: 'pause' },
  { cmd: 'step', ticks: 3 },
  { cmd: 'reset', seed: 5 },
  { cmd: 'set', n: 4, restitution: 0.8 },
  { cmd: 'step', ticks: 5 },
  { cmd: 'load', scene: WEDGED },
  { cmd: 'step' },
  { cmd: 'place', ball: 1, x: 3, y: 8 },
  { cmd: 'step', ticks: 5 },
];

const folder = process.argv[2];
mkdirSync(folder);
await withScope(async (scope) => {
  const keys = setFlags({ n: 3, dt: 25, tick_hz: 1 });
  const server = await startServer(scope, ['--paused', '--data-dir', folder, ...keys]);
  for (const command of COMMANDS) await post(server, command);
  const last = `{"type":"state","seq":${(await stateOf(server)).seq},`;
  const file = join(folder, 'recording.jsonl');
  const recorder = cliFor(server).start(scope, 'record', file, '--after', 0);
  await until(() => existsSync(file) && readFileSync(file, 'utf8').includes(last));
  await recorder.stop();
});
