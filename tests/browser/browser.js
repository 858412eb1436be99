// The page in Chromium, which is found on PATH or named by CHROMIUM.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { PNG } from 'pngjs';
import { defer } from '../support/programs.js';
import { DEADLINE_MS, until } from '../support/wait.js';

/** Options for `openPage`. */
export const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };

export function launchBrowser(args = [], options = {}) {
  // The headless shell opens a page with half the work, but has no window to show.
  const names = ['chromium', 'chromium-browser'];
  if (options.headless !== false) names.unshift('chromium-headless-shell');
  const folders = process.env.PATH.split(delimiter);
  const executablePath =
    process.env.CHROMIUM ??
    names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error('chromium is not on PATH: install it, or set CHROMIUM');
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--enable-unsafe-swiftshader', ...args],
    ...options,
  });
}

/**
 * Opens the page for the length of test `t`, which fails if the console shows an error. `link` is
 * added to the address, and `status` is waited for.
 */
export async function openPage(
  t,
  browser,
  server,
  { link = '', status = /^(Paused|Running)/, ...options } = {},
) {
  const page = await browser.newPage({ viewport: { width: 900, height: 600 }, ...options });
  page.setDefaultTimeout(DEADLINE_MS);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => {
    // The browser itself reports each attempt to reach a stopped server or a missing table.
    const expected =
      (server.ended || link.includes('table=')) &&
      /^(WebSocket connection to|Failed to load resource)/.test(message.text());
    if (message.type() === 'error' && !expected) errors.push(message.text());
  });
  defer(t, async () => {
    await page.context().close();
    assert.deepEqual(errors, []);
  });
  page.requested = [];
  page.on('request', (request) => page.requested.push(request.url()));
  page.on('websocket', (socket) => page.requested.push(socket.url()));
  await page.goto(server.url + link);
  await shows(page, '#status', status);
  return page;
}

/** Waits until an element's text, or a field's value, equals or matches `expected`. */
export function shows(page, selector, expected) {
  return until(async () => {
    const text = await page.$eval(selector, (e) =>
      e.matches('input, select') ? e.value : e.textContent,
    );
    return expected instanceof RegExp ? expected.test(text) : text === String(expected);
  }, `${selector} to show ${expected}`);
}

/** Presses a button of the panel's More page, which it opens for the purpose. */
export async function press(page, selector) {
  await page.click('#show-more');
  await page.click(selector, { force: true });
  await page.click('#panel-close');
}

/** Puts fingers down at the first list of [x, y], moves them through the rest, and lifts them. */
export async function touch(page, ...steps) {
  const session = await page.context().newCDPSession(page);
  for (const [i, points] of [...steps, []].entries()) {
    await session.send('Input.dispatchTouchEvent', {
      type: i === 0 ? 'touchStart' : points.length ? 'touchMove' : 'touchEnd',
      touchPoints: points.map(([x, y], id) => ({ x, y, id })),
    });
  }
}

/** Returns a function that gives all the commands that the page has sent from now on. */
export async function recordCommands(page) {
  const commands = await page.evaluateHandle(() => {
    const [all, { send }] = [[], WebSocket.prototype];
    WebSocket.prototype.send = function (text) {
      all.push(JSON.parse(text));
      send.call(this, text);
    };
    return all;
  });
  return () => commands.jsonValue();
}

/** The picture of the balls, as text to compare. */
export function drawing(page) {
  return page.$$eval('#batch, #balls', (all) => all.map((canvas) => canvas.toDataURL()).join());
}

/** The count and bounds of the screen's pixels that pass `test(red, green, blue)`. */
export async function findPixels(page, test) {
  const { width, height, data } = PNG.sync.read(await page.screenshot());
  const found = { count: 0, left: width, right: -1, top: height, bottom: -1 };
  for (let i = 0; i < width * height; i++) {
    if (!test(data[4 * i], data[4 * i + 1], data[4 * i + 2])) continue;
    const [x, y] = [i % width, Math.floor(i / width)];
    found.count++;
    found.left = Math.min(found.left, x);
    found.right = Math.max(found.right, x + 1);
    found.top = Math.min(found.top, y);
    found.bottom = y + 1;
  }
  return { ...found, width: found.right - found.left, height: found.bottom - found.top };
}

export const isFelt = (red, green, blue) => green > 2 * red + 20 && green > blue;
