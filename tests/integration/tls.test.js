// How the C clients get in: TLS and tokens, over HTTP (carom) and the WebSocket (link-probe).
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { guardedServer, TOKENS } from '../support/access.js';
import { certify } from '../support/certificates.js';
import { cliFor, envFor } from '../support/cli.js';
import { run, scratch, startServer } from '../support/programs.js';
import { assertHas } from '../support/table.js';
import { until } from '../support/wait.js';

function probe(url, flags) {
  return run('link-probe', flags, { env: envFor({ url }) });
}

async function assertLetIn(url, ...flags) {
  assertHas(await cliFor({ url }).json('pause', ...flags), { ok: true });
  const { stdout, stderr } = await probe(url, flags);
  assert.equal(stderr, '');
  assertHas(JSON.parse(stdout), { type: 'hello', role: 'control' });
}

async function assertNoLink(reason, url, ...flags) {
  const { code, stderr } = await probe(url, flags);
  assert.match(stderr, reason);
  assert.equal(code, 1);
}

async function assertKeptOut(reason, url, ...flags) {
  await cliFor({ url }).fails(1, reason, 'pause', ...flags);
  await assertNoLink(reason, url, ...flags);
}

test('a certificate must be trusted, and be for the host', async (t) => {
  const authority = certify(t);
  const trust = ['--ca-file', authority.cert];
  const serve = async (names) =>
    (await startServer(t, ['--paused', ...certify(t, names, authority).flags])).port;
  const [byAddress, byName] = [
    await serve('IP:127.0.0.1,DNS:other.test'),
    await serve('DNS:localhost'),
  ];

  await assertLetIn(`https://127.0.0.1:${byAddress}/`, ...trust);
  await assertLetIn(`wss://localhost:${byName}/ws`, ...trust);
  await assertKeptOut(/not trusted.*--ca-file/, `https://127.0.0.1:${byAddress}/`);
  await assertKeptOut(/not trusted/, `https://localhost:${byName}/`, '--ca-file', certify(t).cert);
  await assertKeptOut(/is not for localhost/, `https://localhost:${byAddress}/`, ...trust);
  await assertKeptOut(/is not for 127\.0\.0\.1/, `https://127.0.0.1:${byName}/`, ...trust);

  const plain = cliFor({ url: `http://127.0.0.1:${byAddress}/` });
  await plain.fails(1, /https:\/\//, 'status');
  await plain.fails(2, /holds no certificates/, 'status', '--ca-file', authority.key);
  await plain.fails(2, /cannot read .*No such file/, 'status', '--ca-file', `${authority.key}.x`);
});

test('large scenes and states pass over TLS, with a token', async (t) => {
  const authority = certify(t);
  const { cert, flags } = certify(t, 'IP:127.0.0.1', authority);
  const server = await guardedServer(t, { control: TOKENS.control }, flags);
  const pinned = ['--ca-file', cert];
  await assertLetIn(`${server.url}#token=${TOKENS.control}`, ...pinned);

  const cli = cliFor(server, { CAROM_TOKEN: TOKENS.control });
  await cli.ok('set', 'n=2000', ...pinned);
  const folder = scratch(t, { 'big.json': await cli.ok('snapshot', ...pinned) });
  await cli.ok('load', join(folder, 'big.json'), ...pinned);
  const watcher = cli.start(t, 'watch', ...pinned);
  await until(() => watcher.stdout.endsWith('\n'), 'a state');
  assert.equal(JSON.parse(watcher.stdout).balls.length, 2000);
});

test('a refused link says why', async (t) => {
  const server = await guardedServer(t, { control: TOKENS.control }, ['--max-clients', 1]);
  await assertKeptOut(/TLS failed.*http:\/\//, server.url.replace('http', 'https'));
  await assertNoLink(/token.*401/, `${server.url}#token=${TOKENS.wrong}`);
  await assertNoLink(/no such table.*404/, server.url, '--table', 'absent');
  const watcher = cliFor(server).start(t, 'watch');
  await until(() => watcher.stdout, 'a state');
  await assertNoLink(/full.*503/, server.url);
});
