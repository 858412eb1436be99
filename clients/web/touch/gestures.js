// Makes the table answer to pointers, and to keys while it has the focus.
/** @import { ViewOptions } from '../draw/options.js' */
/** @import { Renderer } from '../draw/stage.js' */
/** @import { InteractionDependencies } from './hand.js' */
import { Interaction } from './hand.js';
import { PointerInput } from './pointers.js';

/** @type {Record<string, [number, number] | undefined>} */
export const ARROW_DIRECTIONS = {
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
    // AltGr, which types brackets on many keyboards, can read as Ctrl and Alt together.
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
 * With Shift an arrow aims the selected ball. Otherwise it pans, if there is anywhere to go.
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
 * @returns {boolean} Whether the key is one of the table's.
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
