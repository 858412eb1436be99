// Whether many tables hold 60 Hz, what heavy tables cost a light one, and how soon a command is
// answered. Each row is the best of three runs. Usage: ./run bench tables [SECONDS]
import { once } from 'node:events';
import { cpus, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { call } from '../support/access.js';
import { demand, fitHz, printRow, subscribe, withScope } from '../support/bench.js';
import { connect } from '../support/client.js';
import { startServer } from '../support/programs.js';
import { cpuSeconds } from '../support/usage.js';

const SECONDS = Number(process.argv[2] ?? 5);
const WARM_UP_MS = 300;
const RUNS = 3;
const TICK_HZ = 60;
const TOLERANCE = 0.001;
const COMMANDS = 1000;
const ROUND_TRIP_MS = 5;
/** Its first tick never ends, so it takes all of a core that it can. */
const HEAVY = { n: 1000, dt: 1e12 };

/** The median, the 99th percentile and the greatest. */
function spread(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const [p50, p99, most] = [0.5, 0.99, 1].map((q) => sorted[Math.ceil(q * sorted.length) - 1]);
  return { p50, p99, most };
}

/** How long after its place in the schedule each state came, counting the promptest as on time. */
function lateness(arrivals) {
  const offsets = arrivals.map(({ tick, ms }) => ms - (1000 * tick) / TICK_HZ);
  const least = Math.min(...offsets);
  return offsets.map((offset) => offset - least);
}

async function startTables(server, prefix, count, scene) {
  const names = Array.from({ length: count }, (_, i) => prefix + i);
  for (const name of names) {
    await call(server, 'PUT', `/api/tables/${name}`, scene);
    const { json } = await call(server, 'POST', `/api/command?table=${name}`, { cmd: 'start' });
    if (!json.ok) throw new Error(json.error.message);
  }
  return names;
}

async function measureTicks(scope, light, heavy) {
  const server = await startServer(scope, ['--paused']);
  const names = await startTables(server, 'light', light, 'classic');
  await startTables(server, 'heavy', heavy, HEAVY);
  const readers = await Promise.all(names.map((name) => subscribe(scope, server, name)));
  await sleep(WARM_UP_MS);
  const [cpu, start] = [cpuSeconds(server), performance.now()];
  for (const { arrivals } of readers) arrivals.length = 0;
  await sleep(SECONDS * 1000);
  return {
    cores: (1000 * (cpuSeconds(server) - cpu)) / (performance.now() - start),
    error: Math.max(...readers.map(({ arrivals }) => Math.abs(fitHz(arrivals) / TICK_HZ - 1))),
    ...spread(readers.flatMap(({ arrivals }) => lateness(arrivals))),
  };
}

async function measureRoundTrips(scope, transport) {
  const server = await startServer(scope);
  const { socket } = await connect(scope, server, '?types=reply');
  const ask = async (command) => {
    if (transport === 'HTTP') return (await call(server, 'POST', '/api/command', command)).json;
    socket.send(JSON.stringify(command));
    return JSON.parse((await once(socket, 'message'))[0]);
  };
  const times = [];
  for (let i = 0; i < COMMANDS; i++) {
    const start = performance.now();
    const reply = await ask({ cmd: 'shoot', ball: i % 10, vx: i % 7, vy: 3 });
    times.push(performance.now() - start);
    if (!reply.ok) throw new Error(reply.error.message);
  }
  return spread(times);
}

/** The run with the least p99. */
async function best(measure) {
  const results = [];
  for (let i = 0; i < RUNS; i++) results.push(await withScope(measure));
  return results.sort((a, b) => a.p99 - b.p99)[0];
}

const cells = ({ p50, p99, most }) => [p50, p99, most].map((ms) => ms.toFixed(2));

console.log(`${cpus().length} cores of ${cpus()[0].model}, at a load of ${loadavg()[0]}`);
console.log(`The classic tables' worst rate and their lateness, ${SECONDS} s a run`);
printRow('classic', 'heavy', 'error %', 'CPU %', 'p50 ms', 'p99 ms', 'most ms');
for (const [light, heavy] of [
  [200, 0],
  [1, 0],
  [1, 1],
  [1, 4],
]) {
  const row = await best((scope) => measureTicks(scope, light, heavy));
  printRow(light, heavy, (100 * row.error).toFixed(4), (100 * row.cores).toFixed(0), ...cells(row));
  demand(row.error <= TOLERANCE, `that is more than ${100 * TOLERANCE}% from ${TICK_HZ} Hz`);
}
console.log(`The round trips of ${COMMANDS} shots on a running classic table`);
printRow('over', 'p50 ms', 'p99 ms', 'most ms');
for (const transport of ['WebSocket', 'HTTP']) {
  const row = await best((scope) => measureRoundTrips(scope, transport));
  printRow(transport, ...cells(row));
  demand(row.p99 < ROUND_TRIP_MS, `that p99 is not under ${ROUND_TRIP_MS} ms`);
}
