// The habits of other people's clients. Foreign names appear only in headers: all traffic goes to
// loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import WebSocket from 'ws';
import { call } from '../support/api.js';
import { Client, connect } from '../support/client.js';
import { request, upgrade } from '../support/http.js';
import { defer, startServer } from '../support/programs.js';
import { until } from '../support/wait.js';

const SMALL = ['--paused', '--set', 'n=2'];

test('a client that offers subprotocols has one confirmed, and works', async (t) => {
  const server = await startServer(t, SMALL);
  const clients = [];
  for (const [offer, confirmed] of [
    [['arduino'], 'arduino'],
    [['v1.json.example-2', 'chat'], 'v1.json.example-2'],
    [['chat', 'carom'], 'carom'],
    [['x'.repeat(62)], 'x'.repeat(62)],
    [[], ''],
  ]) {
    // The `ws` package fails the handshake unless one of its offers is echoed.
    const socket = new WebSocket(`ws://127.0.0.1:${server.port}/ws`, offer);
    clients.push(new Client(socket));
    defer(t, () => socket.terminate());
    await once(socket, 'open');
    assert.equal(socket.protocol, confirmed);
  }
  for (const [i, client] of clients.entries())
    assert.equal((await client.must('step')).tick, i + 1);
});

test('a handshake that cannot be accepted is told why', async (t) => {
  const server = await startServer(t, SMALL);
  for (const headers of [
    ...['13', 'x'.repeat(63), `${'chat, '.repeat(21)}a`, 'x'.repeat(600)].map((offer) => ({
      'Sec-WebSocket-Protocol': offer,
    })),
    { 'Sec-WebSocket-Key': '' },
    { Connection: 'keep-alive' },
  ]) {
    const { status, text } = await upgrade(server, headers);
    assert.equal(status, 400);
    assert.match(JSON.parse(text).error.message, new RegExp(Object.keys(headers)[0]));
  }
});

test('the advice to a foreign origin works, and the log names the Host', async (t) => {
  const origins = ['file://', 'null', 'capacitor://localhost'];
  const strict = await startServer(t, SMALL);
  for (const Origin of origins) {
    const { status, text } = await upgrade(strict, { Origin });
    assert.equal(status, 403);
    assert.match(text, /--allow-origin/);
    const server = await startServer(t, [...SMALL, '--allow-origin', Origin]);
    for (const other of origins) {
      const expected = other === Origin ? 101 : 403;
      assert.equal((await upgrade(server, { Origin: other })).status, expected, other);
    }
    const client = await connect(t, server, '', { origin: Origin });
    // Any site can send "null", so being on this machine does not give it control.
    assert.equal((await client.sees('hello')).role, Origin === 'null' ? 'watch' : 'control');
  }
  assert.doesNotMatch((await upgrade(strict, { Origin: 'localhost' })).text, /--allow-origin/);
  const line = `the Origin "file://" is foreign to the Host "127.0.0.1:${strict.port}"`;
  await until(() => strict.stderr.includes(line), 'a log line');
});

test('a cache-buster is passed over, and a misspelt parameter is not', async (t) => {
  const server = await startServer(t, SMALL);
  const busters = '_=123&_=4&t=1&ts=1&v=2&cb=x&nocache&cache=0&rand=0.5&time=1&1700000000';
  assert.equal((await upgrade(server, {}, `/ws?${busters}`)).status, 101);
  for (const path of ['/', '/healthz', '/metrics', '/api/state', '/api/tables', '/api/join'])
    assert.equal((await request(server, `${path}?${busters}`)).status, 200, path);
  assert.equal((await call(server, 'PUT', `/api/tables/other?${busters}`)).status, 201);
  const { json } = await call(server, 'GET', `/api/history?_=1&table=other&${busters}`);
  assert.equal(json.table, 'other');
  for (const [typed, meant] of Object.entries({ tabel: 'table', Hz: 'hz', type: 'types' })) {
    const { status, json } = await call(server, 'GET', `/api/state?_=1&${typed}=1`);
    assert.equal(status, 400);
    assert.match(json.error.message, new RegExp(`did you mean "${meant}"`));
  }
});

test('a text message that is not UTF-8 closes the WebSocket with 1007', async (t) => {
  const server = await startServer(t, SMALL);
  for (const text of ['{"cmd":"step","id":"\xff"}', '{"cmd":"step"}\xc3', '\xed\xa0\x80']) {
    const client = await connect(t, server);
    client.socket.send(Buffer.from(text, 'latin1'), { binary: false });
    assert.equal((await until(() => client.closed, 'a close')).code, 1007);
  }
  const client = await connect(t, server);
  const bytes = Buffer.from('{"cmd":"step","id":"é"}');
  client.socket.send(bytes.subarray(0, -3), { binary: false, fin: false });
  client.socket.send(bytes.subarray(-3), { binary: false });
  const { id, tick } = await client.reply();
  assert.deepEqual({ id, tick }, { id: 'é', tick: 1 });
});
