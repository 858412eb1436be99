// A crowd of clients that come, go, stall and send rubbish. To cost little they are bare sockets,
// which count what they are sent and parse none of it.
import { setTimeout as pause } from 'node:timers/promises';
import { bearer, TOKENS } from './access.js';
import { dice, pick } from './random.js';
import { bareSocket, frame, requestHead, upgradeHead } from './sockets.js';

const LONGEST_VISIT_MS = 20_000;
const BOSS = bearer(TOKENS.control);
const FEEDS = ['?feed=state', '?feed=motion', '?table=side', '?table=side&feed=motion'];
const LOGS = ['?feed=log&every=60', '?feed=log&table=side&every=30&balls=none'];
const PAGES = [
  '/',
  '/healthz',
  '/metrics',
  '/api/state',
  '/api/snapshot?table=side',
  '/api/history',
];
const BAD_COMMANDS = ['{', '[]', '{"cmd":"puase"}', '{"cmd":"set","n":-1}', '['.repeat(20_000)];

/** A query that few others share: a rate near `hz`, and a choice of feed and filters. */
function ownQuery(roll, hz, feeds = ['feed=state', 'feed=state&balls=none']) {
  const table = pick(roll, ['main', 'main', 'main', 'side', 'behind']);
  // The states of the larger tables would cost the crowd more than the server.
  const feed = table === 'main' ? pick(roll, feeds) : 'feed=state&balls=none';
  const filter = pick(roll, ['', '', '&types=state,motion,heartbeat', '&types=hello,state,motion']);
  return `?table=${table}&${feed}&hz=${(hz * (500 + roll(1000))) / 1000}${filter}`;
}

const noise = (roll) => Buffer.from(Array.from({ length: 1 + roll(300) }, () => roll(256)));
const feedHead = (query) => requestHead('GET', `/api/feed${query}`);
const eitherHead = (roll, query) => pick(roll, [upgradeHead, feedHead])(query);
const postHead = (length) =>
  requestHead('POST', '/api/command?table=side', { 'Content-Length': length, ...BOSS });

function badRequest(roll) {
  const body = pick(roll, BAD_COMMANDS);
  return pick(roll, [
    noise(roll),
    postHead(body.length) + body,
    `${postHead(1e12)}{`,
    `${requestHead('POST', '/api/command', { 'Transfer-Encoding': 'chunked' })}zz\r\n`,
    requestHead('GET', '/../%00'),
    requestHead('GET', '/', { Cookie: 'x'.repeat(20_000) }),
    upgradeHead('?feed=nonsense'),
  ]);
}

function badFrame(roll) {
  return pick(roll, [
    frame(pick(roll, BAD_COMMANDS)),
    frame(pick(roll, BAD_COMMANDS), { fin: false }),
    frame(noise(roll), { opcode: 2 }),
    frame('{"cmd":"sync"}'),
    noise(roll),
  ]);
}

/**
 * `share` is in thousandths. `first` is sent at once, and `more` each second. One that is
 * `entitled` must be served until it leaves.
 */
const KINDS = {
  motion: {
    share: 350,
    entitled: true,
    first: (roll) => upgradeHead(ownQuery(roll, 1, ['feed=motion'])),
  },
  thinned: { share: 250, entitled: true, first: (roll) => upgradeHead(ownQuery(roll, 0.5)) },
  http: { share: 100, entitled: true, first: (roll) => feedHead(ownQuery(roll, 0.5)) },
  eager: { share: 5, entitled: true, first: (roll) => eitherHead(roll, pick(roll, FEEDS)) },
  logger: { share: 5, first: (roll) => eitherHead(roll, pick(roll, LOGS)) },
  stalled: { share: 50, stalls: true, first: (roll) => eitherHead(roll, pick(roll, FEEDS)) },
  stalledLogger: { share: 5, stalls: true, first: () => upgradeHead('?feed=log&table=side') },
  request: { share: 55, first: (roll) => requestHead('GET', pick(roll, PAGES)) },
  unfinished: {
    share: 60,
    first: (roll) => pick(roll, ['', 'GET /', postHead(99)]),
    more: () => 'a',
  },
  badRequest: { share: 60, first: badRequest },
  badFrames: {
    share: 60,
    first: (roll) => upgradeHead('?table=side&hz=0.1&balls=none', pick(roll, [{}, BOSS])),
    more: badFrame,
  },
};
const LOTS = Object.entries(KINDS).flatMap(([name, { share }]) => Array(share).fill(name));

/** Stays for a while, unless the server closes first. */
async function visit(server, name, roll, tally, signal) {
  const { first, more, stalls, entitled } = KINDS[name];
  const socket = bareSocket(server, first(roll));
  let answer = '';
  if (!stalls) {
    socket.on('data', (bytes) => {
      answer ||= bytes.toString('latin1', 0, 12);
      tally.bytes += bytes.length;
    });
  }
  const chatter = more && setInterval(() => socket.write(more(roll)), 1000);
  const stay = 2000 + roll(LONGEST_VISIT_MS - 2000);
  const closedOn = await new Promise((done) => {
    const timer = setTimeout(() => done(false), stay);
    socket.on('close', () => (clearTimeout(timer), done(true)));
    tally.sockets.add(socket);
  });
  clearInterval(chatter);
  tally.sockets.delete(socket);
  tally.visits[name] = (tally.visits[name] ?? 0) + 1;
  if (entitled && !signal.aborted && (closedOn || !/ (101|200)$/.test(answer)))
    tally.wronged.push(`${name}: "${answer}"${closedOn ? ', then closed' : ''}`);
  if (roll(2) && !socket.destroyed && !socket.connecting) socket.resetAndDestroy();
  socket.destroy();
  if (closedOn && !signal.aborted) await pause(roll(1000));
}

/**
 * Sets `size` clients going on a server that has the control token and tables `side` and `behind`. Each that
 * leaves is replaced. `disperse()` ends it.
 */
export function gatherCrowd(server, size) {
  const tally = { visits: {}, bytes: 0, wronged: [], sockets: new Set() };
  const ending = new AbortController();
  const seeds = dice(1);
  const places = Array.from({ length: size }, async () => {
    const roll = dice(seeds(2 ** 32) ^ 0x5bd1e995);
    await pause(roll(2000));
    while (!ending.signal.aborted)
      await visit(server, pick(roll, LOTS), roll, tally, ending.signal);
  });
  const disperse = () => {
    ending.abort();
    for (const socket of tally.sockets) socket.destroy();
    return Promise.all(places);
  };
  return { tally, disperse };
}
