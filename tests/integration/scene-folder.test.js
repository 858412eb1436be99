// caromd --scenes DIR: a folder of scene files that load by name, as the built-in scenes do.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bearer, call as callAs, guardedServer, TOKENS } from '../support/access.js';
import { call, must, post, read } from '../support/api.js';
import { cliFor } from '../support/cli.js';
import { connect } from '../support/client.js';
import { run, scratch, startServer } from '../support/programs.js';
import { assertHas, assertRefused } from '../support/table.js';
import { until } from '../support/wait.js';

const scene = (n, more) => JSON.stringify({ n, description: `Has ${n}`, ...more });
const filesOf = (list) => list.scenes.filter((item) => item.file);

async function load(server, name, set) {
  await must(server, 'load', { scene: name, set });
  return read(server, '/api/scene');
}

test('the files of a folder are listed and loaded by name', async (t) => {
  const folder = scratch(t, {
    'lesson 10.json': scene(3),
    'lesson 2.JSON': scene(4, { name: 'Heat' }),
    'gas.json': scene(5),
    'Übung <b>.json': scene(6),
    'saved.json': scene(7, { name: 'classic' }),
    'pair.json': scene(8),
    'pair.csv': 'x,y,vx\n100,100,1\n300,100,0\n',
    'broken.json': '{\n"n": }',
    'overlap.json': '{"balls":[{"x":50,"y":50},{"x":51,"y":50}]}',
    'line\nbreak.json': scene(1),
    [`${'long'.repeat(20)}.json`]: scene(1),
    '.draft.json': scene(1),
    'notes.txt': 'For Monday',
  });
  mkdirSync(join(folder, 'old.json'));
  writeFileSync(join(folder, 'old.json', 'inner.json'), scene(1));
  execFileSync('mkfifo', [join(folder, 'pipe.json')]);
  const server = await startServer(t, ['--paused', '--scenes', folder, '--scene', 'lesson 10']);
  const cli = cliFor(server);

  await t.test(
    'they follow the built-in scenes, and a name that is taken keeps its ending',
    async () => {
      const list = await read(server, '/api/scenes');
      assert.deepEqual(
        filesOf(list).map((item) => item.name),
        ['gas.json', 'lesson 2', 'lesson 10', 'pair.csv', 'pair', 'saved', 'Übung <b>'],
      );
      assert.deepEqual(list.scenes.at(-1), {
        name: 'Übung <b>',
        description: 'Has 6',
        file: 'Übung <b>.json',
      });
      const hello = await (await connect(t, server)).sees('hello');
      assert.deepEqual(
        hello.scenes,
        list.scenes.map((item) => item.name),
      );
    },
  );

  await t.test('--scene, load and PUT take them', async () => {
    assertHas(await read(server, '/api/scene'), { name: 'lesson 10', n: 3 });
    assertHas(await load(server, 'lesson 2'), { name: 'Heat', n: 4 });
    assertHas(await load(server, 'gas.json'), { name: 'gas.json', n: 5 });
    assertHas(await load(server, 'gas'), { name: 'gas', n: 1000 });
    assertHas(await load(server, 'saved'), { name: 'saved', n: 7 });
    assertHas(await load(server, 'pair.csv', { width: 640 }), { n: 2, width: 640 });
    assert.match((await must(server, 'load', { scene: 'pair.csv' })).warnings[0], /no table size/);
    assert.equal((await call(server, 'PUT', '/api/tables/b', '"Übung <b>"')).json.n, 6);
  });

  await t.test('carom sends a name that only the server has', async () => {
    assert.equal((await cli.json('load', 'pair')).n, 8);
    assert.equal((await cli.json('load', 'gas.json', '--set', 'n=9')).n, 9);
    assert.equal((await cli.json('create', 'c', 'lesson 2', '--set', 'n=2')).n, 2);
    await cli.fails(1, /unknown scene "piar".*"pair"/, 'load', 'piar');
    await cli.fails(1, /cannot read absent.json/, 'load', 'absent.json');
  });

  await t.test('an unusable file is left out, and the cause is given', async () => {
    const { unavailable } = await read(server, '/api/scenes');
    const causes = [
      /^broken.json: .*line 2/,
      /not printable/,
      /over 79 bytes/,
      /^overlap.json: .*overlap/,
    ];
    assert.equal(unavailable.length, causes.length);
    const listed = await run('carom', ['scenes', '--url', server.url]);
    const checked = await run('caromd', ['--check', '--port', 0, '--scenes', folder]);
    assert.equal(checked.code, 0);
    for (const [i, { message }] of unavailable.entries()) {
      assert.match(message, causes[i]);
      for (const { stderr } of [server, listed, checked])
        assert.ok(stderr.includes(message), stderr);
    }
    const client = await connect(t, server);
    assertRefused(await client.command('load', { scene: 'broken' }), 'invalid', causes[0]);
  });

  await t.test('a name never leads to another file', async () => {
    for (const name of ['old.json/inner.json', join(folder, 'saved.json'), '.draft', 'pipe', ''])
      assertRefused((await post(server, { cmd: 'load', scene: name })).json, 'not_found');
  });
});

test('files may change while the server runs, and history does not need them', async (t) => {
  const folder = scratch(t, { 'first.json': scene(3) });
  const flags = ['--paused', '--scenes', folder, '--scene', 'first', '--data-dir', scratch(t)];
  const server = await startServer(t, flags);
  writeFileSync(join(folder, 'first.json'), scene(4));
  writeFileSync(join(folder, 'second.csv'), 'x,y,vx\n100,100,3\n300,110,-2\n');
  assert.equal((await load(server, 'first')).n, 4);
  assert.equal((await load(server, 'second')).n, 2);
  const { seq } = await must(server, 'step', { ticks: 200 });
  const { hash } = await read(server, '/api/state');
  const listed = await until(async () => {
    const files = filesOf(await read(server, '/api/scenes'));
    return files.length === 2 && files;
  });
  assert.equal(listed[0].description, 'Has 4');

  await server.kill();
  for (const file of ['first.json', 'second.csv']) rmSync(join(folder, file));
  const again = await startServer(t, flags);
  assertHas(await read(again, `/api/state?seq=${seq}`), { hash });
  assert.equal((await read(again, '/api/scene?seq=1')).n, 3);
  assert.equal((await must(again, 'reset')).n, 2);
  assertRefused((await post(again, { cmd: 'load', scene: 'second' })).json, 'not_found');
});

test('a watcher is not told of faults, nor a stranger of names', async (t) => {
  const folder = scratch(t, { 'exam.json': scene(3), 'answers.json': '{"answer": 42}' });
  const server = await guardedServer(t, { control: TOKENS.control, watch: TOKENS.watch }, [
    '--scenes',
    folder,
  ]);
  const { json } = await callAs(server, 'GET', '/api/scenes', undefined, bearer(TOKENS.watch));
  assert.deepEqual([filesOf(json).length, json.unavailable], [1, undefined]);
  const stranger = await connect(t, server);
  assert.ok(!(await stranger.sees('hello')).scenes.includes('exam'));
  for (const name of ['exam', 'exan', 'answers']) {
    const reply = await stranger.command('load', { scene: name });
    assertRefused(reply, 'unauthorized');
    assert.ok(reply.id);
  }
});

test('a configuration file names the folder, and --check needs it to exist', async (t) => {
  const home = scratch(t, { 'caromd.json': '{"scenes": "lessons", "scene": "mine"}' });
  const check = () =>
    run('caromd', ['--check', '--port', 0, '--config', join(home, 'caromd.json')]);
  const missing = await check();
  assert.equal(missing.code, 1);
  assert.match(missing.stderr, /cannot read the folder of scenes .*lessons: No such file/);
  mkdirSync(join(home, 'lessons'));
  writeFileSync(join(home, 'lessons', 'mine.json'), scene(3));
  assertHas(await check(), { code: 0, stderr: '' });
});
