// A table with pockets, built around the scene's outline. It is painted in the table's units, y up.
/** @import { Outline, Scene } from '../feed/messages.js' */
/** @import { Pen } from './canvas.js' */
/** @import { View } from './geometry.js' */
import { fillDisc, withStops } from './canvas.js';
import { cushionDepth, railOf, trayOf } from './geometry.js';
import { paintFelt, paintSights, paintWood } from './table.js';

/** A pocket's leather liner reaches this far from its centre, in its radii. */
const LINER = 1.17;

/**
 * @param {Pen} pen
 * @param {View} view
 * @param {Scene} scene
 * @param {Outline} outline
 */
export function paintPoolTable(pen, view, scene, outline) {
  const { scale, left, bottom } = view;
  const depth = cushionDepth(scene, outline);
  const frame = { ...view, rail: railOf(scene) * scale };
  pen.save();
  pen.translate(left, bottom - view.height);
  paintWood(pen, frame);
  paintSights(pen, frame, depth * scale, true);
  paintFelt(pen, frame, depth * scale);
  pen.setTransform(scale, 0, 0, -scale, left, bottom);
  for (const pocket of outline.pockets) paintPocket(pen, scene, pocket, depth);
  paintCushions(pen, outline.cushions, depth, scale);
  paintTray(pen, scene);
  pen.restore();
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {number[]} pocket
 * @param {number} depth Of the cushions, behind which the wood begins.
 */
function paintPocket(pen, { width, height }, [x, y, radius], depth) {
  const reach = LINER * radius;
  pen.save();
  pen.beginPath();
  pen.rect(x - reach, y - reach, 2 * reach, 2 * reach);
  pen.rect(-depth, -depth, width + 2 * depth, height + 2 * depth);
  pen.clip('evenodd');
  pen.fillStyle = withStops(pen.createRadialGradient(x, y, radius, x, y, reach), [
    [0, '#17110d'],
    [0.6, '#352820'],
    [0.72, '#d2b071'],
    [1, '#8a6a36'],
  ]);
  fillDisc(pen, x, y, reach);
  pen.restore();
  pen.fillStyle = withStops(pen.createRadialGradient(x, y, 0, x, y, radius), [
    [0.55, '#020202'],
    [0.92, '#0d0f0e'],
    [1, '#1a211d'],
  ]);
  fillDisc(pen, x, y, radius);
}

/**
 * @param {Pen} pen
 * @param {number[][]} noses In threes: jaw, rail, jaw.
 * @param {number} depth
 * @param {number} scale Shadows are measured in pixels.
 */
function paintCushions(pen, noses, depth, scale) {
  for (let i = 0; i + 2 < noses.length; i += 3) {
    const [x0, y0, x1, y1] = noses[i + 1];
    const out = depth / Math.hypot(x1 - x0, y1 - y0);
    const [dx, dy] = [(y1 - y0) * out, (x0 - x1) * out];
    /** @param {number} x @param {number} y @returns {[number, number]} Pushed back to the wood. */
    const behind = (x, y) => {
      const short = 1 - ((x - x0) * dx + (y - y0) * dy) / depth ** 2;
      return [x + short * dx, y + short * dy];
    };
    pen.beginPath();
    pen.moveTo(...behind(noses[i][0], noses[i][1]));
    for (const [x, y] of noses.slice(i, i + 3)) pen.lineTo(x, y);
    pen.lineTo(noses[i + 2][2], noses[i + 2][3]);
    pen.lineTo(...behind(noses[i + 2][2], noses[i + 2][3]));
    pen.fillStyle = withStops(pen.createLinearGradient(x0, y0, x0 + dx, y0 + dy), [
      [0, '#2a9767'],
      [0.18, '#1c8055'],
      [0.85, '#146642'],
      [1, '#0c472d'],
    ]);
    pen.shadowColor = '#000b';
    pen.shadowBlur = 0.45 * depth * scale;
    pen.fill();
  }
  pen.shadowColor = 'transparent';
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
function paintTray(pen, scene) {
  const { left, right, y, radius } = trayOf(scene);
  pen.lineCap = 'round';
  pen.beginPath();
  pen.moveTo(left, y);
  pen.lineTo(right, y);
  for (const [color, width] of Object.entries({ '#5d341c': 3.2, '#0b0908': 2.6, '#262b28': 2.1 })) {
    pen.strokeStyle = color;
    pen.lineWidth = width * radius;
    pen.stroke();
  }
}
