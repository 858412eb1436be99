// Where the table lies on a canvas. Lengths are in device pixels unless they are the scene's.
/** @import { Outline, SceneBall, StateBall } from '../feed/messages.js' */

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{width: number, height: number, pixelRatio: number}} Size Of a canvas.
 * @typedef {{width: number, height: number, outline?: Outline, balls?: SceneBall[]}} Table
 * @typedef {{left: number, right: number, y: number, pitch: number, radius: number}} Tray In the
 *   scene's units. Ball i lies at (left + i·pitch, y), and none is larger than `radius`.
 */

/**
 * @typedef {object} View The point (x, y) is at (left + x·scale, bottom − y·scale).
 * @property {number} scale Pixels for one unit of the scene, on both axes.
 * @property {number} left
 * @property {number} bottom
 * @property {number} width Of the playing area.
 * @property {number} height
 * @property {number} rail The width of cushion and wood around it.
 * @property {number} pixelRatio Device pixels for one CSS pixel.
 */

/** Around pockets, a rail is this many times as wide as the furthest of them reaches. */
const RAIL_PER_REACH = 1.2;
/** In radii: from the rail down to the tray's middle, to its far edge, and from ball to ball. */
const TRAY = { middle: 2.3, edge: 3.9, pitch: 2.3 };

/**
 * The largest centred view of a table that leaves room for its rails, their shadow and any tray.
 * @param {Table} table
 * @param {Size} canvas
 * @param {number} [maxRail] Of a table without pockets.
 * @returns {View}
 */
export function fitTable(table, canvas, maxRail = 44 * canvas.pixelRatio) {
  const { pixelRatio } = canvas;
  const short = Math.min(canvas.width, canvas.height);
  const pocketRail = railWidth(table);
  const tray = pocketRail ? TRAY.edge * trayLayout(table).radius : 0;
  const plainRail = pocketRail ? 0 : Math.min(short * 0.052, maxRail);
  const border = 2 * (plainRail + short * 0.025);
  const scale = Math.min(
    (canvas.width - border) / (table.width + 2 * pocketRail),
    (canvas.height - border) / (table.height + 2 * pocketRail + tray),
  );
  const width = table.width * scale;
  const height = table.height * scale;
  const left = (canvas.width - width) / 2;
  const bottom = (canvas.height + height - tray * scale) / 2;
  return { scale, left, bottom, width, height, rail: plainRail + pocketRail * scale, pixelRatio };
}

/**
 * The width of cushion and wood that holds a table's pockets, in the scene's units; 0 with none.
 * @param {Table} table
 */
export function railWidth(table) {
  const reaches = table.outline?.pockets.map(
    ([x, y, radius]) => distanceOutside(table, x, y) + radius,
  );
  return RAIL_PER_REACH * Math.max(0, ...(reaches ?? []));
}

/**
 * From the cushions' noses back to the wood, which is as far as the jaws go, in the scene's units.
 * @param {Table} table
 * @param {Outline} outline
 */
export function cushionDepth(table, { cushions }) {
  return Math.max(...cushions.map(([x, y]) => distanceOutside(table, x, y)));
}

/**
 * The tray under a table with pockets, where each ball has a place of its own.
 * @param {Table} table
 * @returns {Tray}
 */
export function trayLayout(table) {
  const { width, balls = [] } = table;
  const radius = balls.reduce((max, ball) => Math.max(max, ball.radius), 0);
  const gaps = Math.max(1, balls.length - 1);
  const pitch = Math.min(TRAY.pitch * radius, width / gaps);
  const left = (width - gaps * pitch) / 2;
  return { left, right: width - left, y: -railWidth(table) - TRAY.middle * radius, pitch, radius };
}

/**
 * How far a point lies outside the playing area, along the axis on which that is furthest.
 * @param {Table} table
 * @param {number} x
 * @param {number} y
 */
function distanceOutside({ width, height }, x, y) {
  return Math.max(-x, -y, x - width, y - height);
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
 * @param {number} pixelRatio
 */
export function numberFontSize(id, radius, pixelRatio) {
  const size = radius * Math.min(0.7, 1.3 / (String(id).length + 0.3));
  return size >= 5 * pixelRatio ? size : 0;
}
