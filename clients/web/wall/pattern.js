// The test pattern. Its lines run across the whole wall, so they break where a screen is out of line.
// carom-view's pattern.c draws the same.
/** @import { Pen } from '../draw/canvas.js' */
/** @import { Wall } from './tiles.js' */
import { layOut } from './tiles.js';

/**
 * @param {Pen} pen
 * @param {Wall} wall
 */
export function paintPattern(pen, wall) {
  const screen = pen.canvas;
  const { width, height, x, y } = layOut(wall, screen);
  const cell = Math.min(screen.width, screen.height) / 6;
  const reach = Math.hypot(width, height) / 2;
  /** @type {(color: string, weight: number, trace: () => void) => void} */
  const stroke = (color, weight, trace) => {
    pen.beginPath();
    trace();
    pen.strokeStyle = color;
    pen.lineWidth = Math.max(1, (weight * cell) / 100);
    pen.stroke();
  };
  /** @type {(x: number, y: number, dx: number, dy: number) => void} */
  const lineThrough = (x, y, dx, dy) => {
    pen.moveTo(x - dx, y - dy);
    pen.lineTo(x + dx, y + dy);
  };

  pen.fillStyle = '#101418';
  pen.fillRect(0, 0, screen.width, screen.height);
  pen.translate(width / 2 - x, height / 2 - y);
  stroke('#76828c', 1, () => {
    for (let i = -Math.floor(reach / cell); i * cell <= reach; i++) {
      lineThrough(i * cell, 0, 0, height / 2);
      lineThrough(0, i * cell, width / 2, 0);
    }
  });
  stroke('#ffd24a', 2.5, () => {
    for (const sign of [-1, 1]) lineThrough(0, 0, width / 2, (sign * height) / 2);
  });
  for (let radius = 2 * cell; radius < reach; radius += 2 * cell)
    stroke('#5cc8ff', 2.5, () => pen.arc(0, 0, radius, 0, 2 * Math.PI));
  pen.resetTransform();
  stroke('#fff', 4, () => pen.rect(0, 0, screen.width, screen.height));
  paintLabel(pen, wall, cell);
}

/**
 * @param {Pen} pen
 * @param {Wall} wall
 * @param {number} cell
 */
function paintLabel(pen, { columns, rows, tile, bezel }, cell) {
  const [x, y] = [pen.canvas.width / 2, pen.canvas.height / 2];
  pen.fillStyle = '#101418';
  pen.fillRect(x - 1.3 * cell, y - cell, 2.6 * cell, 2 * cell);
  pen.fillStyle = '#fff';
  pen.textAlign = 'center';
  pen.font = `600 ${1.1 * cell}px system-ui, sans-serif`;
  pen.fillText(String(tile), x, y + 0.3 * cell);
  pen.font = `${0.24 * cell}px system-ui, sans-serif`;
  pen.fillText(`${columns}x${rows}, bezel ${bezel}`, x, y + 0.75 * cell);
}
