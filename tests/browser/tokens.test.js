// Links with tokens, in tabs that already have one and on screens that nobody attends.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bearer, call, guardedServer, TOKENS } from '../support/access.js';
import { defer } from '../support/programs.js';
import { until } from '../support/wait.js';
import { launchBrowser, openPage, shows } from './browser.js';

test('opening a link with a token', async (t) => {
  const browser = await launchBrowser();
  defer(t, () => browser.close());
  const { control, watch, wrong } = TOKENS;
  const server = await guardedServer(t, { control, watch });
  const page = await openPage(t, browser, server, { status: 'Token needed' });
  const hasRole = (role) => page.locator(`body[data-role=${role}]`).waitFor({ state: 'attached' });
  const stored = () => page.evaluate(() => Object.values(globalThis.sessionStorage));
  let [answers, loads] = [0, 0];
  page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => {
      answers += /^{"type":"reply".*("role"|unauthorized)/.test(payload);
    }),
  );
  /** Opens a link, in a new document or in the present one, and waits for so many `auth` replies. */
  async function visit(token, { query = '', fresh = true, checks }) {
    loads += fresh; // Another query makes the browser load the page again.
    answers = 0;
    await page.goto(`${server.url}?_=${loads}${query}#token=${token}`);
    await until(() => answers >= checks, `${checks} replies to auth`);
  }

  await t.test('the pattern takes no token, and P reveals the card', async () => {
    await page.goto(`${server.url}?wall=1x1&pattern=1`);
    await shows(page, '#status', 'Token needed');
    await page.locator('#access-prompt').waitFor({ state: 'hidden' });
    await page.keyboard.type('abc');
    await page.keyboard.press('p');
    await page.locator('#access-prompt').waitFor();
    assert.ok(await page.isHidden('#pattern'));
    assert.equal(await page.inputValue('#token'), '');
    await page.keyboard.type(`${watch}\n`);
    await shows(page, '#status', 'Paused');
  });

  await t.test('no card covers a tile that can watch', async () => {
    await visit(watch, { query: '&wall=1x1', checks: 1 });
    await visit(wrong, { query: '&wall=1x1', fresh: false, checks: 1 });
    await shows(page, '#token-problem', /wrong/);
    await shows(page, '#status', 'Paused');
    assert.ok(await page.isHidden('#access-prompt'));
  });

  await t.test('the watch link may be opened twice', async () => {
    await visit(watch, { checks: 1 });
    await visit(watch, { fresh: false, checks: 1 });
    await page.click('#show-more');
    assert.ok(await page.isHidden('#access-prompt'));
  });

  const { json } = await call(server, 'GET', '/api/join?role=play', undefined, bearer(control));
  const play = json.link.split('#token=')[1];

  await t.test('a stronger token replaces a weaker one', async () => {
    for (const [role, token] of Object.entries({ play, control })) {
      await visit(token, { checks: 2 });
      await hasRole(role);
      await until(async () => (await stored()).includes(token));
    }
  });

  await t.test('an old link, a watch link and a play link all leave control', async () => {
    for (const token of [wrong, watch, play]) {
      // A token that is accepted is followed by the stored one again.
      const checks = token === wrong ? 1 : 2;
      await visit(token, { checks: 1 + checks });
      await visit(token, { fresh: false, checks });
      await hasRole('control');
      assert.ok((await stored()).includes(control));
    }
    await page.click('#toggle');
    await shows(page, '#status', 'Running');
  });
});
