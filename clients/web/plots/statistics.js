// The statistics behind the plots: the histogram of speeds, the Maxwell distribution in two
// dimensions, and the time series of energy and pressure.
/** @import { State } from '../feed/messages.js' */

/** If there are more distinct masses than this, evenly spaced quantiles represent them. */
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
 * Returns the Maxwell distribution's probability density at `speed`, averaged over the masses. In
 * equilibrium all masses have the same temperature.
 * @param {MassDistribution} masses
 * @param {number} kT The mean energy of a ball, which must be above 0.
 * @param {number} speed
 */
export function maxwellDensity(masses, kT, speed) {
  let density = 0;
  for (const { mass, share } of masses)
    density += ((share * mass * speed) / kT) * Math.exp((-mass * speed * speed) / (2 * kT));
  return density;
}

/**
 * Returns the fraction of the balls in each of `bins` equal ranges of speed from 0 to `top`. Faster
 * balls are in no bin.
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

const SAMPLE_MS = 100;
const MAX_SAMPLES = 300;
/** Each wall hit is a spike, so the pressure is averaged over this many samples. */
const PRESSURE_SAMPLES = 20;

/** @typedef {{t: number, energy: number, impulse: number}} Sample */

/** Records a run's recent energy and wall impulse, from the totals that every state carries. */
export class TimeSeries {
  /** @type {Sample[]} In order of time. */
  samples = [];
  #run = 0;
  #sampledAt = -Infinity;

  /**
   * @param {Pick<State, 'run' | 't' | 'running' | 'stats'>} state
   * @param {number} now In milliseconds.
   */
  add({ run, t, running, stats }, now) {
    if (run !== this.#run || t < (this.samples.at(-1)?.t ?? t)) this.samples = [];
    this.#run = run;
    const last = this.samples.at(-1);
    if (last?.t === t) this.samples.pop();
    else if (last && running && now - this.#sampledAt < SAMPLE_MS) return;
    else this.#sampledAt = now;
    this.samples.push({ t, energy: stats.energy, impulse: stats.wall_impulse });
    if (this.samples.length > MAX_SAMPLES) this.samples.shift();
  }
}

/**
 * Returns [t, pressure] points for each sample after the first. `measured` is the impulse on the
 * walls per unit of time and length, and `ideal` is the pressure of an ideal gas. Both are averaged
 * over the same window; otherwise a cooling gas would seem to press harder than it does.
 * @param {Sample[]} samples
 * @param {{width: number, height: number}} table
 */
export function pressures(samples, { width, height }) {
  const spans = samples
    .slice(1)
    .map((_, i) => samples.slice(Math.max(0, i + 1 - PRESSURE_SAMPLES), i + 2));
  /** @param {(from: Sample, to: Sample) => number} gain */
  const means = (gain) =>
    spans.map((span) => {
      const { t } = span[span.length - 1];
      const total = span.slice(1).reduce((sum, to, i) => sum + gain(span[i], to), 0);
      return [t, total / (t - span[0].t)];
    });
  return {
    measured: means((from, to) => (to.impulse - from.impulse) / (2 * (width + height))),
    // In two dimensions NkT is the energy.
    ideal: means(
      (from, to) => (((from.energy + to.energy) / 2) * (to.t - from.t)) / (width * height),
    ),
  };
}
