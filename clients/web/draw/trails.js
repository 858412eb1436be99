// Where the balls have lately been. Trails are kept in the table's units, so they outlast a zoom.
/** @import { Scene } from '../feed/messages.js' */
/** @import { Picture } from '../feed/playback.js' */
/** @import { Pen } from './canvas.js' */
/** @import { Discs } from './discs.js' */
/** @import { View } from './geometry.js' */
import { cssColor } from './discs.js';
import { clamp } from './geometry.js';

/** More trails than this would only hide the table, so a crowd gets an even sample. */
const MOST_TRAILS = 200;
/** Lengths in frames. The selected ball, and a giant among small ones, leave long trails. */
const USUAL_LENGTH = 45;
const LONG_LENGTH = 900;
/** No line is drawn across a leap of more ticks than this. */
const LEAP_TICKS = 60;
const FADE_STEPS = 6;

export class Trails {
  /** @type {Map<number, {x: number, y: number, joined: boolean}[]>} By id, the oldest first. */
  #paths = new Map();
  #last = { run: 0, tick: 0 };
  #sample;
  #giants;

  /** @param {Scene} scene */
  constructor({ balls }) {
    const stride = Math.ceil(balls.length / MOST_TRAILS);
    const mean = balls.reduce((sum, { radius }) => sum + radius, 0) / balls.length;
    this.#sample = balls.filter(({ id }) => id % stride === 0).map(({ id }) => id);
    this.#giants = balls.flatMap(({ id, radius }) => (radius > 2.5 * mean ? id : [])).slice(0, 3);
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
  paint(pen, { left, bottom, scale, density }, discs) {
    pen.lineJoin = 'bevel';
    for (const [id, path] of this.#paths) {
      const { color, r } = discs.at(id);
      pen.strokeStyle = cssColor(color);
      pen.lineWidth = clamp(r / 5, density, 4 * density);
      for (let step = 0; step < FADE_STEPS; step++) {
        const place = (/** @type {number} */ k) => Math.round(((path.length - 1) * k) / FADE_STEPS);
        pen.globalAlpha = (0.9 * (step + 1)) / FADE_STEPS;
        pen.beginPath();
        for (const { x, y, joined } of path.slice(place(step), place(step + 1) + 1)) {
          if (joined) pen.lineTo(left + x * scale, bottom - y * scale);
          else pen.moveTo(left + x * scale, bottom - y * scale);
        }
        pen.stroke();
      }
    }
    pen.globalAlpha = 1;
  }
}
