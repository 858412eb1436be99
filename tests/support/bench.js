// What the server's benchmarks share.
import { once } from 'node:events';
import WebSocket from 'ws';
import { defer, launch } from './programs.js';

/** Notes when each tick arrives. It reads only a state's start, to leave the server its cores. */
export async function subscribe(scope, server, table = 'main', query = '') {
  const socket = new WebSocket(`ws://127.0.0.1:${server.port}/ws?table=${table}${query}`, {
    skipUTF8Validation: true,
  });
  defer(scope, () => socket.terminate());
  const arrivals = [];
  socket.on('message', (data) => {
    const tick = data.toString('latin1', 0, 100).match(/^{"type":"state".*"tick":(\d+)/)?.[1];
    if (tick) arrivals.push({ tick: Number(tick), ms: performance.now() });
  });
  await once(socket, 'open');
  return { socket, arrivals };
}

/** Counts what `subscribers` get in `seconds`. `atStart` is called once they have all settled. */
export async function attend(server, subscribers, seconds, atStart = () => {}, ...feed) {
  const args = [server.port, subscribers, seconds, server.child.pid, ...feed];
  const audience = launch('bench-audience', args);
  const started = new Promise((done) => audience.child.stdout.once('data', done)).then(atStart);
  const { code, stdout, stderr } = await audience.done;
  if (code !== 0) throw new Error(`the audience failed: ${stderr}`);
  return { ...JSON.parse(stdout.split('\n')[1]), start: await started };
}

/** The least-squares rate, which one late arrival at either end does not sway. */
export function fitHz(arrivals) {
  const mean = (valueOf) => arrivals.reduce((sum, a) => sum + valueOf(a), 0) / arrivals.length;
  const [tick, ms] = [mean((a) => a.tick), mean((a) => a.ms)];
  return (1000 * mean((a) => (a.tick - tick) ** 2)) / mean((a) => (a.tick - tick) * (a.ms - ms));
}

/** Gives `action` a stand-in for the test whose end the support functions clean up at. */
export async function withScope(action) {
  let cleanUp;
  try {
    return await action({ after: (hook) => (cleanUp = hook) });
  } finally {
    await cleanUp?.();
  }
}

export function printRow(...cells) {
  console.log(cells.map((cell) => String(cell).padStart(10)).join(''));
}

/** A row of a table as the docs have it. */
export function printMarkdownRow(...cells) {
  console.log(`| ${cells.join(' | ')} |`);
}

/** Fails the benchmark, but lets it finish, unless its target is `met`. */
export function demand(met, complaint) {
  if (met) return;
  console.error(complaint);
  process.exitCode = 1;
}
