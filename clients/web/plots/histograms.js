// The data of the plots that count the balls of one instant, by their speeds and by their heights.
/** @import { NamedGroup } from './groups.js' */
/** @import { MakeData, Series, Source } from './series.js' */
import { clamp } from '../draw/geometry.js';
import { formatShort, steadyEnd } from './axis.js';
import {
  barometricDensity,
  gasOf,
  isCloth,
  isGas,
  isMixture,
  maxwellDensity,
  maxwellTail,
  temperatureOf,
} from './gas.js';
import { namedGroups, PALETTE } from './groups.js';
import { curveSeries } from './series.js';

/** The speed axis need not hold the lightest balls if they are less than this share of all. */
const NEGLIGIBLE_SHARE = 0.02;

/**
 * Counts the values in each of `bins` equal parts of a range. A value outside the range is counted
 * in the nearest bin.
 * @param {number[]} values
 * @param {{from: number, to: number, bins: number}} range
 */
function histogram(values, { from, to, bins }) {
  const binWidth = (to - from) / bins;
  /** @type {number[]} */
  const counts = new Array(bins).fill(0);
  for (const value of values) counts[clamp(Math.floor((value - from) / binWidth), 0, bins - 1)]++;
  const centers = counts.map((_, i) => from + ((2 * i + 1) * (to - from)) / (2 * bins));
  return { counts, centers, binWidth };
}

/**
 * @param {number} n
 * @param {number} most
 */
function binCount(n, most) {
  return Math.min(most, Math.max(8, Math.round(Math.sqrt(n))));
}

/**
 * Returns the root-mean-square speed of the fastest kind of ball: that of the lightest mass in
 * equilibrium, or that of a group which is hotter than the rest.
 * @param {Source} source
 */
function fastestRmsSpeed(source) {
  const { scene, state } = source;
  let share = 0;
  const light = gasOf(scene.balls).masses.find((each) => (share += each.share) > NEGLIGIBLE_SHARE);
  const energiesPerMass = (scene.groups ?? [])
    .map(({ n, mass }, i) => ({ n, value: (state.stats.temperatures?.[i] ?? 0) / mass }))
    .filter(({ n }) => n > NEGLIGIBLE_SHARE * scene.n)
    .map(({ value }) => value);
  return Math.sqrt(2 * Math.max(temperatureOf(source) / (light?.mass ?? 1), ...energiesPerMass));
}

/**
 * The speed axis grows when it must, but shrinks only with `fitSpeeds`, so that cooling shows.
 * @type {MakeData}
 */
export function speeds(source, previous) {
  const { scene, balls } = source;
  const all = balls
    .filter(({ pocketed }) => !pocketed)
    .map(({ vx, vy }) => Math.sqrt(vx * vx + vy * vy));
  const rms = Math.sqrt(all.reduce((sum, speed) => sum + speed * speed, 0) / (all.length || 1));
  // On cloth the fastest ball sets the range.
  const cloth = isCloth(scene);
  const largest = cloth
    ? all.reduce((top, speed) => Math.max(top, speed), 1)
    : 2.5 * Math.max(rms, fastestRmsSpeed(source));
  const held = previous?.x.to;
  const to = held && !source.fitSpeeds && largest <= held ? held : steadyEnd(largest, held);
  const { centers, binWidth, counts } = histogram(all, {
    from: 0,
    to,
    bins: binCount(scene.n, 32),
  });
  const values = counts.map((count) => (100 * count) / (all.length || 1));
  const lastEdge = formatShort(to - binWidth);
  /** @type {Series[]} */
  const series = [
    {
      label: cloth ? 'Measured' : `Measured (last bar: ${lastEdge} or more)`,
      column: 'percent',
      style: 'bars',
      color: PALETTE[0],
      values,
    },
  ];
  const kT = temperatureOf(source);
  if (kT > 0 && isGas(scene)) {
    const gas = gasOf(scene.balls);
    const above = (/** @type {number} */ bin) =>
      bin < counts.length ? 100 * maxwellTail(gas, kT, bin * binWidth) : 0;
    const curve = (/** @type {number} */ speed) => 100 * binWidth * maxwellDensity(gas, kT, speed);
    series.push({
      label: `Maxwell curve at kT = ${formatShort(kT)}`,
      column: 'maxwell_percent',
      style: 'dashed',
      values: counts.map((_, bin) => above(bin) - above(bin + 1)),
      // A curve that is about as narrow as a bar would rise far above the share that the bar expects.
      curve: rms > 2 * binWidth ? curve : undefined,
    });
  }
  const label = cloth ? 'speed (m/s)' : 'speed';
  return {
    figure: `rms ${formatShort(rms)}${cloth ? ' m/s' : ''}`,
    x: { label, column: 'speed', from: 0, to, values: centers, binWidth },
    y: { label: '% of balls' },
    series,
  };
}

/** @type {MakeData} */
export function densityByHeight(source) {
  const { scene, balls, width } = source;
  const { height, gravity = 0 } = scene;
  const kT = temperatureOf(source);
  const margin = gasOf(scene.balls).radius;
  const range = { from: margin, to: height - margin, bins: binCount(scene.n, 24) };
  const { centers, binWidth } = histogram([], range);

  /** @type {(group: NamedGroup, style: Series['style']) => Series[]} */
  const seriesOf = ({ label, suffix, color, first, balls: members }, style) => {
    const heights = members.map((_, i) => balls[first + i].y);
    const values = histogram(heights, range).counts.map((count) => count / (width * binWidth));
    const measured = { label, column: `density${suffix}`, style, color, values };
    if (!(kT > 0)) return [measured];
    const curve = (/** @type {number} */ y) =>
      barometricDensity(gasOf(members), { kT, gravity, width, height }, y);
    const theory = {
      label: `Barometric law at kT = ${formatShort(kT)}`,
      column: `barometric_density${suffix}`,
      color: style === 'bars' ? undefined : color,
      ...curveSeries(curve, centers),
    };
    return [measured, { ...theory, style: 'dashed' }];
  };
  const all = { label: 'Measured', suffix: '', color: PALETTE[0], first: 0, balls: scene.balls };
  const pairs = isMixture(scene)
    ? namedGroups(scene).map((group) => seriesOf(group, 'dots'))
    : [seriesOf(all, 'bars')];
  return {
    x: { label: 'height', column: 'y', from: 0, to: height, values: centers, binWidth },
    y: { label: 'balls per area' },
    series: [...pairs.map(([measured]) => measured), ...pairs.flatMap((pair) => pair.slice(1))],
  };
}
