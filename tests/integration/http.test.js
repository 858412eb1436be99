// The page and the routes that share the WebSocket's port.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { request, upgrade } from '../support/http.js';
import { BIN, ROOT, scratch, startServer } from '../support/programs.js';
import { pausedTable } from '../support/table.js';

const PAGE = join(ROOT, 'clients', 'web');
const BUNDLED = ['index.html', 'main.js', 'page.css'];
const TYPES = {
  '.html': /^text\/html/,
  '.js': /^text\/javascript/,
  '.css': /^text\/css/,
  '.svg': /^image\/svg\+xml/,
};

test('it serves every file of the page, from any folder', async (t) => {
  const server = await startServer(t, ['--paused'], { cwd: scratch(t) });
  const files = readdirSync(PAGE, { recursive: true }).filter((file) => extname(file) in TYPES);
  const routes = [['/', 'index.html'], ...files.map((file) => [`/${file}`, file])];
  for (const [path, file] of routes) {
    const { status, headers, bytes } = await request(server, path);
    assert.equal(status, 200, path);
    assert.match(headers['content-type'], TYPES[extname(file)]);
    const folder = BUNDLED.includes(file) ? join(BIN, '..', 'web') : PAGE;
    assert.ok(bytes.equals(readFileSync(join(folder, file))), `${path} differs from its file`);
  }
});

test('a file is sent again only if it differs from the one that the client has', async (t) => {
  const server = await startServer(t, ['--paused']);
  const tags = new Set();
  for (const path of ['/', '/main.js', '/page.css', '/wall/wall.css', '/api/openapi.json']) {
    const { headers, text } = await request(server, path);
    assert.equal(headers['cache-control'], 'no-cache');
    const ask = (tag) => request(server, path, { headers: { 'If-None-Match': tag } });
    for (const tag of [headers.etag, `"old", W/${headers.etag}`]) {
      const same = await ask(tag);
      assert.deepEqual([same.status, same.text, same.headers.etag], [304, '', headers.etag]);
    }
    assert.equal((await ask(['"old"', ...tags].join())).text, text);
    tags.add(headers.etag);
  }
  assert.equal((await request(server, '/api/state')).headers['cache-control'], 'no-store');
});

test('the bundles are compressed for a client that accepts it', async (t) => {
  const server = await startServer(t, ['--paused']);
  for (const file of BUNDLED) {
    const ask = (list) => request(server, `/${file}`, { headers: { 'Accept-Encoding': list } });
    const [plain, packed] = [await ask('br, gzip;q=0'), await ask('gzip, br;q=0')];
    assert.equal(plain.headers['content-encoding'], undefined);
    assert.equal(packed.headers['content-encoding'], 'gzip');
    assert.equal(packed.headers.vary, 'Accept-Encoding');
    assert.ok(gunzipSync(packed.bytes).equals(plain.bytes));
    assert.notEqual(packed.headers.etag, plain.headers.etag);
  }
});

test("the page's policy names only the allowed origins that stand for one site", async (t) => {
  const named = ['https://lab.example:8443/course/', 'capacitor://localhost'];
  const others = ['null', 'file://', 'https://*.example', 'https://a.example; img-src *'];
  const flags = [...named, ...others].flatMap((origin) => ['--allow-origin', origin]);
  const server = await startServer(t, ['--paused', ...flags]);
  const policy = (await request(server, '/')).headers['content-security-policy'];
  assert.deepEqual(policy.split('; ').slice(2), [
    `connect-src 'self' ws://127.0.0.1:${server.port} wss://127.0.0.1:${server.port}`,
    "frame-ancestors 'self' https://lab.example:8443 capacitor://localhost",
  ]);
});

test('/api/scenes describes the scenes that hello names', async (t) => {
  const { server, client } = await pausedTable(t);
  const { status, headers, text } = await request(server, '/api/scenes');
  assert.equal(status, 200);
  assert.match(headers['content-type'], /^application\/json/);
  const { scenes } = JSON.parse(text);
  const names = scenes.map(({ name }) => name);
  assert.deepEqual(names, client.latest('hello').scenes);
  for (const name of ['brownian', 'classic', 'cooling', 'cradle', 'diffusion', 'gas', 'pi']) {
    assert.match(scenes[names.indexOf(name)].description, /\w/);
  }
});

test('any other path is not found, whatever is on the disk', async (t) => {
  const server = await startServer(t, ['--paused'], { cwd: scratch(t, { 'mine.js': '' }) });
  for (const path of ['/mine.js', '/../mine.js', '/api/scenes/more', '/api/nothing']) {
    const { status, text } = await request(server, path);
    assert.equal(status, 404, path);
    assert.equal(JSON.parse(text).error.code, 'not_found');
  }
});

test('a WebSocket is offered only at /ws, for a table that exists', async (t) => {
  const server = await startServer(t, ['--paused']);
  assert.equal((await upgrade(server, {}, '/ws?table=main')).status, 101);
  for (const [query, status] of [
    ['table=other', 404],
    ['hz=1&table=main2', 404],
    ['tabel=main', 400],
    [`table=${'x'.repeat(500)}`, 400],
  ]) {
    assert.equal((await upgrade(server, {}, `/ws?${query}`)).status, status, query);
  }
  assert.equal((await upgrade(server, {}, '/elsewhere')).status, 404);
});
