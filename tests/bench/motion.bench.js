// The bytes of the motion feed against those of the state feed, on one running table.
// Usage: ./run bench motion [SECONDS]
import { setTimeout as sleep } from 'node:timers/promises';
import { printRow, withScope } from '../support/bench.js';
import { connect } from '../support/client.js';
import { startServer } from '../support/programs.js';

const SECONDS = Number(process.argv[2] ?? 10);
const MIN_RATIO = 8;

/** Counts what a feed sends from now on. */
async function meter(scope, server, feed) {
  const client = await connect(scope, server, `?feed=${feed}`);
  await client.sees(feed);
  const count = { bytes: 0 };
  client.socket.removeAllListeners('message').on('message', (data) => (count.bytes += data.length));
  return { client, count };
}

async function measure(scope, balls) {
  const server = await startServer(scope, ['--paused', '--set', `n=${balls}`]);
  const meters = [await meter(scope, server, 'state'), await meter(scope, server, 'motion')];
  meters[0].client.socket.send('{"cmd":"start"}');
  await sleep(SECONDS * 1000);
  return meters.map(({ count }) => count.bytes / SECONDS / 1000);
}

console.log(`classic, ${SECONDS} s a row, in kB a second`);
printRow('balls', 'state', 'motion', 'ratio');
for (const balls of [10, 1000]) {
  const [state, motion] = await withScope((scope) => measure(scope, balls));
  printRow(balls, ...[state, motion, state / motion].map((value) => value.toFixed(1)));
  if (!(state / motion >= MIN_RATIO)) {
    console.error(`that is more than 1/${MIN_RATIO} of the state feed`);
    process.exitCode = 1;
  }
}
