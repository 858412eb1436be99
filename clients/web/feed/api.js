// What the page asks of the server over HTTP.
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
  // The referrer tells the server by what address it was reached. It never holds a fragment.
  const referrerPolicy = 'same-origin';
  return fetch(resolveUrl(location.href, path), {
    headers,
    signal,
    referrerPolicy,
    cache: 'no-store',
  });
}

/**
 * What a WebSocket cannot tell a page: that the table is missing, or how much is on its way.
 * @param {string} token
 * @returns {Promise<{missing?: boolean, balls?: number}>} Empty if the server does not say.
 */
export async function probeTable(token) {
  try {
    const response = await get('api/scene?balls=none', token, AbortSignal.timeout(TIMEOUT_MS));
    // A wrong token must not hide what anyone may know.
    if (response.status === 401 && token) return await probeTable('');
    const { n, error } = await response.json();
    // A name that no table could have is a 400. A proxy's own 404 carries no error of ours.
    return { balls: n, missing: Boolean(error) && [400, 404].includes(response.status) };
  } catch {
    return {};
  }
}

/**
 * An edge's answer to `time`.
 * @returns {Promise<Reply>}
 */
export async function fetchEdgeTime() {
  return (await requireOk(await get('api/time', '', AbortSignal.timeout(TIMEOUT_MS)))).json();
}

/**
 * The present state as a scene. Rejects with the server's words.
 * @param {string} token
 */
export async function fetchSnapshot(token) {
  return (await requireOk(await get('api/snapshot', token))).blob();
}

/** @typedef {{link: string, local: boolean, modules: string[]}} Invitation */

/**
 * The watch link and its QR code. Rejects with the server's words.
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
 * The seqs that can be rewound to.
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
 * A past state without its balls: the first line of the log from there on.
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
 * Hangs up on the rest.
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
