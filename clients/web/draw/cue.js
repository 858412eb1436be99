// The cue behind a ball, and the paths that its shot will send the balls along.
/** @import { Forecast } from '../feed/preview.js' */
/** @import { Pen } from './canvas.js' */
/** @import { Discs } from './discs.js' */
/** @import { View } from './geometry.js' */
/** @import { Disc } from './marks.js' */
import { withStops } from './canvas.js';
import { toCanvas } from './geometry.js';
import { paintGhost } from './marks.js';

/** In radii of the ball. */
const CUE = { length: 46, tip: 0.24, butt: 0.55 };
/** @type {[number, string][]} From the tip: chalk, ferrule, shaft, joint, forearm, wrap and cap. */
const BANDS = [
  [0.006, '#4d8fd1'],
  [0.024, '#fbf7ea'],
  [0.55, '#e6c590'],
  [0.562, '#c9ccd0'],
  [0.74, '#7a2f1c'],
  [0.94, '#23262b'],
  [1, '#7a2f1c'],
];

/**
 * @param {Pen} pen
 * @param {Disc} ball
 * @param {number} aim In degrees, anticlockwise on the table.
 * @param {number} gap From the ball to the tip, in pixels.
 * @param {number} side The tip's offset to the right, in radii.
 */
export function paintCue(pen, { x, y, r }, aim, gap, side) {
  const length = CUE.length * r;
  pen.save();
  pen.translate(x, y);
  pen.rotate(Math.PI - (aim * Math.PI) / 180);
  pen.translate(r + gap, -side * r);
  pen.beginPath();
  pen.arc(CUE.tip * r, 0, CUE.tip * r, Math.PI / 2, -Math.PI / 2);
  pen.arc(length, 0, CUE.butt * r, -Math.PI / 2, Math.PI / 2);
  pen.fillStyle = withStops(
    pen.createLinearGradient(0, 0, length, 0),
    BANDS.flatMap(([end, color], i) => [
      [BANDS[i - 1]?.[0] ?? 0, color],
      [end, color],
    ]),
  );
  pen.shadowColor = '#0009';
  pen.shadowBlur = pen.shadowOffsetY = 0.5 * r;
  pen.fill();
  pen.shadowColor = 'transparent';
  pen.fillStyle = withStops(pen.createLinearGradient(0, -CUE.butt * r, 0, CUE.butt * r), [
    [0, '#0008'],
    [0.5, '#fff3'],
    [1, '#0008'],
  ]);
  pen.fill();
  pen.restore();
}

/**
 * @param {Pen} pen
 * @param {View} view
 * @param {Discs} discs
 * @param {Forecast} forecast
 */
export function paintForecast(pen, view, discs, { tracks, contact }) {
  pen.save();
  pen.lineCap = pen.lineJoin = 'round';
  for (const [i, { id, arcs, end }] of tracks.entries()) {
    pen.beginPath();
    for (const arc of arcs) {
      const [from, bend, to] = arc.map((point) => toCanvas(view, point));
      pen.lineTo(from.x, from.y);
      pen.quadraticCurveTo(bend.x, bend.y, to.x, to.y);
    }
    const { x, y } = toCanvas(view, end);
    const { r } = discs.at(id);
    pen.moveTo(x + r, y);
    pen.arc(x, y, r, 0, 2 * Math.PI);
    pen.strokeStyle = i === 0 ? '#ffffffe0' : '#ffe9a870';
    pen.lineWidth = (i === 0 ? 1.75 : 1.25) * view.density;
    pen.stroke();
  }
  pen.restore();
  if (contact) paintGhost(pen, discs.at(tracks[0].id), toCanvas(view, contact), view.density / 2);
}

/**
 * The shot in figures, above its ball.
 * @param {Pen} pen
 * @param {Disc} ball
 * @param {string} text
 * @param {number} density
 */
export function paintLabel(pen, { x, y, r }, text, density) {
  pen.font = `600 ${13 * density}px system-ui, sans-serif`;
  pen.textAlign = 'center';
  pen.lineJoin = 'round';
  pen.lineWidth = 4 * density;
  pen.strokeStyle = '#000b';
  pen.fillStyle = '#fff';
  const half = pen.measureText(text).width / 2 + pen.lineWidth;
  const middle = Math.min(Math.max(x, half), pen.canvas.width - half);
  pen.strokeText(text, middle, y - r - 14 * density);
  pen.fillText(text, middle, y - r - 14 * density);
}
