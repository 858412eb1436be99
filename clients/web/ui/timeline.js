// The timeline: it rewinds a live table, or seeks in a replay.
/** @import { Range } from '../feed/history.js' */
/** @import { Command, Reply, State, Status } from '../feed/messages.js' */
/** @import { Session } from '../feed/session.js' */
import { formatAge, Previewer, spanOf } from '../feed/history.js';
import { element, setAttribute, setHidden, setText } from './dom.js';
import { NumberField } from './field.js';
import { formatTime } from './numbers.js';
import { Slider } from './slider.js';

/** No message tells that old states have expired. */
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
const placeOf = (state) => `Time ${formatTime(state.t, state.dt)} · run ${state.run}`;

export class Timeline {
  #session;
  #actions;
  #slider;
  #speed;
  #input = element('seek', HTMLInputElement);
  #span = element('span', HTMLSelectElement);
  #opener = element('show-timeline', HTMLButtonElement);
  #opened = false;
  #shown = false;
  #replay = false;
  /** @type {Range | undefined} */
  #history;
  /** The words for the last place that was looked up. */
  #preview = '';

  /**
   * @param {Session} session
   * @param {TimelineActions} actions
   */
  constructor(session, actions) {
    const { send, notify, redraw } = actions;
    this.#session = session;
    this.#actions = actions;
    const previewer = new Previewer(actions.pastState, (seq, state) => {
      this.#preview = state
        ? `${placeOf(state)} · ${formatAge(session.serverNow() - state.at)}`
        : `State ${seq} · no preview`;
      redraw();
    });
    this.#slider = new Slider(this.#input, {
      aimed: () => {
        if (this.#slider.atRest) this.#preview = '';
        previewer.want(this.#replay || this.#slider.atRest ? undefined : this.#slider.aim);
        redraw();
      },
      choose: (seq) => this.#slider.atRest || send({ cmd: 'rewind', seq }),
    });
    this.#speed = new NumberField(element('speed', HTMLInputElement), {
      label: 'Speed',
      send: (hz) => send({ cmd: 'set', tick_hz: hz }),
      notify,
    });
    this.#opener.addEventListener('click', () => {
      this.#opened = !this.#opened;
      redraw();
    });
    this.#span.addEventListener('change', redraw);
    setInterval(() => this.#shown && this.#refresh(), REFRESH_MS);
  }

  /** A new connection may be to another history, where the same seq means something else. */
  greet() {
    const replay = this.#session.hello?.replay === true;
    if (replay !== this.#replay) this.#span.value = replay ? 'Infinity' : '60';
    this.#replay = replay;
    setAttribute(document.body, 'data-replay', replay);
    this.#history = undefined;
    this.#shown = false;
    this.#slider.release();
  }

  /** @param {boolean} mayControl */
  show(mayControl) {
    const { scene, state } = this.#session;
    const shown = mayControl && state !== undefined && (this.#opened || this.#replay);
    if (shown && !this.#shown) this.#refresh();
    this.#shown = shown;
    setHidden('timeline', !shown);
    setAttribute(this.#opener, 'aria-expanded', shown);
    if (!shown || !scene || !state) return;
    const present = state.recorded_seq ?? state.seq;
    const { first = present, last = present } = this.#history ?? {};
    const history = { first, last: this.#replay ? last : present };
    this.#slider.follow(
      spanOf(history, present, Number(this.#span.value) * scene.tick_hz),
      present,
    );
    this.#speed.follow(scene.tick_hz);
    this.#describe(state, history);
  }

  /**
   * @param {Status} state
   * @param {Range} history
   */
  #describe(state, { first, last }) {
    const { aim = state.recorded_seq, atRest, byKeys } = this.#slider;
    let words = atRest ? 'Now' : this.#preview || `State ${aim}`;
    if (this.#replay) words = `State ${(aim ?? first) - first + 1} of ${last - first + 1}`;
    let hint = byKeys ? 'Enter goes there, Esc cancels' : 'Let go to move every screen there';
    if (atRest) hint = first < last ? 'Drag to move every screen' : 'Nothing to go back to yet';
    setText('seek-place', words);
    setText('seek-hint', hint);
    setAttribute(this.#input, 'aria-valuetext', words);
  }

  async #refresh() {
    const { hello } = this.#session;
    const history = await this.#actions.history();
    if (!history || hello !== this.#session.hello) return;
    this.#history = history;
    this.#actions.redraw();
  }
}
