import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { follow } from '../support/api.js';
import { connect } from '../support/client.js';
import { scratch, startServer } from '../support/programs.js';
import { until } from '../support/wait.js';
import { launchBrowser, openPage, press, shows } from './browser.js';

describe('the timeline', () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  /** A table that is paused after `ticks`, and a tab with its timeline open. */
  async function setUp(t, ticks, options) {
    const server = await startServer(t, ['--paused']);
    const client = await connect(t, server);
    await client.must('step', { ticks });
    const page = await openPage(t, browser, server, options);
    await shows(page, '#tick', ticks);
    assert.ok(await page.isHidden('#timeline'));
    await press(page, '#show-timeline');
    await shows(page, '#seek-hint', /^Drag/);
    const box = await page.locator('#seek').boundingBox();
    const along = (part) => ({ x: box.x + box.width * part, y: box.y + box.height / 2 });
    return { server, client, page, along };
  }

  /** Waits until the words are those of the slider's place, and gives the tick there. */
  async function aimedTick(page) {
    const tick = (await page.inputValue('#seek')) - 1;
    const words = new RegExp(`^Time ${(tick * 0.3).toFixed(2)} · run 1 · (just now|.* ago)$`);
    await shows(page, '#seek-place', words);
    return tick;
  }

  test('a drag holds still as states arrive, and letting go moves both tabs back', async (t) => {
    const { server, client, page, along } = await setUp(t, 200);
    const other = await openPage(t, browser, server);
    await page.mouse.move(along(0.9).x, along(0.9).y);
    await page.mouse.down();
    await page.mouse.move(along(0.5).x, along(0.5).y, { steps: 5 });
    const tick = await aimedTick(page);
    assert.ok(Math.abs(tick - 100) <= 2, `the middle is tick ${tick}`);
    await client.must('step', { ticks: 100 });
    await shows(page, '#tick', 300);
    assert.equal(await aimedTick(page), tick);
    await page.mouse.up();
    for (const tab of [page, other]) await shows(tab, '#tick', tick);
    assert.equal((await client.must('pause')).run, 2);
    await shows(page, '#seek-place', 'Now');
  });

  test('keys aim within the chosen span, Escape cancels and Enter rewinds', async (t) => {
    const { client, page } = await setUp(t, 4000);
    await page.press('#seek', 'Home');
    assert.equal(await aimedTick(page), 400);
    await page.keyboard.press('Escape');
    await shows(page, '#seek-place', 'Now');
    await page.selectOption('#span', 'All');
    await until(async () => (await page.getAttribute('#seek', 'min')) === '1', 'the whole span');
    for (const key of ['Home', 'ArrowRight', 'ArrowRight']) await page.press('#seek', key);
    assert.equal(await aimedTick(page), 2);
    await page.keyboard.press('Enter');
    await shows(page, '#tick', 2);
    assert.equal((await client.must('pause')).run, 2);
  });

  test('a replay shows it at once, seeks both ways, and offers only what works', async (t) => {
    const live = await startServer(t, ['--paused']);
    await (await connect(t, live)).must('step', { ticks: 100 });
    const { messages } = await follow(t, live, '?feed=log&after=0');
    await until(() => messages.some(({ tick }) => tick === 100), 'the whole log');
    const lines = messages.filter(({ type }) => !['hello', 'heartbeat'].includes(type));
    const folder = scratch(t, { log: lines.map((line) => `${JSON.stringify(line)}\n`).join('') });
    const server = await startServer(t, ['--paused', '--replay', join(folder, 'log')]);
    const [page, other] = [await openPage(t, browser, server), await openPage(t, browser, server)];
    await shows(page, '#seek-place', 'State 1 of 101');
    await page.click('#show-more');
    for (const id of ['#shuffle', '#n', '#dt', '#open', '#slow'])
      assert.ok(await page.isHidden(id), id);
    await page.click('#panel-close');
    assert.ok(await page.isDisabled('#scene'));
    for (const [key, tick] of [
      ['PageUp', 10],
      ['ArrowLeft', 9],
    ]) {
      await page.press('#seek', key);
      await page.keyboard.press('Enter');
      await shows(other, '#tick', tick);
      await shows(page, '#seek', tick + 1);
    }
    await page.fill('#speed', '500');
    await page.keyboard.press('Enter');
    await shows(other, '#speed', 500);
    await other.click('#toggle');
    await shows(page, '#seek-place', 'State 101 of 101');
    assert.ok(!page.requested.some((url) => url.includes('feed=log')));
  });

  test('a finger drags it on a phone', async (t) => {
    const phone = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };
    const { page, along } = await setUp(t, 200, phone);
    const device = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) =>
      device.send('Input.dispatchTouchEvent', { type, touchPoints });
    await touch('touchStart', along(0.98));
    for (const part of [0.8, 0.5, 0.25]) await touch('touchMove', along(part));
    await until(async () => (await page.inputValue('#seek')) < 60, 'the thumb to follow');
    const tick = await aimedTick(page);
    await touch('touchEnd');
    await shows(page, '#tick', tick);
  });
});
