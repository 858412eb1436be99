// Bare sockets to a server on loopback, for clients that misbehave.
import { once } from 'node:events';
import { connect } from 'node:net';
import { defer } from './programs.js';

/** A socket that has sent `text`, and reads nothing until it is resumed. */
export function bareSocket(server, text = '') {
  const socket = connect({ host: '127.0.0.1', port: server.port });
  socket.on('error', () => {}); // A close follows.
  if (text.length > 0) socket.write(text);
  return socket;
}

/** The same, connected, for the length of test `t`. */
export async function openSocket(t, server, text) {
  const socket = bareSocket(server, text);
  defer(t, () => socket.destroy());
  await once(socket, 'connect');
  return socket;
}

export function requestHead(method, path, headers = {}) {
  const lines = Object.entries({ Host: 'localhost', ...headers }).map(([k, v]) => `${k}: ${v}\r\n`);
  return `${method} ${path} HTTP/1.1\r\n${lines.join('')}\r\n`;
}

export function upgradeHead(query = '', headers = {}) {
  return requestHead('GET', `/ws${query}`, {
    Connection: 'Upgrade',
    Upgrade: 'websocket',
    'Sec-WebSocket-Version': '13',
    'Sec-WebSocket-Key': 'AAAAAAAAAAAAAAAAAAAAAA==',
    ...headers,
  });
}

/** A WebSocket frame of under 64 KB, with a mask of zeros. */
export function frame(payload, { opcode = 1, fin = true } = {}) {
  const bytes = Buffer.from(payload);
  const { length } = bytes;
  const size = length < 126 ? [0x80 | length] : [0x80 | 126, length >> 8, length & 255];
  return Buffer.concat([Buffer.of((fin ? 0x80 : 0) | opcode, ...size, 0, 0, 0, 0), bytes]);
}
