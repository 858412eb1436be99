// The live plots. Samples are recorded all the time, but drawn only while the plots are open.
/** @import { Scene } from '../feed/messages.js' */
/** @import { Picture } from '../feed/playback.js' */
/** @import { MassDistribution } from '../plots/statistics.js' */
import { formatShort, roundSpan, roundUp } from '../plots/axis.js';
import { drawChart } from '../plots/chart.js';
import {
  histogram,
  massDistribution,
  maxwellDensity,
  pressures,
  rmsSpeed,
  TimeSeries,
} from '../plots/statistics.js';
import { element, setText } from './dom.js';
import { formatMeasure } from './numbers.js';

const REDRAW_MS = 200;
const CURVE_POINTS = 60;

/** @param {string} name */
const chart = (name) => element(`${name}-plot`, HTMLElement).children[0];

export class Plots {
  #series = new TimeSeries();
  #drawnAt = -Infinity;
  #drawnSeq = 0;
  /** @type {{scene: Scene, masses: MassDistribution} | undefined} */
  #massCache;

  /** Forgets the samples, so that the plots never join the past to the present. */
  clear() {
    this.#series = new TimeSeries();
    this.#massCache = undefined;
  }

  /**
   * @param {Picture} picture
   * @param {number} now
   * @param {boolean} open
   */
  show(picture, now, open) {
    const { state, scene } = picture;
    this.#series.add(picture.reached, now);
    const fresh = state.running ? now - this.#drawnAt < REDRAW_MS : state.seq === this.#drawnSeq;
    if (!open || (fresh && this.#massCache?.scene === scene)) return;
    [this.#drawnAt, this.#drawnSeq] = [now, state.seq];
    this.#drawTimeSeries(picture);
    this.#drawSpeeds(picture);
  }

  /** @param {Picture} picture */
  #drawTimeSeries({ scene, state }) {
    const { samples } = this.#series;
    const from = samples[0].t;
    const time = { ...roundSpan(from, state.t > from ? state.t : from + state.dt), xLabel: 'time' };
    drawChart(chart('energy'), { ...time, line: samples.map(({ t, energy }) => [t, energy]) });
    setText('energy-figure', formatMeasure(state.stats.energy));

    const { measured, ideal } = pressures(samples, scene);
    drawChart(chart('pressure'), { ...time, line: measured, theory: ideal });
    for (const [name, points] of Object.entries({ pressure: measured, ideal })) {
      const last = points.at(-1);
      setText(`${name}-figure`, last ? formatShort(last[1]) : '–');
    }
  }

  /** @param {Picture} picture */
  #drawSpeeds({ scene, state, balls: all }) {
    // Balls on cloth are not a gas, so there is no Maxwell curve, and the fastest ball sets the
    // range.
    const cloth = scene.model === 'cloth';
    const balls = cloth ? all.filter(({ pocketed }) => !pocketed) : all;
    if (this.#massCache?.scene !== scene)
      this.#massCache = { scene, masses: massDistribution(scene.balls) };
    const { masses } = this.#massCache;
    const kT = state.stats.energy / (scene.n || 1);
    const rms = rmsSpeed(balls);
    const to = roundUp(
      cloth ? balls.reduce((top, b) => Math.max(top, Math.hypot(b.vx, b.vy)), 1) : 2.5 * rms,
    );
    const bins = Math.min(32, Math.max(8, Math.round(Math.sqrt(scene.n))));
    const theory = Array.from({ length: kT > 0 && !cloth ? CURVE_POINTS + 1 : 0 }, (_, i) => {
      const speed = (to * i) / CURVE_POINTS;
      return [speed, (100 * maxwellDensity(masses, kT, speed) * to) / bins];
    });
    const bars = histogram(balls, to, bins).map((share) => 100 * share);
    drawChart(chart('speeds'), { from: 0, to, xLabel: 'speed', bars, theory });
    setText('speeds-figure', `rms ${formatShort(rms)}${cloth ? ' m/s' : ''}`);
    setText('maxwell-figure', formatShort(kT));
  }
}
