// The furniture: wooden rails, cushions and felt. It is painted only when the view changes.
// carom-view's table.c follows this file and pool.js, so that a wall may mix the two.
/** @import { Pen } from './canvas.js' */
/** @import { View } from './geometry.js' */
/** @import { Scene } from '../feed/messages.js' */
import { fillDisc, sprite, withStops } from './canvas.js';

/** The share of a rail's width that is cushion. */
const CUSHION = 0.3;

/**
 * @param {Pen} pen
 * @param {View} view
 * @param {Scene} scene Of a table without pockets.
 */
export function paintTable(pen, view, { model }) {
  pen.save();
  pen.translate(view.left, view.bottom - view.height);
  paintWood(pen, view);
  paintSights(pen, view, view.rail * CUSHION, model === 'cloth');
  paintCushions(pen, view);
  paintFelt(pen, view, 0);
  pen.restore();
}

/**
 * Traces the playing area grown by `margin`.
 * @param {Pen} pen
 * @param {View} view
 * @param {number} margin
 * @param {number} corner
 */
function outline(pen, { width, height }, margin, corner) {
  pen.beginPath();
  pen.roundRect(-margin, -margin, width + 2 * margin, height + 2 * margin, corner);
}

/**
 * @param {Pen} pen
 * @param {View} view
 */
export function paintWood(pen, view) {
  const { height, rail, density } = view;
  pen.save();
  outline(pen, view, rail, rail * 0.6);
  pen.fillStyle = withStops(pen.createLinearGradient(0, -rail, 0, height + rail), [
    [0, '#754526'],
    [1, '#4a2815'],
  ]);
  pen.shadowColor = '#000a';
  pen.shadowBlur = rail * 0.35;
  pen.shadowOffsetY = rail * 0.1;
  pen.fill();
  pen.restore();

  const grains = 14;
  pen.lineWidth = rail / 36;
  for (let i = 0; i < grains; i++) {
    const margin = rail * (CUSHION + ((1 - CUSHION) * (i + 0.4 * Math.sin(i * 5))) / grains);
    outline(pen, view, margin, margin * 0.6);
    pen.strokeStyle = `rgba(30, 12, 2, ${0.1 + 0.08 * Math.sin(i * 2.4)})`;
    pen.stroke();
  }
  outline(pen, view, rail - density / 2, rail * 0.6);
  pen.lineWidth = density;
  pen.strokeStyle = '#ffd9a830';
  pen.stroke();
}

/**
 * The inlaid marks, about as far apart on the short rails as on the long ones.
 * @param {Pen} pen
 * @param {View} view
 * @param {number} cushion How much of the rail is not wood.
 * @param {boolean} diamonds Or else dots.
 */
export function paintSights(pen, { width, height, rail }, cushion, diamonds) {
  const out = (rail + cushion) / 2;
  /** @type {(x: number, y: number, wide: number, tall: number) => void} */
  const mark = (x, y, wide, tall) => {
    if (!diamonds) return fillDisc(pen, x, y, rail * 0.075);
    pen.beginPath();
    for (const side of [-rail, rail]) {
      pen.lineTo(x + side * wide, y);
      pen.lineTo(x, y + side * tall);
    }
    pen.fill();
  };
  /** @param {number} length */
  const places = (length) => {
    const parts = 2 * Math.round((4 * length) / Math.max(width, height));
    return Array.from({ length: Math.max(0, parts - 1) }, (_, i) => (length * (i + 1)) / parts);
  };
  pen.fillStyle = '#e9dcbc';
  for (const x of places(width)) for (const y of [-out, height + out]) mark(x, y, 0.06, 0.1);
  for (const y of places(height)) for (const x of [-out, width + out]) mark(x, y, 0.1, 0.06);
}

/**
 * @param {Pen} pen
 * @param {View} view
 */
function paintCushions(pen, view) {
  const cushion = view.rail * CUSHION;
  outline(pen, view, cushion, cushion * 0.25);
  pen.fillStyle = '#11603f';
  pen.fill();
  pen.lineWidth = view.density;
  pen.strokeStyle = '#0007';
  pen.stroke();

  pen.beginPath();
  for (const x of [0, view.width]) {
    for (const y of [0, view.height]) {
      pen.moveTo(x, y);
      pen.lineTo(x + (x ? cushion : -cushion), y + (y ? cushion : -cushion));
    }
  }
  pen.strokeStyle = '#0004';
  pen.stroke();
}

/**
 * @param {Pen} pen
 * @param {View} view
 * @param {number} margin How far it runs on under the cushions.
 */
export function paintFelt(pen, view, margin) {
  const { width, height, rail } = view;
  const [x, y] = [width / 2, height / 2];
  pen.save();
  outline(pen, view, margin, 0);
  pen.clip();
  pen.fillStyle = withStops(pen.createRadialGradient(x, y, 0, x, y, Math.hypot(x, y)), [
    [0, '#218a5d'],
    [0.6, '#19774f'],
    [1, '#105a3b'],
  ]);
  pen.fill();
  pen.fillStyle = pen.createPattern(nap(), 'repeat') ?? 'transparent';
  pen.fill();

  // The stroke falls outside the clip, leaving only the shadow that the cushions cast.
  outline(pen, view, margin + rail / 2 + 1, 0);
  pen.lineWidth = rail;
  pen.strokeStyle = '#000';
  pen.shadowColor = '#000a';
  pen.shadowBlur = rail * 0.3;
  pen.stroke();
  pen.restore();
}

/** A tile of faint specks, the same on every screen. */
function nap() {
  const size = 96;
  return sprite(size, (pen) => {
    const image = pen.createImageData(size, size);
    let seed = 1;
    for (let alpha = 3; alpha < image.data.length; alpha += 4) {
      seed = (seed * 48271) % 2147483647;
      image.data[alpha] = (seed % 3) * 5;
    }
    pen.putImageData(image, 0, 0);
  });
}
