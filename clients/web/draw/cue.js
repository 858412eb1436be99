// The cue behind a ball, and the paths that its shot will send the balls along.
/** @import { ShotPrediction } from '../feed/preview.js' */
/** @import { Context2D } from './canvas.js' */
/** @import { BallBuffer } from './discs.js' */
/** @import { View } from './geometry.js' */
/** @import { Circle } from './marks.js' */
import { withStops } from './canvas.js';
import { toCanvas } from './geometry.js';
import { paintGhostBall } from './marks.js';

/** In radii of the ball. */
const CUE_SIZE = { length: 46, tip: 0.24, butt: 0.55 };
/** @type {[number, string][]} From the tip: chalk, ferrule, shaft, joint, forearm, wrap and cap. */
const CUE_BANDS = [
  [0.006, '#4d8fd1'],
  [0.024, '#fbf7ea'],
  [0.55, '#e6c590'],
  [0.562, '#c9ccd0'],
  [0.74, '#7a2f1c'],
  [0.94, '#23262b'],
  [1, '#7a2f1c'],
];

/**
 * @param {Context2D} ctx
 * @param {Circle} ball
 * @param {number} aim In degrees, anticlockwise on the table.
 * @param {number} gap From the ball to the tip, in pixels.
 * @param {number} side The tip's offset to the right, in radii.
 */
export function paintCue(ctx, { x, y, r }, aim, gap, side) {
  const length = CUE_SIZE.length * r;
  ctx.save();
  ctx.translate(x, y);
  ctx.rotate(Math.PI - (aim * Math.PI) / 180);
  ctx.translate(r + gap, -side * r);
  ctx.beginPath();
  ctx.arc(CUE_SIZE.tip * r, 0, CUE_SIZE.tip * r, Math.PI / 2, -Math.PI / 2);
  ctx.arc(length, 0, CUE_SIZE.butt * r, -Math.PI / 2, Math.PI / 2);
  ctx.fillStyle = withStops(
    ctx.createLinearGradient(0, 0, length, 0),
    CUE_BANDS.flatMap(([end, color], i) => [
      [CUE_BANDS[i - 1]?.[0] ?? 0, color],
      [end, color],
    ]),
  );
  ctx.shadowColor = '#0009';
  ctx.shadowBlur = ctx.shadowOffsetY = 0.5 * r;
  ctx.fill();
  ctx.shadowColor = 'transparent';
  ctx.fillStyle = withStops(ctx.createLinearGradient(0, -CUE_SIZE.butt * r, 0, CUE_SIZE.butt * r), [
    [0, '#0008'],
    [0.5, '#fff3'],
    [1, '#0008'],
  ]);
  ctx.fill();
  ctx.restore();
}

/**
 * @param {Context2D} ctx
 * @param {View} view
 * @param {BallBuffer} ballBuffer
 * @param {ShotPrediction} prediction
 */
export function paintPredictedPaths(ctx, view, ballBuffer, { paths, contact }) {
  ctx.save();
  ctx.lineCap = ctx.lineJoin = 'round';
  for (const [i, { id, arcs, end }] of paths.entries()) {
    ctx.beginPath();
    for (const arc of arcs) {
      const [from, control, to] = arc.map((point) => toCanvas(view, point));
      ctx.lineTo(from.x, from.y);
      ctx.quadraticCurveTo(control.x, control.y, to.x, to.y);
    }
    const { x, y } = toCanvas(view, end);
    const { r } = ballBuffer.at(id);
    ctx.moveTo(x + r, y);
    ctx.arc(x, y, r, 0, 2 * Math.PI);
    ctx.strokeStyle = i === 0 ? '#ffffffe0' : '#ffe9a870';
    ctx.lineWidth = (i === 0 ? 1.75 : 1.25) * view.pixelRatio;
    ctx.stroke();
  }
  ctx.restore();
  if (contact)
    paintGhostBall(ctx, ballBuffer.at(paths[0].id), toCanvas(view, contact), view.pixelRatio / 2);
}

/**
 * The shot in figures, above its ball.
 * @param {Context2D} ctx
 * @param {Circle} ball
 * @param {string} text
 * @param {number} pixelRatio
 */
export function paintShotLabel(ctx, { x, y, r }, text, pixelRatio) {
  ctx.font = `600 ${13 * pixelRatio}px system-ui, sans-serif`;
  ctx.textAlign = 'center';
  ctx.lineJoin = 'round';
  ctx.lineWidth = 4 * pixelRatio;
  ctx.strokeStyle = '#000b';
  ctx.fillStyle = '#fff';
  const half = ctx.measureText(text).width / 2 + ctx.lineWidth;
  const middle = Math.min(Math.max(x, half), ctx.canvas.width - half);
  ctx.strokeText(text, middle, y - r - 14 * pixelRatio);
  ctx.fillText(text, middle, y - r - 14 * pixelRatio);
}
