// The plots: what each is called, which scenes it suits, and its data. The chart and the CSV are
// both made from that data.
/** @import { MakeData, Source } from './series.js' */
import { hasObstacles, isGas, isMixture } from './gas.js';
import { densityByHeight, speeds } from './histograms.js';
import { energies, pressureByArea, pressureByTime, temperatures } from './history-plots.js';

/**
 * @typedef {object} Plot
 * @property {string} name It appears in ids and in the names of files.
 * @property {string} title
 * @property {(source: Source) => boolean} suits
 * @property {MakeData} data
 */

/** @type {Plot[]} The plots that suit fewer scenes come first, being what those scenes are for. */
export const PLOTS = [
  {
    name: 'area',
    title: 'Pressure against area',
    suits: (source) => hasPressure(source) && hasPiston(source),
    data: pressureByArea,
  },
  {
    name: 'density',
    title: 'Density against height',
    suits: ({ scene }) => Boolean(scene.gravity) && isGas(scene),
    data: densityByHeight,
  },
  {
    name: 'temperature',
    title: 'Temperature',
    suits: (source) =>
      isMixture(source.scene) || source.scene.wall_temperature !== undefined || hasPiston(source),
    data: temperatures,
  },
  { name: 'speeds', title: 'Speeds', suits: () => true, data: speeds },
  { name: 'energy', title: 'Energy', suits: () => true, data: energies },
  { name: 'pressure', title: 'Pressure', suits: hasPressure, data: pressureByTime },
];

/**
 * Obstacles may keep the balls from the walls altogether.
 * @param {Source} source
 */
function hasPressure({ scene, state }) {
  if (!isGas(scene)) return false;
  return scene.periodic === 'xy' || !hasObstacles(scene) || state.stats.wall_impulse > 0;
}

/**
 * Returns whether the piston has moved, or the scene is an experiment with nothing else in its box.
 * @param {Source} source
 */
function hasPiston({ scene, history }) {
  const { physics, gravity, periodic, obstacles = [] } = scene;
  const emptyBox = physics === 2 && !gravity && !periodic && obstacles.length === 0;
  return history.hasStroke || (emptyBox && !isMixture(scene));
}
