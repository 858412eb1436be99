// How long to wait before connecting again.

const FIRST_MS = 250;
const LONGEST_MS = 5000;

/**
 * The wait doubles up to a ceiling. Half of it is random, so that a room full of viewers does not
 * return to a restarted server all at once.
 * @param {number} failures Attempts that have failed since the last good connection.
 * @param {number} chance From 0 to 1.
 */
export function backoffMs(failures, chance) {
  return (Math.min(LONGEST_MS, FIRST_MS * 2 ** failures) * (1 + chance)) / 2;
}
