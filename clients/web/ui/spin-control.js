// The picture of a ball on which a controller chooses where the cue's tip strikes.
/** @import { ViewOptions } from '../draw/view-options.js' */
import { ARROW_DIRECTIONS } from '../touch/input.js';
import { element, setText } from './dom.js';

/** In radii: a real cue slips off the ball further out than this, and a key moves the tip so far. */
const MAX_TIP_OFFSET = 0.5;
const KEY_STEP = 0.05;

/** @param {ViewOptions} options */
export function bindSpinControl(options) {
  const ball = element('tip-ball', HTMLElement);
  /** @param {number} side @param {number} follow */
  const setOffset = (side, follow) => {
    const shrink = Math.min(1, MAX_TIP_OFFSET / Math.hypot(side, follow));
    // Towards the centre, so that rounding never carries the tip past the limit.
    const round = (/** @type {number} */ value) => Math.trunc(value * shrink * 100.0001) / 100;
    options.set({ side: round(side), follow: round(follow) });
  };
  /** @param {PointerEvent} event */
  const onPointer = ({ pointerId, clientX, clientY }) => {
    if (!ball.hasPointerCapture(pointerId)) return;
    const { left, top, width } = ball.getBoundingClientRect();
    setOffset((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / width);
  };
  ball.addEventListener('pointerdown', (event) => {
    ball.setPointerCapture(event.pointerId);
    onPointer(event);
  });
  ball.addEventListener('pointermove', onPointer);
  ball.addEventListener('dblclick', () => setOffset(0, 0));
  ball.addEventListener('keydown', (event) => {
    const { side, follow } = options.values;
    const arrow = ARROW_DIRECTIONS[event.key];
    if (arrow) setOffset(side + KEY_STEP * arrow[0], follow - KEY_STEP * arrow[1]);
    else if (event.key === '0') setOffset(0, 0);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
  options.subscribe(({ side, follow }) => {
    element('tip-mark', HTMLElement).style.translate = `${250 * side}% ${-250 * follow}%`;
    const labels = [describe(follow, 'Follow', 'Draw'), describe(side, 'Right', 'Left')];
    setText('tip-words', labels.filter(Boolean).join('\n') || 'Centre');
  });
}

/**
 * @param {number} offset
 * @param {string} positive
 * @param {string} negative
 */
function describe(offset, positive, negative) {
  return offset ? `${offset > 0 ? positive : negative} ${Math.abs(offset).toFixed(2)}` : '';
}
