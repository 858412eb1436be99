// What pages from other origins may do. Foreign names appear only in headers: all traffic goes to
// loopback, and a server on every address runs only in a network namespace that has no other.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { bearer, call, guardedServer, TOKENS, tryControl } from '../support/access.js';
import { request, upgrade } from '../support/http.js';
import { run, scratch, startServer } from '../support/programs.js';
import { assertHas, assertRefused } from '../support/table.js';

const { control } = TOKENS;
const LISTED = 'https://lab.example';
const ALLOWED = 'access-control-allow-origin';
const ISOLATE = ['-rn', 'sh', '-c', 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', 'sh'];

function preflight(server, path, Origin, method) {
  const headers = {
    Origin,
    'Access-Control-Request-Method': method,
    'Access-Control-Request-Headers': 'authorization,content-type',
  };
  return request(server, path, { method: 'OPTIONS', headers });
}

async function foreignPageGetsNothing(t) {
  const server = await guardedServer(t, { control }, ['--allow-origin', LISTED]);
  await call(server, 'PUT', '/api/tables/spare', {}, bearer(control));
  const before = await request(server, '/api/tables');
  for (const Origin of ['https://other.example', 'http://lab.example', `${LISTED}:1`, 'null']) {
    const headers = { Origin, ...bearer(control) };
    const responses = [
      await upgrade(server, headers),
      await preflight(server, '/api/command', Origin, 'POST'),
      await call(server, 'POST', '/api/command', { cmd: 'step' }, headers),
      await call(server, 'PUT', '/api/tables/new', {}, headers),
      await call(server, 'DELETE', '/api/tables/spare', undefined, headers),
    ];
    for (const name of ['state', 'scene', 'snapshot', 'scenes', 'tables', 'feed']) {
      responses.push(await request(server, `/api/${name}`, { headers }));
    }
    for (const response of responses) {
      assert.deepEqual([response.status, response.headers?.[ALLOWED]], [403, undefined], Origin);
    }
  }
  assert.equal((await request(server, '/api/tables')).text, before.text);
}

async function lineBreakHidesNoHeader(t) {
  const server = await guardedServer(t, {});
  await call(server, 'PUT', '/api/tables/spare', {});
  const before = await request(server, '/api/tables');
  for (const headers of [{ Origin: 'https://other.example' }, { Host: 'other.example' }, {}]) {
    for (const end of ['%0A', '%0ab', '%0D', '%0D%0A', '%0D%0AHTTP/1.1%20x', '?table=main%0A']) {
      for (const [method, path] of [
        ['GET', '/api/state'],
        ['POST', '/api/command'],
        ['PUT', '/api/tables/new'],
        ['DELETE', '/api/tables/spare'],
      ]) {
        const { json } = await call(server, method, path + end, undefined, headers);
        assertRefused(json, 'invalid', /line break/);
      }
      assert.equal((await upgrade(server, headers, `/ws${end}`)).status, 400);
    }
  }
  assert.equal((await request(server, '/api/tables')).text, before.text);
}

async function listedPageNeedsOnlyItsToken(t) {
  const server = await guardedServer(t, TOKENS, ['--allow-origin', LISTED]);
  for (const [method, path] of [
    ['GET', '/api/state'],
    ['POST', '/api/command'],
    ['PUT', '/api/tables/new'],
    ['DELETE', '/api/tables/new'],
  ]) {
    const { status, headers } = await preflight(server, path, LISTED, method);
    assert.deepEqual([status, headers[ALLOWED]], [200, LISTED]);
    assert.ok(headers['access-control-allow-methods'].includes(method));
    assert.match(headers['access-control-allow-headers'], /authorization.*content-type/i);

    const body = method === 'POST' ? { cmd: 'step' } : undefined;
    for (const token of [undefined, TOKENS.wrong, control]) {
      const response = await call(server, method, path, body, { Origin: LISTED, ...bearer(token) });
      assert.equal(response.status, token !== control ? 401 : method === 'PUT' ? 201 : 200);
      assertHas(response.headers, { [ALLOWED]: LISTED, vary: 'Origin' });
    }
  }
  assert.equal((await upgrade(server, { Origin: LISTED })).status, 101);
}

async function publicUrlIsOwn(t) {
  const server = await guardedServer(t, { control }, ['--public-url', `${LISTED}/pool/`]);
  for (const Host of ['lab.example', `127.0.0.1:${server.port}`]) {
    assert.equal(await tryControl(server, { Host, Origin: LISTED, ...bearer(control) }), 200);
  }
  assert.equal(await tryControl(server, { Host: 'other.example', ...bearer(control) }), 403);
}

async function everyAddressTakesTokenAndAnyName(t) {
  assert.deepEqual(Object.keys(networkInterfaces()), ['lo']);
  const env = { XDG_STATE_HOME: scratch(t) };
  const server = await startServer(t, ['--paused', '--host', '0.0.0.0'], { env });
  const token = readFileSync(join(env.XDG_STATE_HOME, 'carom', 'token'), 'utf8').trim();
  for (const name of ['127.0.0.1', 'classroom', 'pool.example', '192.0.2.7', '[2001:db8::7]']) {
    const Host = `${name}:${server.port}`;
    const own = { Host, Origin: `http://${Host}` };
    assert.equal((await upgrade(server, own)).status, 101);
    assert.equal((await request(server, '/api/state', { headers: own })).status, 200);
    assert.equal(await tryControl(server, own), 401);
    assert.equal(await tryControl(server, { ...own, ...bearer(token) }), 200);
    const foreign = { Host, Origin: LISTED, ...bearer(token) };
    assert.equal(await tryControl(server, foreign), 403);
    assert.equal((await upgrade(server, foreign)).status, 403);
  }
}

/** Runs this file again, in a network of its own. */
async function runIsolated(t) {
  if (spawnSync('unshare', [...ISOLATE, 'true']).status !== 0) {
    return t.skip('a network namespace cannot be made here (it takes unshare -rn, and ip)');
  }
  const again = [process.execPath, fileURLToPath(import.meta.url), '--isolated'];
  const { code, stdout, stderr } = await run('/usr/bin/env', ['unshare', ...ISOLATE, ...again], {
    env: { NODE_TEST_CONTEXT: undefined },
  });
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /pass 1\b/);
}

const ON_EVERY_ADDRESS = 'a server on every address takes a token, and answers to any name';
if (process.argv.includes('--isolated')) {
  test(ON_EVERY_ADDRESS, everyAddressTakesTokenAndAnyName);
} else {
  test('a foreign page can neither command nor read, even with a token', foreignPageGetsNothing);
  test('a line break in a URL hides no header from the checks', lineBreakHidesNoHeader);
  test('a listed page passes preflight and can read its refusals', listedPageNeedsOnlyItsToken);
  test('the name and origin of --public-url need no listing', publicUrlIsOwn);
  test(ON_EVERY_ADDRESS, runIsolated);
}
