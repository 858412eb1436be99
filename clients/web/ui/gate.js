// The card that says what stands between the user and the table: a token, or a missing table.
/** @import { Access } from '../feed/access.js' */
/** @import { Mode } from '../feed/session.js' */
import { MAIN_TABLE, tableOf, urlBeside } from '../feed/urls.js';
import { element, setAttribute, setHidden, setText } from './dom.js';

export class Gate {
  #access;
  #asked = false;
  #card = element('gate', HTMLElement);
  #input = element('token', HTMLInputElement);

  /**
   * @param {Access} access
   * @param {{offer: (token: string) => void, redraw: () => void}} actions
   */
  constructor(access, { offer, redraw }) {
    this.#access = access;
    /** @param {boolean} asked */
    const ask = (asked) => {
      this.#asked = asked;
      access.problem = '';
      redraw();
    };
    element('watching', HTMLElement).addEventListener('click', () => ask(true));
    element('gate-close', HTMLElement).addEventListener('click', () => ask(false));
    this.#card.addEventListener('keydown', ({ key }) => key === 'Escape' && ask(false));
    element('token-form', HTMLElement).addEventListener('submit', (event) => {
      event.preventDefault();
      offer(this.#input.value);
      this.#input.value = '';
    });
    element('to-main', HTMLAnchorElement).href = urlBeside(location.href, '', MAIN_TABLE);
  }

  /** @param {Mode} mode */
  show(mode) {
    const { role, problem } = this.#access;
    if (role === 'control') this.#asked = false;
    setAttribute(document.body, 'data-role', role ?? '');
    const barred = mode === 'locked' || mode === 'missing';
    const shown = barred || (mode !== 'disconnected' && (this.#asked || problem !== ''));
    const appears = shown && this.#card.hidden;
    const [title, text] = words(mode, role);
    setText('gate-title', title);
    setText('gate-text', text);
    setText('token-problem', problem);
    setHidden('gate', !shown);
    setHidden('token-form', mode === 'missing');
    setHidden('to-main', mode !== 'missing');
    setHidden('gate-close', barred);
    if (appears) this.#input.focus();
  }
}

/**
 * @param {Mode} mode
 * @param {Access['role']} role
 */
function words(mode, role) {
  if (mode === 'missing') {
    const name = tableOf(location.href);
    return [`There is no table “${name}”`, 'It was removed, or has not been made yet.'];
  }
  if (mode === 'locked') return ['This server is private', 'Enter a token to see its tables.'];
  if (role === 'control') return ['You still have control', 'Nothing has changed.'];
  return ['You are watching', 'Enter the control token to take part.'];
}
