// The processor time that events take from a server and from `carom export`, beside `carom run`.
// Usage: ./run bench events [TICKS]
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { must } from '../support/api.js';
import { demand, printMarkdownRow, withScope } from '../support/bench.js';
import { BIN, scratch, startServer } from '../support/programs.js';
import { cpuSeconds } from '../support/usage.js';

const TICKS = Number(process.argv[2] ?? 2000);
const ROUNDS = 3;
const MAX_RATIO = 1.5;
const SCENES = [
  { scene: 'gas', set: ['--set', 'n=3000'], ticks: TICKS },
  { scene: 'classic', set: [], ticks: 1000 * TICKS },
];

/** Runs a program, and gives its processor time and the number of events that it printed. */
function measure(program, ...args) {
  const script = `{ TIMEFORMAT='%U %S'; time "$@"; } 2> >(cat >&3) | grep -c '"impulse"'`;
  const options = { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  const text = execFileSync(
    'bash',
    ['-c', `exec 3>&1; ${script}`, 'bash', program, ...args.map(String)],
    options,
  );
  const [user, system] = text.match(/^([\d.]+) ([\d.]+)$/m).slice(1);
  return { seconds: Number(user) + Number(system), events: Number(text.match(/^\d+$/m)) };
}

/** Only the server's time counts, and not its reader's. */
function measureServer(server, query) {
  const before = cpuSeconds(server);
  const { events } = measure('curl', '-sS', '--noproxy', '*', `${server.url}api/feed?${query}`);
  return { seconds: cpuSeconds(server) - before, events };
}

console.log(`${cpus().length} cores of ${cpus()[0].model}`);
printMarkdownRow('Scene', 'Source', 'Events', 'µs an event', 'Ratio to `carom run`');
for (const { scene, set, ticks } of SCENES) {
  await withScope(async (scope) => {
    const carom = join(BIN, 'carom');
    const server = await startServer(scope, ['--paused', '--scene', scene, ...set]);
    const { seq } = await must(server, 'step', { ticks });
    // Each source prints one state, the last, so that only the events are compared.
    const path = join(scratch(scope), 'log.jsonl');
    const range = ['--after', '0', '--every', `${seq}`, '--to', `${seq}`];
    execFileSync(carom, ['record', path, '--url', server.url, ...range]);
    const query = `feed=log&after=0&to=${seq}&every=${seq}&events=1`;
    const sources = {
      '`carom run --events`': () =>
        measure(carom, 'run', scene, ...set, '--ticks', ticks, '--events'),
      'The log feed': () => measureServer(server, query),
      '`carom export FILE --events`': () => measure(carom, 'export', path, '--events'),
    };
    const best = {};
    for (let round = 0; round < ROUNDS; round++) {
      for (const [name, action] of Object.entries(sources)) {
        const result = action();
        if (!best[name] || result.seconds < best[name].seconds) best[name] = result;
      }
    }
    const [baseline] = Object.values(best);
    for (const [name, { seconds, events }] of Object.entries(best)) {
      const ratio = seconds / baseline.seconds;
      printMarkdownRow(
        scene,
        name,
        events,
        ((1e6 * seconds) / events).toFixed(2),
        ratio.toFixed(2),
      );
      demand(events === baseline.events, `${name} gives another number of events`);
      demand(ratio <= MAX_RATIO, `${name} takes over ${MAX_RATIO} times as long`);
    }
  });
}
