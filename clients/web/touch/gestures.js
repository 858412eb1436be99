// Makes the table answer to pointers, and to keys while it has the focus.
/** @import { ViewOptions } from '../draw/options.js' */
/** @import { Stage } from '../draw/stage.js' */
/** @import { Page } from './hand.js' */
import { Hand } from './hand.js';
import { Pointers } from './pointers.js';

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
/** One press of a key: the zoom's factor, and the pan's and the aim's steps in CSS pixels. */
const ZOOM_STEP = Math.SQRT2;
const PAN_STEP = 60;
const AIM_STEP = 20;
/** The same for the cue, with Shift and without: its turn in degrees, and the speed's factor. */
const COARSE = { turn: 5, factor: 1.25 };
const FINE = { turn: 0.2, factor: 1.03 };

/**
 * @param {HTMLElement} surface The element that the stage fills.
 * @param {Stage} stage
 * @param {ViewOptions} options
 * @param {Page} page
 */
export function bindGestures(surface, stage, options, page) {
  const hand = new Hand(stage, options, page);
  new Pointers(surface, hand);
  surface.tabIndex = 0;
  surface.setAttribute('role', 'application');
  surface.setAttribute(
    'aria-description',
    'Plus and minus zoom, 0 shows all, arrows pan, and square brackets select a ball.',
  );
  surface.addEventListener('keydown', (event) => {
    // AltGr, which types brackets on many keyboards, can read as Ctrl and Alt together.
    if (event.metaKey || (event.ctrlKey && !event.altKey)) return;
    const half = devicePixelRatio / 2;
    const centre = { x: surface.clientWidth * half, y: surface.clientHeight * half };
    if (!pressArrow(event, hand) && !pressKey(event.key, hand, options, centre)) return;
    page.redraw();
    event.preventDefault();
    event.stopPropagation();
  });
}

/**
 * With Shift an arrow aims the selected ball. Otherwise it pans, if there is anywhere to go.
 * @param {KeyboardEvent} event
 * @param {Hand} hand
 */
function pressArrow({ key, shiftKey, altKey }, hand) {
  const direction = ARROWS[key];
  if (!direction || altKey) return false;
  const [dx, dy] = direction.map((sign) => sign * devicePixelRatio);
  if (shiftKey && !hand.holding) hand.take();
  const { turn, factor } = shiftKey ? COARSE : FINE;
  if (hand.cue) hand.cue.adjust(-direction[0] * turn, factor ** -direction[1]);
  else if (hand.holding) hand.drag(({ x, y }) => ({ x: x + dx * AIM_STEP, y: y + dy * AIM_STEP }));
  else hand.look({ x: dx * PAN_STEP, y: dy * PAN_STEP }, { x: 0, y: 0 });
  return shiftKey || hand.holding || hand.zoomed;
}

/**
 * @param {string} key
 * @param {Hand} hand
 * @param {ViewOptions} options
 * @param {{x: number, y: number}} centre
 * @returns {boolean} Whether the key is one of the table's.
 */
function pressKey(key, hand, options, centre) {
  if (key === '+' || key === '=') hand.look(hand.selection ?? centre, centre, ZOOM_STEP);
  else if (key === '-') hand.look(centre, centre, 1 / ZOOM_STEP);
  else if (key === '0') options.resetView();
  else if (key === '[' || key === ']') hand.selectNext(key === ']' ? 1 : -1, centre);
  else if (key === 'Enter') hand.release();
  else if (key === 'Escape' && hand.holding) hand.drop();
  else if (key === 'Escape' && options.values.selected !== null) hand.select(null);
  else return false;
  return true;
}
