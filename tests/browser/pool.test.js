import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { guardedServer, TOKENS } from '../support/access.js';
import { must, read } from '../support/api.js';
import { startServer } from '../support/programs.js';
import { until } from '../support/wait.js';
import {
  findPixels,
  isFelt,
  launchBrowser,
  openPage,
  PHONE,
  recordCommands,
  shows,
  touch,
} from './browser.js';
import { layoutOf } from './layout.js';

/** The purple stripe of a pool set. The balls before it are grey, and out of the way. */
const STRIPE = 12;
const SCENE = {
  model: 'cloth',
  width: 1.2,
  height: 0.6,
  pockets: true,
  balls: [
    { x: 0.3, y: 0.3, color: 'white' },
    ...Array.from({ length: STRIPE - 1 }, (_, i) => ({
      x: 0.1 + 0.07 * i,
      y: 0.5,
      color: '#555555',
    })),
    { x: 0.6, y: 0.3 },
  ],
};
const isStripe = (r, g, b) => r > g + 25 && b > g + 50;
const isAlongX = (aim) => Math.min(aim, 360 - aim) < 1;

describe('a pool table in the page', () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  /** `sent(cmd)` waits for the page to send that command, and gives the latest. */
  async function setUp(t, link = '', options = {}) {
    const server = await startServer(t, ['--paused']);
    await must(server, 'load', { scene: SCENE });
    const page = await openPage(t, browser, server, { link, ...options });
    const commands = await recordCommands(page);
    const sent = (cmd) => until(async () => (await commands()).findLast((c) => c.cmd === cmd), cmd);
    return { server, page, sent };
  }

  function stripeOn(page, test = () => true) {
    return until(async () => {
      const seen = await findPixels(page, isStripe);
      const stripe = { ...seen, x: seen.left + seen.width / 2, y: seen.top + seen.height / 2 };
      return seen.count > 0 && test(stripe) && stripe;
    }, `a stripe for which ${test}`);
  }

  test('a pull shows the path, and letting go shoots and starts the table', async (t) => {
    const { server, page, sent } = await setUp(t);
    await stripeOn(page);
    const { inWindow } = await layoutOf(page, await read(server, '/api/scene'));
    const { x, y } = inWindow(SCENE.balls[0]);
    const isLine = (r, g, b) => r > 150 && g > r + 2 && b > r;
    const bare = (await findPixels(page, isLine)).count;
    await page.click('#tip-ball', { position: { x: 34, y: 64 } });
    await page.keyboard.press('ArrowUp');
    // Firefox clicks on a whole pixel, which may be a little beside the middle.
    await shows(page, '#tip-words', /^Draw 0\.4[45]$/);
    const draw = Number((await page.textContent('#tip-words')).split(' ')[1]);
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x - 150, y, { steps: 2 });
    await until(async () => (await findPixels(page, isLine)).count > bare + 100, 'the path');
    await page.mouse.up();
    const shot = await sent('shoot');
    assert.deepEqual([shot.ball, isAlongX(shot.aim), shot.follow, shot.side], [0, true, -draw, 0]);
    await shows(page, '#status', /^Running/);
    await shows(page, '#hits', /^[1-9]/);
  });

  test("on a phone, a finger's pull of 100 pixels breaks at well under full speed", async (t) => {
    const { server, page, sent } = await setUp(t, '', PHONE);
    await must(server, 'load', { scene: 'nine-ball' });
    await page.locator('#stage[aria-label*="10 balls"]').waitFor();
    const { inWindow } = await layoutOf(page, await read(server, '/api/scene'));
    const { x, y } = inWindow((await read(server, '/api/state')).balls[0]);
    await touch(page, [[x, y]], [[x, y + 50]], [[x, y + 100]]);
    const { ball, aim, speed } = await sent('shoot');
    assert.ok(ball === 0 && isAlongX(aim), `ball ${ball} is aimed at ${aim}°`);
    assert.ok(speed > 2 && speed < 6, `the speed is ${speed}`);
  });

  for (const draw of ['2d', 'webgl']) {
    test(`a striped ball drops into the tray and is brought back, in ${draw}`, async (t) => {
      const { server, page, sent } = await setUp(t, `?draw=${draw}`);
      const home = await stripeOn(page);
      assert.ok(home.height < 0.7 * home.width, 'the ball is solid');
      const felt = await findPixels(page, isFelt);
      await must(server, 'shoot', { ball: STRIPE, aim: 270, speed: 1 });
      await must(server, 'step', { ticks: 120 });
      const tray = await stripeOn(page, ({ y }) => y > felt.bottom);
      if (draw === '2d') {
        await page.mouse.move(tray.x, tray.y);
        await page.mouse.down();
        await page.mouse.move(home.x, home.y, { steps: 2 });
        await page.mouse.up();
      } else {
        await page.focus('#stage');
        for (const key of ['[', 'Shift+ArrowRight', 'ArrowRight', 'ArrowRight', 'Enter'])
          await page.keyboard.press(key);
      }
      assert.equal((await sent('place')).ball, STRIPE);
      await stripeOn(page, ({ y }) => Math.abs(y - home.y) < 3);
    });
  }

  test('a watcher has no cue', async (t) => {
    const server = await guardedServer(t, { control: TOKENS.control }, ['--scene', 'nine-ball']);
    const page = await openPage(t, browser, server);
    await page.locator('body[data-model=cloth]').waitFor();
    assert.equal(await page.isVisible('#tip'), false);
    await page.focus('#stage');
    for (const key of ['Shift+ArrowLeft', 'Enter', ']']) await page.keyboard.press(key);
    await shows(page, '#ball-name', 'Cue ball');
    assert.equal(await page.textContent('#notice'), '');
  });
});
