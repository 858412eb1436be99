// A crowd of small flat discs, written pixel by pixel: far quicker than a path for each.
/** @import { Context2D } from './canvas.js' */
import { FLOATS_PER_BALL, unpackColor } from './discs.js';

export class CircleRasterizer {
  #image = new ImageData(1, 1);

  /**
   * Replaces all that the canvas holds.
   * @param {Context2D} ctx
   * @param {Float32Array} data Of `BallBuffer`.
   * @param {number[]} ids
   */
  paint(ctx, data, ids) {
    const { width, height } = ctx.canvas;
    if (this.#image.width !== width || this.#image.height !== height)
      this.#image = new ImageData(width, height);
    const pixels = new Int32Array(this.#image.data.buffer).fill(0);
    for (const id of ids) rasterizeCircle(pixels, width, height, data, FLOATS_PER_BALL * id);
    ctx.putImageData(this.#image, 0, 0);
  }
}

/**
 * @param {Int32Array} pixels Red is the lowest byte and opacity the highest.
 * @param {number} width
 * @param {number} height
 * @param {Float32Array} data
 * @param {number} offset
 */
function rasterizeCircle(pixels, width, height, data, offset) {
  const x = data[offset] - 0.5;
  const y = data[offset + 1] - 0.5;
  const reach = data[offset + 2] + 0.5;
  const rgb = unpackColor(data[offset + 3]);
  const color = (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16);
  const left = Math.max(0, Math.ceil(x - reach));
  const right = Math.min(width - 1, Math.floor(x + reach));
  const bottom = Math.min(height - 1, Math.floor(y + reach));
  for (let row = Math.max(0, Math.ceil(y - reach)); row <= bottom; row++) {
    for (let column = left; column <= right; column++) {
      const coverage = reach - Math.sqrt((column - x) * (column - x) + (row - y) * (row - y));
      const opacity = coverage >= 1 ? 255 : (255 * coverage) | 0;
      const index = row * width + column;
      if (opacity > pixels[index] >>> 24) pixels[index] = color | (opacity << 24);
    }
  }
}
