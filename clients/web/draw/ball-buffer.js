// The balls of one frame as discs on the canvas, packed so that WebGL takes them as they are.
/** @import { Scene, StateBall, Status } from '../feed/messages.js' */
/** @import { Picture } from '../feed/playback.js' */
/** @import { Tray, View } from './geometry.js' */
import { rampMaxSpeed, sampleRamp } from './color-ramp.js';
import { trayLayout } from './geometry.js';

/**
 * The numbers for each disc: x, y and radius in device pixels, and the colour as 0xrrggbb, with
 * every bit inverted if the ball is striped.
 */
export const FLOATS_PER_BALL = 4;
/** The data is padded to whole rows of this many discs, to serve as a texture. */
export const TEXTURE_WIDTH = 1024;
/** Larger balls than this, in CSS pixels, are shaded and cast a shadow. */
export const SHADED_RADIUS = 4;
/** Half the width of a stripe, in radii. */
export const STRIPE_HALF_WIDTH = 0.58;
/** No ball is drawn with a smaller radius, in CSS pixels, unless the table is crowded. */
const MIN_DRAWN_RADIUS = 1.5;
const SPEED_COLORS = sampleRamp(256);

export class BallBuffer {
  #radii;
  #colors;
  #tray;

  /** @param {Scene} scene */
  constructor(scene) {
    const { balls } = scene;
    this.firstNumbered = firstNumbered(scene);
    this.#tray = trayLayout(scene);
    this.count = balls.length;
    this.data = new Float32Array(
      FLOATS_PER_BALL * TEXTURE_WIDTH * Math.ceil(this.count / TEXTURE_WIDTH),
    );
    /** The largest radius drawn. */
    this.maxRadius = 0;
    this.#radii = balls.map(({ radius }) => radius);
    this.#colors = balls.map(
      ({ color, striped }) => parseInt(color.slice(1), 16) ^ (striped ? -1 : 0),
    );
  }

  /**
   * @param {Picture} picture Of the same scene.
   * @param {View} view
   * @param {boolean} colorBySpeed
   */
  update({ state, balls }, view, colorBySpeed) {
    const { data, count } = this;
    const { left, bottom, scale } = view;
    const spacing = Math.sqrt((view.width * view.height) / count);
    const minRadius = Math.min(MIN_DRAWN_RADIUS * view.pixelRatio, spacing / 5);
    const last = SPEED_COLORS.length - 1;
    const stepsPerSpeed = colorBySpeed ? last / rampMaxSpeed(balls) : 0;
    let maxRadius = 0;
    for (let id = 0, at = 0; id < count; id++, at += FLOATS_PER_BALL) {
      const { x, y, vx, vy } = balls[id];
      const radius = Math.max(this.#radii[id] * scale, minRadius);
      if (radius > maxRadius) maxRadius = radius;
      data[at] = left + x * scale;
      data[at + 1] = bottom - y * scale;
      data[at + 2] = radius;
      data[at + 3] = colorBySpeed
        ? SPEED_COLORS[Math.min(last, Math.round(Math.sqrt(vx * vx + vy * vy) * stepsPerSpeed))]
        : this.#colors[id];
      if (!balls[id].pocketed) continue;
      const position = pocketedPosition(this.#tray, balls[id], state);
      const color = dimmed(data[at + 3], position.size ** 2);
      data.set(
        [left + position.x * scale, bottom - position.y * scale, radius * position.size, color],
        at,
      );
    }
    this.maxRadius = maxRadius;
  }

  /** @param {number} id */
  at(id) {
    const { data } = this;
    const at = FLOATS_PER_BALL * id;
    const [color, striped] = [unpackColor(data[at + 3]), data[at + 3] < 0];
    return { id, x: data[at], y: data[at + 1], r: data[at + 2], color, striped };
  }

  /**
   * The ids of the discs that show on a canvas, if only by their shadow.
   * @param {{width: number, height: number}} canvas
   */
  visibleIds({ width, height }) {
    const { data } = this;
    const ids = [];
    for (let id = 0, at = 0; id < this.count; id++, at += FLOATS_PER_BALL) {
      const x = data[at];
      const y = data[at + 1];
      const reach = 1.6 * data[at + 2];
      if (x > -reach && y > -reach && x < width + reach && y < height + reach) ids.push(id);
    }
    return ids;
  }

  /**
   * The disc whose rim is nearest to a point, unless that is over `reach` outside it.
   * @param {{x: number, y: number}} point
   * @param {number} reach
   */
  nearest({ x, y }, reach) {
    const { data } = this;
    let found = -1;
    for (let id = 0, at = 0, minGap = reach; id < this.count; id++, at += FLOATS_PER_BALL) {
      const gap = Math.hypot(data[at] - x, data[at + 1] - y) - data[at + 2];
      if (gap <= minGap) [found, minGap] = [id, gap];
    }
    return found < 0 ? undefined : this.at(found);
  }
}

/** @param {number} color As 0xrrggbb. */
export function cssColor(color) {
  return `#${color.toString(16).padStart(6, '0')}`;
}

/** @param {number} packed A disc's colour, striped or not. */
export function unpackColor(packed) {
  return packed < 0 ? ~packed : packed;
}

/**
 * @param {number} packed
 * @param {number} brightness From 0 to 1.
 */
function dimmed(packed, brightness) {
  const channel = (/** @type {number} */ shift) =>
    (((unpackColor(packed) >> shift) & 255) * brightness) << shift;
  return (channel(16) | channel(8) | channel(0)) ^ (packed < 0 ? -1 : 0);
}

/**
 * A cue ball has no number, and nor have carom balls, which are played without pockets.
 * @param {Scene} scene
 */
function firstNumbered({ model, pockets, balls }) {
  if (model !== 'cloth') return 0;
  return pockets === false ? balls.length : 1;
}

// Where a pocketed ball is drawn: on its way down the hole, and then in the tray.

/** How long a ball takes to sink from sight, in simulated seconds. */
const DROP_SECONDS = 0.35;

/**
 * @param {Tray} tray
 * @param {StateBall} ball At the centre of its pocket.
 * @param {Status} state If the table has stopped, no ball is left hanging.
 * @returns {{x: number, y: number, size: number}} `size` is 1 at the height of the cloth.
 */
export function pocketedPosition(tray, { id, x, y, drop }, { t, running }) {
  if (!drop || !running || t < drop.t || t >= drop.t + DROP_SECONDS)
    return { x: tray.left + id * tray.pitch, y: tray.y, size: 1 };
  const progress = (t - drop.t) / DROP_SECONDS;
  const left = (1 - progress) ** 3;
  return { x: x + (drop.x - x) * left, y: y + (drop.y - y) * left, size: 1 - 0.75 * progress ** 2 };
}
