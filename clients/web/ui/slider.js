// A slider that follows the table until it is taken hold of. A pointer chooses by letting go. Keys
// only aim, and Enter chooses, since it may take many of them to reach a place.
/** @import { Range } from '../feed/history.js' */
import { setAttribute } from './dom.js';

const MOVE_KEYS = /^(Arrow|Page|Home$|End$)/;

export class Slider {
  #input;
  #onMove;
  #held = false;
  /** @type {number | undefined} Where the user has moved it. */
  target;
  byKeys = false;

  /**
   * @param {HTMLInputElement} input
   * @param {{onMove: () => void, onCommit: (value: number) => void}} actions
   */
  constructor(input, { onMove, onCommit }) {
    this.#input = input;
    this.#onMove = onMove;
    const finish = () => {
      if (this.target !== undefined) onCommit(this.target);
      this.release();
    };
    input.addEventListener('pointerdown', () => {
      this.#held = true;
      this.byKeys = false;
    });
    input.addEventListener('input', () => {
      this.#held = true;
      this.target = input.valueAsNumber;
      onMove();
    });
    input.addEventListener('change', () => {
      if (this.byKeys) return;
      finish();
      input.blur(); // Gives the keys back to the shortcuts.
    });
    // No change is reported for a slider that is let go where it was taken.
    for (const type of ['pointerup', 'pointercancel'])
      input.addEventListener(type, () => this.unmoved && this.release());
    input.addEventListener('keydown', ({ key }) => {
      if (MOVE_KEYS.test(key)) this.byKeys = true;
      if (key === 'Enter') finish();
      if (key === 'Escape') this.release();
    });
    input.addEventListener('blur', () => this.release());
  }

  /** Whether it points where the table was when it was taken. */
  get unmoved() {
    return this.target === undefined || this.target === Number(this.#input.defaultValue);
  }

  /** Lets go without choosing. */
  release() {
    this.#held = this.byKeys = false;
    this.target = undefined;
    this.#onMove();
  }

  /**
   * Does nothing while the slider is held.
   * @param {Range} range
   * @param {number} value
   */
  setServerValue({ first, last }, value) {
    if (this.#held) return;
    // With a single state, the thumb still belongs at the end.
    setAttribute(this.#input, 'min', String(first < last ? first : last - 1));
    setAttribute(this.#input, 'max', String(last));
    setAttribute(this.#input, 'value', String(value));
    this.#input.disabled = first >= last;
    this.#input.valueAsNumber = value;
  }
}
