// Paints the table: its wooden rails, cushions, felt and pockets. The renderer repaints it only
// when the view changes. carom-view draws the same table, so that a wall may mix the two.
/** @import { Outline, Scene } from '../feed/messages.js' */
/** @import { Context2D } from './canvas.js' */
/** @import { View } from './geometry.js' */
import { joinedSides } from '../feed/messages.js';
import { clipToBox, fillCircle, sprite, withStops } from './canvas.js';
import { cushionDepth, railWidth, tableTransform, trayLayout } from './geometry.js';

/** The fraction of a rail's width that is cushion. */
export const CUSHION_FRACTION = 0.3;

/**
 * @param {Context2D} ctx
 * @param {View} view
 * @param {Scene} scene Its table must have no pockets; see `paintPoolTable`.
 */
export function paintTable(ctx, view, scene) {
  // A joined side has no rail, so the table is painted longer and is cut off at the seam.
  const joined = joinedSides(scene);
  const [extraX, extraY] = [joined.x ? view.rail : 0, joined.y ? view.rail : 0];
  const [outX, outY] = [joined.x ? 0 : 2 * view.rail, joined.y ? 0 : 2 * view.rail];
  const table = { ...view, width: view.width + 2 * extraX, height: view.height + 2 * extraY };
  ctx.save();
  ctx.translate(view.left, view.bottom - view.height);
  clipToBox(ctx, { left: -outX, top: -outY, right: view.width + outX, bottom: view.height + outY });
  ctx.translate(-extraX, -extraY);
  paintWood(ctx, table);
  paintSights(ctx, table, view.rail * CUSHION_FRACTION, scene.model === 'cloth');
  paintCushions(ctx, table);
  paintFelt(ctx, table, 0);
  ctx.restore();
}

/**
 * Begins a path around the playing area, enlarged by `margin` on each side.
 * @param {Context2D} ctx
 * @param {View} view
 * @param {number} margin
 * @param {number} corner
 */
function tracePlayingArea(ctx, { width, height }, margin, corner) {
  ctx.beginPath();
  ctx.roundRect(-margin, -margin, width + 2 * margin, height + 2 * margin, corner);
}

/**
 * @param {Context2D} ctx
 * @param {View} view
 */
function paintWood(ctx, view) {
  const { height, rail, pixelRatio } = view;
  ctx.save();
  tracePlayingArea(ctx, view, rail, rail * 0.6);
  if (view.moving) ctx.fillStyle = '#5f361d';
  else {
    ctx.fillStyle = withStops(ctx.createLinearGradient(0, -rail, 0, height + rail), [
      [0, '#754526'],
      [1, '#4a2815'],
    ]);
    ctx.shadowColor = '#000a';
    ctx.shadowBlur = rail * 0.35;
    ctx.shadowOffsetY = rail * 0.1;
  }
  ctx.fill();
  ctx.restore();

  const grains = 14;
  ctx.lineWidth = rail / 36;
  for (let i = 0; i < grains; i++) {
    const margin =
      rail * (CUSHION_FRACTION + ((1 - CUSHION_FRACTION) * (i + 0.4 * Math.sin(i * 5))) / grains);
    tracePlayingArea(ctx, view, margin, margin * 0.6);
    ctx.strokeStyle = `rgba(30, 12, 2, ${0.1 + 0.08 * Math.sin(i * 2.4)})`;
    ctx.stroke();
  }
  tracePlayingArea(ctx, view, rail - pixelRatio / 2, rail * 0.6);
  ctx.lineWidth = pixelRatio;
  ctx.strokeStyle = '#ffd9a830';
  ctx.stroke();
}

/**
 * Paints the sights, which are the marks inlaid in the rails. They are about as far apart on the
 * short rails as on the long ones.
 * @param {Context2D} ctx
 * @param {View} view
 * @param {number} cushion The width of the rail that is cushion and not wood.
 * @param {boolean} diamonds Whether the sights are diamonds or dots.
 */
function paintSights(ctx, { width, height, rail }, cushion, diamonds) {
  const out = (rail + cushion) / 2;
  /** @type {(x: number, y: number, wide: number, tall: number) => void} */
  const paintSight = (x, y, wide, tall) => {
    if (!diamonds) return fillCircle(ctx, x, y, rail * 0.075);
    ctx.beginPath();
    for (const side of [-rail, rail]) {
      ctx.lineTo(x + side * wide, y);
      ctx.lineTo(x, y + side * tall);
    }
    ctx.fill();
  };
  /** @param {number} length */
  const positions = (length) => {
    const parts = 2 * Math.round((4 * length) / Math.max(width, height));
    return Array.from({ length: Math.max(0, parts - 1) }, (_, i) => (length * (i + 1)) / parts);
  };
  ctx.fillStyle = '#e9dcbc';
  for (const x of positions(width))
    for (const y of [-out, height + out]) paintSight(x, y, 0.06, 0.1);
  for (const y of positions(height))
    for (const x of [-out, width + out]) paintSight(x, y, 0.1, 0.06);
}

/**
 * @param {Context2D} ctx
 * @param {View} view
 */
function paintCushions(ctx, view) {
  const cushion = view.rail * CUSHION_FRACTION;
  tracePlayingArea(ctx, view, cushion, cushion * 0.25);
  ctx.fillStyle = '#11603f';
  ctx.fill();
  ctx.lineWidth = view.pixelRatio;
  ctx.strokeStyle = '#0007';
  ctx.stroke();

  ctx.beginPath();
  for (const x of [0, view.width]) {
    for (const y of [0, view.height]) {
      ctx.moveTo(x, y);
      ctx.lineTo(x + (x ? cushion : -cushion), y + (y ? cushion : -cushion));
    }
  }
  ctx.strokeStyle = '#0004';
  ctx.stroke();
}

/**
 * @param {Context2D} ctx
 * @param {View} view
 * @param {number} margin How far the felt extends under the cushions.
 */
function paintFelt(ctx, view, margin) {
  const { width, height, rail } = view;
  const [x, y] = [width / 2, height / 2];
  tracePlayingArea(ctx, view, margin, 0);
  if (view.moving) {
    ctx.fillStyle = '#19774f';
    ctx.fill();
    return;
  }
  ctx.save();
  ctx.clip();
  ctx.fillStyle = withStops(ctx.createRadialGradient(x, y, 0, x, y, Math.hypot(x, y)), [
    [0, '#218a5d'],
    [0.6, '#19774f'],
    [1, '#105a3b'],
  ]);
  ctx.fill();
  ctx.fillStyle = ctx.createPattern(feltTexture(), 'repeat') ?? 'transparent';
  ctx.fill();

  // The stroke falls outside the clip region, so only its shadow shows, as if the cushions cast it.
  tracePlayingArea(ctx, view, margin + rail / 2 + 1, 0);
  ctx.lineWidth = rail;
  ctx.strokeStyle = '#000';
  ctx.shadowColor = '#000a';
  ctx.shadowBlur = rail * 0.3;
  ctx.stroke();
  ctx.restore();
}

/** Makes a tile of faint noise. Its seed is fixed, so it is the same on every screen. */
function feltTexture() {
  const size = 96;
  return sprite(size, (ctx) => {
    const image = ctx.createImageData(size, size);
    let seed = 1;
    for (let alpha = 3; alpha < image.data.length; alpha += 4) {
      seed = (seed * 48271) % 2147483647;
      image.data[alpha] = (seed % 3) * 5;
    }
    ctx.putImageData(image, 0, 0);
  });
}

/** The outer radius of a pocket's leather liner, as a multiple of the pocket's radius. */
const LINER_RADIUS = 1.17;

/**
 * Paints a table with pockets around the scene's outline. The pockets, cushions and tray are
 * painted in table coordinates, with y pointing up.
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
  ctx.setTransform(...tableTransform(view));
  for (const pocket of outline.pockets) paintPocket(ctx, scene, pocket, depth);
  paintJawedCushions(ctx, outline.cushions, depth, scale);
  paintTray(ctx, scene);
  ctx.restore();
}

/**
 * @param {Context2D} ctx
 * @param {Scene} scene
 * @param {number[]} pocket
 * @param {number} depth The depth of the cushions, behind which the wood begins.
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
 * @param {number[][]} noses Line segments, three for each cushion: a jaw, the rail and the other
 *   jaw.
 * @param {number} depth
 * @param {number} scale Pixels per unit, which is needed because a canvas measures shadows in
 *   pixels.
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
