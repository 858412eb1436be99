// The page and the routes that share the WebSocket's port.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { test } from 'node:test';
import { request, upgrade } from '../support/http.js';
import { ROOT, scratch, startServer } from '../support/programs.js';
import { pausedTable } from '../support/table.js';

const PAGE = join(ROOT, 'clients', 'web');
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
    assert.ok(bytes.equals(readFileSync(join(PAGE, file))), `${path} differs from its source`);
  }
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
