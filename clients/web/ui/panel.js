// The panel beside the table, or under it on a phone. It shows one of its pages at a time.
import { element, setAttribute, setHidden, setText } from './dom.js';

const TITLES = { more: 'More', plots: 'Plots' };
/** @typedef {keyof typeof TITLES} Page */
const PAGES = /** @type {Page[]} */ (Object.keys(TITLES));

/** @param {Page} page */
const opener = (page) => element(`show-${page}`, HTMLButtonElement);

export class Panel {
  /** @type {Page | undefined} */
  page;
  #panel = element('panel', HTMLElement);
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    for (const page of PAGES)
      opener(page).addEventListener('click', () =>
        this.#turn(this.page === page ? undefined : page),
      );
    element('panel-close', HTMLElement).addEventListener('click', () => this.#turn(undefined));
    document.addEventListener('keydown', ({ key, target }) => {
      const taken = target instanceof HTMLInputElement || document.querySelector('dialog[open]');
      if (key === 'Escape' && !taken) this.#turn(undefined);
    });
  }

  /** @param {Page | undefined} page */
  #turn(page) {
    if (this.page && this.#panel.contains(document.activeElement)) opener(this.page).focus();
    this.page = page;
    for (const each of PAGES) {
      setHidden(each, each !== page);
      setAttribute(opener(each), 'aria-expanded', each === page);
    }
    if (page) setText('panel-title', TITLES[page]);
    setHidden('panel', !page);
    this.#panel.scrollTop = 0;
    setAttribute(document.body, 'data-panel', page !== undefined);
    this.#changed();
  }
}
