// Publishes one ready-made message with Bun. Usage: bun bun.js BYTES HZ
/* global Bun */
const [bytes, hz] = process.argv.slice(2).map(Number);
const message = Buffer.alloc(bytes, 'x').toString();

const server = Bun.serve({
  hostname: '127.0.0.1',
  port: 0,
  fetch: (request) => void server.upgrade(request),
  websocket: { open: (socket) => socket.subscribe('states'), message() {} },
});
setInterval(() => server.publish('states', message), 1000 / hz);
console.log(String(server.port));
