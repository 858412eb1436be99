// A real nginx, in a folder of its own, run by whoever runs the tests.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { once } from 'node:events';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { ROOT, defer, launch, scratch } from './programs.js';
import { until } from './wait.js';

/** The path of a program: on the PATH, among the system's, or where `./run test` unpacks it. */
export function findProgram(name) {
  const folders = [...process.env.PATH.split(':'), '/usr/sbin', join(ROOT, 'build', 'tools')];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!path) throw new Error(`${name} was not found; ./run test gets it`);
  return path;
}

/** `count` different loopback ports that were free a moment ago. */
export async function freePorts(count) {
  const holders = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(holders.map((holder) => once(holder, 'listening')));
  const ports = holders.map((holder) => holder.address().port);
  await Promise.all(holders.map((holder) => once(holder.close(), 'close')));
  return ports;
}

/** Replaces each key of `changes` in `text` by its value. Every key must occur. */
export function substitute(text, changes) {
  return Object.entries(changes).reduce((result, [from, to]) => {
    if (!result.includes(from)) throw new Error(`the configuration has no "${from}"`);
    return result.replaceAll(from, () => to);
  }, text);
}

/** What a system's nginx.conf would say, with nothing outside the prefix. */
function mainConfiguration() {
  const temporary = ['client_body', 'proxy', 'fastcgi', 'scgi', 'uwsgi'];
  // Root's workers would become nobody, who cannot enter the prefix.
  return `${userInfo().uid === 0 ? 'user root;' : ''}
    daemon off;
    pid nginx.pid;
    error_log stderr warn;
    events {}
    http {
      access_log access.log;
      ${temporary.map((name) => `${name}_temp_path ${name}_temp;`).join('\n')}
      include site.conf;
    }`;
}

class Nginx {
  #program;

  constructor(prefix) {
    this.prefix = prefix;
  }

  /** The master's process id, which is also the group of its workers. */
  get pid() {
    return this.#program.child.pid;
  }

  /** The error log since the last start. */
  get stderr() {
    return this.#program.stderr;
  }

  accessLog() {
    return readFileSync(join(this.prefix, 'access.log'), 'utf8');
  }

  /** Resolves once it listens: nginx writes its pid file after it has bound every port. */
  async start() {
    const pidFile = join(this.prefix, 'nginx.pid');
    rmSync(pidFile, { force: true });
    const flags = ['-p', this.prefix, '-c', 'nginx.conf', '-e', 'stderr'];
    // A group of its own misses Ctrl-C, so it is told to end when this process does.
    const command = ['--pdeathsig', 'TERM', findProgram('nginx'), ...flags];
    this.#program = launch(findProgram('setpriv'), command, { detached: true });
    await until(() => existsSync(pidFile) || this.#program.ended, 'nginx to listen');
    if (this.#program.ended) throw new Error(`nginx did not start: ${this.stderr}`);
  }

  /** Ends the master and its workers at once, as a crash of the machine would. */
  async kill() {
    if (!this.#program || this.#program.ended) return;
    process.kill(-this.pid, 'SIGKILL');
    await this.#program.done;
  }

  async restart() {
    await this.kill();
    await this.start();
  }
}

/**
 * Runs nginx for the length of test `t`. `site` is what goes in the `http` block, like a file of
 * conf.d, and listens on loopback ports from freePorts(). Relative paths in it start at the prefix.
 */
export async function startNginx(t, site) {
  const nginx = new Nginx(scratch(t, { 'nginx.conf': mainConfiguration(), 'site.conf': site }));
  defer(t, () => nginx.kill());
  await nginx.start();
  return nginx;
}
