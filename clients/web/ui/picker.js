// A list of scenes or tables, which also shows the name of the present one.
/** @import { Command, Reply } from '../feed/messages.js' */
import { resolveUrl, tableFromUrl } from '../feed/urls.js';
import { element, setHidden } from './dom.js';

export class Picker {
  #select;
  /** What the list was last built from. */
  #shown = '';
  #current = '';

  /**
   * @param {HTMLSelectElement} select
   * @param {(name: string) => Promise<{ok: boolean}>} load
   */
  constructor(select, load) {
    this.#select = select;
    let byPointer = false;
    select.addEventListener('pointerdown', () => (byPointer = true));
    select.addEventListener('keydown', () => (byPointer = false));
    select.addEventListener('change', async () => {
      if (byPointer) select.blur(); // Gives the keys back to the shortcuts.
      if (!(await load(select.value)).ok) select.value = this.#current;
    });
  }

  /**
   * @param {string[]} names
   * @param {string} current
   * @param {boolean} enabled
   */
  show(names, current, enabled) {
    const shown = JSON.stringify([names, current, enabled]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.#current = current;
    const options = names.map((name) => new Option(name, name));
    if (!names.includes(current)) {
      options.unshift(new Option(current || 'unnamed', current));
      options[0].disabled = true;
    }
    this.#select.replaceChildren(...options);
    this.#select.value = current;
    this.#select.disabled = !enabled;
  }
}

// The list of tables, shown when there is a choice. Each table is a page with its own address.

/** No message announces a new table. */
const REFRESH_MS = 5000;

/**
 * Returns a function that brings the list up to date at once.
 * @param {(command: Command) => Promise<Reply>} send
 */
export function bindTablePicker(send) {
  const picker = new Picker(element('tables', HTMLSelectElement), async (name) => {
    location.assign(resolveUrl(location.href, '', name));
    return { ok: false }; // This page keeps its own name, for when Back returns to it.
  });
  const refresh = async () => {
    const { names } = await send({ cmd: 'tables' });
    if (!names) return;
    picker.show(names.sort(), tableFromUrl(location.href), true);
    setHidden('table-picker', names.length < 2);
  };
  setInterval(() => document.hidden || refresh(), REFRESH_MS);
  return refresh;
}
