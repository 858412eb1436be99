// `carom`: commands, readings and tables, against a real server.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { guardedServer, TOKENS } from '../support/access.js';
import { cliFor } from '../support/cli.js';
import { defer, jsonLines, scratch, startServer } from '../support/programs.js';
import { assertHas } from '../support/table.js';
import { until } from '../support/wait.js';

const PAIR = {
  radius: 10,
  balls: [
    { x: 100, y: 100, color: 'red', mass: 2 },
    { x: 300, y: 100 },
  ],
};

test('carom controls a server', async (t) => {
  const cli = cliFor(await startServer(t, ['--paused']));
  const folder = scratch(t, { 'pair.json': JSON.stringify(PAIR) });
  const pair = join(folder, 'pair.json');

  await t.test('1,000 steps then a read gives exactly 1,000 more ticks', async () => {
    assert.equal(await cli.ok('step'), 'paused at tick 1, t = 0.3, in run 1\n');
    await cli.ok('step', 1000);
    assertHas(await cli.json('status'), { table: 'main', tick: 1001, n: 10, running: false });
    assert.match(await cli.ok('status'), /^state +paused at tick 1001,.*\nscene +classic/m);
  });

  await t.test('start, pause, set and reset do as they say', async () => {
    assertHas(await cli.json('start'), { running: true });
    assertHas(await cli.json('pause'), { running: false });
    assertHas(await cli.json('set', 'n=5', 'dt=0.1'), { n: 5, dt: 0.1 });
    await cli.ok('reset', 7);
    assert.equal((await cli.json('status')).scene.seed, 7);
  });

  await t.test('a half-wrong set is refused in one line and changes nothing', async () => {
    const before = await cli.json('status');
    await cli.fails(1, /dt must be .*above 0/, 'set', 'n=3', 'dt=-1');
    await cli.fails(1, /did you mean "radius"/, 'set', 'n=3', 'raduis=1');
    await cli.fails(1, /unknown .*"id"/, 'set', 'n=3', 'id=1');
    assert.deepEqual(await cli.json('status'), before);
  });

  await t.test('a scene that is loaded and advanced has the hash that run gives', async () => {
    const scene = ['gas', '--set', 'n=40', '--set', 'seed=3'];
    await cli.ok('load', ...scene);
    assertHas(await cli.json('advance', 2.5), { t: 2.5, n: 40 });
    const local = jsonLines(await cli.ok('run', ...scene, '--until', 2.5)).at(-1);
    assertHas(await cli.json('status'), { hash: local.hash });
  });

  await t.test('a file is read here, and its balls can be placed and shot', async () => {
    await cli.ok('load', pair, '--set', 'width=600');
    await cli.fails(1, /\b1\b.*\b0\b/, 'place', 1, 105, 100);
    await cli.ok('place', 1, 200, 250.5);
    await cli.ok('shoot', 1, -3, '-.5');
    const snapshot = JSON.parse(await cli.ok('snapshot'));
    assertHas(snapshot, { name: 'pair', width: 600 });
    assertHas(snapshot.balls[0], { color: '#ff0000', mass: 2, radius: 10 });
    assertHas(snapshot.balls[1], { x: 200, y: 250.5, vx: -3, vy: -0.5 });
    await cli.fails(1, /absent\.json/, 'load', join(folder, 'absent.json'));
    await cli.fails(1, /did you mean "gas"/, 'load', 'gsa');
  });

  await t.test('a snapshot loads as the same moment', async () => {
    await cli.ok('load', 'classic');
    await cli.ok('step', 77);
    const { hash } = await cli.json('status');
    writeFileSync(join(folder, 'now.json'), await cli.ok('snapshot'));
    await cli.ok('load', join(folder, 'now.json'));
    assertHas(await cli.json('status'), { hash, tick: 0 });
  });

  await t.test('tables are made, listed, chosen and removed', async () => {
    const scenes = await cli.ok('scenes');
    assert.match(scenes, /^gas +\S/m);
    assert.equal(new Set(scenes.match(/^\S+ +/gm).map((name) => name.length)).size, 1);
    await cli.ok('create', 'lab', pair);
    await cli.fails(1, /lab/, 'create', 'lab');
    await cli.ok('--table', 'lab', 'step', 4);
    assert.match(await cli.ok('tables'), /^lab +paused +2 +4 +1\.2 +0 +pair$/m);
    await cli.ok('remove', 'lab');
    await cli.fails(1, /lab/, 'status', '--table', 'lab');
    await cli.fails(1, /lab/, 'watch', '--table', 'lab');
    assert.deepEqual(
      (await cli.json('tables')).tables.map(({ name }) => name),
      ['main'],
    );
  });
});

test('a token comes from a file, a link or the environment, and is never shown', async (t) => {
  const server = await guardedServer(t, { control: TOKENS.control, watch: TOKENS.watch });
  const link = (token) => `${server.url}#token=${token}`;
  const stranger = cliFor(server);
  const watcher = cliFor(server, { CAROM_TOKEN: TOKENS.watch });
  await stranger.fails(1, /--token-file or CAROM_TOKEN/, 'status');
  await watcher.ok('status');
  await watcher.fails(1, /may watch, but not control/, 'step');
  await watcher.ok('step', '--token-file', server.files.control);
  await watcher.ok('step', '--url', link(TOKENS.control));
  await cliFor({ url: link(TOKENS.control) }).ok('step');

  const said = [
    await stranger.fails(1, /not this server's/, 'status', '--url', link(TOKENS.wrong)),
    await stranger.fails(2, /unexpected/, 'status', link(TOKENS.wrong)),
    await stranger.fails(2, /--token-file/, 'status', `--token=${TOKENS.wrong}`),
  ];
  assert.ok(!said.join().includes(TOKENS.wrong), said.join());

  const program = stranger.start(t, 'watch', '--url', link(TOKENS.watch));
  await until(() => program.stdout, 'a state');
  assert.ok(!readFileSync(`/proc/${program.child.pid}/cmdline`, 'utf8').includes(TOKENS.watch));
});

test('what a server says stays text, and one that is down gives one line', async (t) => {
  const name = 'a\x1b[2J\x9b\nb';
  const answers = {
    '/api/scenes': [200, JSON.stringify({ scenes: [{ name, description: name }] })],
    '/api/tables': [200, JSON.stringify({ tables: [{ name, scene: name }] })],
    '/api/state': [200, JSON.stringify({ reason: name })],
    '/api/scene': [200, JSON.stringify({ name })],
    '/api/command': [400, JSON.stringify({ error: { message: name } })],
    '/api/snapshot': [502, '<h1>Bad gateway</h1>'],
  };
  const mock = createServer((request, response) => {
    const [status, body] = answers[request.url.split('?')[0]];
    response.writeHead(status).end(body);
  });
  await new Promise((done) => mock.listen(0, '127.0.0.1', done));
  defer(t, () => mock.close());
  const cli = cliFor({ url: `127.0.0.1:${mock.address().port}` });
  for (const verb of ['scenes', 'tables', 'status']) {
    const output = await cli.ok(verb);
    assert.match(output, /a\?\[2J\?+b/);
    assert.match(output, /^[ -~\n]*$/);
  }
  await cli.fails(1, /a\?\[2J\?+b/, 'pause');
  await cli.fails(1, /HTTP status 502/, 'snapshot');

  await new Promise((done) => mock.close(done));
  for (const verb of ['status', 'pause', 'step', 'watch'])
    await cli.fails(1, /127\.0\.0\.1:\d+: no server answers/, verb);
});

test('help and wrong usage reach no server', async (t) => {
  const cli = cliFor(await startServer(t, ['--paused']));
  const help = await cli.ok('--help');
  const verbs = [...help.split('\n\n')[2].matchAll(/^ {2}(\w+)/gm)].map((match) => match[1]);
  assert.ok(verbs.includes('shoot') && !verbs.includes('auth'));
  const manual = readFileSync(new URL('../../docs/cli.md', import.meta.url), 'utf8');
  for (const verb of verbs) {
    assert.match(await cli.ok(verb, '--help'), new RegExp(`Examples:\n  carom ${verb} `));
    assert.match(manual, new RegExp(`\`${verb}[ \`]`));
  }
  assert.match(await cli.ok('help', 'load'), /^Usage: carom load SCENE \[FLAG/);

  await cli.fails(2, /did you mean "status"/, 'stauts');
  await cli.fails(2, /did you mean "--json"/, 'status', '--jsno');
  await cli.fails(2, /step does not take --hz/, 'step', '--hz', 5);
  await cli.fails(2, /run does not take --table/, 'run', 'gas', '--ticks', 1, '--table', 'a');
  await cli.fails(2, /VY is missing/, 'shoot', 0, 1);
  await cli.fails(2, /unexpected "2"/, 'step', 1, 2);
  await cli.fails(2, /KEY=VALUE/, 'set', 'n');
  await cli.fails(2, /did you mean "none"/, 'watch', '--balls', 'non');
  await cli.fails(2, /did you mean "csv"/, 'run', 'gas', '--ticks', 1, '--format', 'cvs');
  await cli.fails(2, /cannot name a table/, 'remove', 'My Table');
  assertHas(await cli.json('status'), { seq: 1 });
});
