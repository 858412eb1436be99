import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from '../support/client.js';
import { defer, startServer } from '../support/programs.js';
import { until } from '../support/wait.js';
import { findPixels, launchBrowser, openPage, shows } from './browser.js';

const ALL_PLOTS = 'area,density,temperature,speeds,energy,pressure';

/** Measures each plot that is shown: its box, and the boxes of all its pieces of text. */
const measurePlots = (page) =>
  page.$$eval('.plot', (plots) =>
    plots.map((plot) => {
      const box = (element) => element.getBoundingClientRect().toJSON();
      const texts = plot.querySelectorAll('text, .plot-title, .plot-legend li');
      const labels = Array.from(texts, (text) => ({
        ...box(text),
        text: text.textContent,
        size: parseFloat(globalThis.getComputedStyle(text).fontSize),
      }));
      return { name: plot.id.split('-')[0], ...box(plot), labels };
    }),
  );

/** A text's box is a few pixels higher than its letters, and more so in Firefox. */
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom - 4 && b.top < a.bottom - 4;

test('the views that a link gives', async (t) => {
  const browser = await launchBrowser();
  defer(t, () => browser.close());
  const server = await startServer(t, ['--paused']);
  const client = await connect(t, server, '?balls=none');
  const page = await openPage(t, browser, server);

  async function open(query, width = 900, height = 600) {
    await page.setViewportSize({ width, height });
    await page.goto(`${server.url}${query}`);
    await shows(page, '#tick', /^\d/);
  }
  async function step(ticks) {
    await shows(page, '#tick', (await client.must('step', { ticks })).tick);
  }
  const plotsShown = async () => (await measurePlots(page)).map(({ name }) => name).join();
  async function linkFrom(button) {
    await page.click(button);
    const link = await page.inputValue('#link');
    await page.click('#link-close');
    return new URL(link).search;
  }

  await t.test('projected labels are at least 24 px high, for one plot or for all', async () => {
    const groups = ['hot', 'cold'].map((name) => ({ name, n: 100, radius: 0.2, temperature: 1 }));
    await client.must('load', { scene: { width: 60, height: 40, gravity: 0.1, groups } });
    await open('?show=plots&plots=speeds', 1920, 1080);
    await step(1);
    const chosen = ['speeds'];
    for (const next of ['energy', 'pressure', 'area', 'density', 'temperature', undefined]) {
      await until(async () => {
        const plots = await measurePlots(page);
        const labels = plots.flatMap(({ labels }) => labels);
        const apart = labels.every((a) => labels.every((b) => a === b || !overlap(a, b)));
        return plots.length === chosen.length && plots.every((p) => p.labels.length > 8) && apart;
      }, `${chosen} to be drawn, with no label over another`);
      const plots = await measurePlots(page);
      for (const { text, size, height, ...box } of plots.flatMap(({ labels }) => labels)) {
        assert.ok(size >= 24 && height >= 24, text);
        assert.ok(box.left >= 0 && box.right <= 1920 && box.bottom <= 1080, text);
      }
      if (plots.length === 1) assert.ok(plots[0].width > 1800 && plots[0].height > 900);
      if (next) await page.click(`#${next}-choice`);
      chosen.push(next);
    }
  });

  await t.test('a plot fills the screen from the panel, and Escape returns', async () => {
    await open('?plots=energy,speeds', 360, 640);
    assert.equal(await plotsShown(), 'energy,speeds');
    await page.click('#energy-log');
    await page.click('#energy-fill');
    assert.equal(await page.isVisible('#stage'), false);
    assert.equal(await page.isVisible('#status'), true);
    assert.equal(await linkFrom('#plots-link'), '?show=plots&plots=energy&log=energy');
    await page.keyboard.press('Escape');
    assert.deepEqual(
      [await page.isVisible('#stage'), await page.isVisible('#panel')],
      [true, true],
    );
  });

  await t.test(
    'cooling has a log axis, a still speed axis, and a gap after a long step',
    async () => {
      await client.must('load', { scene: 'cooling' });
      await open('?show=plots');
      const axisOf = (name) =>
        page.$$eval(`#${name}-chart text[text-anchor=middle]`, (all) =>
          all.map((text) => text.textContent).join(),
        );
      await until(async () => /energy \(log\)$/.test(await axisOf('energy')), 'a log axis');
      const speedAxis = await axisOf('speeds');
      await step(1);
      await client.must('set', { dt: 60 });
      await step(1);
      assert.equal(await axisOf('speeds'), speedAxis);
      assert.match(await page.getAttribute('#energy-chart .line', 'd'), /^M[^LM]*L[^LM]*$/);
      assert.match(await page.getAttribute('#energy-chart .dots', 'd'), /^M[^LM]*$/);
      const figure = async (selector) =>
        Number((await page.textContent(selector)).split(' ').at(-1));
      const kT = await figure('#speeds-legend li:last-child');
      const ideal = await figure('#pressure-legend li:last-child');
      const { width, height, n } = await (await fetch(`${server.url}api/scene`)).json();
      assert.ok(Math.abs((ideal * width * height) / (n * kT) - 1) < 0.011, `${ideal} at kT ${kT}`);
      await page.click('#speeds-fit');
      await until(async () => (await axisOf('speeds')) !== speedAxis, 'the axis to fit');
    },
  );

  await t.test('a tile and an embedded page show what the link asks, and no control', async () => {
    for (const screen of ['wall=2x1&tile=2', 'embed=1']) {
      await open(`?${screen}&plots=energy&trails=1&arrows=1&color=speed`);
      await page.locator('#energy-chart .grid').waitFor();
      assert.equal(await page.isVisible('#stage'), true);
      for (const id of ['#trails', '#arrows', '#by-speed']) assert.ok(await page.isChecked(id));
      assert.equal(await page.locator('button:visible, select:visible').count(), 0);
    }
    await open(`?wall=2x1&show=plots&plots=${ALL_PLOTS}&trails=<b>&follow=2000`);
    await page.keyboard.press('Escape');
    assert.equal(await plotsShown(), ALL_PLOTS);
    assert.equal(await page.isVisible('#stage'), false);
    assert.equal(await page.isVisible('#density-absent'), true);
    assert.equal(await page.isVisible('#link-problem'), true);
    await shows(
      page,
      '#link-problem',
      /trails must be 0 or 1, got "<b>"; follow must be from 0 to 1999/,
    );
  });

  await t.test('all the plots fit beside the table, where nobody can scroll them', async () => {
    const viewport = page.viewportSize();
    await page.setViewportSize({ width: 1920, height: 1080 });
    await open(`?embed=1&plots=${ALL_PLOTS}`);
    await page.locator('#pressure-chart .grid').waitFor();
    assert.equal(await page.$eval('#plot-list', (e) => e.scrollHeight - e.clientHeight), 0);
    await page.setViewportSize(viewport);
  });

  await t.test('a followed ball stays in view across a seam, until the user pans', async () => {
    const balls = [{ x: 70, y: 25, vx: 20, color: '#ff00ff' }];
    const scene = { width: 100, height: 50, periodic: 'xy', radius: 1, dt: 1, balls };
    await client.must('load', { scene });
    const findBall = () =>
      findPixels(page, (red, green, blue) => red > green + 120 && blue > green + 120);
    const seesBall = () => until(async () => (await findBall()).width > 40, 'a large ball');
    await open('?wall=1x1&follow=0&zoom=6');
    await seesBall();
    await open('');
    await page.click('#show-more');
    await page.fill('#ball', '0');
    await page.click('#follow');
    await page.focus('#stage');
    for (const key of '++') await page.keyboard.press(key);
    for (let i = 0; i < 2; i++) {
      await step(1);
      await seesBall();
    }
    assert.equal(await linkFrom('#show-link'), '?follow=0&zoom=6');
    await page.press('#stage', 'ArrowUp');
    await page.locator('#ball-follow[aria-pressed=false]').waitFor();
    const link = await linkFrom('#show-link');
    assert.match(link, /^\?zoom=6&center=10,2[\d.]+$/);
    await open(link);
    await seesBall();
  });
});
