// The recent past of a run's energy and pressure, kept from the totals that every state carries.
/** @import { State } from '../feed/messages.js' */

const SAMPLE_MS = 100;
const MAX_SAMPLES = 300;
/** Single wall hits are spikes, so a pressure is the mean over this many samples. */
const PRESSURE_SAMPLES = 20;

/** @typedef {{t: number, energy: number, impulse: number}} Sample */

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
 * From the second sample on, as [t, pressure]: the impulse on the walls per time and length, and
 * what an ideal gas would give. Both are means over the same span, or a cooling gas would seem to
 * press harder than it does.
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
