// Input from other tools: warnings, refusals that give a remedy, and random_velocities.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { call, must, post, read } from '../support/api.js';
import { envFor } from '../support/cli.js';
import { run, scratch, startServer } from '../support/programs.js';
import { sceneFile, setFlags } from '../support/table.js';
import { until } from '../support/wait.js';

const SIZE = { width: 2, height: 1, radius: 0.03 };
const POSITIONS = 'x,y,"<b>""label"\n0.4,0.4,a\n1.2,0.6,b\n';
const STILL = /nothing will move.*random_velocities/;

const fileOf = (t, name, text) => join(scratch(t, { [name]: text }), name);
const ballsOf = async (server) => (await read(server, '/api/snapshot')).balls;
const moves = (ball) => ball.vx !== 0 || ball.vy !== 0;

function assertWarned(warnings) {
  assert.equal(warnings.length, 2, warnings.join('\n'));
  assert.match(warnings[0], /p\.csv: passed over the unknown column "<b>"label"$/);
  assert.match(warnings[1], STILL);
}

test('each warning reaches the log, the reply and standard error once', async (t) => {
  const path = fileOf(t, 'p.csv', POSITIONS);
  const server = await startServer(t, ['--paused', '--scene', path, ...setFlags(SIZE)]);
  await until(() => STILL.test(server.stderr));
  assertWarned(server.stderr.split('\n').filter((line) => line.includes('warning scene')));

  const load = { file: { name: 'p.csv', text: POSITIONS }, set: SIZE };
  assertWarned((await must(server, 'load', load)).warnings);
  assertWarned((await call(server, 'PUT', '/api/tables/second', load)).json.warnings);
  for (const words of [
    ['run', path, '--until', 1],
    ['load', path],
    ['create', 'third', path],
  ]) {
    const done = await run('carom', [...words, ...setFlags(SIZE)], { env: envFor(server) });
    assert.equal(done.code, 0, done.stderr);
    assertWarned(done.stderr.trimEnd().split('\n'));
  }
  const set = await run('carom', ['set', 'temperature=2'], { env: envFor(server) });
  assert.match(set.stderr, STILL);
  assert.equal((await must(server, 'set', { dt: 0.5 })).warnings, undefined);
  assert.equal(
    (await must(server, 'set', { random_velocities: false, seed: 2 })).warnings,
    undefined,
  );
});

for (const model of ['disks', 'cloth']) {
  test(`random_velocities on ${model} survives restarts, resets and snapshots`, async (t) => {
    const balls = [
      { x: 0.4, y: 0.4 },
      { x: 1.2, y: 0.6, vx: 0.25 },
    ];
    const flags = ['--data-dir', scratch(t), '--paused'];
    let server = await startServer(t, flags);
    await must(server, 'load', { scene: { ...SIZE, model, balls, n: 3, temperature: 0.1 } });
    const plain = await ballsOf(server);
    assert.ok(!moves(plain[0]));

    await must(server, 'set', { random_velocities: true });
    const drawn = await ballsOf(server);
    assert.ok(moves(drawn[0]));
    assert.deepEqual(drawn.slice(1), plain.slice(1));
    assert.equal((await read(server, '/api/scene')).random_velocities, true);

    await must(server, 'step', { ticks: 2 });
    await server.stop();
    server = await startServer(t, flags);
    await until(async () => (await post(server, { cmd: 'reset' })).status === 200);
    assert.deepEqual(await ballsOf(server), drawn);
    await must(server, 'reset', { seed: 2 });
    assert.notEqual((await ballsOf(server))[0].vx, drawn[0].vx);

    await must(server, 'place', { ball: 0, x: 0.4, y: 0.4 });
    const snapshot = await read(server, '/api/snapshot');
    await must(server, 'load', { scene: snapshot });
    assert.deepEqual(await ballsOf(server), snapshot.balls);
  });
}

test('a drawn velocity follows the temperature and the mass of its own ball', async (t) => {
  const server = await startServer(t, ['--paused']);
  const speedAt = async (mass) => {
    const balls = [{ x: 100, y: 100, mass }];
    await must(server, 'load', { scene: { balls, temperature: 3, random_velocities: true } });
    return (await ballsOf(server))[0].vx;
  };
  assert.equal(await speedAt(1), 2 * (await speedAt(4)));
});

test('a format that is not read is refused as that, with a header that works', async (t) => {
  for (const [text, cause] of [
    ['1\nargon\nAr 0.3 0.3 0\n', /an XYZ file/],
    ['1\nProperties=pos:R:3\n0.3 0.3 0\n', /an extended XYZ file/],
    ['ITEM: BOX BOUNDS\n0 1\n0 1\nITEM: ATOMS id x y\n1 0.3 0.3\n', /a LAMMPS dump/],
    ['width: 2\nheight: 1\n', /not a format that Carom reads/],
    ['0.3 0.3\n0.6 0.6\n', /not a format that Carom reads/],
  ]) {
    const { code, stderr } = await run('carom', ['run', fileOf(t, 'a.txt', text), '--until', 1]);
    assert.equal(code, 1);
    assert.match(stderr, cause);
    assert.match(stderr, /header such as x,y,vx,vy/);
  }
});

test('balls that overlap only by rounding are given a radius that fits', async (t) => {
  const attempt = (scene) => run('carom', ['run', sceneFile(t, scene), '--until', 0.1]);
  // The first pair overlaps less than the second, which must decide the radius.
  const balls = [{ x: 1, vx: 1 }, { x: 1.059999 }, { x: 1.1199 }].map((b) => ({ ...b, y: 0.5 }));
  for (const model of ['disks', 'cloth']) {
    const { stderr } = await attempt({ ...SIZE, model, balls });
    const radius = Number(stderr.match(/looks like rounding.*--set radius=(\S+)/)[1]);
    assert.ok(radius > 0.0297, stderr);
    assert.equal((await attempt({ ...SIZE, model, balls, radius })).code, 0);
  }
  const own = await attempt({ ...SIZE, balls: balls.map((ball) => ({ ...ball, radius: 0.03 })) });
  assert.match(own.stderr, /give each ball the radius 0\.029/);
  const deep = await attempt({ ...SIZE, balls: [...balls, { x: 1.15, y: 0.5 }] });
  assert.match(deep.stderr, /overlap/);
  assert.doesNotMatch(deep.stderr, /rounding/);
});
