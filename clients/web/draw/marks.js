// What is drawn over the balls for the person at the page. Each mark is light on a dark edge, so
// that it shows on any colour.
/** @import { Pen } from './canvas.js' */
/** @import { Point } from './geometry.js' */

/** @typedef {Point & {r: number}} Disc */

/**
 * @param {Pen} pen
 * @param {Disc} ball
 * @param {number} density
 */
export function paintRing(pen, { x, y, r }, density) {
  pen.beginPath();
  pen.arc(x, y, r + 5 * density, 0, 2 * Math.PI);
  strokeMark(pen, 2 * density);
}

/**
 * An arrow from a ball's rim to a point.
 * @param {Pen} pen
 * @param {Disc} ball
 * @param {Point} to
 * @param {number} density
 */
export function paintShot(pen, { x, y, r }, to, density) {
  const length = Math.hypot(to.x - x, to.y - y);
  if (length <= r) return;
  const head = Math.min(14 * density, length - r);
  pen.translate(x, y);
  pen.rotate(Math.atan2(to.y - y, to.x - x));
  pen.beginPath();
  pen.moveTo(r, 0);
  pen.lineTo(length, 0);
  pen.moveTo(length - head, -0.6 * head);
  pen.lineTo(length, 0);
  pen.lineTo(length - head, 0.6 * head);
  strokeMark(pen, 3 * density);
  pen.resetTransform();
}

/**
 * The outline of a ball where it would be put.
 * @param {Pen} pen
 * @param {Disc} ball
 * @param {Point} to
 * @param {number} density
 */
export function paintGhost(pen, { r }, to, density) {
  pen.beginPath();
  pen.arc(to.x, to.y, Math.max(r, 4 * density), 0, 2 * Math.PI);
  pen.fillStyle = '#ffffff40';
  pen.fill();
  pen.setLineDash([6 * density, 6 * density]);
  strokeMark(pen, 2 * density);
  pen.setLineDash([]);
}

/**
 * @param {Pen} pen
 * @param {number} width
 */
function strokeMark(pen, width) {
  pen.lineCap = pen.lineJoin = 'round';
  pen.strokeStyle = '#000a';
  pen.lineWidth = 2 * width;
  pen.stroke();
  pen.strokeStyle = '#fff';
  pen.lineWidth = width;
  pen.stroke();
}
