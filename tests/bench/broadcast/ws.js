// Sends one ready-made message with Node's ws. Usage: node ws.js BYTES HZ
import { WebSocketServer } from 'ws';

const [bytes, hz] = process.argv.slice(2).map(Number);
const message = Buffer.alloc(bytes, 'x');

const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
server.on('listening', () => console.log(String(server.address().port)));
server.on('connection', (socket) => socket.on('error', () => socket.terminate()));
setInterval(() => {
  for (const socket of server.clients) socket.send(message, { binary: false });
}, 1000 / hz);
