// Rounds the ends of an axis, and formats its labels.

/**
 * Returns the smallest round number that is at least `value`, so that an axis seldom changes.
 * Returns 1 unless `value` is positive and finite.
 * @param {number} value
 */
export function roundUp(value) {
  if (!(value > 0 && value < Infinity)) return 1;
  const [mantissa, exponent] = value.toExponential(9).split('e');
  const step = [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8].find((step) => step >= Number(mantissa)) ?? 10;
  return Number(`${step}e${exponent}`);
}

/**
 * Widens a range to round ends. Each end moves by less than a quarter of the range's length.
 * @param {number} from
 * @param {number} to Must be greater than `from`.
 */
export function roundSpan(from, to) {
  const [mantissa, exponent] = ((to - from) / 10).toExponential(9).split('e');
  const step = Number(`${[1, 2, 5].find((step) => step >= Number(mantissa)) ?? 10}e${exponent}`);
  return { from: Math.floor(from / step) * step, to: Math.ceil(to / step) * step };
}

/**
 * @param {number} value
 * @param {number} [digits]
 */
export function formatShort(value, digits = 3) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  const plain = size === 0 || (size >= 1e-3 && size < 1e6);
  return plain ? String(rounded) : rounded.toExponential().replace('+', '');
}
