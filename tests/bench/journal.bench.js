// What a day of `classic` costs in the journal, and how fast its states come back.
// Usage: ./run bench journal [SECONDS]
import { once } from 'node:events';
import { get } from 'node:http';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { must, read } from '../support/api.js';
import { withScope } from '../support/bench.js';
import { contentsOf } from '../support/journal.js';
import { scratch, startServer } from '../support/programs.js';

const SECONDS = Number(process.argv[2] ?? 3);
const TICK_HZ = 60;
const DAY_TICKS = 86_400 * TICK_HZ;
const SEEKS = 200;

function report(what, value, unit, isGood = () => true) {
  console.log(`${what.padEnd(36)}${value.toFixed(2).padStart(10)} ${unit}`);
  if (isGood(value)) return;
  console.error('that is beyond the limit of this benchmark');
  process.exitCode = 1;
}

async function timeMs(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** From connecting until the state has come. */
async function seekMs(server, seq) {
  const query = `feed=log&after=${seq - 1}&types=state`;
  const socket = new WebSocket(`ws://127.0.0.1:${server.port}/ws?${query}`);
  const ms = await timeMs(() => once(socket, 'message'));
  socket.terminate();
  return ms;
}

/** It only counts lines, to leave the server its cores. */
async function statesPerSecond(server) {
  const asking = get(`${server.url}api/feed?feed=log&after=0&types=state`);
  const [response] = await once(asking, 'response');
  let lines = 0;
  response.on('error', () => {}); // We cut it short.
  response.on('data', (bytes) => {
    for (let at = -1; (at = bytes.indexOf(10, at + 1)) >= 0; ) lines++;
  });
  const ms = await timeMs(() => sleep(SECONDS * 1000));
  asking.destroy();
  return (1000 * lines) / ms;
}

await withScope(async (scope) => {
  console.log(`${cpus().length} cores of ${cpus()[0].model}`);
  const folder = scratch(scope);
  const writer = await startServer(scope, ['--paused', '--data-dir', folder]);
  const stepMs = await timeMs(() => must(writer, 'step', { ticks: DAY_TICKS }));
  report("A day's ticks by step", stepMs / 1000, 's');
  await writer.stop();
  const bytes = Buffer.concat(Object.values(contentsOf(folder))).length;
  report('Their journal', bytes / 1e6, 'MB', (mb) => mb < 5);

  const server = await startServer(scope, ['--data-dir', folder]);
  const times = [];
  // Steps of the golden ratio fall evenly over the day, and in no rhythm with the checkpoints.
  for (let i = 1; i <= SEEKS; i++) {
    times.push(await seekMs(server, Math.ceil(((i * 0.6180339887) % 1) * DAY_TICKS)));
  }
  times.sort((a, b) => a - b);
  report('Reaching a state, median', times[SEEKS / 2], 'ms');
  report(`Reaching a state, worst of ${SEEKS}`, times.at(-1), 'ms', (ms) => ms < 100);
  const speed = (await statesPerSecond(server)) / TICK_HZ;
  report('A logger catching up', speed, 'times real time', (ratio) => ratio >= 100);
});

for (const n of [10_000, 100_000]) {
  await withScope(async (scope) => {
    const args = ['--paused', '--set', `n=${n}`, '--data-dir', scratch(scope)];
    const server = await startServer(scope, args);
    const { seq } = await must(server, 'step', { ticks: 200 });
    const rewindMs = await timeMs(() => must(server, 'rewind', { seq: seq - 1 }));
    report(`Rewind to tick 199 of ${n} balls`, rewindMs / 1000, 's');
    await must(server, 'start');
    await server.kill();
    report(
      'Restart of them after kill -9',
      (await timeMs(async () => read(await startServer(scope, args), '/api/history'))) / 1000,
      's',
    );
  });
}
