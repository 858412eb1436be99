// The cloth model in files: rows, events, recordings and their replay.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { must, post } from '../support/api.js';
import { cliFor } from '../support/cli.js';
import { connect } from '../support/client.js';
import { stateOf, withoutTime } from '../support/journal.js';
import { jsonLines, run, scratch, startServer } from '../support/programs.js';
import { recordTo, textOf } from '../support/recordings.js';
import { assertHas, assertRefused, POT, sceneFile } from '../support/table.js';
import { until } from '../support/wait.js';

const COLUMNS = 'tick,t,id,x,y,vx,vy,radius,mass,color,wx,wy,wz,pocketed';
const REST = { until: 'rest' };
const dropsOf = (lines) => lines.filter(({ type }) => type === 'pocket');

test('carom run on cloth', async (t) => {
  const cwd = scratch(t, { 'pot.json': JSON.stringify(POT) });
  const carom = (...args) => run('carom', ['run', ...args], { cwd });

  await t.test('writes rows that load again to the same hash', async () => {
    const state = jsonLines((await carom('pot.json', '--ticks', 42)).stdout).at(-1);
    const rows = (await carom('pot.json', '--ticks', 42, '--format', 'csv')).stdout;
    assert.equal(rows.split('\n')[0], COLUMNS);
    const load = (text, ...flags) => {
      writeFileSync(join(cwd, 'one.csv'), text);
      return carom('one.csv', '--ticks', 0, ...flags);
    };
    for (const text of [rows, rows.replace(/,1$/m, ',True').replace(/,0$/m, ',FALSE')]) {
      const again = jsonLines((await load(text, '--set', 'model=cloth')).stdout).at(-1);
      assertHas(again, { hash: state.hash, balls: state.balls });
    }
    assert.match((await load(rows)).stderr, /needs "model": "cloth"/);
    assert.match((await load(rows.replace(/,1$/m, ',2'))).stderr, /line 3: pocketed must be 0, 1/);
  });

  await t.test('lists drops among the events', async () => {
    const args = ['pot.json', '--until', 'rest', '--events'];
    const lines = jsonLines((await carom(...args)).stdout);
    const [{ outline }, { stats, balls }, drops] = [lines[0], lines.at(-1), dropsOf(lines)];
    assert.deepEqual(
      drops.map(({ ball }) => ball),
      [1, 2],
    );
    for (const { ball, pocket } of drops) {
      const [x, y, radius] = outline.pockets[pocket];
      assert.ok(Math.hypot(balls[ball].x - x, balls[ball].y - y) <= radius * 1.000001);
    }
    assert.equal(lines.filter(({ type }) => type === 'collision').length, stats.collisions);
    assert.deepEqual(
      (await carom(...args, '--format', 'csv')).stdout.match(/^pocket.*/gm),
      drops.map((drop) => `pocket,${drop.t},${drop.ball},${drop.pocket},,`),
    );
  });
});

test('a recording of cloth', async (t) => {
  const folder = scratch(t);
  const [whole, thin, changed] = ['whole', 'thin', 'changed'].map((name) => join(folder, name));
  const scene = sceneFile(t, { ...POT, dt: 0.1 });
  const server = await startServer(t, ['--paused', '--scene', scene]);
  const cli = cliFor(server);
  const middle = await must(server, 'advance', { until: 0.75 });
  await must(server, 'advance', REST);
  const rest = await stateOf(server);
  await must(server, 'place', { ball: 1, x: 0.3, y: 0.3 });
  await must(server, 'shoot', { ball: 1, aim: 225, speed: 1, side: 0.1 });
  await must(server, 'advance', REST);
  await must(server, 'rewind', { seq: middle.seq });
  const { seq } = await must(server, 'advance', REST);
  const last = (await must(server, 'step', { ticks: 50 - (seq % 50) })).seq;
  await recordTo(t, cli, whole, last, '--after', 0);
  await recordTo(t, cli, thin, last, '--after', 0, '--every', 50);
  const drops = dropsOf(jsonLines(textOf(whole)));

  await t.test('is of a table whose status counts the drops', async () => {
    assert.match(await cli.ok('status'), /^drops +2 into pockets$/m);
  });

  await t.test('has every drop, thinned or not, and verifies', async () => {
    assert.deepEqual(
      drops.map(({ run, ball }) => `${run}:${ball}`),
      ['1:1', '1:2', '1:1', '2:2'],
    );
    assert.deepEqual(dropsOf(jsonLines(textOf(thin))), drops);
    for (const path of [whole, thin]) await cli.ok('verify', path);
  });

  await t.test('does not verify once a drop is changed, lost or repeated', async () => {
    const line = /^\{"type":"pocket".*\n/m;
    for (const path of [whole, thin]) {
      for (const [from, to, message] of [
        [/"pocket":\d/, '"pocket":5', /differs: pocket is 5/],
        [/,"pocket":\d/, '', /differs: pocket is absent/],
        [line, '', /pocket line.* (is missing|differs)/],
        [line, '$&$&', /pocket line.* (too many|differs)/],
        [',"pocketed":true', '', /pocketed is absent/],
      ]) {
        writeFileSync(changed, textOf(path).replace(from, to));
        await cli.fails(1, message, 'verify', changed);
      }
    }
  });

  await t.test('exports its drops and its spins, as the server does', async () => {
    const lines = async (...args) => jsonLines(await cli.ok('export', ...args)).map(withoutTime);
    for (const flags of [[], ['--every', 50], ['--from', middle.seq]])
      assert.deepEqual(await lines(whole, ...flags), await lines(...flags));
    assert.deepEqual(dropsOf(await lines(thin)), drops.map(withoutTime));
    const later = await lines(whole, '--from', middle.seq);
    assert.equal(later[0].type, 'scene');
    assert.deepEqual(dropsOf(later), drops.slice(1).map(withoutTime));

    const rows = await cli.ok('export', whole, '--to', middle.seq, '--format', 'csv');
    const local = await cli.ok('run', scene, '--until', 0.75, '--every', 1, '--format', 'csv');
    assert.equal(rows.replace(/^\w+,\w+,/gm, ''), local);
  });

  await t.test('is replayed with each drop once, also after a jump', async (t) => {
    const replay = await startServer(t, ['--paused', '--replay', thin]);
    const client = await connect(t, replay);
    const told = () => client.all('pocket').map(({ ball, t, pocket }) => [ball, t, pocket]);
    const [first, second] = drops.map(({ ball, t, pocket }) => [ball, t, pocket]);
    await client.must('advance', REST);
    assertHas(await stateOf(replay), { hash: rest.hash, recorded_seq: rest.seq });
    await until(() => told().length >= 2, 'two drops');
    await client.must('rewind', { seq: middle.seq });
    await client.must('advance', REST);
    await until(() => told().length >= 3, 'a third drop');
    assert.deepEqual(told(), [first, second, second]);
    const { json } = await post(replay, { cmd: 'preview', ball: 0, vx: 1, vy: 0 });
    assertRefused(json, 'conflict', /plays a recording/);
  });

  await t.test('never loses spin to the columns of disks', async () => {
    const disks = await must(server, 'load', { scene: 'cradle' });
    const cloth = await must(server, 'load', { scene: POT });
    const csv = ['export', '--format', 'csv', '--from'];
    const widths = (await cli.ok(...csv, last))
      .trim()
      .split('\n')
      .map((row) => row.split(',').length);
    assert.deepEqual([...new Set(widths)], [16]);
    const { code, stderr } = await run('carom', [...csv, disks.seq, '--url', server.url]);
    assert.equal(code, 1);
    assert.match(stderr, new RegExp(`changes to cloth.*--from ${cloth.seq}\n`));
  });
});
