// Reading the CSV that Carom writes, in which no cell is quoted.
import assert from 'node:assert/strict';

/** The cells of a CSV as text, by column. */
export function columns(text) {
  const [names, ...rows] = text
    .split('\n')
    .slice(0, -1)
    .map((line) => line.split(','));
  return Object.fromEntries(names.map((name, i) => [name, rows.map((row) => row[i])]));
}

export const numbers = (cells) => cells.map((cell) => (cell === '' ? null : Number(cell)));

export function assertAllNear(actual, expected) {
  assert.equal(actual.length, expected.length);
  for (const [i, value] of expected.entries())
    assert.ok(Math.abs(actual[i] - value) <= 1e-9 * value, `${actual} is not near ${expected}`);
}
