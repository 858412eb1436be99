import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bearer, guardedServer } from '../support/access.js';
import { connect } from '../support/client.js';
import { cloth, openViewer } from '../support/desktop.js';
import { request } from '../support/http.js';
import { BIN, scratch, startServer } from '../support/programs.js';

const BUILT = { skip: !existsSync(join(BIN, 'carom-view')) && 'carom-view was not built' };
const TOKENS = { control: 'control-secret-0123456789', watch: 'watch-secret-0123456789' };
const TABLE_PICKER = [90, 35];
const FIRST_TABLE = [90, 82];

const startButton = (r, g, b) => r === 0x4c && g === 0xc3 && b === 0x8a;

test(
  'it controls over TLS with a token, and only watches once that is changed',
  BUILT,
  async (t) => {
    const folder = scratch(t, TOKENS);
    const [token, cert, key] = ['control', 'cert', 'key'].map((name) => join(folder, name));
    const make = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test';
    const rest = ['-addext', 'subjectAltName=IP:127.0.0.1', '-out', cert, '-keyout', key];
    execFileSync('openssl', [...make.split(' '), ...rest], { stdio: 'ignore' });
    const server = await startServer(t, [
      '--token-file',
      token,
      '--tls-cert',
      cert,
      '--tls-key',
      key,
    ]);
    const viewer = await openViewer(t, server.url, {
      args: ['--token-file', token, '--ca-file', cert],
    });
    await viewer.says(/Running$/);
    await viewer.press('space');
    await viewer.says(/Paused$/);
    await viewer.shows((picture) => picture.find(startButton).count > 1000);
    writeFileSync(token, 'another-secret-0123456789');
    server.child.kill('SIGHUP');
    await viewer.says(/Paused \(watching\)$/);
    await viewer.shows((picture) => picture.find(startButton).count === 0);
  },
);

test('a private server is named as such, and its watcher picks tables', BUILT, async (t) => {
  const folder = scratch(t, TOKENS);
  const files = [
    '--token-file',
    join(folder, 'control'),
    '--watch-token-file',
    join(folder, 'watch'),
  ];
  const server = await startServer(t, ['--paused', ...files]);
  const stranger = await openViewer(t, server.url);
  await stranger.says(/Token needed: .*--token-file/);

  const headers = { Authorization: `Bearer ${TOKENS.control}` };
  const made = await request(server, '/api/tables/lab', {
    method: 'PUT',
    headers,
    body: '{"name":"other"}',
  });
  assert.equal(made.status, 201);
  const viewer = await openViewer(t, server.url, {
    args: ['--table', 'absent'],
    variables: { CAROM_TOKEN: TOKENS.watch },
  });
  await viewer.says(/\[absent\] Disconnected: there is no such table/);
  await viewer.press('t', 'Return');
  await viewer.says(/\[main\] classic - Paused \(watching\)$/);
  await viewer.click(TABLE_PICKER);
  await viewer.click(FIRST_TABLE);
  await viewer.says(/\[lab\] other/);
  await request(server, '/api/tables/lab', { method: 'DELETE', headers });
  await viewer.says(/\[lab\] Disconnected: .*table/);
});

test('a tile draws cues, says that its token is refused, and reads a new one', BUILT, async (t) => {
  const server = await guardedServer(t, TOKENS, ['--scene', 'nine-ball-rack']);
  const own = join(scratch(t, { token: TOKENS.watch }), 'token');
  const viewer = await openViewer(t, server.url, {
    size: '640x400',
    args: ['--wall', '1x1', '--token-file', own],
  });
  await viewer.says(/Paused/);

  const shaft = (r, g, b) => r === 0xe6 && g === 0xc5 && b === 0x90;
  const player = await connect(t, server, '', { headers: bearer(TOKENS.control) });
  await player.must('aim', { ball: 0, aim: 90, speed: 1 });
  await viewer.shows((picture) => picture.find(shaft).height > 80 && picture.find(shaft).top > 180);
  await player.must('aim');
  await viewer.shows((picture) => picture.find(shaft).count < 10);

  writeFileSync(server.files.watch, 'another-secret-0123456789');
  server.child.kill('SIGHUP');
  await viewer.says(/Token needed: the server does not accept the token/);
  await viewer.shows((picture) => picture.find(cloth).count === 0);
  writeFileSync(own, 'another-secret-0123456789');
  await viewer.says(/Paused/);
  await viewer.shows((picture) => picture.find(cloth).count > 0);
});
