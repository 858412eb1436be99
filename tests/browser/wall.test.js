import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { PNG } from 'pngjs';
import { connect } from '../support/client.js';
import { BUILT, openViewer } from '../support/desktop.js';
import { LONG, startServer } from '../support/programs.js';
import { until } from '../support/wait.js';
import {
  CHROMIUM_ONLY,
  IN_FIREFOX,
  findPixels,
  isFelt,
  launchBrowser,
  openPage,
  shows,
} from './browser.js';

const SCREEN = { width: 320, height: 240 };

/** The share of a tile's pixels that plainly differ from those of `whole` from (left, top) on. */
function mismatch(tile, whole, left, top) {
  const part = new PNG(SCREEN);
  PNG.bitblt(whole, part, left, top, SCREEN.width, SCREEN.height, 0, 0);
  let count = 0;
  for (let at = 0; at < part.data.length; at += 4)
    if ([0, 1, 2].some((k) => Math.abs(part.data[at + k] - tile.data[at + k]) > 40)) count++;
  return count / (SCREEN.width * SCREEN.height);
}

describe('a wall', () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  async function filled(page) {
    await page.locator('header').first().waitFor({ state: 'hidden' });
    const fills = (canvas) => canvas.width === innerWidth && canvas.height === innerHeight;
    await until(() => page.$eval('#table', fills), 'the table to fill the screen');
    return page;
  }

  async function openTile(t, server, link, viewport = SCREEN) {
    return filled(await openPage(t, browser, server, { link, viewport }));
  }

  for (const [bezel, draw, when] of [
    [0, 'webgl', LONG],
    [0.1, '2d', {}],
  ]) {
    test(`four tiles join into a pool table, with bezel ${bezel}, in ${draw}`, when, async (t) => {
      const server = await startServer(t, ['--paused', '--scene', 'eight-ball']);
      const [across, down] = [SCREEN.width, SCREEN.height].map((l) => l + bezel * SCREEN.width);
      const size = { width: across + SCREEN.width, height: down + SCREEN.height };
      const page = await openTile(t, server, `?wall=1x1&draw=${draw}`, size);
      const whole = PNG.sync.read(await page.screenshot());
      await page.setViewportSize(SCREEN);
      for (const tile of [1, 2, 3, 4]) {
        await page.goto(`${server.url}?wall=2x2&tile=${tile}&bezel=${bezel}&draw=${draw}`);
        await shows(page, '#status', 'Paused');
        await filled(page);
        const shot = PNG.sync.read(await page.screenshot());
        const [left, top] = [tile % 2 ? 0 : across, tile > 2 ? down : 0];
        assert.ok(mismatch(shot, whole, left, top) < 0.001, `tile ${tile} is out of place`);
        assert.ok(mismatch(shot, whole, Math.abs(left - 2), top) > 0.002, 'a slip goes unseen');
      }
    });
  }

  test(
    'carom-view draws a tile as the page does',
    IN_FIREFOX ? CHROMIUM_ONLY : BUILT,
    async (t) => {
      const server = await startServer(t, ['--paused']);
      const client = await connect(t, server);
      const link = '?wall=2x2&tile=3&bezel=0.05';
      const size = `${SCREEN.width}x${SCREEN.height}`;
      const [page, viewer] = await Promise.all([
        openTile(t, server, link),
        openViewer(t, server.url + link, { size }),
      ]);
      const differing = async () => {
        const { data } = PNG.sync.read(await page.screenshot());
        const differs = (r, g, b, x, y) =>
          [r, g, b].some((value, i) => Math.abs(value - data[4 * (y * SCREEN.width + x) + i]) > 16);
        return viewer.picture().find(differs).count / (SCREEN.width * SCREEN.height);
      };
      // Only edges and lettering may differ.
      const alike = (what) =>
        until(async () => (await differing()) < 0.04, `${what} to look alike`);

      await alike('a plain table');
      await Promise.all([page.keyboard.press('p'), viewer.press('p')]);
      await page.locator('#pattern').waitFor();
      await alike('the pattern');
      await Promise.all([page.keyboard.press('p'), viewer.press('p')]);
      await client.must('load', { scene: 'eight-ball' });
      await shows(page, '#scene', 'eight-ball');
      await viewer.says(/eight-ball/);
      await alike('a pool table');
      await server.stop();
      await page.locator('#corner-status', { hasText: 'Reconnecting' }).waitFor();
      await viewer.says(/Disconnected/);
      await alike('a tile that is cut off');
    },
  );

  test('a tile shows no controls, fills the screen, stays awake and says when it is cut off', async (t) => {
    const server = await startServer(t, ['--paused']);
    const page = await openTile(t, server, '?wall=2x1&tile=2&pattern=1');
    const felt = async () => (await findPixels(page, isFelt)).count;
    assert.equal(await page.locator(':is(button, input, select, p):visible').count(), 0);
    assert.equal(await page.$eval('#balls', (e) => getComputedStyle(e).cursor), 'none');
    await until(async () => (await felt()) === 0, 'the pattern');
    await page.keyboard.press('p');
    await until(async () => (await felt()) > 10_000, 'the table');
    await page.waitForFunction(() => document.fullscreenElement);

    const locks = await page.evaluate(() => {
      const asked = [];
      navigator.wakeLock.request = async (kind) => asked.push(kind);
      document.dispatchEvent(new Event('visibilitychange'));
      return asked;
    });
    assert.deepEqual(locks, ['screen']);
    await server.stop();
    await page.locator('#corner-status', { hasText: 'Reconnecting' }).waitFor();
  });

  test('a bad address is explained, as text', async (t) => {
    const page = await openTile(t, await startServer(t, ['--paused']), '?wall=2x2&tile=<b>5');
    assert.match(await page.innerText('#wall-problem'), /tile must be from 1 to 4, got "<b>5"/);
  });
});
