// How soon the page shows its first picture over a link with 100 ms of round trip, and what it fetches.
// Usage: ./run bench load [RUNS]
import { cpus } from 'node:os';
import { launchBrowser } from '../browser/browser.js';
import { demand, printRow, withScope } from '../support/bench.js';
import { defer, scratch, startServer } from '../support/programs.js';
import { startRelay } from '../support/relay.js';

const RUNS = Number(process.argv[2] ?? 5);
const ROUND_TRIP_MS = 100;
const [BUDGET_MS, MAX_CONNECTIONS] = [1500, 6];
/** A reload may fetch this share of the first load's bytes. Both include the table's first state. */
const RELOAD_SHARE = 0.1;

/** Runs in the page. The frame that first draws a picture also sets `data-model`. */
function notePicture() {
  globalThis.pictured = new Promise((done) => {
    const afterFrame = () => requestAnimationFrame(() => done(performance.now()));
    new MutationObserver(afterFrame).observe(document, {
      subtree: true,
      attributeFilter: ['data-model'],
    });
  });
}

/** Loads the page with an empty cache, and then reloads it. */
async function loadTwice(scope, browser, server, link) {
  const relay = await startRelay(scope, server, { jitterMs: 0, roundTripMs: ROUND_TRIP_MS });
  const page = await browser.newPage({ viewport: { width: 390, height: 760 } });
  defer(scope, () => page.context().close());
  await page.addInitScript(notePicture);
  const measure = async (load) => {
    relay.connections = relay.bytes = 0;
    await load();
    const ms = await page.evaluate(() => globalThis.pictured);
    await page.waitForLoadState('networkidle');
    return { ms, connections: relay.connections, bytes: relay.bytes };
  };
  return [await measure(() => page.goto(relay.url + link)), await measure(() => page.reload())];
}

/** The median time, and the worst of everything. */
function summarise(loads) {
  const sorted = (key) => loads.map((load) => load[key]).sort((a, b) => a - b);
  const [worstMs, connections, bytes] = ['ms', 'connections', 'bytes'].map((key) =>
    sorted(key).at(-1),
  );
  return { ms: sorted('ms')[Math.floor(loads.length / 2)], worstMs, connections, bytes };
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, ${ROUND_TRIP_MS} ms of round trip`);
printRow('page', 'load', 'median ms', 'worst ms', 'sockets', 'kB');
await withScope(async (scope) => {
  const server = await startServer(scope, ['--paused', '--data-dir', scratch(scope)]);
  const browser = await launchBrowser();
  defer(scope, () => browser.close());
  for (const [name, link] of Object.entries({ plain: '', tile: '?wall=2x2&tile=1' })) {
    const runs = [];
    while (runs.length < RUNS)
      runs.push(await withScope((run) => loadTwice(run, browser, server, link)));
    const [first, reload] = [0, 1].map((i) => summarise(runs.map((run) => run[i])));
    for (const [load, { ms, worstMs, connections, bytes }] of Object.entries({ first, reload }))
      printRow(
        name,
        load,
        ms.toFixed(0),
        worstMs.toFixed(0),
        connections,
        (bytes / 1000).toFixed(1),
      );
    demand(first.ms <= BUDGET_MS, `the first picture must come within ${BUDGET_MS} ms`);
    demand(first.connections <= MAX_CONNECTIONS, `a load may take ${MAX_CONNECTIONS} connections`);
    demand(reload.bytes <= RELOAD_SHARE * first.bytes, 'a reload must fetch almost nothing');
  }
});
