import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect as dial, createServer } from 'node:net';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { connect } from '../support/client.js';
import { request } from '../support/http.js';
import { defer, LONG, scratch, startServer } from '../support/programs.js';
import { until } from '../support/wait.js';
import { launchBrowser, openPage, press, shows } from './browser.js';

const CONTROL = 'control+secret/0123456789';
const WATCH = 'watch-secret-0123456789';

describe('the page, with tokens, tables and files', () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  async function guarded(t, { closed = false } = {}) {
    const folder = scratch(t, { control: CONTROL, watch: WATCH });
    const args = ['--paused', '--token-file', join(folder, 'control')];
    if (closed) args.push('--watch-token-file', join(folder, 'watch'));
    return { folder, args, server: await startServer(t, args) };
  }

  const headers = { Authorization: `Bearer ${CONTROL}` };
  const table = (server, method, name) =>
    request(server, `/api/tables/${name}`, { method, headers, body: method === 'PUT' ? '{}' : '' });

  async function enterToken(page, token) {
    await page.fill('#token', token);
    await page.keyboard.press('Enter');
  }

  async function steps(page, tick) {
    await press(page, '#step');
    await shows(page, '#tick', tick);
  }

  async function saved(page) {
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, '#save')]);
    return readFileSync(await download.path(), 'utf8');
  }

  async function drop(page, name, text) {
    const dataTransfer = await page.evaluateHandle(
      ([name, text]) => {
        const transfer = new globalThis.DataTransfer();
        transfer.items.add(new globalThis.File([text], name));
        return transfer;
      },
      [name, text],
    );
    await page.dispatchEvent('#stage', 'drop', { dataTransfer });
  }

  test('a token leaves the address, enters no URL, and outlasts reloads and restarts', async (t) => {
    const { server, args } = await guarded(t, { closed: true });
    const page = await openPage(t, browser, server, { link: `#token=${CONTROL}` });
    assert.equal(page.url(), server.url);
    await steps(page, 1);
    await page.reload();
    await steps(page, 2);
    assert.equal(JSON.parse(await saved(page)).balls.length, 10);
    await server.stop();
    await shows(page, '#status', 'Disconnected');
    await startServer(t, [...args, '--port', server.port]);
    await shows(page, '#status', 'Paused');
    await steps(page, 1);
    assert.deepEqual(
      page.requested.filter((url) => url.includes('secret')),
      [],
    );
  });

  test('a watcher has no dead controls, and gains and loses control', async (t) => {
    const { server, folder } = await guarded(t);
    const page = await openPage(t, browser, server);
    await page.locator('#watching').waitFor();
    await page.click('#show-more');
    const offered = await page.$$eval(':is(button, input, select):visible:enabled', (all) =>
      all.map(({ id }) => id),
    );
    assert.deepEqual(offered, [
      'show-join',
      'watching',
      'show-plots',
      'show-more',
      'panel-close',
      'arrows',
      'trails',
      'by-speed',
      'show-link',
      'ball',
      'show-timeline',
      'help',
      'save',
    ]);
    await page.click('#panel-close');
    await drop(page, 'a.json', '{}');
    await shows(page, '#notice', /takes the control token/);
    await page.click('#watching');
    await enterToken(page, 'guess');
    await shows(page, '#token-problem', 'That token is wrong.');
    await page.goto(`${server.url}#token=${encodeURIComponent(CONTROL)}`);
    await steps(page, 1);
    assert.equal(page.url(), server.url);
    assert.equal(await page.isVisible('#access-prompt'), false);

    writeFileSync(join(folder, 'control'), 'another-secret-0123456789');
    server.child.kill('SIGHUP');
    await shows(page, '#token-problem', /was changed/);
    await page.click('#access-prompt-close');
    await page.click('#show-more');
    for (const id of ['#step', '#open']) assert.equal(await page.isVisible(id), false);
    await page.click('#panel-close');
    assert.match(await saved(page), /"balls"/);
  });

  test('a private server asks for a token, and only then says that a table is missing', async (t) => {
    const { server } = await guarded(t, { closed: true });
    const link = '?table=lab#token=guess';
    const page = await openPage(t, browser, server, { link, status: 'Token needed' });
    await shows(page, '#token-problem', /wrong/);
    await enterToken(page, WATCH);
    await shows(page, '#access-prompt-title', 'There is no table “lab”');
    await page.click('#to-main');
    await page.locator('#watching').waitFor();
  });

  test('tables are picked, the address follows, and a missing one is named', async (t) => {
    const { server } = await guarded(t);
    const link = `?table=lab#token=${CONTROL}`;
    const page = await openPage(t, browser, server, { link, status: 'No table' });
    await page.click('#to-main');
    await steps(page, 1);
    assert.equal(await page.isVisible('#tables'), false);
    await table(server, 'PUT', 'lab');
    await page.reload();
    await Promise.all([page.waitForURL(/\?table=lab$/), page.selectOption('#tables', 'lab')]);
    await press(page, '#reset');
    await shows(page, '#tables', 'lab');
    await table(server, 'DELETE', 'lab');
    await shows(page, '#access-prompt-title', 'There is no table “lab”');
    await page.goBack();
    await shows(page, '#tick', 1);
  });

  test('a saved state loads again, a CSV is asked its size, and refusals are shown', async (t) => {
    const server = await startServer(t, ['--paused', '--max-message-bytes', 100_000]);
    const client = await connect(t, server);
    const page = await openPage(t, browser, server);
    await client.must('step', { ticks: 500 });
    const { stats } = await client.sees('state', ({ tick }) => tick === 500);
    await shows(page, '#hits', stats.collisions + stats.wall_hits);
    const snapshot = await saved(page);

    const buffer = Buffer.from('x;y;vx;vy;radius\r\n700,5;50;1;0;5\r\n');
    await page.setInputFiles('#file', { name: 'balls.csv', mimeType: 'text/csv', buffer });
    await shows(page, '#width', client.latest('scene').width);
    await page.fill('#width', '600');
    await page.keyboard.press('Enter');
    await shows(page, '#size-problem', /^Not loaded: /);
    await page.fill('#width', '900');
    await page.keyboard.press('Enter');
    await client.sees('scene', ({ width, n }) => width === 900 && n === 1);
    await page.locator('#size').waitFor({ state: 'hidden' });

    await drop(page, 'small.json', 'x,y\n0.5,0.5\n1,0.5');
    for (const [key, value] of Object.entries({ width: '2', height: '1', radius: '0.05' })) {
      await page.fill(`#${key}`, value);
    }
    await page.keyboard.press('Enter');
    await client.sees('scene', ({ width, balls }) => width === 2 && balls[1].radius === 0.05);
    await page.locator('#size').waitFor({ state: 'hidden' });

    await drop(page, 'particles.txt', '1\n.5 .5 0 0 .1 1 0 0 0\n');
    await client.sees('scene', ({ width, height, n }) => width === 1 && height === 1 && n === 1);
    assert.equal(await page.isVisible('#size'), false);

    await drop(page, 'broken.json', '{"width":');
    await shows(page, '#notice', /^Not loaded: .*broken\.json/);
    await drop(page, 'huge.json', ' '.repeat(200_000));
    await shows(page, '#notice', /max_message_bytes.*has 200000 bytes, and takes 266\d{3}/);
    await drop(page, 'saved.json', snapshot);
    await until(() => client.latest('scene').n === 10);
    assert.deepEqual(JSON.parse(await saved(page)).balls, JSON.parse(snapshot).balls);
  });

  test('a scene file too large to send as a file is sent as a scene', async (t) => {
    const server = await startServer(t, ['--paused']);
    const client = await connect(t, server, '?balls=none');
    const page = await openPage(t, browser, server);
    await shows(page, '#status', 'Paused');
    const ball = (_, i) => `{"x":${1 + (i % 200)},"y":${1 + Math.floor(i / 200)}}`.padEnd(450);
    const balls = Array.from({ length: 30_000 }, ball);
    const text = `{"width":201,"height":201,"radius":0.25,"balls":[${balls}]}`;
    await page.setInputFiles('#file', join(scratch(t, { 'large.json': text }), 'large.json'));
    await client.sees('scene', ({ name, n }) => name === 'large' && n === balls.length);
  });

  test('a message that takes eight seconds to arrive is not a dead link', LONG, async (t) => {
    const server = await startServer(t, ['--paused']);
    const client = await connect(t, server);
    const feeds = [];
    const proxy = createServer((near) => {
      const far = dial(server.port, '127.0.0.1');
      near.once('data', (head) => String(head).startsWith('GET /ws') && feeds.push(far));
      for (const end of [near, far]) end.on('error', () => {});
      near.pipe(far).pipe(near);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    defer(t, () => proxy.close());
    const page = await openPage(t, browser, { url: `http://127.0.0.1:${proxy.address().port}/` });
    feeds[0].pause();
    await client.must('load', { scene: { n: 30_000, width: 9000, height: 9000, radius: 5 } });
    setTimeout(() => feeds[0].resume(), 8000);
    await shows(page, '#n', 30_000);
    assert.equal(feeds.length, 1);
  });
});
