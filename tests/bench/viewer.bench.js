// What a frame costs carom-view, and how soon it answers a key, on large running tables.
import { printRow, withScope } from '../support/bench.js';
import { connect } from '../support/client.js';
import { openViewer, startScreen } from '../support/desktop.js';
import { run, startServer } from '../support/programs.js';

const SIZE = '1280x720';
const PRESSES = 6;

async function frameCost(scope, server) {
  const { env } = await startScreen(scope, SIZE);
  // With no threads of the rasteriser's, the only other one is the viewer's own.
  const options = { env: { ...env, LP_NUM_THREADS: '0' }, timeout: 300_000 };
  const probe = await run('view-probe', ['--url', server.url, '--size', SIZE], options);
  if (probe.code !== 0) throw new Error(probe.stderr);
  return JSON.parse(probe.stdout);
}

/** The longest time from a press of Space until another client hears of its effect. */
async function worstAnswerMs(scope, server) {
  const client = await connect(scope, server, '?balls=none');
  const viewer = await openViewer(scope, server.url, { size: SIZE });
  await viewer.says(/Running/);
  let worst = 0;
  for (let press = 0; press < PRESSES; press++) {
    const [start, running] = [performance.now(), press % 2 === 1];
    await viewer.press('space');
    await client.sees('state', (state) => state.running === running);
    worst = Math.max(worst, performance.now() - start);
    await viewer.says(running ? /Running/ : /Paused/);
  }
  return worst;
}

printRow('balls', 'own ms', 'render ms', 'decode/s', 'key ms');
for (const n of [10_000, 100_000]) {
  await withScope(async (scope) => {
    const server = await startServer(scope, ['--set', `n=${n}`]);
    const { building, rendering, decoding } = await frameCost(scope, server);
    const figures = [building, rendering, decoding, await worstAnswerMs(scope, server)];
    printRow(n, ...figures.map((ms) => ms.toFixed(1)));
  });
}
