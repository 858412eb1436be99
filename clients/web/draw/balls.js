// The balls on a 2D canvas, in as much detail as their size and number allow.
/** @import { Pen } from './canvas.js' */
/** @import { Discs } from './discs.js' */
import { fillDisc, sprite, withStops } from './canvas.js';
import { cssColor, FIELDS, SHADED_RADIUS, STRIPE } from './discs.js';
import { numberSize } from './geometry.js';
import { Specks } from './specks.js';

/** With more balls than this in sight, those up to a radius in CSS pixels are drawn as specks. */
const CROWD = 1200;
const SPECK_RADIUS = 10;
const IVORY = '#fbf7ea';

export class BallPainter {
  #specks = new Specks();
  #gloss = glossSprite(512);
  #smallGloss = glossSprite(64);
  #shadow = shadowSprite();

  /**
   * @param {Pen} pen Of a clear canvas.
   * @param {Discs} discs
   * @param {number} density
   */
  paint(pen, discs, density) {
    const { data } = discs;
    let ids = discs.within(pen.canvas);
    if (ids.length > CROWD) {
      const isSpeck = (/** @type {number} */ id) => data[FIELDS * id + 2] <= SPECK_RADIUS * density;
      this.#specks.paint(pen, data, ids.filter(isSpeck));
      ids = ids.filter((id) => !isSpeck(id));
    }
    const balls = ids.map((id) => discs.at(id));
    const shadedFrom = SHADED_RADIUS * density;
    for (const { x, y, r } of balls)
      if (r > shadedFrom) pen.drawImage(this.#shadow, x - 1.15 * r, y - 1.05 * r, 2.6 * r, 2.6 * r);

    pen.textAlign = 'center';
    for (const ball of balls) {
      const { x, y, r } = ball;
      pen.fillStyle = cssColor(ball.color);
      fillDisc(pen, x, y, r);
      if (ball.striped) paintCaps(pen, ball);
      if (r <= shadedFrom) continue;
      if (ball.id >= discs.firstNumbered) paintNumber(pen, ball, density);
      pen.drawImage(r > 48 ? this.#gloss : this.#smallGloss, x - r, y - r, 2 * r, 2 * r);
    }
  }
}

/**
 * The white on either side of a stripe.
 * @param {Pen} pen
 * @param {{x: number, y: number, r: number}} ball
 */
function paintCaps(pen, { x, y, r }) {
  const half = Math.acos(STRIPE);
  pen.fillStyle = IVORY;
  for (const pole of [-Math.PI / 2, Math.PI / 2]) {
    pen.beginPath();
    pen.arc(x, y, r, pole - half, pole + half);
    pen.fill();
  }
}

/**
 * @param {Pen} pen
 * @param {{id: number, x: number, y: number, r: number}} ball
 * @param {number} density
 */
function paintNumber(pen, { id, x, y, r }, density) {
  const size = numberSize(id, r, density);
  if (!size) return;
  pen.fillStyle = IVORY;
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
