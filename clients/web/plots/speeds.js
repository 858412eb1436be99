// The distribution of speeds, and what Maxwell expects of it in two dimensions.

/** More kinds of mass than this are stood for by evenly spaced quantiles. */
const MAX_KINDS = 128;

/** @typedef {{mass: number, share: number}[]} Mixture */

/**
 * @param {{mass: number}[]} balls
 * @returns {Mixture}
 */
export function mixtureOf(balls) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const { mass } of balls) counts.set(mass, (counts.get(mass) ?? 0) + 1);
  if (counts.size <= MAX_KINDS)
    return Array.from(counts, ([mass, count]) => ({ mass, share: count / balls.length }));
  const masses = Float64Array.from(balls, ({ mass }) => mass).sort();
  return Array.from({ length: MAX_KINDS }, (_, i) => ({
    mass: masses[Math.floor(((i + 0.5) * masses.length) / MAX_KINDS)],
    share: 1 / MAX_KINDS,
  }));
}

/**
 * The share of balls per unit of speed. In equilibrium all masses have one temperature.
 * @param {Mixture} mixture
 * @param {number} kT The mean energy of a ball; above 0.
 * @param {number} speed
 */
export function maxwell(mixture, kT, speed) {
  let density = 0;
  for (const { mass, share } of mixture)
    density += ((share * mass * speed) / kT) * Math.exp((-mass * speed * speed) / (2 * kT));
  return density;
}

/**
 * The share of balls in each of `bins` equal ranges from 0 to `top`. A faster ball is in none.
 * @param {{vx: number, vy: number}[]} balls
 * @param {number} top
 * @param {number} bins
 */
export function histogram(balls, top, bins) {
  const counts = new Array(bins).fill(0);
  for (const { vx, vy } of balls) {
    const bin = Math.floor((Math.sqrt(vx * vx + vy * vy) / top) * bins);
    if (bin < bins) counts[bin]++;
  }
  return counts.map((count) => count / (balls.length || 1));
}

/**
 * The root-mean-square speed, or 0 for no balls.
 * @param {{vx: number, vy: number}[]} balls
 */
export function rmsSpeed(balls) {
  let sum = 0;
  for (const { vx, vy } of balls) sum += vx * vx + vy * vy;
  return Math.sqrt(sum / (balls.length || 1));
}
