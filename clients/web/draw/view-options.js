// How this page, and no other, looks at the table. The switches write it and the stage reads it.

/**
 * @typedef {object} Values
 * @property {boolean} arrows
 * @property {boolean} trails
 * @property {boolean} colorBySpeed
 * @property {'shoot' | 'move'} tool What dragging a ball does, for those who may control.
 * @property {number} follow Where the cue's tip strikes, in radii above the ball's centre.
 * @property {number} side The same, to the right.
 * @property {number | null} selected A ball's id.
 * @property {number} zoom 1 shows the whole table.
 * @property {number} panX From the table's centre to the view's, as a share of the table's width.
 * @property {number} panY The same for its height, upwards.
 */

export class ViewOptions {
  /** @type {Readonly<Values>} */
  #values = {
    arrows: false,
    trails: false,
    colorBySpeed: false,
    tool: 'shoot',
    follow: 0,
    side: 0,
    selected: null,
    zoom: 1,
    panX: 0,
    panY: 0,
  };
  /** @type {((values: Readonly<Values>) => void)[]} */
  #listeners = [];

  get values() {
    return this.#values;
  }

  /**
   * Tells the listeners, unless nothing is different.
   * @param {Partial<Values>} changes
   */
  set(changes) {
    const keys = /** @type {(keyof Values)[]} */ (Object.keys(changes));
    if (keys.every((key) => changes[key] === this.#values[key])) return;
    this.#values = { ...this.#values, ...changes };
    for (const listener of this.#listeners) listener(this.#values);
  }

  /** @param {(values: Readonly<Values>) => void} listener Called after each change. */
  subscribe(listener) {
    this.#listeners.push(listener);
  }

  /** Shows the whole table again. */
  resetView() {
    this.set({ zoom: 1, panX: 0, panY: 0 });
  }
}
