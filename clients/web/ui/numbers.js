// Numbers as people type and read them.

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const MAYBE_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;

/**
 * Reads a typed number. A decimal comma is taken where it cannot be a thousands separator, since
 * some phones' keypads have no point. Ranges are the server's business.
 * @param {string} typed
 * @param {{whole?: boolean}} [options] For a count, where "1.000" too may mean a thousand.
 * @returns {{value: number} | {problem: string}}
 */
export function parseNumber(typed, { whole = false } = {}) {
  const text = typed.trim();
  const pointed = text.replace(',', '.');
  if (!DECIMAL.test(pointed)) return { problem: `“${text}” is not a number` };
  if (MAYBE_THOUSANDS.test(whole ? text.replace('.', ',') : text)) {
    const [large, small] = [text.replace(/[.,]/, ''), Number(pointed)];
    return { problem: `“${text}” could mean ${large} or ${small}; type the one you want` };
  }
  const value = Number(pointed);
  // JSON has no infinity: it would go as null, which unsets a key.
  return Number.isFinite(value) ? { value } : { problem: `“${text}” is too large` };
}

/**
 * Six significant digits with the zeros kept, so that a changing figure holds still.
 * @param {number} value
 */
export function formatMeasure(value) {
  if (value === 0) return '0';
  return value >= 1e-3 && value < 999_999.5 ? value.toPrecision(6) : value.toExponential(3);
}

/**
 * A time, to as many decimals as it takes to see one tick pass.
 * @param {number} t
 * @param {number} dt
 */
export function formatTime(t, dt) {
  const decimals = Math.max(2, Math.ceil(-Math.log10(dt) - 1e-9));
  return decimals > 6 || t >= 1e7 ? formatMeasure(t) : t.toFixed(decimals);
}
