// The spin control: a picture of a ball, on which the user chooses where the cue's tip strikes.
/** @import { ViewOptions } from '../draw/view-options.js' */
import { ARROW_DIRECTIONS } from '../touch/input.js';
import { element, setText } from './dom.js';

/**
 * The tip may be at most this many radii from the centre. Further out, a real cue would slip off.
 */
const MAX_TIP_OFFSET = 0.5;
/** One key press moves the tip by this many radii. */
const KEY_STEP = 0.05;

/** @param {ViewOptions} options */
export function bindSpinControl(options) {
  const ball = element('tip-ball', HTMLElement);
  /** @param {number} side @param {number} follow */
  const setOffset = (side, follow) => {
    const shrink = Math.min(1, MAX_TIP_OFFSET / Math.hypot(side, follow));
    // The offset is rounded towards the centre, so that it never passes the limit.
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
