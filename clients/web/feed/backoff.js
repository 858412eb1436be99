// How long to wait before connecting again.

const MIN_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 5000;

/**
 * The wait doubles up to a ceiling. Half of it is random, so that a room full of viewers does not
 * return to a restarted server all at once.
 * @param {number} failures Attempts that have failed since the last good connection.
 * @param {number} random From 0 to 1.
 */
export function backoffMs(failures, random) {
  return (Math.min(MAX_BACKOFF_MS, MIN_BACKOFF_MS * 2 ** failures) * (1 + random)) / 2;
}
