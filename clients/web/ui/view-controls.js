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

/** @param {ViewOptions} options */
export function bindViewControls(options) {
  const input = (/** @type {string} */ id) => element(id, HTMLInputElement);
  for (const [id, key] of SWITCHES)
    input(id).addEventListener('change', () => options.set({ [key]: input(id).checked }));
  element('whole', HTMLElement).addEventListener('click', () => options.resetView());
  element('ramp', HTMLElement).style.background = `linear-gradient(90deg, ${SPEED_RAMP.join()})`;
  const update = () => {
    const { values } = options;
    for (const [id, key] of SWITCHES) input(id).checked = values[key];
    setAttribute(document.body, 'data-by-speed', values.colorBySpeed);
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
