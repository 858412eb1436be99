import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { bearer, call, guardedServer, TOKENS } from '../support/access.js';
import { follow, read } from '../support/api.js';
import { connect } from '../support/client.js';
import { scratch, startServer } from '../support/programs.js';
import { until } from '../support/wait.js';
import { drawing, launchBrowser, openPage, press, shows } from './browser.js';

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

  /** Waits until the screen shows the slider's place, and gives the tick there. */
  async function shownTick(page) {
    const tick = (await page.inputValue('#seek')) - 1;
    const words = new RegExp(`\\d\\d:\\d\\d:\\d\\d · time ${(tick * 0.3).toFixed(2)} · run 1$`);
    await shows(page, '#seek-place', words);
    await shows(page, '#tick', tick);
    return tick;
  }

  /** Moves the slider to the state after `ticks`, by keys. */
  async function lookAt(page, ticks) {
    for (const key of ['Home', ...Array(ticks).fill('ArrowRight')]) await page.press('#seek', key);
    assert.equal(await shownTick(page), ticks);
  }

  test('a drag looks back on this screen alone, where nothing acts on the table', async (t) => {
    const { server, client, page, along } = await setUp(t, 200);
    const live = await drawing(page);
    await page.mouse.move(along(0.9).x, along(0.9).y);
    await page.mouse.down();
    await page.mouse.move(along(0.5).x, along(0.5).y, { steps: 5 });
    const tick = await shownTick(page);
    assert.ok(Math.abs(tick - 100) <= 2, `the middle is tick ${tick}`);
    assert.notEqual(await drawing(page), live);
    const { seq } = await client.must('step', { ticks: 100 });
    assert.equal(await shownTick(page), tick);
    await page.mouse.up();
    await shows(page, '#status', 'Looking back');
    assert.match(await page.innerText('#past-banner'), /^Not live .*\d\d:\d\d:\d\d/);
    const { stats } = await read(server, `/api/state?seq=${tick + 1}`);
    await shows(page, '#hits', stats.collisions + stats.wall_hits);
    for (const id of ['#toggle', '#n', '#dt', '#audience']) assert.ok(await page.isHidden(id), id);
    assert.ok(await page.isDisabled('#scene'));
    for (const key of ['s', 'r', 'n']) await page.keyboard.press(key);
    for (const key of [']', 'Shift+ArrowUp', 'Shift+ArrowUp', 'Enter'])
      await page.press('#stage', key);
    await page.click('#to-live');
    await shows(page, '#tick', 300);
    await shows(page, '#seek-place', 'Now');
    assert.ok(await page.isHidden('#past-banner'));
    assert.equal((await client.must('pause')).seq, seq);
  });

  test('keys move within the chosen span, and only the button rewinds everyone', async (t) => {
    const { client, page } = await setUp(t, 4000);
    await page.press('#seek', 'Home');
    assert.equal(await shownTick(page), 400);
    await page.keyboard.press('Escape');
    await shows(page, '#seek-place', 'Now');
    await page.selectOption('#span', 'All');
    await until(async () => (await page.getAttribute('#seek', 'min')) === '1', 'the whole span');
    await lookAt(page, 2);
    await page.keyboard.press('Enter');
    assert.equal((await client.must('pause')).run, 1);
    await page.click('#rewind');
    await shows(page, '#status', 'Paused');
    const { run, tick } = await client.must('pause');
    assert.deepEqual({ run, tick }, { run: 2, tick: 2 });
  });

  test('a watcher goes to a command, and plays through a new run until it is live', async (t) => {
    const server = await guardedServer(t, { control: TOKENS.control });
    for (const command of [
      { cmd: 'shoot', ball: 0, vx: 5, vy: 0 },
      { cmd: 'step', ticks: 20 },
      { cmd: 'load', scene: 'cradle' },
      { cmd: 'step', ticks: 20 },
    ]) {
      const { json } = await call(server, 'POST', '/api/command', command, bearer(TOKENS.control));
      assert.ok(json.ok);
    }
    const page = await openPage(t, browser, server);
    await page.keyboard.press('h');
    const option = page.locator('#commands option', { hasText: 'shoot ball 0' });
    await page.selectOption('#commands', await option.getAttribute('value'));
    await shows(page, '#seek-hint', /^After shoot ball 0.* at .*\d\d:\d\d:\d\d$/);
    await shows(page, '#scene', 'classic');
    for (const id of ['#rewind', '#fork']) assert.ok(await page.isHidden(id), id);
    await page.click('#play-past');
    await shows(page, '#status', 'Paused');
    await shows(page, '#scene', 'cradle');
    assert.ok(page.requested.some((url) => url.includes('feed=log')));
    assert.equal(await page.textContent('#notice'), '');
  });

  test('a fork asks for a name until one is free, and opens the new table', async (t) => {
    const { server, page } = await setUp(t, 50, { link: '?table=main' });
    await lookAt(page, 3);
    await page.click('#fork');
    // Another server of a cluster would have another history.
    await page.route(/api\/tables\/elsewhere/, (route) => {
      const { from } = route.request().postDataJSON();
      const history = from.history && '0123456789abcdef';
      route.continue({ postData: { from: { ...from, history } } });
    });
    for (const [name, problem] of [
      ['elsewhere', /may belong to another server/],
      ['../Trial', /^A name is/],
      ['main', /^Not forked: .*main/],
    ]) {
      await page.fill('#fork-name', name);
      await page.keyboard.press('Enter');
      await shows(page, '#fork-problem', problem);
    }
    await page.fill('#fork-name', 'trial');
    await page.keyboard.press('Enter');
    await page.waitForURL(/table=trial/);
    await shows(page, '#status', 'Paused');
    const { hash } = await read(server, '/api/state?seq=4');
    assert.equal((await read(server, '/api/state?table=trial')).hash, hash);
    const { tables } = await read(server, '/api/tables');
    assert.deepEqual(tables.map(({ name }) => name).sort(), ['main', 'trial']);
  });

  test('it explains an expired moment, a lost connection and a missing history', async (t) => {
    const { server, page } = await setUp(t, 50, { link: '?table=main' });
    await lookAt(page, 1);
    const error = { code: 'not_found', message: 'the oldest is 9' };
    await page.route(/api\/state/, (route) => route.fulfill({ status: 404, json: { error } }));
    await page.route(/api\/history/, (route) => route.fulfill({ status: 502, body: '' }));
    await page.keyboard.press('ArrowRight');
    await shows(page, '#notice', 'That moment is not kept: the oldest is 9');
    await shows(page, '#seek', 2);
    await page.keyboard.press('Escape');
    await shows(page, '#seek-hint', 'No history here: the server answered 502');
    await page.unrouteAll();
    await lookAt(page, 1);
    await server.stop();
    await shows(page, '#status', 'Disconnected');
    await shows(page, '#tick', 1);
    assert.ok(await page.isVisible('#past-banner'));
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
    for (const id of ['#shuffle', '#n', '#dt', '#open', '#slow', '#tools', '#show-experiment'])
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
    await touch('touchEnd');
    assert.ok((await shownTick(page)) < 60);
    await page.tap('#to-live');
    await shows(page, '#tick', 200);
  });
});
