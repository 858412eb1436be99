// Zoom and pan, as changes to the view that shows the whole table.
/** @import { Scene } from '../feed/messages.js' */
/** @import { Point, View } from './geometry.js' */
import { clamp } from './geometry.js';

/** @typedef {{zoom: number, panX: number, panY: number}} Camera See options.js. */

/** The rails grow no more than this, since they would only crowd out the balls. */
const RAIL_ZOOM = 1.4;

/**
 * @param {View} whole
 * @param {Camera} camera
 * @returns {View}
 */
export function through(whole, { zoom, panX, panY }) {
  const [width, height] = [whole.width * zoom, whole.height * zoom];
  return {
    scale: whole.scale * zoom,
    left: whole.left + whole.width / 2 - (0.5 + panX) * width,
    bottom: whole.bottom - whole.height / 2 + (0.5 + panY) * height,
    width,
    height,
    rail: whole.rail * Math.min(zoom, RAIL_ZOOM),
    density: whole.density,
  };
}

/**
 * Zooms by a factor, and brings what was at `from` on the canvas to `to`, as far as that leaves no
 * edge of the table further in than it is in the whole view.
 * @param {View} whole
 * @param {Camera} camera
 * @param {{from: Point, to: Point, factor: number}} change
 * @param {number} deepest The largest zoom.
 * @returns {Camera}
 */
export function moved(whole, camera, { from, to, factor }, deepest) {
  const zoom = clamp(camera.zoom * factor, 1, deepest);
  if (zoom === 1) return { zoom, panX: 0, panY: 0 };
  const limit = (1 - 1 / zoom) / 2;
  /** @param {Point} point */
  const share = ({ x, y }) => [
    (x - whole.left) / whole.width - 0.5,
    (whole.bottom - y) / whole.height - 0.5,
  ];
  const [panX, panY] = [camera.panX, camera.panY].map((pan, axis) =>
    clamp(pan + share(from)[axis] / camera.zoom - share(to)[axis] / zoom, -limit, limit),
  );
  return { zoom, panX, panY };
}

/**
 * Enough zoom for a few of the smallest balls to fill the view, within reason.
 * @param {Scene} scene
 */
export function deepestZoom({ width, height, balls }) {
  const smallest = balls.reduce((least, { radius }) => Math.min(least, radius), Infinity);
  return clamp(Math.max(width, height) / (12 * smallest), 4, 500);
}
