// Small helpers for the 2D canvas.

/** @typedef {CanvasRenderingContext2D} Context2D */

/** @param {HTMLCanvasElement} canvas */
export function getContext2D(canvas) {
  const ctx = canvas.getContext('2d');
  if (!ctx) throw new Error('this browser has no 2D canvas');
  return ctx;
}

/**
 * Creates an off-screen square canvas, and paints it once.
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
 * Limits later painting to a box, until the context is restored.
 * @param {Context2D} ctx
 * @param {import('./geometry.js').Box} box
 */
export function clipToBox(ctx, { left, top, right, bottom }) {
  ctx.beginPath();
  ctx.rect(left, top, right - left, bottom - top);
  ctx.clip();
}

/**
 * Calls `onChange` with an element's size in device pixels, once at the start and then whenever the
 * size changes.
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
  // When a window moves to another screen, its pixel ratio can change while its size does not.
  const watchDensity = () => {
    const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    query.addEventListener('change', measure, { once: true });
    query.addEventListener('change', watchDensity, { once: true });
  };
  new ResizeObserver(measure).observe(target);
  watchDensity();
}

/** A canvas that is neither cleared nor composited in the frames that draw nothing on it. */
export class Layer {
  #ctx;
  #used = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#ctx = getContext2D(canvas);
    canvas.style.opacity = '0';
  }

  /**
   * @param {((ctx: Context2D) => void)[]} painters They are called in order, so the last paints on
   *   top.
   */
  show(painters) {
    const { canvas } = this.#ctx;
    if (this.#used) this.#ctx.clearRect(0, 0, canvas.width, canvas.height);
    this.#used = painters.length > 0;
    canvas.style.opacity = this.#used ? '' : '0';
    for (const paint of painters) paint(this.#ctx);
  }
}
