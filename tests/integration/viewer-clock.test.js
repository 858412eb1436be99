// carom-view in real time, judged by its pixels.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { launchBrowser } from '../browser/browser.js';
import { connect } from '../support/client.js';
import { BUILT, blue, openViewer, startScreen } from '../support/desktop.js';
import { LONG, defer, startServer } from '../support/programs.js';
import { startRelay } from '../support/relay.js';
import { until } from '../support/wait.js';

const OPTIONS = { skip: LONG.skip || BUILT.skip };
const [WIDTH, HEIGHT] = [640, 160];
const WALL = '?wall=1x1';

/** Between two posts, a ball goes 100 units in each second of real time. */
const [POST, FAR_POST, START, MS_PER_UNIT] = [20, 980, 60, 10];
const TRACK = {
  width: 1000,
  height: 150,
  dt: 1 / 60,
  balls: [POST, START, FAR_POST].map((x) => ({
    x,
    y: 75,
    vx: x === START ? 1000 / MS_PER_UNIT : 0,
    vy: 0,
    radius: 12,
    color: '#0000ff',
  })),
};

/** The time of the run, read from the strip of the screen at `top`; NaN if that has no track. */
function shownMs(picture, top) {
  const blobs = [];
  for (let x = 0; x < WIDTH; x++) {
    for (let y = top + HEIGHT / 2 - 10; y < top + HEIGHT / 2 + 10; y++) {
      if (!blue(...picture.at(x, y))) continue;
      if (!(x - blobs.at(-1)?.at(-1) <= 2)) blobs.push([]);
      blobs.at(-1).push(x);
    }
  }
  if (blobs.length !== 3) return NaN;
  const [post, ball, far] = blobs.map((xs) => xs.reduce((sum, x) => sum + x) / xs.length);
  return (POST + ((FAR_POST - POST) * (ball - post)) / (far - post) - START) * MS_PER_UNIT;
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

async function openTrack(t, { screen, variables } = {}) {
  const server = await startServer(t, ['--paused']);
  const client = await connect(t, server, '?types=reply');
  await client.must('load', { scene: TRACK });
  const relay = await startRelay(t, server);
  const size = `${WIDTH}x${HEIGHT}`;
  const viewer = await openViewer(t, relay.url + WALL, { size, screen, variables });
  await viewer.says(/Paused/);
  return { server, client, relay, viewer };
}

/** What `faketime` would set. Run under it, the viewer would be a child that signals miss. */
function wrongDate() {
  const library = execFileSync('faketime', ['-m', '-f', '+5', 'printenv', 'LD_PRELOAD']);
  return { LD_PRELOAD: String(library).trim(), FAKETIME: '+5', DONT_FAKE_MONOTONIC: '1' };
}

test('with jitter and a wrong date it is within a frame of a page', OPTIONS, async (t) => {
  const screen = await startScreen(t, `${WIDTH}x${3 * HEIGHT}`);
  const { server, client, viewer } = await openTrack(t, { screen, variables: wrongDate() });
  await viewer.move(0, 2 * HEIGHT);
  const browser = await launchBrowser([], { headless: false, env: screen.env });
  defer(t, () => browser.close());
  const page = await browser.newPage({ viewport: { width: WIDTH, height: HEIGHT } });
  await page.goto(server.url + WALL);
  await viewer.raise();
  // The page lies below the browser's own bars.
  const pageTop = await until(() => {
    const balls = screen
      .picture()
      .find((r, g, b, x, y) => y < 2 * HEIGHT && y > 100 && blue(r, g, b));
    return balls.width > WIDTH / 2 && Math.round(balls.y - HEIGHT / 2);
  }, 'the page');

  await client.must('start');
  const gaps = [];
  await until(() => {
    const picture = screen.picture();
    const [onPage, inViewer] = [shownMs(picture, pageTop), shownMs(picture, 2 * HEIGHT)];
    if (onPage > 2000 && inViewer > 2000) gaps.push(inViewer - onPage);
    return inViewer > 8000;
  }, 'the ball to cross');
  const gap = median(gaps);
  t.diagnostic(`the viewer is ${gap.toFixed(1)} ms ahead, by ${gaps.length} screenshots`);
  assert.ok(gaps.length >= 30 && Math.abs(gap) <= 17, `${gap} ms apart`);
});

test('after a stop it shows the present in 0.5 s, with no fast-forward', OPTIONS, async (t) => {
  const { client, viewer } = await openTrack(t);
  await client.must('start');
  const start = performance.now();
  const now = () => performance.now() - start;
  await viewer.shows((picture) => shownMs(picture, 0) > 2000);
  defer(t, () => viewer.child.kill('SIGCONT'));
  viewer.child.kill('SIGSTOP');
  const stopped = now();
  await until(() => now() > stopped + 3000, 'three seconds');
  viewer.child.kill('SIGCONT');
  const woken = now();
  await viewer.shows((picture) => {
    const ms = shownMs(picture, 0);
    assert.ok(!(ms > stopped + 100 && ms < woken - 400), `${ms} ms is in the past`);
    return ms >= woken - 400;
  });
  t.diagnostic(`${(now() - woken).toFixed(0)} ms`);
  assert.ok(now() - woken < 500);
});

test('it notices a dead link within 5 s', OPTIONS, async (t) => {
  const { client, relay, viewer } = await openTrack(t);
  await client.must('start');
  await viewer.says(/Running/);
  relay.hold();
  const start = performance.now();
  await viewer.says(/Disconnected/);
  assert.ok(performance.now() - start < 5000);
});
