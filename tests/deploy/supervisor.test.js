// Readiness and the watchdog, as a service manager hears them.
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { call, TOKENS } from '../support/access.js';
import { request } from '../support/http.js';
import { tool } from '../support/installed.js';
import {
  defer,
  isSanitized,
  LONG,
  launch,
  ROOT,
  run,
  scratch,
  startServer,
} from '../support/programs.js';
import { until } from '../support/wait.js';

const TIMEOUT_MS = 400;
// Node has no datagram sockets in the file system.
const LISTENER = `import socket, sys
s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
s.bind(sys.argv[1])
print('bound', flush=True)
while True: print(s.recv(4096).decode(), flush=True)`;

async function startManager(t, env = { WATCHDOG_USEC: TIMEOUT_MS * 1000 }) {
  const path = join(scratch(t), 'notify');
  const listener = launch('/usr/bin/env', ['python3', '-c', LISTENER, path]);
  defer(t, () => listener.stop());
  await until(() => listener.stdout, 'the socket');
  let heardAt = 0;
  listener.child.stdout.on('data', () => (heardAt = performance.now()));
  const heard = () => listener.stdout.split('\n').slice(1, -1);
  const meals = () => heard().filter((message) => message === 'WATCHDOG=1').length;
  return {
    env: { NOTIFY_SOCKET: path, ...env },
    heard,
    fed(times = 2) {
      const before = meals();
      return until(() => meals() >= before + times, 'the watchdog to be fed');
    },
    starved: () => until(() => performance.now() - heardAt > TIMEOUT_MS, 'the watchdog to starve'),
  };
}

test('it says when it is ready and when it stops, and nothing if it cannot start', async (t) => {
  const manager = await startManager(t, {});
  const { env } = manager;
  for (const flag of ['--check', '--token-file=/missing'])
    await run('caromd', ['--port=0', flag], { env });
  const server = await startServer(t, [], { env });
  await until(() => manager.heard().length > 0);
  assert.equal((await request(server, '/healthz')).status, 200);
  await server.stop();
  await until(() => manager.heard().includes('STOPPING=1'));
  assert.deepEqual(manager.heard(), ['READY=1', 'STOPPING=1']);
});

test("the watchdog starves while the network's thread is stuck", async (t) => {
  const manager = await startManager(t);
  const token = join(scratch(t, { token: TOKENS.control }), 'token');
  const server = await startServer(t, ['--paused', '--token-file', token], { env: manager.env });
  await manager.fed();
  rmSync(token);
  await tool('mkfifo', [token]); // Reading it hangs, as on a lost network mount.
  server.child.kill('SIGHUP');
  await until(() => /not feeding the watchdog: the network/.test(server.stderr));
  await manager.starved();
  await writeFile(token, TOKENS.control);
  await manager.fed();
});

test('the watchdog starves while the disk hangs, though requests are answered', async (t) => {
  const manager = await startManager(t);
  const folder = scratch(t);
  const [library, sign] = [join(folder, 'hung_disk.so'), join(folder, 'hung')];
  await tool('cc', ['-shared', '-fPIC', '-o', library, join(ROOT, 'tests/deploy/hung_disk.c')]);
  const env = { ...manager.env, LD_PRELOAD: library, HUNG_DISK: sign };
  const server = await startServer(t, ['--paused', '--data-dir', join(folder, 'data')], { env });
  await manager.fed();
  writeFileSync(sign, '');
  const reply = call(server, 'POST', '/api/command', { cmd: 'start' });
  await until(() => /not feeding the watchdog: a worker/.test(server.stderr));
  await manager.starved();
  assert.equal((await request(server, '/')).status, 200);
  rmSync(sign);
  assert.equal((await reply).status, 200);
  await manager.fed();
});

test('the watchdog is fed through a tick that outlasts it', async (t) => {
  const manager = await startManager(t);
  const server = await startServer(t, ['--scene', 'gas', '--set', 'dt=1e6'], { env: manager.env });
  await manager.fed(20);
  assert.match((await request(server, '/metrics')).text, /^carom_ticks_total\S* 0$/m);
});

test('the watchdog is fed through commands that outlast it', LONG, async (t) => {
  const manager = await startManager(t);
  const server = await startServer(t, ['--paused', '--scene', 'gas'], { env: manager.env });
  const order = async (command) => {
    const { json } = await call(server, 'POST', '/api/command', command);
    assert.ok(json.ok, JSON.stringify(json));
    return json;
  };
  await order({ cmd: 'set', n: isSanitized() ? 50_000 : 300_000 });
  const { seq } = await order({ cmd: 'step', ticks: 15 });
  await order({ cmd: 'rewind', seq });
  await manager.fed();
  assert.doesNotMatch(server.stderr, /a worker is stuck/);
});
