// Holds this tab's token and the role that it grants. The token is sent again on each new
// connection.
/** @import { Command, Hello, Reply } from './messages.js' */

const TOKEN_PATTERN = /^[!-~]{1,255}$/;

/**
 * @typedef {object} AccessDependencies
 * @property {{read: () => string, write: (token: string) => void}} store
 * @property {(command: Command) => Promise<Reply>} send
 * @property {(role?: Hello['role']) => void} changed Called after each change. It is given no role
 *   while there is no connection.
 */

export class Access {
  /** @type {Hello['role'] | undefined} It keeps its old value while a token is being checked. */
  role;
  /** Why the last token was not accepted, or ''. */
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
   * Handles a `hello`. Unless our own `auth` command caused it, it means that the connection is new
   * or that the role was lowered. In both cases the stored token is sent, to learn whether it is
   * still valid.
   * @param {Hello} hello
   */
  async onHello({ role }) {
    this.#helloRole = role;
    if (this.#pendingChecks > 0) return;
    const result = this.token ? await this.#authenticate(this.token) : undefined;
    if (result === 'refused') {
      this.problem = 'The server does not accept this tab’s token. It is wrong, or was changed.';
      this.#saveToken('');
    }
    this.#updateRole();
  }

  /**
   * Tries a token that the user gave. If it is refused, the stored token is kept.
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
