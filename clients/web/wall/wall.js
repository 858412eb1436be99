// Turns the page into one screen of a wall.
/** @import { Renderer } from '../draw/stage.js' */
/** @import { Wall } from './tiles.js' */
import { getContext2D, observeSize } from '../draw/canvas.js';
import { paintPattern } from './pattern.js';
import { fitTile, parseWall } from './tiles.js';

/**
 * @param {Renderer} renderer
 * @returns {boolean} Whether the address asks for a wall, rightly or wrongly.
 */
export function setUpWall(renderer) {
  try {
    const wall = parseWall(location.search);
    if (!wall) return false;
    showTile(renderer, wall);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    addNote('wall-problem', 'alert', `This address is not right: ${error.message}.`);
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
  addNote('wall-sign', 'status', 'Reconnecting');
  for (const type of ['click', 'keydown']) addEventListener(type, enterFullscreen);
  document.addEventListener('visibilitychange', requestWakeLock);
  requestWakeLock();
}

/** @param {Wall} wall */
function addPattern(wall) {
  const canvas = document.createElement('canvas');
  document.body.append(Object.assign(canvas, { id: 'pattern', hidden: !wall.pattern }));
  observeSize(canvas, ({ width, height }) => {
    Object.assign(canvas, { width, height });
    if (width > 0 && height > 0) paintPattern(getContext2D(canvas), wall);
  });
  addEventListener('keydown', ({ key, target, ctrlKey, metaKey }) => {
    if (ctrlKey || metaKey || target instanceof HTMLInputElement) return;
    if (key === 'p' || key === 'P') canvas.hidden = !canvas.hidden;
  });
}

/**
 * @param {string} id
 * @param {string} role
 * @param {string} textContent
 */
function addNote(id, role, textContent) {
  const note = Object.assign(document.createElement('p'), { id, textContent });
  note.setAttribute('role', role);
  document.body.append(note);
}

/**
 * A browser may refuse, or have no full screen at all; the tile then fills its window.
 * @param {Event} event
 */
function enterFullscreen(event) {
  const leaving = event instanceof KeyboardEvent && ['Escape', 'F11'].includes(event.key);
  if (leaving || document.fullscreenElement) return;
  document.documentElement.requestFullscreen?.().catch(() => {});
  requestWakeLock(); // Some browsers allow it only after a touch.
}

/** The lock ends whenever the tab is hidden. Over plain HTTP, only localhost is offered one. */
function requestWakeLock() {
  if (!document.hidden) navigator.wakeLock?.request('screen').catch(() => {});
}
