// Where the balls have lately been. Trails are kept in the table's units, so they outlast a zoom.
/** @import { Scene } from '../feed/messages.js' */
/** @import { Picture } from '../feed/playback.js' */
/** @import { Pen } from './canvas.js' */
/** @import { Discs } from './discs.js' */
/** @import { View } from './geometry.js' */
import { cssColor } from './discs.js';
import { clamp } from './geometry.js';

/** More trails than this would only hide the table, so a crowd gets an even sample. */
const MAX_TRAILS = 200;
/** Lengths in frames. The selected ball, and a giant among small ones, leave long trails. */
const USUAL_LENGTH = 45;
const LONG_LENGTH = 900;
/** No line is drawn across a leap of more ticks than this. */
const LEAP_TICKS = 60;
const FADE_STEPS = 6;
const GIANT_COLOR = '#ffb000';

/** @typedef {{x: number, y: number, joined: boolean}[]} Path The oldest point first. */

export class Trails {
  /** @type {Map<number, Path>} By id. */
  #paths = new Map();
  #last = { run: 0, tick: 0 };
  #sample;
  #giants;

  /** @param {Scene} scene */
  constructor({ balls }) {
    const stride = Math.ceil(balls.length / MAX_TRAILS);
    const mean = balls.reduce((sum, { radius }) => sum + radius, 0) / balls.length;
    this.#giants = balls.flatMap(({ id, radius }) => (radius > 2.5 * mean ? id : [])).slice(0, 3);
    // Among giants, the trails of the rest would hide those that matter.
    const sampled = this.#giants.length > 0 ? [] : balls.filter(({ id }) => id % stride === 0);
    this.#sample = sampled.map(({ id }) => id);
  }

  clear() {
    this.#paths.clear();
  }

  /**
   * @param {Picture} picture
   * @param {number | null} selected
   */
  record({ state: { run, tick }, balls }, selected) {
    const ticks = tick - this.#last.tick;
    if (run !== this.#last.run || ticks < 0 || ticks > LEAP_TICKS) this.clear();
    this.#last = { run, tick };

    const long = selected === null ? this.#giants : [...this.#giants, selected];
    const ids = new Set([...this.#sample, ...long]);
    this.#paths = new Map([...ids].map((id) => [id, this.#paths.get(id) ?? []]));
    for (const [id, path] of this.#paths) {
      const { x, y, vx, vy } = balls[id];
      const end = path[path.length - 1];
      // A ball that is somewhere else and at rest may have been put there.
      if (end?.x !== x || end.y !== y) path.push({ x, y, joined: vx !== 0 || vy !== 0 });
      path.splice(0, path.length - (long.includes(id) ? LONG_LENGTH : USUAL_LENGTH));
    }
  }

  /**
   * @param {Pen} pen
   * @param {View} view
   * @param {Discs} discs
   */
  paintUnder(pen, view, discs) {
    for (const [id, path] of this.#paths) {
      if (this.#giants.includes(id)) continue;
      const { color, r } = discs.at(id);
      pen.strokeStyle = cssColor(color);
      pen.lineWidth = clamp(r / 5, view.density, 4 * view.density);
      strokeFading(pen, view, path);
    }
  }

  /**
   * A giant wanders so little that its trail would be hidden beneath it.
   * @param {Pen} pen
   * @param {View} view
   */
  paintOver(pen, view) {
    pen.strokeStyle = GIANT_COLOR;
    pen.lineWidth = 2.5 * view.density;
    for (const id of this.#giants) strokeFading(pen, view, this.#paths.get(id) ?? []);
  }
}

/**
 * @param {Pen} pen
 * @param {View} view
 * @param {Path} path
 */
function strokeFading(pen, { left, bottom, scale }, path) {
  const place = (/** @type {number} */ step) => Math.round(((path.length - 1) * step) / FADE_STEPS);
  pen.lineJoin = 'bevel';
  for (let step = 0; step < FADE_STEPS; step++) {
    pen.globalAlpha = (0.9 * (step + 1)) / FADE_STEPS;
    pen.beginPath();
    for (const { x, y, joined } of path.slice(place(step), place(step + 1) + 1)) {
      if (joined) pen.lineTo(left + x * scale, bottom - y * scale);
      else pen.moveTo(left + x * scale, bottom - y * scale);
    }
    pen.stroke();
  }
  pen.globalAlpha = 1;
}
