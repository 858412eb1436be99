// caromd --check gives start-up's verdict, and changes nothing.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bearer, tryControl } from '../support/access.js';
import { run, scratch, startServer } from '../support/programs.js';

const OK = {
  code: 0,
  signal: null,
  stdout: 'ok: caromd can start with these settings\n',
  stderr: '',
};

/** A folder with files good and bad, and two certificates with their keys. */
function workshop(t) {
  const cwd = scratch(t, {
    token: 'secret',
    spaced: 'two words',
    'typo.json': '{"prot": 1}',
    'scene.json': '{"n": -1}',
  });
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=server';
  for (const files of [
    '-out a.pem -keyout a.key -nodes',
    '-out b.pem -keyout b.key -passout pass:word',
  ])
    execFileSync('openssl', `${request} ${files}`.split(' '), { cwd, stdio: 'pipe' });
  execFileSync('openssl', 'pkey -in b.key -passin pass:word -out open.key'.split(' '), { cwd });
  for (const [folder, name] of [
    ['damaged', 'journal.sqlite'],
    ['untokened', 'token'],
  ]) {
    mkdirSync(join(cwd, folder));
    writeFileSync(join(cwd, folder, name), 'not one at all');
  }
  return cwd;
}

function listing(folder) {
  return ['.', ...readdirSync(folder)].map((name) => [name, statSync(join(folder, name)).ctimeMs]);
}

test('it refuses what start-up refuses, for the same cause', async (t) => {
  const cwd = workshop(t);
  for (const [flags, cause] of [
    ['--config typo.json', /typo.json: .*prot/],
    ['--scene scene.json', /scene.json: n must/],
    ['--scene gas --max-balls 5', /from 0 to 5, got/],
    ['--replay token', /token/],
    ['--token-file missing', /cannot read missing/],
    ['--watch-token-file spaced --token-file token', /spaced: a token must be one word/],
    ['--watch-token-file token --token-file token', /must differ/],
    ['--require-token --data-dir untokened', /untokened\/token: a token must be one word/],
    ['--tls-cert a.pem', /go together/],
    ['--tls-cert missing --tls-key a.key', /cannot read missing/],
    ['--tls-cert token --tls-key a.key', /cannot serve TLS/],
    ['--tls-cert a.pem --tls-key open.key', /cannot serve TLS.*mismatch/],
    ['--tls-cert b.pem --tls-key b.key', /cannot serve TLS.*passphrase/],
    ['--host fe80::1', /cannot listen on fe80::1/],
    ['--data-dir token/data', /token\/data: Not a directory/],
    ['--data-dir damaged', /not a Carom journal/],
  ]) {
    const args = ['--port', 0, ...flags.split(' ')];
    const checked = await run('caromd', ['--check', ...args], { cwd });
    const started = await run('caromd', args, { cwd });
    for (const { stderr } of [checked, started]) assert.match(stderr, cause);
    assert.ok([1, 2].includes(started.code), flags);
    assert.deepEqual([checked.code, checked.stdout], [started.code, ''], flags);
  }
});

test('it makes no folder and no token', async (t) => {
  const cwd = workshop(t);
  const before = listing(cwd);
  const flags = '--check --port 0 --require-token --tls-cert a.pem --tls-key a.key'.split(' ');
  for (const more of [[], ['--data-dir', 'new/data']]) {
    const env = { XDG_STATE_HOME: cwd };
    assert.deepEqual(await run('caromd', [...flags, ...more], { cwd, env }), OK);
  }
  assert.deepEqual(listing(cwd), before);
});

test('it passes beside the running server, whose token --require-token made', async (t) => {
  const data = scratch(t);
  const flags = ['--paused', '--require-token', '--data-dir', data];
  const server = await startServer(t, flags);
  const check = () => run('caromd', ['--check', '--port', server.port, ...flags]);
  assert.deepEqual(await check(), OK);
  assert.equal(await tryControl(server), 401);
  const token = readFileSync(join(data, 'token'), 'utf8').trim();
  assert.equal(await tryControl(server, bearer(token)), 200);

  await server.kill();
  const before = listing(data);
  assert.deepEqual(await check(), OK);
  assert.deepEqual(listing(data), before);
});
