// The distribution of speeds, and what Maxwell expects of it in two dimensions.

/** More kinds of mass than this are stood for by evenly spaced quantiles. */
const MAX_MASS_CLASSES = 128;

/** @typedef {{mass: number, share: number}[]} MassDistribution */

/**
 * @param {{mass: number}[]} balls
 * @returns {MassDistribution}
 */
export function massDistribution(balls) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const { mass } of balls) counts.set(mass, (counts.get(mass) ?? 0) + 1);
  if (counts.size <= MAX_MASS_CLASSES)
    return Array.from(counts, ([mass, count]) => ({ mass, share: count / balls.length }));
  const sorted = Float64Array.from(balls, ({ mass }) => mass).sort();
  return Array.from({ length: MAX_MASS_CLASSES }, (_, i) => ({
    mass: sorted[Math.floor(((i + 0.5) * sorted.length) / MAX_MASS_CLASSES)],
    share: 1 / MAX_MASS_CLASSES,
  }));
}

/**
 * The share of balls per unit of speed. In equilibrium all masses have one temperature.
 * @param {MassDistribution} masses
 * @param {number} kT The mean energy of a ball; above 0.
 * @param {number} speed
 */
export function maxwellDensity(masses, kT, speed) {
  let density = 0;
  for (const { mass, share } of masses)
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
