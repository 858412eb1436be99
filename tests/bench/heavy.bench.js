// Whether heavy tables scale with cores, and whether a large one holds 60 Hz with its journal on.
// Usage: ./run bench heavy [SECONDS]
import { cpus, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { call } from '../support/access.js';
import { demand, fitHz, subscribe, withScope } from '../support/bench.js';
import { scratch, startServer } from '../support/programs.js';
import { cpuSeconds } from '../support/usage.js';

const SECONDS = Number(process.argv[2] ?? 5);
const WARM_UP_MS = 1500;
const TICK_HZ = 60;
const COVER = 0.3;

/** A gas in which a ball of mean speed moves so many radii a tick. */
function gas(n, radii) {
  const side = Math.sqrt((n * Math.PI) / COVER);
  const meanSpeed = Math.sqrt(Math.PI / 2);
  return { n, width: side, height: side, radius: 1, temperature: 1, dt: radii / meanSpeed };
}

/** Its ticks take several periods each, so it runs as fast as its core allows. */
const HEAVY = gas(5000, 100);
const LARGE = gas(100_000, 0.17);

async function must(server, method, path, body) {
  const { json } = await call(server, method, path, body);
  if (json.error) throw new Error(json.error.message);
}

/** The tables' ticks a second in all, as subscribers see them, and the cores that they take. */
async function measure(scope, { scene, tables, args = [] }) {
  const server = await startServer(scope, ['--paused', ...args]);
  const readers = [];
  for (let i = 0; i < tables; i++) {
    await must(server, 'PUT', `/api/tables/t${i}`, scene);
    readers.push(await subscribe(scope, server, `t${i}`, '&hz=5'));
    await must(server, 'POST', `/api/command?table=t${i}`, { cmd: 'start' });
  }
  await sleep(WARM_UP_MS);
  const [cpu, start] = [cpuSeconds(server), performance.now()];
  for (const { arrivals } of readers) arrivals.length = 0;
  await sleep(SECONDS * 1000);
  const seconds = (performance.now() - start) / 1000;
  return {
    hz: readers.reduce((sum, { arrivals }) => sum + fitHz(arrivals), 0),
    states: readers[0].arrivals.length / seconds,
    cores: (cpuSeconds(server) - cpu) / seconds,
  };
}

function report(what, { hz, cores }) {
  console.log(`${what.padEnd(32)}${hz.toFixed(2).padStart(8)} Hz on ${cores.toFixed(2)} cores`);
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, at a load of ${loadavg()[0]}`);
const one = await withScope((scope) => measure(scope, { scene: HEAVY, tables: 1 }));
report('One heavy table', one);
demand(one.hz < 0.9 * TICK_HZ, 'that table is too light for this machine');
const two = await withScope((scope) => measure(scope, { scene: HEAVY, tables: 2 }));
report('Two heavy tables, in all', two);
console.log(`Two run ${(two.hz / one.hz).toFixed(2)} times the ticks of one`);
demand(two.hz >= 1.7 * one.hz, 'that is under 1.7');

const large = await withScope((scope) =>
  measure(scope, { scene: LARGE, tables: 1, args: ['--data-dir', scratch(scope)] }),
);
report(`${LARGE.n} balls, journal on`, large);
console.log(`Its subscriber at hz=5 got ${large.states.toFixed(1)} states a second`);
demand(large.hz >= 0.99 * TICK_HZ, `that table is more than 1% under ${TICK_HZ} Hz`);
