// Tells taps, drags, pinches and the wheel apart.
/** @import { Point } from '../draw/geometry.js' */
/** @import { Hand } from './hand.js' */

/** In CSS pixels: how far from a ball a press may land, and how far a tap may slip. */
const MOUSE = { reach: 4, slip: 4 };
const FINGER = { reach: 14, slip: 9 };
/** The wheel's travel that doubles the zoom: in pixels, lines and pages. */
const DOUBLING = [300, 9, 1];

export class Pointers {
  #surface;
  #hand;
  /** @type {Map<number, Point>} Those that are down. */
  #points = new Map();
  /** @type {ReturnType<Hand['find']> | undefined} Under a press that may yet be a tap. */
  #pressed;

  /**
   * @param {HTMLElement} surface
   * @param {Hand} hand
   */
  constructor(surface, hand) {
    this.#surface = surface;
    this.#hand = hand;
    surface.style.touchAction = surface.style.userSelect = 'none';
    surface.addEventListener('pointerdown', (event) => this.#down(event));
    surface.addEventListener('pointermove', (event) => this.#move(event));
    surface.addEventListener('pointerup', (event) => this.#up(event));
    surface.addEventListener('pointercancel', (event) => this.#up(event));
    surface.addEventListener('wheel', (event) => this.#wheel(event), { passive: false });
  }

  /** @param {PointerEvent} event */
  #down(event) {
    if (event.button > 1) return;
    const point = this.#place(event);
    this.#surface.setPointerCapture(event.pointerId);
    this.#points.set(event.pointerId, point);
    this.#hand.drop();
    const onlyLooks = this.#points.size > 1 || event.button === 1 || event.shiftKey;
    this.#pressed = onlyLooks ? undefined : this.#hand.find(point, leeway(event).reach);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const from = this.#points.get(event.pointerId);
    if (!from) return;
    const to = this.#place(event);
    if (this.#pressed) {
      if (distance(from, to) < leeway(event).slip) return;
      if (this.#pressed.takes) this.#hand.take(this.#pressed.ball, from);
      this.#pressed = undefined;
    }
    const other = [...this.#points.values()].find((point) => point !== from);
    this.#points.set(event.pointerId, to);
    if (this.#hand.holding) this.#hand.drag(() => to);
    else if (!other) this.#hand.look(from, to);
    else {
      const factor = Math.max(1, distance(to, other)) / Math.max(1, distance(from, other));
      this.#hand.look(middle(from, other), middle(to, other), factor);
    }
  }

  /** @param {PointerEvent} event */
  #up(event) {
    if (!this.#points.delete(event.pointerId)) return;
    if (event.type === 'pointercancel') this.#hand.drop();
    else if (this.#pressed) this.#hand.select(this.#pressed.ball);
    else this.#hand.release();
    this.#pressed = undefined;
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    // A pinch on a touchpad comes as small turns of the wheel with Ctrl held.
    const doublings = ((event.ctrlKey ? -3 : -1) * event.deltaY) / DOUBLING[event.deltaMode];
    const point = this.#place(event);
    this.#hand.look(point, point, 2 ** doublings);
  }

  /** @param {MouseEvent} event */
  #place({ clientX, clientY }) {
    const { left, top } = this.#surface.getBoundingClientRect();
    return { x: (clientX - left) * devicePixelRatio, y: (clientY - top) * devicePixelRatio };
  }
}

/** @param {PointerEvent} event */
function leeway({ pointerType }) {
  const { reach, slip } = pointerType === 'touch' ? FINGER : MOUSE;
  return { reach: reach * devicePixelRatio, slip: slip * devicePixelRatio };
}

/**
 * @param {Point} a
 * @param {Point} b
 */
function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/**
 * @param {Point} a
 * @param {Point} b
 */
function middle(a, b) {
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
}
