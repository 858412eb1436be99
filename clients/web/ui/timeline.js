// The timeline, which rewinds a live table or seeks in a replay.
/** @import { ClientState } from '../feed/client-state.js' */
/** @import { Range } from '../feed/history.js' */
/** @import { Command, Reply, State, Status } from '../feed/messages.js' */
import { formatAge, HistoryPreview, visibleRange } from '../feed/history.js';
import { element, setAttribute, setHidden, setText } from './dom.js';
import { NumberField } from './number-field.js';
import { formatTime } from './numbers.js';

/**
 * No message announces that old states have expired, so the history is polled at this interval.
 */
const REFRESH_MS = 5000;

/**
 * @typedef {object} TimelineActions
 * @property {(command: Command) => Promise<Reply>} send
 * @property {(text: string) => void} notify
 * @property {() => void} redraw
 * @property {() => Promise<Range | undefined>} history
 * @property {(seq: number) => Promise<State | undefined>} pastState
 */

/** @param {Status} state */
const describeState = (state) => `Time ${formatTime(state.t, state.dt)} · run ${state.run}`;

export class Timeline {
  #clientState;
  #actions;
  #slider;
  #speed;
  #input = element('seek', HTMLInputElement);
  #span = element('span', HTMLSelectElement);
  #toggleButton = element('show-timeline', HTMLButtonElement);
  #opened = false;
  #shown = false;
  #replay = false;
  /** @type {Range | undefined} */
  #history;
  /** The description of the past state that was last looked up. */
  #preview = '';

  /**
   * @param {ClientState} clientState
   * @param {TimelineActions} actions
   */
  constructor(clientState, actions) {
    const { send, notify, redraw } = actions;
    this.#clientState = clientState;
    this.#actions = actions;
    const historyPreview = new HistoryPreview(actions.pastState, (seq, state) => {
      this.#preview = state
        ? `${describeState(state)} · ${formatAge(clientState.serverNow() - state.at)}`
        : `State ${seq} · no preview`;
      redraw();
    });
    this.#slider = new Slider(this.#input, {
      onMove: () => {
        if (this.#slider.unmoved) this.#preview = '';
        historyPreview.request(
          this.#replay || this.#slider.unmoved ? undefined : this.#slider.target,
        );
        redraw();
      },
      onCommit: (seq) => {
        if (!this.#slider.unmoved) send({ cmd: 'rewind', seq });
      },
    });
    this.#speed = new NumberField(element('speed', HTMLInputElement), {
      label: 'Speed',
      send: (hz) => send({ cmd: 'set', tick_hz: hz }),
      notify,
    });
    this.#toggleButton.addEventListener('click', () => {
      this.#opened = !this.#opened;
      redraw();
    });
    this.#span.addEventListener('change', redraw);
    setInterval(() => {
      if (this.#shown) this.#refresh();
    }, REFRESH_MS);
  }

  /**
   * Resets the timeline, because a new connection may have another history, in which the same seq
   * means a different state.
   */
  onHello() {
    const replay = this.#clientState.hello?.replay === true;
    if (replay !== this.#replay) this.#span.value = replay ? 'Infinity' : '60';
    this.#replay = replay;
    setAttribute(document.body, 'data-replay', replay);
    this.#history = undefined;
    this.#shown = false;
    this.#slider.release();
  }

  /** @param {boolean} mayControl */
  show(mayControl) {
    const { scene, state } = this.#clientState;
    const shown = mayControl && state !== undefined && (this.#opened || this.#replay);
    if (shown && !this.#shown) this.#refresh();
    this.#shown = shown;
    setHidden('timeline', !shown);
    setAttribute(this.#toggleButton, 'aria-expanded', shown);
    if (!shown || !scene || !state) return;
    const present = state.recorded_seq ?? state.seq;
    const { first = present, last = present } = this.#history ?? {};
    const history = { first, last: this.#replay ? last : present };
    this.#slider.setServerValue(
      visibleRange(history, present, Number(this.#span.value) * scene.tick_hz),
      present,
    );
    this.#speed.setServerValue(scene.tick_hz);
    this.#describe(state, history);
  }

  /**
   * @param {Status} state
   * @param {Range} history
   */
  #describe(state, { first, last }) {
    const { target = state.recorded_seq, unmoved, byKeys } = this.#slider;
    let label = unmoved ? 'Now' : this.#preview || `State ${target}`;
    if (this.#replay) label = `State ${(target ?? first) - first + 1} of ${last - first + 1}`;
    let hint = byKeys ? 'Enter goes there, Esc cancels' : 'Let go to move every screen there';
    if (unmoved) hint = first < last ? 'Drag to move every screen' : 'Nothing to go back to yet';
    setText('seek-place', label);
    setText('seek-hint', hint);
    setAttribute(this.#input, 'aria-valuetext', label);
  }

  async #refresh() {
    const { hello } = this.#clientState;
    const history = await this.#actions.history();
    if (!history || hello !== this.#clientState.hello) return;
    this.#history = history;
    this.#actions.redraw();
  }
}

const MOVE_KEYS = /^(Arrow|Page|Home$|End$)/;

/**
 * A slider that follows the table until the user takes hold of it. With a pointer, releasing it
 * commits the value. With keys, only Enter commits, since it may take many presses to reach a
 * value.
 */
class Slider {
  #input;
  #onMove;
  #held = false;
  /** @type {number | undefined} The value that the user has moved the slider to. */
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
    this.#held = this.byKeys = false;
    this.target = undefined;
    this.#onMove();
  }

  /**
   * Shows the table's range and position, unless the user is holding the slider.
   * @param {Range} range
   * @param {number} value
   */
  setServerValue({ first, last }, value) {
    if (this.#held) return;
    // If there is only one state, the range is widened so that the thumb is still at the right end.
    setAttribute(this.#input, 'min', String(first < last ? first : last - 1));
    setAttribute(this.#input, 'max', String(last));
    setAttribute(this.#input, 'value', String(value));
    this.#input.disabled = first >= last;
    this.#input.valueAsNumber = value;
  }
}
