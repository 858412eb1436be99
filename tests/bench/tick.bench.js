// How well the server holds 60 Hz under load, and what a reader that stops costs it.
// Usage: ./run bench tick [SECONDS]
import { once } from 'node:events';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { defer, startServer } from '../support/programs.js';
import { cpuSeconds, residentBytes } from '../support/usage.js';

const SECONDS = Number(process.argv[2] ?? 10);
const WARM_UP_MS = 1500;
const TICK_HZ = 60;
const TOLERANCE = 0.001;

const LOADS = [
  { balls: 10, readers: 100, stalled: 0 },
  { balls: 10_000, readers: 1, stalled: 0 },
  { balls: 10_000, readers: 1, stalled: 20 },
];

/** Notes when each tick arrives. It reads only a state's start, to leave the server its cores. */
async function subscribe(scope, server) {
  const socket = new WebSocket(`ws://127.0.0.1:${server.port}/ws`, { skipUTF8Validation: true });
  defer(scope, () => socket.terminate());
  const arrivals = [];
  socket.on('message', (data) => {
    const tick = data.toString('latin1', 0, 100).match(/^{"type":"state".*"tick":(\d+)/)?.[1];
    if (tick) arrivals.push({ tick: Number(tick), ms: performance.now() });
  });
  await once(socket, 'open');
  return { socket, arrivals };
}

/** The least-squares rate, which one late arrival at either end does not sway. */
function fitHz(arrivals) {
  const mean = (valueOf) => arrivals.reduce((sum, a) => sum + valueOf(a), 0) / arrivals.length;
  const [tick, ms] = [mean((a) => a.tick), mean((a) => a.ms)];
  return (1000 * mean((a) => (a.tick - tick) ** 2)) / mean((a) => (a.tick - tick) * (a.ms - ms));
}

async function measure(scope, { balls, readers, stalled }) {
  const server = await startServer(scope, ['--set', `n=${balls}`]);
  const subscribeMany = (length) =>
    Promise.all(Array.from({ length }, () => subscribe(scope, server)));
  const subscribers = await subscribeMany(readers);
  await sleep(WARM_UP_MS);

  const [memory, cpu, start] = [residentBytes(server), cpuSeconds(server), performance.now()];
  for (const { arrivals } of subscribers) arrivals.length = 0;
  for (const { socket } of await subscribeMany(stalled)) socket.pause();
  await sleep(SECONDS * 1000);

  const worst = (valueOf) => Math.max(...subscribers.map(({ arrivals }) => valueOf(arrivals)));
  return {
    hz: fitHz(subscribers[0].arrivals),
    error: worst((arrivals) => Math.abs(fitHz(arrivals) / TICK_HZ - 1)),
    skipped: worst((arrivals) => arrivals.at(-1).tick - arrivals[0].tick + 1 - arrivals.length),
    cores: (1000 * (cpuSeconds(server) - cpu)) / (performance.now() - start),
    memory: residentBytes(server),
    growth: residentBytes(server) - memory,
  };
}

/** Gives `action` a stand-in for the test whose end the support functions clean up at. */
async function withScope(action) {
  let cleanUp;
  try {
    return await action({ after: (hook) => (cleanUp = hook) });
  } finally {
    await cleanUp?.();
  }
}

function printRow(...cells) {
  console.log(cells.map((cell) => String(cell).padStart(10)).join(''));
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, ${SECONDS} s a row`);
printRow('balls', 'readers', 'stalled', 'Hz', 'error %', 'skipped', 'CPU %', 'MB', 'MB grown');
for (const load of LOADS) {
  const { hz, error, skipped, cores, memory, growth } = await withScope((scope) =>
    measure(scope, load),
  );
  const rate = [hz.toFixed(3), (100 * error).toFixed(4), skipped];
  const cost = [100 * cores, memory / 1e6, growth / 1e6].map((value) => value.toFixed(1));
  printRow(load.balls, load.readers, load.stalled, ...rate, ...cost);
  if (!(error <= TOLERANCE)) {
    console.error(`that is more than ${100 * TOLERANCE}% from ${TICK_HZ} Hz`);
    process.exitCode = 1;
  }
}
