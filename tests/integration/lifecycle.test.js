// Starting caromd, configuring it, and stopping it.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { upgrade } from '../support/http.js';
import { run, scratch, startServer } from '../support/programs.js';
import {
  assertHas,
  assertRefused,
  beginEndlessAdvance,
  pausedTable,
  runningTable,
  watch,
} from '../support/table.js';
import { until } from '../support/wait.js';

function configFlag(t, config) {
  const text = typeof config === 'string' ? config : JSON.stringify(config);
  return ['--config', join(scratch(t, { 'carom.json': text }), 'carom.json')];
}

async function assertWontStart(args, expectedCode, message) {
  const { code, stdout, stderr } = await run('caromd', ['--port', 0, ...args]);
  assert.match(stderr, message);
  assertHas({ code, stdout }, { code: expectedCode, stdout: '' });
}

test('standard output holds the address and nothing else', async (t) => {
  const { server, client } = await runningTable(t);
  await client.must('reset');
  assert.match((await server.stop()).stdout, /^listening on http:\/\/127\.0\.0\.1:[1-9]\d*\/\n$/);
});

test('a port in use is an error that names the port', async (t) => {
  const { port } = await startServer(t, ['--paused']);
  await assertWontStart(['--port', port], 1, new RegExp(`\\b${port}\\b.*in use`));
});

test('--help states the limits', async () => {
  const { code, stdout } = await run('caromd', ['--help']);
  assert.equal(code, 0);
  assert.match(stdout, /--max-balls.*\b1000000\b/);
  assert.match(stdout, /--max-clients.*\b10000\b/);
  assert.match(stdout, /--max-message-bytes.*\b16\d{6}\b/);
});

test('wrong usage exits with 2 and says what is wrong', async () => {
  await assertWontStart(['--pasued'], 2, /did you mean "--paused"/);
  await assertWontStart(['--port', 65536], 2, /port.*0 to 65535/);
  await assertWontStart(['--max-balls', 'many'], 2, /max.balls/);
  await assertWontStart(['--scene'], 2, /--scene needs a value/);
  await assertWontStart(['--set', 'n'], 2, /KEY=VALUE/);
  await assertWontStart(['stray'], 2, /stray/);
});

test('a bad scene stops it from starting', async () => {
  await assertWontStart(['--scene', 'gsa'], 1, /gas/);
  await assertWontStart(['--set', 'dt=0'], 1, /dt must be/);
});

test('--scene takes a file, and --set changes it', async (t) => {
  const file = join(scratch(t, { 'mine.json': '{"n":3,"seed":4}' }), 'mine.json');
  const { client } = await pausedTable(t, ['--set', 'n=6', '--scene', file]);
  assertHas(client.latest('scene'), { name: 'mine', n: 6, seed: 4, run: 1 });
});

test('a configuration file sets the scene, the limits and who may connect', async (t) => {
  const config = {
    host: '127.0.0.1',
    scene: 'gas',
    set: { n: 7 },
    paused: true,
    max_balls: 8,
    max_clients: 5,
    max_message_bytes: 2000,
    max_pending: 4,
    allow_origin: ['https://one.example'],
    allow_host: ['pool.example'],
  };
  const { server, client } = await runningTable(t, configFlag(t, config));
  assertHas(client.latest('scene'), { name: 'gas', n: 7 });
  assertHas(client.latest('state'), { running: false, tick: 0 });
  assertHas(await client.command('set', { n: 9 }), { ok: false });
  assertRefused(await client.ask(' '.repeat(2001)), 'too_large');
  const headers = { Origin: 'https://one.example', Host: 'pool.example' };
  assert.equal((await upgrade(server, headers)).status, 101);
});

test('flags go on top of the file, wherever --config stands', async (t) => {
  const { port } = await startServer(t, ['--paused']); // Taken, so --port 0 must win.
  const config = configFlag(t, { port, scene: 'gas', set: { n: 7, seed: 3 }, max_balls: 8 });
  const flags = ['--scene', 'classic', '--set', 'n=9', '--max-balls', 9];
  for (const args of [flags.concat(config), config.concat(flags)]) {
    const { client } = await pausedTable(t, args);
    assertHas(client.latest('scene'), { name: 'classic', n: 9, seed: 3 });
  }
});

test('a bad configuration file is named, with its fault', async (t) => {
  const faults = [
    ['{"paused":true,}', /carom\.json.*line 1, column 16/],
    [{ max_ball: 5 }, /carom\.json.*did you mean "max_balls"/],
    [{ max_clients: '5' }, /max_clients must be a whole number/],
    [{ paused: 'yes' }, /paused must be true or false/],
    [{ allow_origin: [5] }, /allow_origin/],
  ];
  for (const [config, message] of faults) await assertWontStart(configFlag(t, config), 1, message);
  await assertWontStart(['--config', join(scratch(t), 'absent.json')], 1, /absent\.json/);
});

for (const signal of ['SIGTERM', 'SIGINT']) {
  test(`${signal} sends every client a close frame, and exits with 0`, async (t) => {
    const { server, client } = await runningTable(t);
    const clients = [client, await watch(t, server), await watch(t, server)];
    assertHas(await server.stop(signal), { code: 0, signal: null });
    for (const each of clients) assert.equal((await until(() => each.closed)).code, 1001);
  });
}

test('neither an endless advance nor a client that stopped reading prevents an exit', async (t) => {
  const { server, client } = await pausedTable(t, ['--set', 'n=2000']);
  (await watch(t, server)).socket.pause();
  await beginEndlessAdvance(client);
  await client.sees('state', () => client.all('state').length > 20);
  assertHas(await server.stop(), { code: 0 });
});
