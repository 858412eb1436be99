// A list of scenes or tables, which also shows the name of the present one.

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
