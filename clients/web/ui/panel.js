// The panel beside the table, or under it on a phone. It shows one of its pages at a time.
/** @import { ViewOptions } from '../draw/view-options.js' */
import { element, setAttribute, setHidden, setText } from './dom.js';

const TITLES = { experiment: 'Experiment', more: 'More', plots: 'Plots' };
/** @typedef {keyof typeof TITLES} Page */
const PAGES = /** @type {Page[]} */ (Object.keys(TITLES));

/** @param {Page} page */
const toggleButton = (page) => element(`show-${page}`, HTMLButtonElement);

export class Panel {
  /** @type {Page | undefined} */
  page;
  #panel = element('panel', HTMLElement);
  #changed;

  /**
   * @param {ViewOptions} options
   * @param {() => void} changed
   */
  constructor(options, changed) {
    this.#changed = changed;
    for (const page of PAGES)
      toggleButton(page).addEventListener('click', () => {
        // The button's key also works while plots fill the screen and hide the panel.
        const wasInSight = this.page === page && options.values.show === 'table';
        options.set({ show: 'table' });
        this.#showPage(wasInSight ? undefined : page);
      });
    if (options.values.plots && options.values.show === 'table') this.#showPage('plots');
    element('panel-close', HTMLElement).addEventListener('click', () => this.#showPage(undefined));
    document.addEventListener('keydown', ({ key, target }) => {
      const escapeHandledElsewhere =
        target instanceof HTMLInputElement || document.querySelector('dialog[open]');
      if (key === 'Escape' && !escapeHandledElsewhere) this.#showPage(undefined);
    });
  }

  /**
   * Shows or hides the button that opens a page. A page that is not offered is closed.
   * @param {Page} page
   * @param {boolean} offered
   */
  offer(page, offered) {
    setHidden(`show-${page}`, !offered);
    if (!offered && this.page === page) this.#showPage(undefined);
  }

  /** @param {Page | undefined} page */
  #showPage(page) {
    if (this.page && this.#panel.contains(document.activeElement)) toggleButton(this.page).focus();
    this.page = page;
    for (const each of PAGES) {
      setHidden(each, each !== page);
      setAttribute(toggleButton(each), 'aria-expanded', each === page);
    }
    if (page) setText('panel-title', TITLES[page]);
    setHidden('panel', !page);
    this.#panel.scrollTop = 0;
    setAttribute(document.body, 'data-panel', page !== undefined);
    this.#changed();
  }
}
