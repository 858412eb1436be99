// Many watchers at once, on bare sockets that read all they are sent and parse none of it.
import { connect } from 'node:net';
import { defer } from './programs.js';
import { frame, upgradeHead } from './sockets.js';

const SCRAP = Buffer.alloc(1 << 20);

/** Connects one watcher for each of `queries`. Each counts the `bytes` that it has read. */
export function gatherWatchers(t, server, queries, headers = {}) {
  return queries.map((query) => {
    const watcher = { bytes: 0 };
    const onread = { buffer: SCRAP, callback: (size) => void (watcher.bytes += size) };
    watcher.socket = connect({ host: '127.0.0.1', port: server.port, onread });
    watcher.socket.on('error', () => {}).write(upgradeHead(query, headers));
    defer(t, () => watcher.socket.destroy());
    return watcher;
  });
}

/** Has each of `watchers` send `sync` every `periodMs`, once it is connected. */
export function repeatSync(t, watchers, periodMs) {
  const sync = frame('{"cmd":"sync"}');
  const timer = setInterval(() => {
    for (const { bytes, socket } of watchers) if (bytes > 0) socket.write(sync);
  }, periodMs);
  defer(t, () => clearInterval(timer));
}

/** The queries of `count` motion feeds whose rates all differ, from 1 to 31 a second. */
export function differentRates(count) {
  return Array.from({ length: count }, (_, i) => `?feed=motion&hz=${1 + (30 * i) / count}`);
}
