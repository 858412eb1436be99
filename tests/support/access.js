// Servers with tokens, and calls to their API.
import { join } from 'node:path';
import { request } from './http.js';
import { scratch, startServer } from './programs.js';

export const TOKENS = { control: 'c0ntrol-7f3a91', watch: 'w4tch-52be07', wrong: 'wr0ng-d81c44' };

/** The header that shows `token`, if there is one. */
export function bearer(token) {
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** A paused server with a token file for each of `tokens`, whose paths are in its `files`. */
export async function guardedServer(t, tokens, args = [], options = {}) {
  const folder = scratch(t, tokens);
  const files = { control: join(folder, 'control'), watch: join(folder, 'watch') };
  const flags = [
    ...(tokens.control ? ['--token-file', files.control] : []),
    ...(tokens.watch ? ['--watch-token-file', files.watch] : []),
  ];
  return Object.assign(await startServer(t, ['--paused', ...flags, ...args], options), { files });
}

/** Sends `body` as JSON, and gives the response with its own in `json`. */
export async function call(server, method, path, body, headers = {}) {
  const response = await request(server, path, { method, headers, body: JSON.stringify(body) });
  return { ...response, json: JSON.parse(response.text) };
}

/** The status of a command that takes the control role, and changes nothing on a paused table. */
export async function tryControl(server, headers) {
  return (await call(server, 'POST', '/api/command', { cmd: 'pause' }, headers)).status;
}

/** The token in the link that invites players to `table`. */
export async function playToken(server, table = 'main', control = TOKENS.control) {
  const path = `/api/join?role=play&table=${table}`;
  const { json } = await call(server, 'GET', path, undefined, bearer(control));
  return json.link.split('#token=')[1];
}
