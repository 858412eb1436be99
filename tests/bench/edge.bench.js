// What a viewer costs an edge with one worker, and what the other nodes of the cluster use meanwhile.
// Usage: ./run bench edge [SECONDS]
import { cpus, loadavg } from 'node:os';
import { attend, printMarkdownRow, withScope } from '../support/bench.js';
import { connect } from '../support/client.js';
import { startCluster } from '../support/cluster.js';
import { cpuSeconds, residentBytes } from '../support/usage.js';
import { until } from '../support/wait.js';

// The feed and the pings both repeat within 4 s.
const SECONDS = Number(process.argv[2] ?? 8);
const LOADS = [
  { viewers: 100, flags: ['--scene', 'classic'] },
  { viewers: 500, flags: ['--scene', 'classic'] },
  { viewers: 1500, flags: ['--scene', 'classic'] },
  { viewers: 100, flags: ['--scene', 'gas', '--set', 'n=1000'] },
];

async function measure(scope, { viewers, flags }) {
  const { edge1, hub, redis, server1, server2 } = await startCluster(scope, flags);
  const first = await until(() => connect(scope, edge1, '?feed=motion').catch(() => false));
  await first.sees('hello');
  first.socket.terminate();
  const worker = await edge1.worker();
  const others = [[server1.program, server2.program], [await hub.worker()], [redis.program]];
  const othersCpu = () => others.map((all) => all.reduce((sum, one) => sum + cpuSeconds(one), 0));
  const before = residentBytes(worker);
  const atStart = () => ({ cpu: othersCpu(), resident: residentBytes(worker) });
  const edge = { ...worker, port: edge1.port };
  const { states, bytes, cpu, start } = await attend(edge, viewers, SECONDS, atStart, 'motion');
  return [
    flags[1],
    viewers,
    (states / viewers / SECONDS).toFixed(1),
    (bytes / viewers / SECONDS / 1000).toFixed(1),
    ((1e6 * cpu) / states).toFixed(1),
    ((start.resident - before) / viewers / 1000).toFixed(1),
    ...othersCpu().map((used, i) => ((100 * (used - start.cpu[i])) / SECONDS).toFixed(1)),
  ];
}

const HEADS = [
  ...['Scene', 'Viewers', 'Messages/s', 'KB/s', 'Edge µs a message', 'Edge KB a viewer'],
  ...['Servers, % of a core', 'Hub, %', 'Redis, %'],
];

console.log(`${cpus().length} cores of ${cpus()[0].model}\n`);
printMarkdownRow(...HEADS);
printMarkdownRow(...HEADS.map(() => '---'));
for (const load of LOADS) printMarkdownRow(...(await withScope((scope) => measure(scope, load))));
console.log(`\nLoad average: ${loadavg()[0].toFixed(1)}`);
