import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { guardedServer, TOKENS } from '../support/access.js';
import { must, read } from '../support/api.js';
import { LONG, scratch, startServer } from '../support/programs.js';
import { until } from '../support/wait.js';
import { findPixels, launchBrowser, openPage, touch } from './browser.js';

const RADIUS = 6;
const BALL = { x: 45, y: 32, radius: RADIUS, color: 'magenta' };
const SCENE = { width: 100, height: 60, dt: 0.1, balls: [BALL] };
/** Screenshots and emulated WebGL cost by the pixel. */
const SMALL = { viewport: { width: 600, height: 500 } };
const WEBGL = { link: '?draw=webgl' };
const isBall = (r, g, b) => r > g + 40 && b > g + 40;

function near(value, wanted, slack) {
  assert.ok(Math.abs(value - wanted) <= slack, `${value} is not ${wanted}`);
}

/** Waits until the ball's centre and radius on the screen pass `test`, and gives them. */
function ballOn(page, test = () => true) {
  return until(async () => {
    const { count, left, top, width, height } = await findPixels(page, isBall);
    const ball = { x: left + width / 2, y: top + height / 2, r: width / 2 };
    return count > 0 && test(ball) && ball;
  }, `a ball for which ${test}`);
}

const at = (x, y, r) => (ball) => Math.hypot(ball.x - x, ball.y - y, ball.r - r) < 4;

async function drag({ mouse }, { x, y }, dx, dy) {
  await mouse.move(x, y);
  await mouse.down();
  await mouse.move(x + dx, y + dy, { steps: 2 });
}

/** Waits until a ring or an arrow is drawn over the balls, or until none is. Needs `WEBGL`. */
function marked(page, wanted) {
  const any = (canvas) =>
    canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
  return until(async () => (await page.$eval('#balls', any)) === wanted, `marks: ${wanted}`);
}

describe('the table in the page', () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  async function setUp(t, options) {
    const server = await startServer(t, ['--paused']);
    await must(server, 'load', { scene: SCENE });
    const page = await openPage(t, browser, server, { ...SMALL, ...options });
    const served = (test) =>
      until(async () => (await read(server, '/api/state')).balls.find(test), String(test));
    return { server, page, served, ball: await ballOn(page) };
  }

  for (const [draw, when] of Object.entries({ webgl: LONG, '2d': {} })) {
    test(`the wheel, a drag and the keys zoom and pan, in ${draw}`, when, async (t) => {
      const { page, ball } = await setUp(t, { link: `?draw=${draw}` });
      const { x, y, r } = ball;
      assert.equal(await page.isVisible('#batch'), draw === 'webgl');
      await page.mouse.move(x, y);
      await page.mouse.wheel(0, -300);
      await ballOn(page, at(x, y, 2 * r));
      await drag(page, { x: x + 4 * r, y }, 50, -20);
      await page.mouse.up();
      await page.keyboard.press('ArrowRight');
      await ballOn(page, at(x - 10, y - 20, 2 * r));
      await page.keyboard.press('0');
      await ballOn(page, at(x, y, r));
      for (const key of '+++-') await page.keyboard.press(key);
      await ballOn(page, (seen) => Math.abs(seen.r - 2 * r) < 3);
    });
  }

  test('the balls outlive the loss of WebGL, and its return', async (t) => {
    const { page, ball } = await setUp(t, WEBGL);
    const gpu = await page.evaluateHandle(() =>
      document.getElementById('batch').getContext('webgl2').getExtension('WEBGL_lose_context'),
    );
    for (const [call, state] of [
      ['loseContext', 'hidden'],
      ['restoreContext', 'visible'],
    ]) {
      await gpu.evaluate((extension, name) => extension[name](), call);
      await page.locator('#batch').waitFor({ state });
      await ballOn(page, at(ball.x, ball.y, ball.r));
    }
  });

  test('a click selects, the shoot tool shoots along its arrow, and Escape thinks better of it', async (t) => {
    const { page, ball, served } = await setUp(t, WEBGL);
    await page.mouse.click(ball.x, ball.y);
    await marked(page, true);
    await page.mouse.click(ball.x + 3 * ball.r, ball.y);
    await marked(page, false);
    await page.click('#tool-shoot');
    await drag(page, ball, -100, 0);
    await marked(page, true);
    await page.keyboard.press('Escape');
    await marked(page, false);
    await page.mouse.up();
    await drag(page, ball, 3 * ball.r, -2 * ball.r);
    await page.mouse.up();
    const { vx, vy } = await served(({ vx }) => vx !== 0);
    near(vx * 30 * SCENE.dt, 3 * RADIUS, 1);
    near(vy * 30 * SCENE.dt, 2 * RADIUS, 1);

    for (const key of [']', 'Shift+ArrowDown', ...Array(3).fill('ArrowDown'), 'Enter'])
      await page.keyboard.press(key);
    near((await served(({ vy }) => vy < 0)).vx, 0, 1e-9);
  });

  test('fingers tap, shoot and pinch on a phone', async (t) => {
    const phone = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };
    const { page, ball, served } = await setUp(t, { ...WEBGL, ...phone });
    const { x, y, r } = ball;
    await page.touchscreen.tap(x, y);
    await marked(page, true);
    await page.tap('#tool-shoot');
    await touch(page, [[x, y]], [[x - 40, y]], [[x - 4 * r, y]]);
    near((await served(({ vx }) => vx !== 0)).vx * 30 * SCENE.dt, -4 * RADIUS, 2);
    const apart = (d) => [-d, d].map((dx) => [x + dx, y]);
    await touch(page, apart(40), apart(60), apart(80));
    await ballOn(page, at(x, y, 2 * r));
  });

  test('the move tool puts a ball down, no further than the cushion', async (t) => {
    const { page, ball, served } = await setUp(t);
    await page.click('#tool-move');
    await drag(page, ball, -9 * ball.r, ball.r);
    await page.mouse.up();
    const { x, y } = await served(({ x }) => x !== BALL.x);
    assert.equal(x, RADIUS);
    near(y, BALL.y - RADIUS, 1);
  });

  test('a watcher who drags a ball pans the view', async (t) => {
    const scene = join(scratch(t, { 'one.json': JSON.stringify(SCENE) }), 'one.json');
    const server = await guardedServer(t, { control: TOKENS.control }, ['--scene', scene]);
    const page = await openPage(t, browser, server, SMALL);
    const { x, y, r } = await ballOn(page);
    await page.mouse.move(x, y);
    await page.mouse.wheel(0, -300);
    await drag(page, await ballOn(page, at(x, y, 2 * r)), 120, 0);
    await page.mouse.up();
    await ballOn(page, at(x + 120, y, 2 * r));
    assert.equal(await page.textContent('#notice'), '');
  });

  test('a ball leaves a trail behind it, and takes the colour of its speed', async (t) => {
    const { server, page, ball } = await setUp(t);
    await page.keyboard.press('t');
    await must(server, 'shoot', { ball: 0, vx: 10, vy: 0 });
    const right = (seen) => (seen.left + seen.width - ball.x) / ball.r;
    for (const step of [1, 2]) {
      await must(server, 'step', { ticks: 2 * RADIUS });
      await until(async () => right(await findPixels(page, isBall)) > 2 * step + 0.8, 'the step');
    }
    assert.ok((await findPixels(page, isBall)).width > 2.8 * ball.r, 'there is no trail');
    await must(server, 'shoot', { ball: 0, vx: 0, vy: 0 });
    await page.keyboard.press('c');
    const isSlowest = (r, g, b) => b > 200 && r < 110 && g < 140;
    await until(async () => (await findPixels(page, isSlowest)).count > ball.r ** 2, 'blue');
  });
});
