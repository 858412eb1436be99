// Slow motion and restitution, which change the table for everyone.
/** @import { Session } from '../feed/session.js' */
/** @import { Actions } from './controls.js' */
import { element } from './dom.js';
import { NumberField } from './field.js';
import { tabStore } from './storage.js';

const RESTITUTIONS = /** @type {const} */ (['restitution', 'wall_restitution']);

export class Physics {
  #session;
  #slow = element('slow', HTMLSelectElement);
  #store = tabStore(`slow ${new URLSearchParams(location.search).get('table') ?? 'main'}`);
  /** What this tab last divided dt by. It holds until someone sets another dt. */
  #slowed;
  #sending = 0;
  #fields;

  /**
   * @param {Session} session
   * @param {Actions} actions
   */
  constructor(session, { send, notify }) {
    this.#session = session;
    const [by, dt = NaN] = (this.#store.read() || '1').split(' ').map(Number);
    this.#slowed = { by, dt };
    this.#fields = RESTITUTIONS.map(
      (key) =>
        new NumberField(element(key, HTMLInputElement), {
          label: 'Restitution',
          send: (value) => send({ cmd: 'set', [key]: value }),
          notify,
        }),
    );
    this.#slow.addEventListener('change', () => this.#slowDown(Number(this.#slow.value), send));
  }

  show() {
    const { scene, state } = this.#session;
    if (scene) RESTITUTIONS.forEach((key, i) => this.#fields[i].follow(scene[key]));
    const by = String(state?.dt === this.#slowed.dt ? this.#slowed.by : 1);
    if (!this.#sending && this.#slow.value !== by) this.#slow.value = by;
  }

  /**
   * @param {number} by A power of two, so that dt comes back to the bit.
   * @param {Actions['send']} send
   */
  async #slowDown(by, send) {
    const before = this.#slowed;
    const present = this.#sending ? before.dt : this.#session.state?.dt;
    if (present === undefined) return this.show();
    const dt = (present * (present === before.dt ? before.by : 1)) / by;
    this.#slowed = { by, dt };
    this.#sending++;
    const { ok } = await send({ cmd: 'set', dt });
    this.#sending--;
    if (ok) return this.#store.write(`${by} ${dt}`);
    this.#slowed = before;
    this.show();
  }
}
