// The controls for slow motion and restitution, which change the table for everyone.
/** @import { ClientState } from '../feed/client-state.js' */
/** @import { Actions } from './controls.js' */
import { element } from './dom.js';
import { NumberField } from './number-field.js';
import { sessionStore } from './storage.js';

const RESTITUTIONS = /** @type {const} */ (['restitution', 'wall_restitution']);

export class PhysicsControls {
  #clientState;
  #slow = element('slow', HTMLSelectElement);
  #store = sessionStore(`slow ${new URLSearchParams(location.search).get('table') ?? 'main'}`);
  /**
   * The divisor that this tab last applied, and the dt that resulted. The divisor is shown only
   * while the table still has that dt.
   */
  #slowMotion;
  #pendingCommands = 0;
  #fields;

  /**
   * @param {ClientState} clientState
   * @param {Actions} actions
   */
  constructor(clientState, { send, notify }) {
    this.#clientState = clientState;
    const [divisor, dt = NaN] = (this.#store.read() || '1').split(' ').map(Number);
    this.#slowMotion = { divisor, dt };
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
    const { scene, state } = this.#clientState;
    if (scene) RESTITUTIONS.forEach((key, i) => this.#fields[i].setServerValue(scene[key]));
    const divisor = String(state?.dt === this.#slowMotion.dt ? this.#slowMotion.divisor : 1);
    if (!this.#pendingCommands && this.#slow.value !== divisor) this.#slow.value = divisor;
  }

  /**
   * @param {number} divisor A power of two, so that the original dt can be restored exactly.
   * @param {Actions['send']} send
   */
  async #slowDown(divisor, send) {
    const before = this.#slowMotion;
    const current = this.#pendingCommands ? before.dt : this.#clientState.state?.dt;
    if (current === undefined) return this.show();
    const dt = (current * (current === before.dt ? before.divisor : 1)) / divisor;
    this.#slowMotion = { divisor, dt };
    this.#pendingCommands++;
    const { ok } = await send({ cmd: 'set', dt });
    this.#pendingCommands--;
    if (ok) return this.#store.write(`${divisor} ${dt}`);
    this.#slowMotion = before;
    this.show();
  }
}
