import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect } from '../support/client.js';
import { defer, outputOf, scratch, startServer } from '../support/programs.js';
import { until } from '../support/wait.js';
import { launchBrowser, openPage, shows } from './browser.js';

/** The columns of a CSV that has no quoted cells, by their names. */
function parseCsv(text) {
  const [header, ...rows] = text
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  return Object.fromEntries(header.map((name, i) => [name, rows.map((row) => Number(row[i]))]));
}

function near(value, expected, share) {
  assert.ok(Math.abs(value / expected - 1) < share, `${value} is not ${expected}`);
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

test('the plots of an experiment', async (t) => {
  const browser = await launchBrowser();
  defer(t, () => browser.close());
  const server = await startServer(t, ['--paused']);
  const client = await connect(t, server, '?balls=none');
  const page = await openPage(t, browser, server);
  await page.click('#show-plots');

  async function load(scene) {
    await client.must('load', { scene: { dt: 1, ...scene } });
    await shows(page, '#tick', 0);
  }
  async function step(ticks) {
    await shows(page, '#tick', (await client.must('step', { ticks })).tick);
  }
  async function save(name) {
    const [file] = await Promise.all([page.waitForEvent('download'), page.click(`#${name}-save`)]);
    assert.ok(file.suggestedFilename().endsWith(`-${name}.csv`));
    return parseCsv(readFileSync(await file.path(), 'utf8'));
  }
  const shown = () => page.$$eval('.plot:visible', (all) => all.map(({ id }) => id.split('-')[0]));

  await step(1);

  await t.test("pressure is that of carom's CSV, with obstacles and joined sides", async (t) => {
    const obstacles = [{ center: [15, 10], radius: 3 }];
    for (const periodic of [undefined, 'x', 'y', 'xy']) {
      const scene = { width: 30, height: 20, n: 60, radius: 0.5, dt: 1, obstacles, periodic };
      await load(scene);
      await step(20);
      const file = join(scratch(t, { 'scene.json': JSON.stringify(scene) }), 'scene.json');
      const flags = ['--ticks', 20, '--every', 20, '--balls', 'none', '--format', 'csv'];
      const expected = parseCsv(await outputOf('carom', ['run', file, ...flags]));
      near((await save('pressure')).pressure.at(-1), expected.pressure.at(-1), 1e-6);
    }
  });

  await t.test('a slow compression of a thin gas follows the adiabat', async () => {
    const groups = [{ n: 400, radius: 0.05, temperature: 1 }];
    await load({ width: 100, height: 50, dt: 400, groups });
    await client.must('piston', { width: 50, speed: 0.025 });
    for (let i = 0; i < 5; i++) await step(1);
    assert.deepEqual(await shown(), ['area', 'temperature', 'speeds', 'energy', 'pressure']);
    const { area, pressure, ideal_pressure } = await save('area');
    assert.deepEqual(area.map(Math.round), [4750, 4250, 3750, 3250, 2750]);
    area.forEach((each, i) => {
      near(ideal_pressure[i], (400 * 5000) / each ** 2, 0.05);
      near(pressure[i], ideal_pressure[i], 0.05);
    });
  });

  await t.test('each gas of an atmosphere has the height that its curve gives', async () => {
    const gas = { n: 1000, radius: 0.05, temperature: 1 };
    const groups = [
      { ...gas, name: 'light' },
      { ...gas, name: 'heavy', mass: 3 },
    ];
    await load({ width: 60, height: 40, gravity: 0.1, dt: 300, groups });
    await step(1);
    assert.deepEqual(await shown(), ['density', 'temperature', 'speeds', 'energy', 'pressure']);
    const columns = await save('density');
    const meanHeight = (name) =>
      sum(columns[name].map((density, i) => density * columns.y[i])) / sum(columns[name]);
    for (const { name } of groups)
      near(meanHeight(`density_${name}`), meanHeight(`barometric_density_${name}`), 0.1);
    assert.ok(meanHeight('density_light') > 1.5 * meanHeight('density_heavy'));
    const { energy, total_energy } = await save('energy');
    assert.ok(energy.at(-1) > 1.5 * energy[0]);
    near(total_energy.at(-1), total_energy[0], 1e-5);
  });

  await t.test('a history goes on through an edit, and names stay text', async () => {
    const names = ['<i>hot</i>', '=1+1'];
    const groups = names.map((name, i) => ({ name, n: 20, radius: 1, temperature: 3 - 2 * i }));
    await load({ groups });
    await shows(page, '#temperature-legend', '<i>hot</i>: 3=1+1: 1');
    await step(2);
    await client.must('edit', { temperature: 8 });
    await shows(page, '#temperature-figure', 'kT 8');
    await step(1);
    const columns = await save('temperature');
    assert.deepEqual(Object.keys(columns), ['t', ...names.map((name) => `temperature_${name}`)]);
    assert.deepEqual([columns.t[0], ...columns.t.slice(-3)], [0, 2, 2, 3]);
    await client.must('reset');
    await shows(page, '#tick', 0);
    assert.deepEqual((await save('temperature')).t, [0]);

    await client.must('edit', { n: 0, gravity: 1 });
    await until(async () => (await shown()).includes('density'), 'the plot of density');
    assert.doesNotMatch(await page.innerHTML('#plots'), /NaN|Infinity/);
  });
});
