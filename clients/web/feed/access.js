// The tab's token, and the role that it brings. A token goes out on each new connection.
/** @import { Command, Hello, Reply } from './messages.js' */

const TOKEN = /^[!-~]{1,255}$/;

/**
 * @typedef {object} Surroundings
 * @property {{read: () => string, write: (token: string) => void}} store
 * @property {(command: Command) => Promise<Reply>} send
 * @property {(role?: Hello['role']) => void} changed Has a role only while there is a connection.
 */

export class Access {
  /** @type {Hello['role'] | undefined} Stays as it was while a token is being checked. */
  role;
  /** Why the last token was no good, or ''. */
  problem = '';
  token;
  #surroundings;
  /** @type {Hello['role'] | undefined} */
  #greetedAs;
  #checks = 0;

  /** @param {Surroundings} surroundings */
  constructor(surroundings) {
    this.#surroundings = surroundings;
    this.token = surroundings.store.read();
  }

  /**
   * A hello that no token of ours caused is a new connection or a demotion. Either way the token is
   * shown, to learn whether it still holds.
   * @param {Hello} hello
   */
  async greet({ role }) {
    this.#greetedAs = role;
    if (this.#checks > 0) return;
    if (this.token && (await this.#check(this.token)) === 'refused') {
      this.problem = 'The server does not accept this tab’s token. It is wrong, or was changed.';
      this.#keep('');
    }
    this.#settle();
  }

  /**
   * A token that is refused does not displace one that works.
   * @param {string} typed
   */
  async offer(typed) {
    const token = typed.trim();
    const verdict = TOKEN.test(token) ? await this.#check(token) : 'refused';
    this.problem = verdict === 'refused' ? 'That token is wrong.' : '';
    if (verdict !== 'refused') this.#keep(token);
    if (verdict === 'accepted' && this.#greetedAs === 'watch' && this.role === 'watch')
      this.problem = 'That token may watch, but not control.';
    this.#settle();
  }

  lose() {
    this.#greetedAs = undefined;
  }

  /** @param {string} token */
  async #check(token) {
    this.#checks++;
    const { ok, error } = await this.#surroundings.send({ cmd: 'auth', token });
    this.#checks--;
    if (ok) return 'accepted';
    if (error?.code !== 'offline') return 'refused';
    this.lose();
    return 'unknown';
  }

  /** @param {string} token */
  #keep(token) {
    this.token = token;
    this.#surroundings.store.write(token);
  }

  #settle() {
    this.role = this.#greetedAs ?? this.role;
    this.#surroundings.changed(this.#greetedAs);
  }
}
