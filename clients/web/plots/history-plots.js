// The data of the plots that look back over the run: temperature, energy and pressure.
/** @import { Scene } from '../feed/messages.js' */
/** @import { MakeData, Series, Source } from './series.js' */
import { formatMeasure, formatShort, roundSpan, steadyEnd } from './axis.js';
import { hasObstacles, idealPressure, isCloth, isMixture, temperatureOf } from './gas.js';
import { namedGroups, PALETTE } from './groups.js';
import { curveSeries } from './series.js';

/** @param {Source} source */
function timeAxis({ history: { samples }, state, scene }) {
  const from = samples[0].t;
  return {
    label: isCloth(scene) ? 'time (s)' : 'time',
    column: 't',
    values: samples.map(({ t }) => t),
    gaps: samples.map(({ afterGap }) => afterGap),
    ...roundSpan(from, Math.max(state.t, from + state.dt)),
  };
}

/** @param {number[]} values */
function formatLast(values) {
  const last = values.at(-1) ?? NaN;
  return Number.isFinite(last) ? formatShort(last) : '–';
}

/** @param {Scene} scene */
function idealGasLabel(scene) {
  const where = hasObstacles(scene) ? ' in the empty box' : '';
  return scene.gravity ? `Ideal gas${where}, under gravity` : `Ideal gas${where}, NkT / area`;
}

/** @type {MakeData} */
export function pressureByArea({ scene, state, history }, previous) {
  const means = history.stageMeans(scene);
  const values = means.map(({ area }) => area);
  const to = steadyEnd(1.05 * Math.max(scene.width * scene.height, ...values), previous?.x.to);
  const { wall_temperature } = scene;
  const energy = wall_temperature === undefined ? state.stats.energy : scene.n * wall_temperature;
  const isotherm = (/** @type {number} */ area) =>
    idealPressure(scene, area / scene.height, energy);
  return {
    x: { label: 'area', column: 'area', from: 0, to, values },
    y: { label: 'mean pressure', atLeast: 2 * isotherm(scene.width * scene.height) },
    series: [
      {
        label: 'Measured',
        column: 'pressure',
        style: 'dots',
        color: PALETTE[0],
        values: means.map(({ pressure }) => pressure),
      },
      {
        label: `${idealGasLabel(scene)} (means)`,
        column: 'ideal_pressure',
        style: 'dashed',
        values: means.map(({ ideal }) => ideal),
      },
      {
        label: `Ideal isotherm at kT = ${formatShort(energy / (scene.n || 1))}`,
        column: 'isotherm_pressure',
        style: 'dotted',
        color: PALETTE[1],
        ...curveSeries(isotherm, values),
      },
    ],
  };
}

/** @type {MakeData} */
export function temperatures(source) {
  const { scene, history } = source;
  const { samples } = history;
  /** @type {Series[]} */
  const series = isMixture(scene)
    ? namedGroups(scene).map(({ label, suffix, color }, i) => {
        const values = samples.map(({ stats }) => stats.temperatures?.[i] ?? NaN);
        const column = `temperature${suffix}`;
        return { label, column, style: 'line', color, values, figure: formatLast(values) };
      })
    : [
        {
          label: 'Balls',
          column: 'temperature',
          style: 'line',
          color: PALETTE[0],
          values: samples.map(({ stats, n }) => stats.energy / n),
        },
      ];
  const walls = samples.map(({ wallTemperature }) => wallTemperature);
  if (walls.some(Number.isFinite))
    series.push({
      label: 'Walls',
      column: 'wall_temperature',
      style: 'dashed',
      values: walls,
      figure: formatLast(walls),
    });
  return {
    figure: `kT ${formatShort(temperatureOf(source))}`,
    x: timeAxis(source),
    y: { label: 'kT' },
    series,
  };
}

/** @type {MakeData} */
export function energies(source) {
  const { scene, history } = source;
  const kinetic = history.samples.map(({ stats }) => stats.energy);
  const potential = history.samples.map(({ stats }) => stats.potential ?? 0);
  const total = kinetic.map((energy, i) => energy + potential[i]);
  const hasGravity = potential.some(Boolean);
  const label = isCloth(scene) ? 'Kinetic, spin included' : 'Kinetic';
  const lines = [{ label, column: 'energy', values: kinetic }];
  if (hasGravity)
    lines.push(
      { label: 'Potential', column: 'potential', values: potential },
      { label: 'Total', column: 'total_energy', values: total },
    );
  return {
    figure: `${hasGravity ? 'total ' : ''}${formatMeasure(total[total.length - 1])}`,
    x: timeAxis(source),
    y: { label: isCloth(scene) ? 'energy (J)' : 'energy' },
    series: lines.map((line, i) => ({ ...line, style: 'line', color: PALETTE[i] })),
  };
}

/** @type {MakeData} */
export function pressureByTime(source) {
  const { scene, history } = source;
  const means = history.recentMeans(scene);
  const measured = means.map((mean) => mean?.pressure ?? NaN);
  const ideal = history.samples.map(({ ideal }) => ideal);
  const last = means[means.length - 1];
  return {
    figure: last && `mean ${formatLast(measured)}`,
    x: timeAxis(source),
    y: { label: 'pressure' },
    series: [
      {
        label: scene.periodic === 'xy' ? 'From the virial' : 'On the walls',
        column: 'pressure',
        style: 'line',
        color: PALETTE[0],
        values: measured,
        figure: last ? `mean over the last Δt = ${formatShort(last.duration, 2)}` : 'no mean yet',
      },
      {
        label: idealGasLabel(scene),
        column: 'ideal_pressure',
        style: 'dashed',
        values: ideal,
        figure: formatLast(ideal),
      },
    ],
  };
}
