// A table with pockets, built around the scene's outline. It is painted in the table's units, y up.
/** @import { Outline, Scene } from '../feed/messages.js' */
/** @import { Context2D } from './canvas.js' */
/** @import { View } from './geometry.js' */
import { fillCircle, withStops } from './canvas.js';
import { cushionDepth, railWidth, trayLayout } from './geometry.js';
import { paintFelt, paintSights, paintWood } from './table.js';

/** A pocket's leather liner reaches this far from its centre, in its radii. */
const LINER_RADIUS = 1.17;

/**
 * @param {Context2D} ctx
 * @param {View} view
 * @param {Scene} scene
 * @param {Outline} outline
 */
export function paintPoolTable(ctx, view, scene, outline) {
  const { scale, left, bottom } = view;
  const depth = cushionDepth(scene, outline);
  const frame = { ...view, rail: railWidth(scene) * scale };
  ctx.save();
  ctx.translate(left, bottom - view.height);
  paintWood(ctx, frame);
  paintSights(ctx, frame, depth * scale, true);
  paintFelt(ctx, frame, depth * scale);
  ctx.setTransform(scale, 0, 0, -scale, left, bottom);
  for (const pocket of outline.pockets) paintPocket(ctx, scene, pocket, depth);
  paintJawedCushions(ctx, outline.cushions, depth, scale);
  paintTray(ctx, scene);
  ctx.restore();
}

/**
 * @param {Context2D} ctx
 * @param {Scene} scene
 * @param {number[]} pocket
 * @param {number} depth Of the cushions, behind which the wood begins.
 */
function paintPocket(ctx, { width, height }, [x, y, radius], depth) {
  const reach = LINER_RADIUS * radius;
  ctx.save();
  ctx.beginPath();
  ctx.rect(x - reach, y - reach, 2 * reach, 2 * reach);
  ctx.rect(-depth, -depth, width + 2 * depth, height + 2 * depth);
  ctx.clip('evenodd');
  ctx.fillStyle = withStops(ctx.createRadialGradient(x, y, radius, x, y, reach), [
    [0, '#17110d'],
    [0.6, '#352820'],
    [0.72, '#d2b071'],
    [1, '#8a6a36'],
  ]);
  fillCircle(ctx, x, y, reach);
  ctx.restore();
  ctx.fillStyle = withStops(ctx.createRadialGradient(x, y, 0, x, y, radius), [
    [0.55, '#020202'],
    [0.92, '#0d0f0e'],
    [1, '#1a211d'],
  ]);
  fillCircle(ctx, x, y, radius);
}

/**
 * @param {Context2D} ctx
 * @param {number[][]} noses In threes: jaw, rail, jaw.
 * @param {number} depth
 * @param {number} scale Shadows are measured in pixels.
 */
function paintJawedCushions(ctx, noses, depth, scale) {
  for (let i = 0; i + 2 < noses.length; i += 3) {
    const [x0, y0, x1, y1] = noses[i + 1];
    const out = depth / Math.hypot(x1 - x0, y1 - y0);
    const [dx, dy] = [(y1 - y0) * out, (x0 - x1) * out];
    /** @param {number} x @param {number} y @returns {[number, number]} Pushed back to the wood. */
    const behind = (x, y) => {
      const short = 1 - ((x - x0) * dx + (y - y0) * dy) / depth ** 2;
      return [x + short * dx, y + short * dy];
    };
    ctx.beginPath();
    ctx.moveTo(...behind(noses[i][0], noses[i][1]));
    for (const [x, y] of noses.slice(i, i + 3)) ctx.lineTo(x, y);
    ctx.lineTo(noses[i + 2][2], noses[i + 2][3]);
    ctx.lineTo(...behind(noses[i + 2][2], noses[i + 2][3]));
    ctx.fillStyle = withStops(ctx.createLinearGradient(x0, y0, x0 + dx, y0 + dy), [
      [0, '#2a9767'],
      [0.18, '#1c8055'],
      [0.85, '#146642'],
      [1, '#0c472d'],
    ]);
    ctx.shadowColor = '#000b';
    ctx.shadowBlur = 0.45 * depth * scale;
    ctx.fill();
  }
  ctx.shadowColor = 'transparent';
}

/**
 * @param {Context2D} ctx
 * @param {Scene} scene
 */
function paintTray(ctx, scene) {
  const { left, right, y, radius } = trayLayout(scene);
  ctx.lineCap = 'round';
  ctx.beginPath();
  ctx.moveTo(left, y);
  ctx.lineTo(right, y);
  for (const [color, width] of Object.entries({ '#5d341c': 3.2, '#0b0908': 2.6, '#262b28': 2.1 })) {
    ctx.strokeStyle = color;
    ctx.lineWidth = width * radius;
    ctx.stroke();
  }
}
