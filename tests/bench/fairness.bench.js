// What crowds of watchers without a token cost a viewer, a controller and a recorder.
// Usage: ./run bench fairness [SECONDS]
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, Worker, workerData } from 'node:worker_threads';
import WebSocket from 'ws';
import { bearer, guardedServer, TOKENS } from '../support/access.js';
import { demand, printMarkdownRow, withScope } from '../support/bench.js';
import { connect } from '../support/client.js';
import { readMetrics } from '../support/metrics.js';
import { defer } from '../support/programs.js';
import { setFlags } from '../support/table.js';
import { differentRates, gatherWatchers, repeatSync } from '../support/watchers.js';

const SECONDS = Number(process.argv[2] ?? 6);
const SETTLE_MS = 2000;
/** Disks of diameter 1 that cover 0.3 of the table. */
const GAS = { n: 10_000, radius: 0.5, width: 162, height: 162, temperature: 1, dt: 0.06 };
const CONTROL = { headers: bearer(TOKENS.control) };
const CROWDS = {
  rates: { queries: differentRates(300) },
  sync: { queries: Array(200).fill('?feed=motion'), syncMs: 50 },
  log: { queries: Array(24).fill('?feed=log&after=0') },
};

/** A crowd has a thread of its own, so that its reading does not delay the clients that we time. */
async function gather(scope, server, name) {
  const worker = new Worker(new URL(import.meta.url), { workerData: { port: server.port, name } });
  defer(scope, () => worker.terminate());
  await once(worker, 'online');
  await sleep(SETTLE_MS);
  const { clients } = await readMetrics(server);
  demand(clients > CROWDS[name].queries.length, `only ${clients} clients are connected`);
}

/** Notes when each message of `type` was due and when it came. It reads only a message's start. */
async function follow(scope, server, query, type, options) {
  const url = `ws://127.0.0.1:${server.port}/ws${query}`;
  const socket = new WebSocket(url, { skipUTF8Validation: true, ...options });
  defer(scope, () => socket.terminate());
  const arrivals = [];
  socket.on('message', (data) => {
    const head = data.toString('latin1', 0, 200);
    if (head.startsWith(`{"type":"${type}"`))
      arrivals.push({ at: Number(head.match(/"at":(\d+)/)[1]), ms: Date.now() });
  });
  await once(socket, 'open');
  return arrivals;
}

async function framesOfViewer(scope, server) {
  const arrivals = await follow(scope, server, '?feed=motion', 'motion');
  await sleep(SECONDS * 1000);
  return arrivals.length / SECONDS;
}

/** The mean time in ms from sending a `shoot` until its reply. */
async function commandMs(scope, server) {
  const { socket } = await connect(scope, server, '?types=reply', CONTROL);
  const times = [];
  for (const end = performance.now() + SECONDS * 1000; performance.now() < end; ) {
    await sleep(37 + (times.length % 17)); // Commands must arrive at every phase of a tick.
    const start = performance.now();
    socket.send('{"cmd":"shoot","ball":0,"vx":1,"vy":1}');
    const [reply] = await once(socket, 'message');
    if (!JSON.parse(reply).ok) throw new Error(`shoot was refused: ${reply}`);
    times.push(performance.now() - start);
  }
  return times.reduce((sum, ms) => sum + ms) / times.length;
}

/** The seconds of history that a controller's log feed delivers in a second, once it has begun. */
async function paceOfRecorder(scope, server) {
  const arrivals = await follow(scope, server, '?feed=log', 'state', CONTROL);
  await sleep(SETTLE_MS);
  const [first, start] = [arrivals.at(-1), Date.now()];
  await sleep(SECONDS * 1000);
  return first ? (arrivals.at(-1).at - first.at) / (Date.now() - start) : 0;
}

/** Measures on one running table, first alone and then beside the crowd. */
function compare(measure, crowd) {
  return withScope(async (scope) => {
    const server = await guardedServer(scope, { control: TOKENS.control }, setFlags(GAS));
    const controller = await connect(scope, server, '?types=reply', CONTROL);
    // This is more history than the readers of the log get through during the measurement.
    await controller.must('step', { ticks: 600 });
    await controller.must('start');
    const alone = await withScope((inner) => measure(inner, server));
    await gather(scope, server, crowd);
    return [alone, await withScope((inner) => measure(inner, server))];
  });
}

async function report() {
  printMarkdownRow('Measured', 'Beside', 'Alone', 'With them', 'Ratio', 'Limit');
  for (const [what, measure, crowd, who, min, max] of [
    ['Frames a second of a late viewer', framesOfViewer, 'rates', '300 at different rates', 0.75],
    ['Time of a command, in ms', commandMs, 'sync', '200 that repeat `sync`', 0, 3],
    ['Time of a command, in ms', commandMs, 'log', '24 that read the log', 0, 3],
    ['Pace of a recorder', paceOfRecorder, 'log', '24 that read the log', 0.95],
  ]) {
    const [alone, beside] = await compare(measure, crowd);
    const ratio = beside / alone;
    const limit = max ? `At most ${max}` : `At least ${min}`;
    printMarkdownRow(what, who, ...[alone, beside, ratio].map((x) => x.toFixed(2)), limit);
    demand(ratio >= min && ratio <= (max ?? Infinity), 'that is beyond the limit');
  }
}

if (isMainThread) {
  await report();
} else {
  const { queries, syncMs } = CROWDS[workerData.name];
  const scope = { after() {} }; // The sockets close when the thread is ended.
  const watchers = gatherWatchers(scope, workerData, queries);
  if (syncMs) repeatSync(scope, watchers, syncMs);
}
