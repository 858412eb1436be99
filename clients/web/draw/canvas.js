// Small helpers for the 2D canvas.

/** @typedef {CanvasRenderingContext2D} Context2D */

/** @param {HTMLCanvasElement} canvas */
export function getContext2D(canvas) {
  const ctx = canvas.getContext('2d');
  if (!ctx) throw new Error('this browser has no 2D canvas');
  return ctx;
}

/**
 * A square picture, painted once.
 * @param {number} size
 * @param {(ctx: Context2D) => void} paint
 */
export function sprite(size, paint) {
  const canvas = document.createElement('canvas');
  canvas.width = canvas.height = size;
  paint(getContext2D(canvas));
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
 * @param {Context2D} ctx
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function fillCircle(ctx, x, y, radius) {
  ctx.beginPath();
  ctx.arc(x, y, radius, 0, 2 * Math.PI);
  ctx.fill();
}

/**
 * Reports an element's size in device pixels, soon and whenever it changes.
 * @param {HTMLElement} target
 * @param {(size: import('./geometry.js').Size) => void} onChange
 */
export function observeSize(target, onChange) {
  const measure = () => {
    const { width, height } = target.getBoundingClientRect();
    const pixelRatio = devicePixelRatio;
    onChange({
      width: Math.round(width * pixelRatio),
      height: Math.round(height * pixelRatio),
      pixelRatio,
    });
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
  #ctx;
  #used = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#ctx = getContext2D(canvas);
    canvas.style.opacity = '0';
  }

  /** @param {((ctx: Context2D) => void)[]} painters What it is to show, from the bottom up. */
  show(painters) {
    const { canvas } = this.#ctx;
    if (this.#used) this.#ctx.clearRect(0, 0, canvas.width, canvas.height);
    this.#used = painters.length > 0;
    canvas.style.opacity = this.#used ? '' : '0';
    for (const paint of painters) paint(this.#ctx);
  }
}
