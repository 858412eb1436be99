// Translates pointer and keyboard events on the table into calls of `Interaction`. The keys work
// while the table has the focus.
/** @import { Point } from '../draw/geometry.js' */
/** @import { Renderer } from '../draw/renderer.js' */
/** @import { ViewOptions } from '../draw/view-options.js' */
/** @import { InteractionDependencies } from './interaction.js' */
import { Interaction } from './interaction.js';

/** @type {Record<string, [number, number] | undefined>} */
export const ARROW_DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
/** One key press zooms by this factor. */
const ZOOM_STEP = Math.SQRT2;
/** One key press pans by this many CSS pixels. */
const PAN_STEP = 60;
/** One key press moves a drag by this many CSS pixels. */
const AIM_STEP = 20;
/**
 * With Shift, one key press turns the cue by `turn` degrees or multiplies its speed by `factor`.
 */
const COARSE = { turn: 5, factor: 1.25 };
/** The smaller steps that a key press makes without Shift. */
const FINE = { turn: 0.2, factor: 1.03 };

/**
 * @param {HTMLElement} surface The element that holds the canvases.
 * @param {Renderer} renderer
 * @param {ViewOptions} options
 * @param {InteractionDependencies} dependencies
 */
export function bindTableInput(surface, renderer, options, dependencies) {
  const interaction = new Interaction(renderer, options, dependencies);
  new PointerInput(surface, interaction);
  surface.tabIndex = 0;
  surface.setAttribute('role', 'application');
  surface.setAttribute(
    'aria-description',
    'Plus and minus zoom, 0 shows all, arrows pan, and square brackets select a ball.',
  );
  surface.addEventListener('keydown', (event) => {
    // AltGr, which types brackets on many keyboards, can be reported as Ctrl and Alt together.
    if (event.metaKey || (event.ctrlKey && !event.altKey)) return;
    const half = devicePixelRatio / 2;
    const centre = { x: surface.clientWidth * half, y: surface.clientHeight * half };
    if (!handleArrow(event, interaction) && !handleKey(event.key, interaction, options, centre))
      return;
    dependencies.redraw();
    event.preventDefault();
    event.stopPropagation();
  });
}

/**
 * Handles an arrow key, and returns whether it was used. Shift and an arrow start a drag of the
 * selected ball, which further arrows adjust. Otherwise an arrow pans a zoomed view.
 * @param {KeyboardEvent} event
 * @param {Interaction} interaction
 */
function handleArrow({ key, shiftKey, altKey }, interaction) {
  const direction = ARROW_DIRECTIONS[key];
  if (!direction || altKey) return false;
  const [dx, dy] = direction.map((sign) => sign * devicePixelRatio);
  if (shiftKey && !interaction.dragging) interaction.startDrag();
  const { turn, factor } = shiftKey ? COARSE : FINE;
  if (interaction.cue) interaction.cue.adjust(-direction[0] * turn, factor ** -direction[1]);
  else if (interaction.dragging)
    interaction.drag(({ x, y }) => ({ x: x + dx * AIM_STEP, y: y + dy * AIM_STEP }));
  else interaction.panAndZoom({ x: dx * PAN_STEP, y: dy * PAN_STEP }, { x: 0, y: 0 });
  return shiftKey || interaction.dragging || interaction.zoomed;
}

/**
 * @param {string} key
 * @param {Interaction} interaction
 * @param {ViewOptions} options
 * @param {{x: number, y: number}} centre
 * @returns {boolean} Whether the key was used.
 */
function handleKey(key, interaction, options, centre) {
  if (key === '+' || key === '=')
    interaction.panAndZoom(interaction.selection ?? centre, centre, ZOOM_STEP);
  else if (key === '-') interaction.panAndZoom(centre, centre, 1 / ZOOM_STEP);
  else if (key === '0') options.resetView();
  else if (key === '[' || key === ']') interaction.selectNext(key === ']' ? 1 : -1, centre);
  else if (key === 'Enter') interaction.finishDrag();
  else if (key === 'Escape' && interaction.dragging) interaction.cancelDrag();
  else if (key === 'Escape' && options.values.selected !== null) interaction.select(null);
  else return false;
  return true;
}

/**
 * `hitRadius` is how far from a ball a press may land and still hit it. `dragThreshold` is how far
 * a press must move to become a drag. Both are in CSS pixels.
 */
const MOUSE_TOLERANCES = { hitRadius: 4, dragThreshold: 4 };
const TOUCH_TOLERANCES = { hitRadius: 14, dragThreshold: 9 };
/** The wheel delta that doubles the zoom, for each `deltaMode`: pixels, lines and pages. */
const WHEEL_DELTA_PER_DOUBLING = [300, 9, 1];

/** Recognises taps, drags, pinches and turns of the wheel. */
class PointerInput {
  #surface;
  #interaction;
  /** @type {Map<number, Point>} The positions of the pointers that are down, by pointer id. */
  #points = new Map();
  /**
   * @type {ReturnType<Interaction['hitTest']> | undefined} What is under a press that has not yet
   *   moved far enough to be a drag.
   */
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
    if (!this.#points.has(event.pointerId)) return;
    this.#points.delete(event.pointerId);
    if (event.type === 'pointercancel') this.#interaction.cancelDrag();
    else if (this.#pressed) this.#interaction.select(this.#pressed.ball);
    else this.#interaction.finishDrag();
    this.#pressed = undefined;
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    event.preventDefault();
    // Browsers report a pinch on a touchpad as small wheel events with Ctrl held.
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
