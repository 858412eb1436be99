// Small helpers for the 2D canvas.

/** @typedef {CanvasRenderingContext2D} Pen */

/** @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  const pen = canvas.getContext('2d');
  if (!pen) throw new Error('this browser has no 2D canvas');
  return pen;
}

/**
 * A square picture, painted once.
 * @param {number} size
 * @param {(pen: Pen) => void} paint
 */
export function sprite(size, paint) {
  const canvas = document.createElement('canvas');
  canvas.width = canvas.height = size;
  paint(penOf(canvas));
  return canvas;
}

/**
 * @param {CanvasGradient} gradient
 * @param {[number, string][]} stops
 */
export function withStops(gradient, stops) {
  for (const [offset, color] of stops) gradient.addColorStop(offset, color);
  return gradient;
}

/**
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function fillDisc(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/**
 * Reports an element's size in device pixels, soon and whenever it changes.
 * @param {HTMLElement} target
 * @param {(size: import('./geometry.js').Size) => void} onChange
 */
export function watchSize(target, onChange) {
  const measure = () => {
    const { width, height } = target.getBoundingClientRect();
    const density = devicePixelRatio;
    onChange({ width: Math.round(width * density), height: Math.round(height * density), density });
  };
  // A window that moves to another screen changes density without changing size.
  const watchDensity = () => {
    const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    query.addEventListener('change', measure, { once: true });
    query.addEventListener('change', watchDensity, { once: true });
  };
  new ResizeObserver(measure).observe(target);
  watchDensity();
}

/** A canvas that costs nothing in the frames that leave it empty. */
export class Layer {
  #pen;
  #used = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#pen = penOf(canvas);
    canvas.style.opacity = '0';
  }

  /** @param {((pen: Pen) => void)[]} painters What it is to show, from the bottom up. */
  show(painters) {
    const { canvas } = this.#pen;
    if (this.#used) this.#pen.clearRect(0, 0, canvas.width, canvas.height);
    this.#used = painters.length > 0;
    canvas.style.opacity = this.#used ? '' : '0';
    for (const paint of painters) paint(this.#pen);
  }
}
