// The tab's token, and the role that it brings. A token goes out on each new connection.
/** @import { Command, Hello, Reply } from './messages.js' */

const TOKEN_PATTERN = /^[!-~]{1,255}$/;

/**
 * @typedef {object} AccessDependencies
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
  #dependencies;
  /** @type {Hello['role'] | undefined} */
  #helloRole;
  #pendingChecks = 0;

  /** @param {AccessDependencies} dependencies */
  constructor(dependencies) {
    this.#dependencies = dependencies;
    this.token = dependencies.store.read();
  }

  /**
   * A hello that no token of ours caused is a new connection or a demotion. Either way the token is
   * shown, to learn whether it still holds.
   * @param {Hello} hello
   */
  async onHello({ role }) {
    this.#helloRole = role;
    if (this.#pendingChecks > 0) return;
    if (this.token && (await this.#authenticate(this.token)) === 'refused') {
      this.problem = 'The server does not accept this tab’s token. It is wrong, or was changed.';
      this.#saveToken('');
    }
    this.#updateRole();
  }

  /**
   * A token that is refused does not displace one that works.
   * @param {string} typed
   */
  async submitToken(typed) {
    const token = typed.trim();
    const result = TOKEN_PATTERN.test(token) ? await this.#authenticate(token) : 'refused';
    this.problem = result === 'refused' ? 'That token is wrong.' : '';
    if (result !== 'refused') this.#saveToken(token);
    if (result === 'accepted' && this.#helloRole === 'watch' && this.role === 'watch')
      this.problem = 'That token may watch, but not control.';
    this.#updateRole();
  }

  onDisconnect() {
    this.#helloRole = undefined;
  }

  /** @param {string} token */
  async #authenticate(token) {
    this.#pendingChecks++;
    const { ok, error } = await this.#dependencies.send({ cmd: 'auth', token });
    this.#pendingChecks--;
    if (ok) return 'accepted';
    if (error?.code !== 'offline') return 'refused';
    this.onDisconnect();
    return 'unknown';
  }

  /** @param {string} token */
  #saveToken(token) {
    this.token = token;
    this.#dependencies.store.write(token);
  }

  #updateRole() {
    this.role = this.#helloRole ?? this.role;
    this.#dependencies.changed(this.#helloRole);
  }
}
