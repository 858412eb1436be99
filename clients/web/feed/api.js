// The page's HTTP requests to the server.
/** @import { Range } from './history.js' */
/** @import { Reply, State } from './messages.js' */
import { resolveUrl } from './urls.js';

const TIMEOUT_MS = 5000;

/**
 * @param {string} path
 * @param {string} token
 * @param {AbortSignal} [signal]
 */
function get(path, token, signal) {
  const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
  // The referrer tells the server the address by which it was reached. A referrer never includes
  // the fragment, where a token may be.
  const referrerPolicy = 'same-origin';
  return fetch(resolveUrl(location.href, path), {
    headers,
    signal,
    referrerPolicy,
    cache: 'no-store',
  });
}

/**
 * Finds out two things that a WebSocket cannot tell a page: whether the table is missing, and how
 * many balls it has, which shows how long its messages are.
 * @param {string} token
 * @returns {Promise<{missing?: boolean, balls?: number}>} Empty if the server does not say.
 */
export async function probeTable(token) {
  try {
    const response = await get('api/scene?balls=none', token, AbortSignal.timeout(TIMEOUT_MS));
    // A wrong token is refused even where no token is needed, so the request is repeated without
    // it.
    if (response.status === 401 && token) return await probeTable('');
    const { n, error } = await response.json();
    // An invalid table name gives 400. A 404 from a proxy has no `error`, and says nothing about
    // the table.
    return { balls: n, missing: Boolean(error) && [400, 404].includes(response.status) };
  } catch {
    return {};
  }
}

/**
 * Fetches the reply to `time` from a cluster's edge.
 * @returns {Promise<Reply>}
 */
export async function fetchEdgeTime() {
  return (await requireOk(await get('api/time', '', AbortSignal.timeout(TIMEOUT_MS)))).json();
}

/**
 * Fetches the current state as a scene. Rejects with the server's error message.
 * @param {string} token
 */
export async function fetchSnapshot(token) {
  return (await requireOk(await get('api/snapshot', token))).blob();
}

/** @typedef {{link: string, local: boolean, modules: string[]}} Invitation */

/**
 * Fetches the watch link and its QR code. Rejects with the server's error message.
 * @param {string} token
 * @returns {Promise<Invitation>}
 */
export async function fetchInvitation(token) {
  return (await requireOk(await get('api/join', token, AbortSignal.timeout(TIMEOUT_MS)))).json();
}

/** @param {Response} response */
async function requireOk(response) {
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error?.message ?? `the server answered ${response.status}`);
}

/**
 * Fetches the range of seqs that the table can be rewound to.
 * @param {string} token
 * @returns {Promise<Range | undefined>} Undefined if the server does not say.
 */
export async function fetchHistory(token) {
  try {
    const response = await get('api/history', token, AbortSignal.timeout(TIMEOUT_MS));
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Fetches a past state without its balls, by reading the first line of the log feed from that seq.
 * @param {string} token
 * @param {number} seq
 * @returns {Promise<State | undefined>} Undefined if it has expired, or the server does not say.
 */
export async function fetchPastState(token, seq) {
  const path = `api/feed?feed=log&after=${seq - 1}&types=state&balls=none`;
  try {
    const { body } = await get(path, token, AbortSignal.timeout(TIMEOUT_MS));
    const state = body && JSON.parse(await firstLine(body));
    return state?.seq === seq ? state : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Reads the first line of a stream, and cancels the rest.
 * @param {ReadableStream} body
 */
async function firstLine(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  while (!text.includes('\n')) {
    const { done, value } = await reader.read();
    if (done) break;
    text += value;
  }
  await reader.cancel();
  return text.split('\n', 1)[0];
}
