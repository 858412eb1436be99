import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect as connectSocket } from 'node:net';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { bearer, call, guardedServer, TOKENS } from '../support/access.js';
import { connect } from '../support/client.js';
import { defer, scratch, startServer } from '../support/programs.js';
import { launchBrowser, openPage, PHONE, shows } from './browser.js';

/** The browser is told that this name is 127.0.0.1, which gives an origin that is not secure. */
const HOST = 'school.test';

/** Serves `server` under /physics/, and nothing else. */
async function proxy(t, server) {
  const target = { host: '127.0.0.1', port: server.port };
  const inside = (url) => url.match(/^\/physics(\/.*)/)?.[1];
  const front = createServer((asked, answer) => {
    const { method, headers, url } = asked;
    if (!inside(url)) return answer.writeHead(404).end();
    const onward = request({ ...target, method, headers, path: inside(url) }, (response) =>
      response.pipe(answer.writeHead(response.statusCode, response.headers)),
    );
    asked.pipe(onward.on('error', () => answer.destroy()));
  });
  front.on('upgrade', ({ url, headers }, socket) => {
    const onward = connectSocket(target);
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`GET ${inside(url)} HTTP/1.1\r\n${lines.join('')}\r\n`);
    socket.on('error', () => onward.destroy()).pipe(onward);
    onward.on('error', () => socket.destroy()).pipe(socket);
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  defer(t, () => {
    front.close();
    front.closeAllConnections();
  });
  return { url: `http://${HOST}:${front.address().port}/physics/` };
}

/** Opens the code, and gives what a camera would read. */
async function scan(t, page) {
  await page.click('#show-join');
  await shows(page, '#join-link', /^http/);
  const path = join(scratch(t), 'screen.png');
  await page.screenshot({ path });
  const link = execFileSync('zbarimg', ['-q', '--raw', '--nodbus', path], {
    encoding: 'utf8',
  }).trim();
  await shows(page, '#join-link', link);
  return link;
}

describe('joining', () => {
  let browser;
  before(
    async () => (browser = await launchBrowser([`--host-resolver-rules=MAP ${HOST} 127.0.0.1`])),
  );
  after(() => browser?.close());

  test('a code that is good only on this machine says so, and watchers are counted', async (t) => {
    const server = await startServer(t, ['--paused']);
    const page = await openPage(t, browser, server, PHONE);
    await shows(page, '#audience', '1 watching');
    await connect(t, server);
    assert.equal(await scan(t, page), server.url);
    assert.ok(await page.isVisible('#join-local'));
    await shows(page, '#join-audience', '2 watching');
  });

  test("under a sub-path and plain HTTP, a controller's code lets a phone watch", async (t) => {
    const server = await guardedServer(t, { control: TOKENS.control, watch: TOKENS.watch }, [
      '--allow-host',
      HOST,
    ]);
    await call(server, 'PUT', '/api/tables/lab', {}, bearer(TOKENS.control));
    const front = await proxy(t, server);
    const teacher = await openPage(t, browser, front, {
      link: `?table=lab#token=${TOKENS.control}`,
    });
    assert.equal(await teacher.evaluate('isSecureContext'), false);
    const link = await scan(t, teacher);
    assert.equal(link, `${front.url}?table=lab#token=${TOKENS.watch}`);
    assert.ok(await teacher.isHidden('#join-local'));

    const pupil = await openPage(t, browser, { url: link }, PHONE);
    await pupil.locator('#watching').waitFor();
    await teacher.keyboard.press('Escape');
    await teacher.keyboard.press('s');
    await shows(pupil, '#tick', 1);
    await pupil.tap('#show-plots');
    await shows(pupil, '#speeds-figure', /^rms/);
    for (const url of [...teacher.requested, ...pupil.requested]) assert.match(url, /\/physics\//);
  });
});
