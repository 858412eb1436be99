import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { connect } from '../support/client.js';
import { scratch, startServer } from '../support/programs.js';
import { launchBrowser, openPage, shows } from './browser.js';

describe("the page passes on the server's explanations", () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  /** Reloads the page with a WebSocket that passes each of the server's messages through `edit`. */
  async function editFeed(page, edit) {
    await page.routeWebSocket(/\/ws/, (socket) => {
      socket.connectToServer().onMessage((text) => {
        const message = edit(JSON.parse(text));
        if (message) socket.send(JSON.stringify(message));
      });
    });
    await page.reload();
  }

  test('warnings are text, and stay through other commands until they are dismissed', async (t) => {
    const page = await openPage(t, browser, await startServer(t, ['--paused']));
    const warnings = ['The column <b>note</b> was passed over.', 'Nothing will move.'];
    await editFeed(page, (m) => (m.type === 'reply' && m.tick === 0 ? { ...m, warnings } : m));
    await page.selectOption('#scene', 'cradle');
    await shows(page, '#scene', 'cradle');
    await page.keyboard.press('s');
    await shows(page, '#tick', 1);
    assert.deepEqual(await page.locator('#warnings li').allInnerTexts(), warnings);
    await page.click('#warnings-close');
    assert.ok(await page.isHidden('#warnings'));
  });

  test('a damaged table is named as that, with its cause', async (t) => {
    const folder = scratch(t);
    const flags = ['--paused', '--data-dir', folder];
    const first = await startServer(t, flags);
    await (await connect(t, first)).must('load', { scene: { name: 'marked-1' } });
    await first.stop();
    const path = join(folder, 'journal.sqlite');
    writeFileSync(path, readFileSync(path, 'latin1').replaceAll('marked-1', 'marked-2'), 'latin1');
    const server = await startServer(t, flags);
    const page = await openPage(t, browser, server, { link: '?table=main', status: 'Damaged' });
    await shows(page, '#detail', /^The server cannot restore this table: .*damaged/);
  });

  test('a table that is being restored is named as that, until its first state', async (t) => {
    const server = await startServer(t, ['--paused']);
    const page = await openPage(t, browser, server);
    const json = { tables: [], unavailable: [{ name: 'main', cause: 'restoring' }] };
    await page.route(/api\/tables/, (route) => route.fulfill({ json }));
    let restored = false;
    await editFeed(page, (message) => (restored || message.type !== 'motion') && message);
    await shows(page, '#status', 'Restoring');
    await shows(page, '#detail', /^The server is restoring this table/);
    restored = true;
    await (await connect(t, server)).must('reset');
    await shows(page, '#status', 'Paused');
    await shows(page, '#detail', '');
  });
});
