// Translates pointer and keyboard events on the table into calls of `Interaction`. The keys work
// while the table has the focus.
/** @import { Point } from '../draw/geometry.js' */
/** @import { ViewOptions } from '../draw/view-options.js' */
/** @import { Interaction } from './interaction.js' */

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
 * @param {Interaction} interaction
 * @param {ViewOptions} options
 * @param {() => void} redraw
 */
export function bindTableInput(surface, interaction, options, redraw) {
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
    redraw();
    event.preventDefault();
    event.stopPropagation();
  });
  // A touch does not give the table the focus, so Escape cancels a drag wherever the focus is.
  /** @param {KeyboardEvent} event */
  const cancelOnEscape = (event) => {
    if (event.key !== 'Escape' || !interaction.gesture) return;
    interaction.cancelDrag();
    event.stopPropagation();
  };
  addEventListener('keydown', cancelOnEscape, { capture: true });
}

/**
 * Handles an arrow key, and returns whether it was used. Shift and an arrow start a gesture with the
 * tool that is held, which further arrows adjust. Otherwise an arrow pans a zoomed view.
 * @param {KeyboardEvent} event
 * @param {Interaction} interaction
 */
function handleArrow({ key, shiftKey, altKey }, interaction) {
  const direction = ARROW_DIRECTIONS[key];
  if (!direction || altKey) return false;
  const [dx, dy] = direction.map((sign) => sign * devicePixelRatio);
  if (shiftKey && !interaction.gesture) interaction.startDrag(interaction.press().drag);
  const { gesture } = interaction;
  const { turn, factor } = shiftKey ? COARSE : FINE;
  if (gesture?.adjust) gesture.adjust(-direction[0] * turn, factor ** -direction[1]);
  else if (gesture)
    interaction.moveDrag(({ x, y }) => ({ x: x + dx * AIM_STEP, y: y + dy * AIM_STEP }));
  else interaction.panAndZoom({ x: dx * PAN_STEP, y: dy * PAN_STEP }, { x: 0, y: 0 });
  return shiftKey || gesture !== undefined || interaction.zoomed;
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
   * @type {Point & ReturnType<Interaction['press']> & {moved: boolean} | undefined} The press of a
   *   single pointer: where it was, what was under it, and whether it has become a drag.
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
    // Otherwise Chromium takes a quick drag for a fling, and ignores the next tap on a button.
    surface.addEventListener('touchmove', (event) => event.preventDefault(), { passive: false });
    // A second finger means a pinch even if it lands beside the table.
    addEventListener('pointerdown', ({ pointerId }) => {
      if (this.#points.size > 0 && !this.#points.has(pointerId)) this.#abandonPress();
    });
  }

  /** @param {PointerEvent} event */
  #onPointerDown(event) {
    if (event.button > 1) return;
    const point = this.#canvasPoint(event);
    this.#surface.setPointerCapture(event.pointerId);
    this.#points.set(event.pointerId, point);
    this.#abandonPress();
    if (this.#points.size > 1 || event.button === 1 || event.shiftKey) return;
    const { ball, drag } = this.#interaction.press(point, tolerances(event).hitRadius);
    this.#pressed = { ...point, ball, drag, moved: false };
    if (drag?.gesture.startsOnPress) this.#interaction.startDrag(drag);
  }

  /** @param {PointerEvent} event */
  #onPointerMove(event) {
    const from = this.#points.get(event.pointerId);
    if (!from) return;
    const to = this.#canvasPoint(event);
    const pressed = this.#pressed;
    if (pressed && !pressed.moved) {
      if (distance(pressed, to) < tolerances(event).dragThreshold) return;
      pressed.moved = true;
      if (!pressed.drag?.gesture.startsOnPress) this.#interaction.startDrag(pressed.drag);
    }
    const other = [...this.#points.values()].find((point) => point !== from);
    this.#points.set(event.pointerId, to);
    if (pressed?.drag) this.#interaction.moveDrag(() => to);
    else if (!other) this.#interaction.panAndZoom(from, to);
    else {
      const factor = Math.max(1, distance(to, other)) / Math.max(1, distance(from, other));
      this.#interaction.panAndZoom(midpoint(from, other), midpoint(to, other), factor);
    }
  }

  /** @param {PointerEvent} event */
  #onPointerUp(event) {
    if (!this.#points.delete(event.pointerId)) return;
    const pressed = this.#pressed;
    if (pressed && event.type === 'pointerup') {
      // A drag that ends where it began is cancelled, since a phone has no Escape key.
      const away = distance(pressed, this.#canvasPoint(event)) >= tolerances(event).dragThreshold;
      const clicks = pressed.drag?.gesture.startsOnPress;
      if (!pressed.moved && !clicks) this.#interaction.select(pressed.ball);
      else if (pressed.drag && (away || !pressed.moved)) this.#interaction.finishDrag();
    }
    this.#abandonPress();
  }

  /** Leaves the pointers that are down to move only the camera. */
  #abandonPress() {
    this.#pressed = undefined;
    this.#interaction.cancelDrag();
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
