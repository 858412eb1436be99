// Stacked canvases, one pixel for each of the screen's. From the bottom: the still table, trails,
// the balls in WebGL, and one for the marks, which also takes the balls when there is no WebGL.
/** @import { Picture } from '../feed/playback.js' */
/** @import { Scene } from '../feed/messages.js' */
/** @import { Pen } from './canvas.js' */
/** @import { Size, Table, View } from './geometry.js' */
/** @import { ViewOptions } from './options.js' */
import { paintArrows } from './arrows.js';
import { BallPainter } from './balls.js';
import { through } from './camera.js';
import { Layer, penOf, watchSize } from './canvas.js';
import { Discs } from './discs.js';
import { fit } from './geometry.js';
import { paintRing } from './marks.js';
import { paintPoolTable } from './pool.js';
import { paintTable } from './table.js';
import { Trails } from './trails.js';
import { BatchPainter } from './webgl.js';

/**
 * @typedef {object} Shown What is on the stage.
 * @property {Picture} picture
 * @property {View} whole The view without zoom.
 * @property {View} view
 * @property {Discs} discs
 * @property {Trails} trails
 */

export class Stage {
  /** @type {Shown | undefined} */
  shown;
  /** @type {((pen: Pen, shown: Shown) => void) | undefined} Paints a gesture that is under way. */
  overlay;
  /** @type {(table: Table, canvas: Size) => View} Places the table. */
  fit = fit;
  #options;
  #canvases;
  #table;
  #under;
  #over;
  #batch;
  #batchCanvas = document.createElement('canvas');
  /** @type {BallPainter | undefined} */
  #fallback;
  #size = { width: 0, height: 0, density: 1 };
  /** The size, view and furniture for which the table was painted. */
  #painted = '';

  /**
   * @param {HTMLCanvasElement} table
   * @param {HTMLCanvasElement} balls The canvas above it. Others are put between the two.
   * @param {ViewOptions} options
   * @param {() => void} redraw Should lead to another `draw`.
   */
  constructor(table, balls, options, redraw) {
    const trails = document.createElement('canvas');
    this.#batchCanvas.id = 'batch';
    table.after(trails, this.#batchCanvas);
    this.#options = options;
    this.#canvases = [table, trails, this.#batchCanvas, balls];
    this.#table = penOf(table);
    this.#under = new Layer(trails);
    this.#over = new Layer(balls);
    const way = new URLSearchParams(location.search).get('draw');
    if (way !== '2d') this.#batch = new BatchPainter(this.#batchCanvas, way === 'webgl', redraw);
    watchSize(table, (size) => {
      this.#size = size;
      redraw();
    });
  }

  /** @param {Picture} picture */
  draw(picture) {
    if (this.#size.width === 0 || this.#size.height === 0) return;
    const shown = (this.shown = this.#arrange(picture));
    const { view, discs } = shown;
    const { arrows, trails, colorBySpeed, selected } = this.#options.values;
    this.#showTable(view, picture.scene);
    discs.update(picture, view, colorBySpeed);
    this.#showTrails(shown);

    const batched = this.#batch?.paint(discs, view.density) ?? false;
    this.#batchCanvas.toggleAttribute('hidden', !batched);
    /** @type {((pen: Pen) => void)[]} */
    const painters = [];
    if (!batched) {
      const fallback = (this.#fallback ??= new BallPainter());
      painters.push((pen) => fallback.paint(pen, discs, view.density));
    }
    if (trails) painters.push((pen) => shown.trails.paintOver(pen, view));
    if (arrows) painters.push((pen) => paintArrows(pen, view, picture));
    if (selected !== null) painters.push((pen) => paintRing(pen, discs.at(selected), view.density));
    if (this.overlay) painters.push((pen) => this.overlay?.(pen, shown));
    this.#over.show(painters);
  }

  /**
   * @param {Picture} picture
   * @returns {Shown}
   */
  #arrange(picture) {
    const { scene } = picture;
    const last = this.shown?.picture.scene ?? scene;
    if (last.width !== scene.width || last.height !== scene.height) this.#options.resetView();
    if (last.name !== scene.name || (this.#options.values.selected ?? -1) >= scene.balls.length)
      this.#options.set({ selected: null });
    const { discs, trails } =
      this.shown && last === scene
        ? this.shown
        : { discs: new Discs(scene), trails: new Trails(scene) };
    const whole = this.fit(scene, this.#size);
    return { picture, whole, view: through(whole, this.#options.values), discs, trails };
  }

  /**
   * @param {View} view
   * @param {Scene} scene
   */
  #showTable(view, scene) {
    const { width, height } = this.#size;
    const wanted = JSON.stringify([width, height, view, scene.model, scene.outline && scene.run]);
    if (wanted === this.#painted) return;
    this.#painted = wanted;
    for (const canvas of this.#canvases)
      if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
    this.#table.clearRect(0, 0, width, height);
    if (scene.outline?.pockets.length) paintPoolTable(this.#table, view, scene, scene.outline);
    else paintTable(this.#table, view, scene);
  }

  /** @param {Shown} shown */
  #showTrails({ picture, view, discs, trails }) {
    const { trails: wanted, selected } = this.#options.values;
    if (wanted) trails.record(picture, selected);
    else trails.clear();
    this.#under.show(wanted ? [(pen) => trails.paintUnder(pen, view, discs)] : []);
  }
}
