// Running `carom` against a server.
import assert from 'node:assert/strict';
import { defer, launch, outputOf, run } from './programs.js';

/** The environment that leads to `server`, whatever the user's own says. */
export function envFor(server, more = {}) {
  return { CAROM_URL: server.url, CAROM_TOKEN: '', ...more };
}

export function cliFor(server, moreEnv) {
  const env = envFor(server, moreEnv);
  const cli = {
    /** Must succeed and keep standard error empty. Gives the output. */
    ok: (...args) => outputOf('carom', args, { env }),
    json: async (...args) => JSON.parse(await cli.ok(...args, '--json')),
    /** Must exit with `status` and no output; a failure (1) must be one line. */
    async fails(status, message, ...args) {
      const { code, stdout, stderr } = await run('carom', args, { env });
      assert.match(stderr, message);
      assert.deepEqual({ code, stdout }, { code: status, stdout: '' });
      if (status === 1) assert.match(stderr, /^carom: .*\n$/);
      return stderr;
    },
    start(t, ...args) {
      const program = launch('carom', args, { env });
      defer(t, () => program.stop('SIGKILL'));
      return program;
    },
  };
  return cli;
}
