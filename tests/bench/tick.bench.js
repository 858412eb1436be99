// How well the server holds 60 Hz under load, and what a reader that stops costs it.
// Usage: ./run bench tick [SECONDS]
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { fitHz, printRow, subscribe, withScope } from '../support/bench.js';
import { startServer } from '../support/programs.js';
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
