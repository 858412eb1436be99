// The balls, in as much detail as their size and number allow.
/** @import { Scene } from '../feed/messages.js' */
/** @import { Picture } from '../feed/playback.js' */
/** @import { Pen } from './canvas.js' */
/** @import { View } from './geometry.js' */
import { fillDisc, sprite, withStops } from './canvas.js';
import { numberSize } from './geometry.js';

/** Balls of this radius in CSS pixels are shaded, up to a count, the largest first. */
const SHADED_RADIUS = 4;
const SHADED_COUNT = 1200;
/** No ball is drawn with a smaller radius, in CSS pixels, unless the table is crowded. */
const VISIBLE_RADIUS = 1.5;
/** Below this radius in device pixels, a square cannot be told from a disc, and is quicker. */
const SPECK_RADIUS = 1.2;

export class BallPainter {
  #view;
  /** @type {Map<string, number[]>} The ids of the flat balls by colour: changing colour is slow. */
  #flat = new Map();
  /** @type {number[]} */
  #shaded = [];
  #radii;
  #gloss;
  #shadow = shadowSprite();

  /**
   * @param {Scene} scene
   * @param {View} view
   */
  constructor(scene, view) {
    this.#view = view;
    const room = Math.sqrt((view.width * view.height) / scene.balls.length);
    const smallest = Math.min(VISIBLE_RADIUS * view.density, room / 5);
    this.#radii = scene.balls.map((ball) => Math.max(ball.radius * view.scale, smallest));

    const bySize = [...this.#radii].sort((a, b) => b - a);
    const flatUpTo = Math.max(SHADED_RADIUS * view.density, bySize[SHADED_COUNT] ?? 0);
    scene.balls.forEach(({ color }, id) => {
      if (this.#radii[id] > flatUpTo) this.#shaded.push(id);
      else if (this.#flat.has(color)) this.#flat.get(color)?.push(id);
      else this.#flat.set(color, [id]);
    });
    this.#gloss = glossSprite(Math.ceil(2 * Math.max(bySize[0] ?? 0, SHADED_RADIUS)));
  }

  /**
   * @param {Pen} pen
   * @param {Picture} picture
   */
  paint(pen, { scene, balls }) {
    const { left, bottom, scale } = this.#view;
    const shaded = this.#shaded.map((id) => ({
      id,
      x: left + balls[id].x * scale,
      y: bottom - balls[id].y * scale,
      r: this.#radii[id],
    }));
    for (const { x, y, r } of shaded)
      pen.drawImage(this.#shadow, x - 1.15 * r, y - 1.05 * r, 2.6 * r, 2.6 * r);

    for (const [color, ids] of this.#flat) {
      pen.fillStyle = color;
      for (const id of ids)
        paintFlat(pen, left + balls[id].x * scale, bottom - balls[id].y * scale, this.#radii[id]);
    }

    pen.textAlign = 'center';
    for (const ball of shaded) {
      const { id, x, y, r } = ball;
      pen.fillStyle = scene.balls[id].color;
      fillDisc(pen, x, y, r);
      paintNumber(pen, ball, this.#view.density);
      pen.drawImage(this.#gloss, x - r, y - r, 2 * r, 2 * r);
    }
  }
}

/**
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {number} r
 */
function paintFlat(pen, x, y, r) {
  if (r < SPECK_RADIUS) pen.fillRect(x - 0.9 * r, y - 0.9 * r, 1.8 * r, 1.8 * r);
  else fillDisc(pen, x, y, r);
}

/**
 * @param {Pen} pen
 * @param {{id: number, x: number, y: number, r: number}} ball
 * @param {number} density
 */
function paintNumber(pen, { id, x, y, r }, density) {
  const size = numberSize(id, r, density);
  if (!size) return;
  pen.fillStyle = '#fbf7ea';
  fillDisc(pen, x, y, r * 0.52);
  pen.fillStyle = '#17191b';
  pen.font = `600 ${size.toFixed(1)}px system-ui, sans-serif`;
  // Upright text snaps to whole pixels and would shiver on a slow ball; the slightest tilt frees it.
  pen.setTransform(1, 0.002, -0.002, 1, x, y);
  pen.fillText(String(id), 0, size * 0.36);
  pen.resetTransform();
}

/**
 * Light from the upper left, to lay over a flat disc of any colour.
 * @param {number} size
 */
function glossSprite(size) {
  return sprite(size, (pen) => {
    pen.setTransform(size / 2, 0, 0, size / 2, size / 2, size / 2);
    pen.fillStyle = withStops(pen.createRadialGradient(-0.3, -0.35, 0, -0.12, -0.15, 1.2), [
      [0, '#ffffff28'],
      [0.4, '#ffffff00'],
      [0.45, '#00000000'],
      [0.75, '#00000030'],
      [1, '#00000098'],
    ]);
    fillDisc(pen, 0, 0, 1);
    pen.fillStyle = withStops(pen.createRadialGradient(-0.43, -0.54, 0, -0.43, -0.54, 0.28), [
      [0, '#ffffffe0'],
      [0.3, '#ffffff90'],
      [1, '#ffffff00'],
    ]);
    fillDisc(pen, 0, 0, 1);
  });
}

function shadowSprite() {
  return sprite(128, (pen) => {
    pen.fillStyle = withStops(pen.createRadialGradient(64, 64, 0, 64, 64, 64), [
      [0.55, '#00000078'],
      [0.8, '#00000028'],
      [1, '#00000000'],
    ]);
    pen.fillRect(0, 0, 128, 128);
  });
}
