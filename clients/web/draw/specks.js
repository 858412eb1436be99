// A crowd of small flat discs, written pixel by pixel: far quicker than a path for each.
/** @import { Pen } from './canvas.js' */
import { FIELDS, plainColor } from './discs.js';

export class Specks {
  #image = new ImageData(1, 1);

  /**
   * Replaces all that the canvas holds.
   * @param {Pen} pen
   * @param {Float32Array} data Of `Discs`.
   * @param {number[]} ids
   */
  paint(pen, data, ids) {
    const { width, height } = pen.canvas;
    if (this.#image.width !== width || this.#image.height !== height)
      this.#image = new ImageData(width, height);
    const pixels = new Int32Array(this.#image.data.buffer).fill(0);
    for (const id of ids) stamp(pixels, width, height, data, FIELDS * id);
    pen.putImageData(this.#image, 0, 0);
  }
}

/**
 * @param {Int32Array} pixels Red is the lowest byte and opacity the highest.
 * @param {number} width
 * @param {number} height
 * @param {Float32Array} data
 * @param {number} at
 */
function stamp(pixels, width, height, data, at) {
  const x = data[at] - 0.5;
  const y = data[at + 1] - 0.5;
  const reach = data[at + 2] + 0.5;
  const rgb = plainColor(data[at + 3]);
  const color = (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16);
  const left = Math.max(0, Math.ceil(x - reach));
  const right = Math.min(width - 1, Math.floor(x + reach));
  const bottom = Math.min(height - 1, Math.floor(y + reach));
  for (let row = Math.max(0, Math.ceil(y - reach)); row <= bottom; row++) {
    for (let column = left; column <= right; column++) {
      const cover = reach - Math.sqrt((column - x) * (column - x) + (row - y) * (row - y));
      const opacity = cover >= 1 ? 255 : (255 * cover) | 0;
      const place = row * width + column;
      if (opacity > pixels[place] >>> 24) pixels[place] = color | (opacity << 24);
    }
  }
}
