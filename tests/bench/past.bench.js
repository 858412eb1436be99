// How fast any moment of a day of `classic` is found, and what watchers who drag their timelines
// cost the table. Usage: ./run bench past [SECONDS]
import { mkdtempSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { guardedServer, TOKENS } from '../support/access.js';
import { read } from '../support/api.js';
import { demand, fitHz, printMarkdownRow, subscribe, withScope } from '../support/bench.js';
import { request } from '../support/http.js';
import { contentsOf } from '../support/journal.js';
import { defer, outputOf, scratch } from '../support/programs.js';
import { dice } from '../support/random.js';
import { cpuSeconds } from '../support/usage.js';

const SECONDS = Number(process.argv[2] ?? 8);
const SEEKS = 300;
const WATCHERS = 20;
const random = dice(1);

/** The day's commits would take minutes on a disk, so it is written in memory and then copied. */
async function makeDay(scope) {
  const folder = mkdtempSync('/dev/shm/carom-day-');
  defer(scope, () => rmSync(folder, { recursive: true }));
  await outputOf('bench-day', [folder]);
  return scratch(scope, contentsOf(folder));
}

/** From connecting until the whole state has come. */
async function seekMs(server, query) {
  const start = performance.now();
  const { status, text } = await request(server, `/api/state?${query}`);
  if (status !== 200) throw new Error(`${query}: ${text}`);
  return performance.now() - start;
}

function summarize(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return { median: sorted[sorted.length >> 1], worst: sorted.at(-1) };
}

/** The table's rate while `watchers` each ask for another moment as soon as they have the last. */
async function measureRate(scope, server, watchers, moment) {
  const { socket, arrivals } = await subscribe(scope, server);
  const times = [];
  let dragging = true;
  const drags = Array.from({ length: watchers }, async () => {
    while (dragging) times.push(await seekMs(server, moment()));
  });
  await sleep(SECONDS * 1000);
  dragging = false;
  socket.terminate();
  await Promise.all(drags);
  const longestMs = Math.max(...arrivals.slice(1).map(({ ms }, i) => ms - arrivals[i].ms));
  const hz = fitHz(arrivals);
  const median = watchers ? `${summarize(times).median.toFixed(0)} ms` : '';
  const perSecond = (times.length / SECONDS).toFixed(0);
  printMarkdownRow(watchers, hz.toFixed(3), `${longestMs.toFixed(0)} ms`, perSecond, median);
  return hz;
}

await withScope(async (scope) => {
  const args = ['--data-dir', await makeDay(scope), '--retain-seconds', 2 * 86_400];
  const server = await guardedServer(scope, { control: TOKENS.control }, args);
  const { first, last, first_at, last_at } = await read(server, '/api/history');
  console.log(`${last - first} states in ${((last_at - first_at) / 3.6e6).toFixed(2)} hours\n`);
  const moments = {
    seq: () => `seq=${first + random(last - first + 1)}`,
    time: () => `at=${first_at + random(last_at - first_at + 1)}`,
  };

  printMarkdownRow('A moment by', 'Median', `Worst of ${SEEKS}`, "The server's CPU time, mean");
  for (const [name, moment] of Object.entries(moments)) {
    const times = [];
    const cpuBefore = cpuSeconds(server);
    while (times.length < SEEKS) times.push(await seekMs(server, moment()));
    const { median, worst } = summarize(times);
    const cpu = (1000 * (cpuSeconds(server) - cpuBefore)) / SEEKS;
    printMarkdownRow(name, ...[median, worst, cpu].map((ms) => `${ms.toFixed(1)} ms`));
    demand(worst < 50, `a moment by ${name} took 50 ms or more`);
  }

  console.log();
  printMarkdownRow('Watchers', 'Ticks a second', 'Longest gap', 'Moments a second', 'Median wait');
  const alone = await measureRate(scope, server, 0);
  const dragged = await measureRate(scope, server, WATCHERS, moments.time);
  console.log(`\nThe rate with watchers is ${(dragged / alone).toFixed(4)} of that without.`);
  demand(Math.abs(dragged / alone - 1) < 0.01, 'the tick rate changed by 1% or more');
});
