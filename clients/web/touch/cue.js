// A shot on cloth while it is being lined up. Nothing changes on the table until `strike`.
/** @import { Pen } from '../draw/canvas.js' */
/** @import { Point } from '../draw/geometry.js' */
/** @import { ViewOptions } from '../draw/options.js' */
/** @import { Shown } from '../draw/stage.js' */
/** @import { Scene } from '../feed/messages.js' */
/** @import { Page } from './hand.js' */
import { paintCue, paintForecast, paintLabel } from '../draw/cue.js';
import { clamp } from '../draw/geometry.js';
import { Preview } from '../feed/preview.js';

/** In m/s. Speed goes with the square of the pull, which leaves most of it for gentle shots. */
const SPEED = { least: 0.05, usual: 2, most: 12 };
/** Pulls, in radii of the ball as the whole table shows it: the least that shoots, and the fullest. */
const PULL = { least: 1.5, most: 26 };
/** On a small screen, a radius counts as about this many CSS pixels, so a finger can dose a shot. */
const MIN_RADIUS = 8;

export class Cue {
  #options;
  #page;
  #preview;
  #aim = 0;
  /** 0 while the pull is too short to be meant. */
  #speed = SPEED.usual;

  /**
   * @param {ViewOptions} options
   * @param {Page} page
   */
  constructor(options, page) {
    this.#options = options;
    this.#page = page;
    this.#preview = new Preview(page.ask, page.redraw);
  }

  /**
   * @param {Point} back From where the drag began to where it is, on the table.
   * @param {Scene} scene
   * @param {number} ball
   */
  pull({ x, y }, { width, balls }, ball) {
    const pixel = width / Math.min(innerWidth, innerHeight);
    const unit =
      Math.max(balls[ball].radius, width / 100, MIN_RADIUS * pixel) / this.#options.values.zoom;
    const share = (Math.hypot(x, y) / unit - PULL.least) / (PULL.most - PULL.least);
    this.#aim = (Math.atan2(-y, -x) * 180) / Math.PI;
    this.#speed = share > 0 ? clamp(SPEED.most * share ** 2, SPEED.least, SPEED.most) : 0;
  }

  /**
   * @param {number} degrees Anticlockwise.
   * @param {number} factor For the speed.
   */
  adjust(degrees, factor) {
    this.#aim += degrees;
    this.#speed = clamp((this.#speed || SPEED.usual) * factor, SPEED.least, SPEED.most);
  }

  /**
   * @param {Pen} pen
   * @param {Shown} shown
   * @param {number} ball
   */
  paint(pen, { picture, view, discs }, ball) {
    const shot = this.#shot(ball);
    const layout = picture.balls.reduce((sum, { x, y }) => sum + x + Math.PI * y, 0);
    if (shot.speed > 0) this.#preview.want(shot, layout);
    else this.#preview.clear();
    if (this.#preview.forecast) paintForecast(pen, view, discs, this.#preview.forecast);
    const disc = discs.at(ball);
    const gap = disc.r * (0.3 + 9 * Math.sqrt(shot.speed / SPEED.most));
    paintCue(pen, disc, shot.aim, gap, shot.side);
    const figures = `${shot.speed.toFixed(2)} m/s, ${shot.aim.toFixed(1)}°`;
    if (shot.speed > 0) paintLabel(pen, disc, figures, view.density);
  }

  /** @param {number} ball */
  async strike(ball) {
    if (this.#speed === 0) return;
    const { ok, running } = await this.#page.send({ cmd: 'shoot', ...this.#shot(ball) });
    if (ok && !running) await this.#page.send({ cmd: 'start' });
  }

  putDown() {
    this.#preview.clear();
  }

  /** @param {number} ball */
  #shot(ball) {
    const { follow, side } = this.#options.values;
    return { ball, aim: ((this.#aim % 360) + 360) % 360, speed: this.#speed, follow, side };
  }
}
