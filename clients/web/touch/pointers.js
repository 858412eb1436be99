// Tells taps, drags, pinches and the wheel apart.
/** @import { Point } from '../draw/geometry.js' */
/** @import { Interaction } from './hand.js' */

/** In CSS pixels: how far from a ball a press may land, and how far a tap may slip. */
const MOUSE_TOLERANCES = { hitRadius: 4, dragThreshold: 4 };
const TOUCH_TOLERANCES = { hitRadius: 14, dragThreshold: 9 };
/** The wheel's travel that doubles the zoom: in pixels, lines and pages. */
const WHEEL_DELTA_PER_DOUBLING = [300, 9, 1];

export class PointerInput {
  #surface;
  #interaction;
  /** @type {Map<number, Point>} Those that are down. */
  #points = new Map();
  /** @type {ReturnType<Interaction['hitTest']> | undefined} Under a press that may yet be a tap. */
  #pressed;

  /**
   * @param {HTMLElement} surface
   * @param {Interaction} interaction
   */
  constructor(surface, interaction) {
    this.#surface = surface;
    this.#interaction = interaction;
    surface.style.touchAction = surface.style.userSelect = 'none';
    surface.addEventListener('pointerdown', (event) => this.#onPointerDown(event));
    surface.addEventListener('pointermove', (event) => this.#onPointerMove(event));
    surface.addEventListener('pointerup', (event) => this.#onPointerUp(event));
    surface.addEventListener('pointercancel', (event) => this.#onPointerUp(event));
    surface.addEventListener('wheel', (event) => this.#onWheel(event), { passive: false });
  }

  /** @param {PointerEvent} event */
  #onPointerDown(event) {
    if (event.button > 1) return;
    const point = this.#canvasPoint(event);
    this.#surface.setPointerCapture(event.pointerId);
    this.#points.set(event.pointerId, point);
    this.#interaction.cancelDrag();
    const cameraOnly = this.#points.size > 1 || event.button === 1 || event.shiftKey;
    this.#pressed = cameraOnly
      ? undefined
      : this.#interaction.hitTest(point, tolerances(event).hitRadius);
  }

  /** @param {PointerEvent} event */
  #onPointerMove(event) {
    const from = this.#points.get(event.pointerId);
    if (!from) return;
    const to = this.#canvasPoint(event);
    if (this.#pressed) {
      if (distance(from, to) < tolerances(event).dragThreshold) return;
      if (this.#pressed.draggable) this.#interaction.startDrag(this.#pressed.ball, from);
      this.#pressed = undefined;
    }
    const other = [...this.#points.values()].find((point) => point !== from);
    this.#points.set(event.pointerId, to);
    if (this.#interaction.dragging) this.#interaction.drag(() => to);
    else if (!other) this.#interaction.panAndZoom(from, to);
    else {
      const factor = Math.max(1, distance(to, other)) / Math.max(1, distance(from, other));
      this.#interaction.panAndZoom(midpoint(from, other), midpoint(to, other), factor);
    }
  }

  /** @param {PointerEvent} event */
  #onPointerUp(event) {
    if (!this.#points.delete(event.pointerId)) return;
    if (event.type === 'pointercancel') this.#interaction.cancelDrag();
    else if (this.#pressed) this.#interaction.select(this.#pressed.ball);
    else this.#interaction.finishDrag();
    this.#pressed = undefined;
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    event.preventDefault();
    // A pinch on a touchpad comes as small turns of the wheel with Ctrl held.
    const doublings =
      ((event.ctrlKey ? -3 : -1) * event.deltaY) / WHEEL_DELTA_PER_DOUBLING[event.deltaMode];
    const point = this.#canvasPoint(event);
    this.#interaction.panAndZoom(point, point, 2 ** doublings);
  }

  /** @param {MouseEvent} event */
  #canvasPoint({ clientX, clientY }) {
    const { left, top } = this.#surface.getBoundingClientRect();
    return { x: (clientX - left) * devicePixelRatio, y: (clientY - top) * devicePixelRatio };
  }
}

/** @param {PointerEvent} event */
function tolerances({ pointerType }) {
  const { hitRadius, dragThreshold } =
    pointerType === 'touch' ? TOUCH_TOLERANCES : MOUSE_TOLERANCES;
  return {
    hitRadius: hitRadius * devicePixelRatio,
    dragThreshold: dragThreshold * devicePixelRatio,
  };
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
function midpoint(a, b) {
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
}
