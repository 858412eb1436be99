// Two stacked canvases, one pixel for each of the screen's: the still table and the moving balls.
/** @import { Scene } from '../feed/messages.js' */
/** @import { Picture } from '../feed/playback.js' */
/** @import { View } from './geometry.js' */
import { paintArrows } from './arrows.js';
import { BallPainter } from './balls.js';
import { penOf } from './canvas.js';
import { fit } from './geometry.js';
import { paintTable } from './table.js';

export class Stage {
  #options;
  #table;
  #balls;
  #size = { width: 0, height: 0, density: 1 };
  /** @type {{scene: Scene, view: View, painter: BallPainter} | undefined} */
  #layout;

  /**
   * @param {HTMLCanvasElement} table
   * @param {HTMLCanvasElement} balls
   * @param {import('./options.js').ViewOptions} options
   * @param {() => void} onResize Should lead to another `draw`.
   */
  constructor(table, balls, options, onResize) {
    this.#options = options;
    this.#table = penOf(table);
    this.#balls = penOf(balls);
    const measure = () => {
      const { width, height } = table.getBoundingClientRect();
      const density = devicePixelRatio;
      this.#size = {
        width: Math.round(width * density),
        height: Math.round(height * density),
        density,
      };
      this.#layout = undefined;
      onResize();
    };
    new ResizeObserver(measure).observe(table);
    watchDensity(measure);
  }

  /** @param {Picture} picture */
  draw(picture) {
    const { width, height } = this.#size;
    if (width === 0 || height === 0) return;
    if (this.#layout?.scene !== picture.scene) this.#layout = this.#layOut(picture.scene);
    this.#balls.clearRect(0, 0, width, height);
    this.#layout.painter.paint(this.#balls, picture);
    if (this.#options.values.arrows) paintArrows(this.#balls, this.#layout.view, picture);
  }

  /** @param {Scene} scene */
  #layOut(scene) {
    for (const { canvas } of [this.#table, this.#balls]) {
      canvas.width = this.#size.width;
      canvas.height = this.#size.height;
    }
    const view = fit(scene, this.#size);
    paintTable(this.#table, view);
    return { scene, view, painter: new BallPainter(scene, view) };
  }
}

/**
 * A window that moves to another screen changes density without changing size.
 * @param {() => void} onChange
 */
function watchDensity(onChange) {
  const changed = () => {
    onChange();
    watchDensity(onChange);
  };
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', changed, {
    once: true,
  });
}
