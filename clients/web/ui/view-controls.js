// The controls for this tab's view options, and the legend for colouring by speed.
/** @import { ViewOptions } from '../draw/view-options.js' */
/** @import { Picture } from '../feed/playback.js' */
import { rampMaxSpeed, SPEED_RAMP } from '../draw/color-ramp.js';
import { formatShort } from '../plots/axis.js';
import { element, setAttribute, setHidden, setText } from './dom.js';

const SWITCHES = /** @type {const} */ ([
  ['arrows', 'arrows'],
  ['trails', 'trails'],
  ['by-speed', 'colorBySpeed'],
]);
/** Following a ball on the whole table would move nothing, so it begins by zooming in this far. */
const FOLLOW_ZOOM = 3;

/** @param {ViewOptions} options */
export function bindViewControls(options) {
  const input = (/** @type {string} */ id) => element(id, HTMLInputElement);
  for (const [id, key] of SWITCHES)
    input(id).addEventListener('change', () => options.set({ [key]: input(id).checked }));
  const toggleFollowing = () => {
    const { following, zoom } = options.values;
    options.set({ following: !following, zoom: following || zoom > 1 ? zoom : FOLLOW_ZOOM });
  };
  const followButtons = ['follow', 'ball-follow'].map((id) => element(id, HTMLButtonElement));
  for (const button of followButtons) button.addEventListener('click', toggleFollowing);
  element('whole', HTMLElement).addEventListener('click', () => options.resetView());
  element('ramp', HTMLElement).style.background = `linear-gradient(90deg, ${SPEED_RAMP.join()})`;
  const update = () => {
    const { values } = options;
    for (const [id, key] of SWITCHES) input(id).checked = values[key];
    setAttribute(document.body, 'data-by-speed', values.colorBySpeed);
    for (const button of followButtons) {
      setAttribute(button, 'aria-pressed', values.following);
      button.toggleAttribute('disabled', values.selected === null);
    }
    setHidden('legend', !values.colorBySpeed);
    setHidden('whole', values.zoom === 1);
  };
  options.subscribe(update);
  update();
}

/**
 * @param {ViewOptions} options
 * @param {Picture} picture
 */
export function showLegend(options, { balls }) {
  if (options.values.colorBySpeed) setText('top-speed', `${formatShort(rampMaxSpeed(balls))}+`);
}
