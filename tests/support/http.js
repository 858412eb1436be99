// Plain HTTP, with full control of the path and the headers, which fetch() does not give.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { request as send } from 'node:http';
import { DEADLINE_MS } from './wait.js';

/** Gives {status, headers, bytes, text}. An accepted upgrade gives only its status, 101. */
export function request(server, path, { body, ...options } = {}) {
  assert.ok(
    options.port ?? server.port,
    'a request needs the port of a server that the test started',
  );
  return new Promise((done, fail) => {
    const signal = AbortSignal.timeout(DEADLINE_MS);
    send({ host: '127.0.0.1', port: server.port, path, agent: false, signal, ...options })
      .on('error', fail)
      .on('upgrade', (response, socket) => {
        socket.destroy();
        done({ status: response.statusCode });
      })
      .on('response', (response) => {
        const { statusCode: status, headers } = response;
        response.toArray().then((chunks) => {
          const bytes = Buffer.concat(chunks);
          done({ status, headers, bytes, text: String(bytes) });
        }, fail);
      })
      .end(body);
  });
}

/** Asks for a WebSocket, to see the answer. */
export function upgrade(server, headers = {}, path = '/ws') {
  return request(server, path, {
    headers: {
      Connection: 'Upgrade',
      Upgrade: 'websocket',
      'Sec-WebSocket-Version': '13',
      'Sec-WebSocket-Key': randomBytes(16).toString('base64'),
      ...headers,
    },
  });
}
