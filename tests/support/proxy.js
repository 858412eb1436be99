// caromd behind the nginx configuration that ships in config/.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { certify } from './certificates.js';
import { cliFor } from './cli.js';
import { connect } from './client.js';
import { findProgram, freePorts, startNginx, substitute } from './nginx.js';
import { defer, launch, ROOT } from './programs.js';

export const PUBLIC_NAME = 'pool.example';

/** The loopback address that curl and WebSockets come from, to tell them from the proxy. */
export const STRANGER = '127.0.0.7';

const SHIPPED = readFileSync(join(ROOT, 'config', 'nginx', 'proxy.conf'), 'utf8');

/**
 * Runs the proxy for the length of test `t`, in front of `serverPort` or else a free port. Only
 * ports, paths and `changes` are substituted. Gives its `url`, the `publicUrl` of a client that
 * takes PUBLIC_NAME for 127.0.0.1, and clients that trust it.
 */
export async function startProxy(t, { serverPort, changes } = {}) {
  const [port, freePort] = await freePorts(2);
  serverPort ??= freePort;
  const authority = certify(t);
  const { cert, key } = certify(t, `DNS:${PUBLIC_NAME},IP:127.0.0.1`, authority);
  const site = substitute(SHIPPED, {
    '127.0.0.1:8642': `127.0.0.1:${serverPort}`,
    'listen 443': `listen 127.0.0.1:${port}`,
    '/etc/ssl/carom/chain.pem': cert,
    '/etc/ssl/carom/key.pem': key,
    ...changes,
  });
  const nginx = await startNginx(t, site);
  const url = `https://127.0.0.1:${port}/carom/`;
  const trust = ['--ca-file', authority.cert];

  /** Starts `curl -N`, whose standard error ends with the status. */
  const curl = (path, ...flags) => {
    const common = ['-qsN', '--noproxy', '*', '--cacert', authority.cert, '--interface', STRANGER];
    const status = ['--max-time', 60, '-w', '%{stderr}%{http_code}'];
    const program = launch(findProgram('curl'), [...common, ...status, ...flags, url + path]);
    defer(t, () => program.stop());
    return program;
  };
  return {
    nginx,
    serverPort,
    url,
    publicUrl: `https://${PUBLIC_NAME}:${port}/carom/`,
    trust,
    curl,
    async ask(path, ...flags) {
      const { stdout, stderr, code } = await curl(path, ...flags).done;
      return { status: Number(stderr), text: stdout, code };
    },
    connect: (query = '', headers = {}) =>
      connect(t, { url }, query, {
        ca: readFileSync(authority.cert),
        localAddress: STRANGER,
        headers,
      }),
    cli(token = '') {
      const { ok, json, fails, start } = cliFor({ url }, { CAROM_TOKEN: token });
      const trusting =
        (call) =>
        (...args) =>
          call(...args, ...trust);
      return {
        ok: trusting(ok),
        json: trusting(json),
        fails: trusting(fails),
        start: trusting(start),
      };
    },
  };
}
