// Readers of an HTTP feed that leave while there is nothing to send them.
import { once } from 'node:events';
import { connect } from 'node:net';
import { test } from 'node:test';
import { read } from '../support/api.js';
import { defer, startServer } from '../support/programs.js';
import { until } from '../support/wait.js';

test('a silent feed lets go of a reader that hangs up or talks', async (t) => {
  const server = await startServer(t, ['--paused']);
  const subscribers = async () => (await read(server, '/api/tables')).tables[0].subscribers;
  for (const leave of [(socket) => socket.end(), (socket) => socket.write('more')]) {
    const socket = connect(server.port, '127.0.0.1').on('error', () => {});
    defer(t, () => socket.destroy());
    socket.write('GET /api/feed?types=state HTTP/1.1\r\nHost: localhost\r\n\r\n');
    await once(socket, 'data');
    await until(async () => (await subscribers()) === 1, 'the reader to be counted');
    leave(socket);
    await until(async () => (await subscribers()) === 0, 'its seat to be freed');
  }
});
