// Turns the page into one screen of a video wall, and paints the wall's test pattern.
/** @import { Context2D } from '../draw/canvas.js' */
/** @import { Renderer } from '../draw/renderer.js' */
/** @import { Wall } from './tiles.js' */
import { getContext2D, observeSize } from '../draw/canvas.js';
import { fitTile, parseWall, tileLayout } from './tiles.js';

/**
 * @param {Renderer} renderer
 * @returns {boolean} Whether the URL asks for a wall, even if its parameters are invalid.
 */
export function setUpWall(renderer) {
  try {
    const wall = parseWall(location.search);
    if (!wall) return false;
    showTile(renderer, wall);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    showProblem(`This address is not right: ${error.message}.`);
  }
  const link = document.createElement('link');
  document.head.append(Object.assign(link, { rel: 'stylesheet', href: 'wall/wall.css' }));
  return true;
}

/**
 * @param {Renderer} renderer
 * @param {Wall} wall
 */
function showTile(renderer, wall) {
  renderer.fitTable = (table, screen) => fitTile(wall, table, screen);
  addPattern(wall);
  for (const type of ['click', 'keydown']) addEventListener(type, enterFullscreen);
  document.addEventListener('visibilitychange', requestWakeLock);
  requestWakeLock();
}

/** @param {Wall} wall */
function addPattern(wall) {
  const canvas = document.createElement('canvas');
  document.body.append(Object.assign(canvas, { id: 'pattern' }));
  /** @param {boolean} shown */
  const show = (shown) => {
    canvas.hidden = !shown;
    document.body.dataset.pattern = String(shown);
  };
  show(wall.pattern);
  observeSize(canvas, ({ width, height }) => {
    Object.assign(canvas, { width, height });
    if (width > 0 && height > 0) paintPattern(getContext2D(canvas), wall);
  });
  addEventListener('keydown', (event) => {
    const { key, target, ctrlKey, metaKey } = event;
    if (ctrlKey || metaKey || target instanceof HTMLInputElement) return;
    if (key !== 'p' && key !== 'P') return;
    event.preventDefault(); // Otherwise the letter would be typed into the token's field.
    show(canvas.hidden);
    document.getElementById('token')?.focus(); // It takes the focus only if its card is shown.
  });
}

/** @param {string} textContent */
function showProblem(textContent) {
  const note = Object.assign(document.createElement('p'), { id: 'wall-problem', textContent });
  note.setAttribute('role', 'alert');
  document.body.append(note);
}

/**
 * Asks for full screen. If the browser refuses or has no such mode, the tile just fills its window.
 * @param {Event} event
 */
function enterFullscreen(event) {
  const leaving = event instanceof KeyboardEvent && ['Escape', 'F11'].includes(event.key);
  if (leaving || document.fullscreenElement) return;
  document.documentElement.requestFullscreen?.().catch(() => {});
  requestWakeLock(); // Some browsers grant a wake lock only after a user gesture.
}

/**
 * Keeps the screen awake. The browser releases the lock whenever the tab is hidden, and over plain
 * HTTP it offers one only to localhost.
 */
function requestWakeLock() {
  if (!document.hidden) navigator.wakeLock?.request('screen').catch(() => {});
}

/**
 * Paints the test pattern. Its lines run across the whole wall, so they break where a screen is out
 * of line. carom-view draws the same pattern.
 * @param {Context2D} ctx
 * @param {Wall} wall
 */
function paintPattern(ctx, wall) {
  const screen = ctx.canvas;
  const { width, height, x, y } = tileLayout(wall, screen);
  const cell = Math.min(screen.width, screen.height) / 6;
  const reach = Math.hypot(width, height) / 2;
  /** @type {(color: string, weight: number, buildPath: () => void) => void} */
  const stroke = (color, weight, buildPath) => {
    ctx.beginPath();
    buildPath();
    ctx.strokeStyle = color;
    ctx.lineWidth = Math.max(1, (weight * cell) / 100);
    ctx.stroke();
  };
  /** @type {(x: number, y: number, dx: number, dy: number) => void} */
  const lineThrough = (x, y, dx, dy) => {
    ctx.moveTo(x - dx, y - dy);
    ctx.lineTo(x + dx, y + dy);
  };

  ctx.fillStyle = '#101418';
  ctx.fillRect(0, 0, screen.width, screen.height);
  ctx.translate(width / 2 - x, height / 2 - y);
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
    stroke('#5cc8ff', 2.5, () => ctx.arc(0, 0, radius, 0, 2 * Math.PI));
  ctx.resetTransform();
  stroke('#fff', 4, () => ctx.rect(0, 0, screen.width, screen.height));
  paintTileLabel(ctx, wall, cell);
}

/**
 * @param {Context2D} ctx
 * @param {Wall} wall
 * @param {number} cell
 */
function paintTileLabel(ctx, { columns, rows, tile, bezel }, cell) {
  const [x, y] = [ctx.canvas.width / 2, ctx.canvas.height / 2];
  ctx.fillStyle = '#101418';
  ctx.fillRect(x - 1.3 * cell, y - cell, 2.6 * cell, 2 * cell);
  ctx.fillStyle = '#fff';
  ctx.textAlign = 'center';
  ctx.font = `600 ${1.1 * cell}px system-ui, sans-serif`;
  ctx.fillText(String(tile), x, y + 0.3 * cell);
  ctx.font = `${0.24 * cell}px system-ui, sans-serif`;
  ctx.fillText(`${columns}x${rows}, bezel ${bezel}`, x, y + 0.75 * cell);
}
