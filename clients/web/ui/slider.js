// The timeline's slider, for a mouse, a finger or keys.
/** @import { Range } from '../feed/history.js' */
import { setAttribute } from './dom.js';

const MOVE_KEYS = /^(Arrow|Page|Home$|End$)/;

/**
 * A slider that follows the table until the user takes hold of it. With a pointer, releasing it
 * commits the value. With keys, only Enter commits, since it may take many presses to reach a
 * value.
 */
export class Slider {
  #input;
  #onRelease;
  held = false;
  /** @type {number | undefined} The value that the user has moved the slider to. */
  target;
  byKeys = false;

  /**
   * @param {HTMLInputElement} input
   * @param {{onMove: (value: number) => void, onRelease: () => void,
   *   onCommit: (value: number) => void}} actions
   */
  constructor(input, { onMove, onRelease, onCommit }) {
    this.#input = input;
    this.#onRelease = onRelease;
    const finish = () => {
      if (this.target !== undefined) onCommit(this.target);
      this.release();
    };
    input.addEventListener('pointerdown', () => {
      this.held = true;
      this.byKeys = false;
    });
    input.addEventListener('input', () => {
      this.held = true;
      this.target = input.valueAsNumber;
      onMove(this.target);
    });
    input.addEventListener('change', () => {
      if (this.byKeys) return;
      finish();
      input.blur(); // This lets the keyboard shortcuts work again.
    });
    // The browser fires no `change` event if the slider is released at its starting value.
    for (const type of ['pointerup', 'pointercancel'])
      input.addEventListener(type, () => {
        if (this.unmoved) this.release();
      });
    input.addEventListener('keydown', ({ key }) => {
      if (MOVE_KEYS.test(key)) this.byKeys = true;
      if (key === 'Enter') finish();
      if (key === 'Escape') this.release();
    });
    input.addEventListener('blur', () => this.release());
  }

  /** Whether the slider is still at the value that it had when the user took hold of it. */
  get unmoved() {
    return this.target === undefined || this.target === Number(this.#input.defaultValue);
  }

  /** Ends the user's move without committing it. */
  release() {
    this.held = this.byKeys = false;
    this.target = undefined;
    this.#onRelease();
  }

  /**
   * Shows the table's range and position, unless the user is holding the slider.
   * @param {Range} range
   * @param {number} value
   */
  setServerValue({ first, last }, value) {
    if (this.held) return;
    // If there is only one state, the range is widened so that the thumb is still at the right end.
    setAttribute(this.#input, 'min', String(first < last ? first : last - 1));
    setAttribute(this.#input, 'max', String(last));
    setAttribute(this.#input, 'value', String(value));
    this.#input.disabled = first >= last;
    this.#input.valueAsNumber = value;
  }
}
