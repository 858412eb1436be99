// The recent past of a run's energy and pressure, kept from the totals that every state carries.
/** @import { State } from '../feed/messages.js' */

const SAMPLE_MS = 100;
const KEPT = 300;
/** Single wall hits are spikes, so a pressure is the mean over this many samples. */
const PRESSURE_SAMPLES = 20;

/** @typedef {{t: number, energy: number, impulse: number}} Sample */

export class Trace {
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
    if (this.samples.length > KEPT) this.samples.shift();
  }
}

/**
 * The impulse on the walls per time and length, as [t, pressure], from the second sample on.
 * @param {Sample[]} samples
 * @param {{width: number, height: number}} table
 */
export function pressures(samples, { width, height }) {
  return samples.slice(1).map(({ t, impulse }, i) => {
    const from = samples[Math.max(0, i + 1 - PRESSURE_SAMPLES)];
    return [t, (impulse - from.impulse) / (t - from.t) / (2 * (width + height))];
  });
}
