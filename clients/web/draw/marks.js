// What is drawn over the balls for the person at the page. Each mark is light on a dark edge, so
// that it shows on any colour.
/** @import { Context2D } from './canvas.js' */
/** @import { Point } from './geometry.js' */

/** @typedef {Point & {r: number}} Circle */

/**
 * @param {Context2D} ctx
 * @param {Circle} ball
 * @param {number} pixelRatio
 */
export function paintSelectionRing(ctx, { x, y, r }, pixelRatio) {
  ctx.beginPath();
  ctx.arc(x, y, r + 5 * pixelRatio, 0, 2 * Math.PI);
  strokeOutlined(ctx, 2 * pixelRatio);
}

/**
 * An arrow from a ball's rim to a point.
 * @param {Context2D} ctx
 * @param {Circle} ball
 * @param {Point} to
 * @param {number} pixelRatio
 */
export function paintShotArrow(ctx, { x, y, r }, to, pixelRatio) {
  const length = Math.hypot(to.x - x, to.y - y);
  if (length <= r) return;
  const head = Math.min(14 * pixelRatio, length - r);
  ctx.translate(x, y);
  ctx.rotate(Math.atan2(to.y - y, to.x - x));
  ctx.beginPath();
  ctx.moveTo(r, 0);
  ctx.lineTo(length, 0);
  ctx.moveTo(length - head, -0.6 * head);
  ctx.lineTo(length, 0);
  ctx.lineTo(length - head, 0.6 * head);
  strokeOutlined(ctx, 3 * pixelRatio);
  ctx.resetTransform();
}

/**
 * The outline of a ball where it would be put.
 * @param {Context2D} ctx
 * @param {Circle} ball
 * @param {Point} to
 * @param {number} pixelRatio
 */
export function paintGhostBall(ctx, { r }, to, pixelRatio) {
  ctx.beginPath();
  ctx.arc(to.x, to.y, Math.max(r, 4 * pixelRatio), 0, 2 * Math.PI);
  ctx.fillStyle = '#ffffff40';
  ctx.fill();
  ctx.setLineDash([6 * pixelRatio, 6 * pixelRatio]);
  strokeOutlined(ctx, 2 * pixelRatio);
  ctx.setLineDash([]);
}

/**
 * @param {Context2D} ctx
 * @param {number} width
 */
function strokeOutlined(ctx, width) {
  ctx.lineCap = ctx.lineJoin = 'round';
  ctx.strokeStyle = '#000a';
  ctx.lineWidth = 2 * width;
  ctx.stroke();
  ctx.strokeStyle = '#fff';
  ctx.lineWidth = width;
  ctx.stroke();
}
