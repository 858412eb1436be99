// Where the table lies on a canvas. Lengths are in device pixels unless they are the scene's.
/** @import { StateBall } from '../feed/messages.js' */

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{width: number, height: number, density: number}} Size Of a canvas.
 */

/**
 * @typedef {object} View The point (x, y) is at (left + x·scale, bottom − y·scale).
 * @property {number} scale Pixels for one unit of the scene, on both axes.
 * @property {number} left
 * @property {number} bottom
 * @property {number} width Of the playing area.
 * @property {number} height
 * @property {number} rail The width of cushion and wood around it.
 * @property {number} density Device pixels for one CSS pixel.
 */

/**
 * The largest centred view of a table that leaves room for its rails and their shadow.
 * @param {{width: number, height: number}} table
 * @param {{width: number, height: number, density: number}} canvas
 * @param {number} [widestRail]
 * @returns {View}
 */
export function fit(table, canvas, widestRail = 44 * canvas.density) {
  const { density } = canvas;
  const short = Math.min(canvas.width, canvas.height);
  const rail = Math.min(short * 0.052, widestRail);
  const border = 2 * (rail + short * 0.025);
  const scale = Math.min(
    (canvas.width - border) / table.width,
    (canvas.height - border) / table.height,
  );
  const width = table.width * scale;
  const height = table.height * scale;
  const left = (canvas.width - width) / 2;
  return { scale, left, bottom: (canvas.height + height) / 2, width, height, rail, density };
}

/**
 * @param {View} view
 * @param {Point} point On the table.
 */
export function toCanvas({ left, bottom, scale }, { x, y }) {
  return { x: left + x * scale, y: bottom - y * scale };
}

/**
 * @param {View} view
 * @param {Point} point On the canvas.
 */
export function toTable({ left, bottom, scale }, { x, y }) {
  return { x: (x - left) / scale, y: (bottom - y) / scale };
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * The time for which an arrow shows its ball's travel. It makes the arrow of a ball at the
 * root-mean-square speed about as long as the distance between balls, within reason.
 * @param {{width: number, height: number}} table
 * @param {StateBall[]} balls
 */
export function arrowTime(table, balls) {
  const meanSquare = balls.reduce((sum, b) => sum + b.vx ** 2 + b.vy ** 2, 0) / balls.length;
  if (!(meanSquare > 0)) return 0;
  const spacing = Math.sqrt((table.width * table.height) / balls.length);
  return (
    Math.min(0.6 * spacing, 0.08 * Math.max(table.width, table.height)) / Math.sqrt(meanSquare)
  );
}

/**
 * The font size of the number on a ball, or 0 if it would be too small to read. The vertex
 * shader follows the same rule.
 * @param {number} id
 * @param {number} radius
 * @param {number} density
 */
export function numberSize(id, radius, density) {
  const size = radius * Math.min(0.7, 1.3 / (String(id).length + 0.3));
  return size >= 6 * density ? size : 0;
}
