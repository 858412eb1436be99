// Experiments in CSV, XYZ, events, metrics and `carom status`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { must } from '../support/api.js';
import { cliFor } from '../support/cli.js';
import { assertAllNear, columns, numbers } from '../support/csv.js';
import { readMetrics } from '../support/metrics.js';
import { jsonLines, run, startServer } from '../support/programs.js';
import { assertValid, MESSAGE } from '../support/schema.js';
import { assertHas, sceneFile } from '../support/table.js';

const statistics = (list) => ['--format', 'csv', '--balls', 'none', '--columns', list];

/** A ball that hits the floor or the ceiling at t = 4, 12, 20 and so on, with an impulse of 6. */
const BOUNCE = { width: 20, height: 10, dt: 8, balls: [{ x: 2, y: 5, vy: 1, radius: 1, mass: 3 }] };

const GROUPS = {
  radius: 1,
  groups: [
    { n: 5, name: '=1+1', temperature: 2 },
    { n: 4, name: 'a,"b";\n=c', mass: 3, temperature: 7 },
    { n: 0 },
    { n: 2, name: 'twin', temperature: 1 },
    { n: 2, name: 'twin', temperature: 3 },
  ],
};

test('results of experiments', async (t) => {
  const server = await startServer(t, ['--paused']);
  const cli = cliFor(server);
  const offline = (scene, ...flags) => cli.ok('run', sceneFile(t, scene), ...flags);
  const load = async (scene) => (await must(server, 'load', { scene })).seq;
  const metric = async (name) => (await readMetrics(server))[`${name}{table="main"}`];

  await t.test('pressure is divided by the length of wall that exists', async () => {
    const pressure = async (scene) =>
      numbers(columns(await offline(scene, '--ticks', 3, ...statistics('pressure'))).pressure);
    assertAllNear(await pressure({ ...BOUNCE, periodic: 'x' }), [6 / 8 / 40]);
    const sideways = [{ x: 10, y: 5, vx: 2.25, radius: 1 }];
    assertAllNear(await pressure({ ...BOUNCE, periodic: 'y', balls: sideways }), [4.5 / 8 / 20]);
    // Half of these hits are on the obstacle, which the box's walls do not feel.
    const obstacles = [{ from: [0, 10], to: [20, 10] }];
    assertAllNear(await pressure({ ...BOUNCE, height: 15, obstacles }), [6 / 24 / 62]);
  });

  await t.test('with no walls it comes from the virial', async () => {
    // These meet at t = 4, 12 and 20, each time with an impulse of 2 at a distance of 2.
    const balls = [5, 15].map((x, i) => ({ x, y: 5, vx: 1 - 2 * i, radius: 1 }));
    const scene = { ...BOUNCE, periodic: 'xy', balls };
    const expected = [(1 + 12 / (2 * 24)) / 200];
    const rows = columns(await offline(scene, '--ticks', 3, ...statistics('pressure,virial,area')));
    assertHas(rows, { virial: ['12.0'], area: ['200.0'] });
    assertAllNear(numbers(rows.pressure), expected);
    await load(scene);
    await must(server, 'step', { ticks: 3 });
    assertAllNear([await metric('pressure')], expected);
    assert.match(await offline(scene, '--ticks', 0, '--format', 'xyz'), / pbc="T T F" /);
  });

  await t.test('it follows the width, which CSV, XYZ, metrics and status all give', async () => {
    const from = await load(BOUNCE);
    await must(server, 'step');
    await must(server, 'piston', { width: 12, speed: 0.5 });
    const { seq } = await must(server, 'step');
    assertAllNear([await metric('pressure'), await metric('width')], [6 / 8 / 48, 16]);
    assert.match(await cli.ok('status'), /1 on 16 x 10\n[^]*piston +moving to 12, at speed 0.5\n/);
    assert.match(await cli.ok('export', '--from', seq, '--format', 'xyz'), /Lattice="16.0 0.0 /);
    await must(server, 'step');
    const to = (await must(server, 'step')).seq;
    assertAllNear([await metric('pressure'), await metric('wall_length')], [6 / 8 / 36, 36]);

    const flags = statistics('pressure,width,area,piston_work');
    const text = await cli.ok('export', '--from', from, ...flags);
    assert.equal(await cli.ok('watch', '--after', from - 1, '--to', to, ...flags), text);
    const rows = columns(text);
    assert.deepEqual(numbers(rows.width), [20, 20, 20, 16, 12, 12]);
    assert.deepEqual(numbers(rows.area), [200, 200, 200, 160, 120, 120]);
    assert.deepEqual(numbers(rows.piston_work), [null, null, 0, 0, 0, 0]);
    assert.deepEqual(numbers(rows.pressure), [
      null,
      6 / 8 / 52,
      null,
      6 / 8 / 48,
      6 / 8 / 40,
      6 / 8 / 36,
    ]);
    // A mean since time 0 would need the earlier widths.
    assert.equal(columns(await cli.ok('export', '--from', to, ...flags)).pressure[0], '');
  });

  await t.test('each state has its own number of rows as n is edited', async () => {
    const from = await load({ n: 2 });
    for (const n of [4, 0, 1]) await must(server, 'edit', { n });
    const exported = (...flags) => cli.ok('export', '--from', from, ...flags);
    const rows = columns(await exported('--format', 'csv'));
    assert.equal(rows.id.join(''), '0101230');
    assert.equal(rows.seq.map((seq) => seq - from).join(''), '0011113');
    assert.equal(columns(await exported(...statistics('n'))).n.join(''), '2401');
    const frames = (await exported('--format', 'xyz')).replaceAll(/^([LX]).*/gm, '$1');
    assert.equal(frames.replaceAll('\n', ''), '2LXX4LXXXX0L1LX');
  });

  await t.test('the columns add up to the first law, from run and export alike', async () => {
    const scene = {
      ...GROUPS,
      width: 30,
      height: 20,
      gravity: 0.2,
      wall_temperature: 5,
      restitution: 0.8,
    };
    const list = 'energy,potential,wall_heat,piston_work,command_energy,dissipated';
    const flags = statistics(`t,pressure,virial,obstacle_impulse,temperatures,${list}`);
    const from = await load(scene);
    await must(server, 'step', { ticks: 50 });
    const text = await offline(scene, '--ticks', 50, '--every', 1, ...flags);
    assert.equal(await cli.ok('export', '--from', from, ...flags), text);

    await must(server, 'piston', { width: 15, speed: 1 });
    await must(server, 'edit', { n: 30, gravity: 0.4 });
    await must(server, 'step', { ticks: 50 });
    const rows = columns(await cli.ok('export', '--from', from, ...flags));
    const [energy, potential, ...changes] = list.split(',').map((name) => numbers(rows[name]));
    const [heat, work, commands, lost] = changes;
    assert.ok(changes.every((column) => column.at(-1) !== 0));
    assertAllNear(
      energy.map((_, i) => energy[i] + potential[i] - heat[i] - work[i] - commands[i] + lost[i]),
      energy.map(() => energy[0] + potential[0]),
    );
  });

  await t.test(
    'each group has a column, and its name cannot break one or become a formula',
    async () => {
      const rows = columns(await offline(GROUPS, '--ticks', 0, ...statistics('n,temperatures,t')));
      const labels = ['=1+1', 'a__b___=c', 2, 3, 4].map((label) => `temperature_${label}`);
      assert.deepEqual(Object.keys(rows), ['n', ...labels, 't']);
      assertAllNear(
        labels.map((label) => Number(rows[label][0])),
        [2, 7, 0, 1, 3],
      );
      assert.deepEqual(rows.temperature_2, ['']);
      const chosen = await offline(
        GROUPS,
        '--ticks',
        0,
        ...statistics(`${labels[1]},temperature_0`),
      );
      assertAllNear(numbers(Object.values(columns(chosen)).flat()), [7, 2]);
      const balls = await offline(GROUPS, '--ticks', 0, '--format', 'csv', '--columns', 'group');
      assert.equal(columns(balls).group.join(''), '0000011113344');

      await load(GROUPS);
      const gauges = Object.entries(await readMetrics(server)).filter(([name]) =>
        /^group_/.test(name),
      );
      assert.equal(gauges[1][0], 'group_temperature{table="main",group="1",name="a,\\"b\\";?=c"}');
      assertAllNear(
        gauges.map(([, value]) => value),
        [2, 7, 1, 3],
      );
      assert.match(await cli.ok('status'), /\ngroup 0 +=1\+1: 5 balls at temperature 2\n/);
    },
  );

  await t.test('a column for a group that is not there is explained', async () => {
    const fails = (message, scene, list) =>
      cli.fails(1, message, 'run', scene, '--ticks', 0, ...statistics(list));
    await fails(/"temperatures" needs a scene with groups/, 'classic', 'temperatures');
    await fails(
      /no group for .*"temperature_hot"; it has temperature_=1\+1, /,
      sceneFile(t, GROUPS),
      'temperature_hot',
    );
    await cli.fails(2, /given twice/, 'export', ...statistics('temperatures,temperature_0'));

    const from = await load({ groups: [{ n: 2, name: 'hot', temperature: 1 }] });
    const next = await load({ groups: [{ n: 2, name: 'cold', temperature: 1 }] });
    const exported = (list) =>
      run('carom', ['export', '--url', server.url, '--from', from, ...statistics(list)]);
    const all = await exported('temperatures');
    assert.equal(all.code, 1);
    assert.match(all.stderr, new RegExp(`other groups.*--from ${next}`));
    const one = await exported('n,temperature_cold');
    assert.match(one.stderr, /WARNING: in the first state, the scene has no group/);
    assertAllNear(columns(one.stdout).temperature_cold.map(Number), [0, 1]);
  });

  await t.test('a hit on an obstacle names it, and crossing a seam is no hit', async () => {
    const obstacles = [
      { center: [15, 5], radius: 1 },
      { from: [0, 8], to: [20, 8] },
    ];
    const scene = { ...BOUNCE, periodic: 'y', obstacles };
    const events = jsonLines(await offline(scene, '--until', 11, '--events')).slice(1, -1);
    const hit = { type: 'wall_hit', balls: [0], wall: 'obstacle', obstacle: 1, impulse: 6 };
    assert.deepEqual(
      events.map((event) => assertValid(MESSAGE, event)),
      [
        { ...hit, t: 2 },
        { ...hit, t: 10 },
      ],
    );

    const flags = ['--events', '--format', 'csv', '--columns', 't,wall,other'];
    const rows = 't,wall,other\n2.0,obstacle,1\n10.0,obstacle,1\n';
    const from = await load(scene);
    const { seq } = await must(server, 'advance', { until: 11 });
    assert.equal(await offline(scene, '--until', 11, ...flags), rows);
    assert.equal(await cli.ok('export', '--from', from, ...flags), rows);
    assert.equal(await cli.ok('watch', '--after', from, '--to', seq, ...flags), rows);
  });
});
