// Opening files whose name, size or emptiness could mislead.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect } from '../support/client.js';
import { defer, LONG, scratch, startServer } from '../support/programs.js';
import { launchBrowser, openPage, shows } from './browser.js';

test('opening a file', async (t) => {
  const browser = await launchBrowser();
  defer(t, () => browser.close());
  const server = await startServer(t, ['--paused']);
  const client = await connect(t, server, '?balls=none');
  const page = await openPage(t, browser, server, { viewport: { width: 360, height: 640 } });
  const open = (name, text) =>
    page.setInputFiles('#file', join(scratch(t, { [name]: text }), name));

  await t.test('one that is named like a built-in scene does not pass for it', async () => {
    for (const [file, scene] of [
      ['gas.json', { n: 1 }],
      ['saved.json', { n: 2, name: 'gas' }],
    ]) {
      await open(file, JSON.stringify(scene));
      await client.sees('scene', ({ name, n }) => name === 'gas (file)' && n === scene.n);
      await shows(page, '#scene', 'gas (file)');
      await page.selectOption('#scene', 'gas');
      await client.sees('scene', ({ name, n }) => name === 'gas' && n > 2);
    }
    await client.must('load', { file: { name: 'pi.json', text: '{"n":3}' } });
    await shows(page, '#scene', 'pi (file)');
  });

  await t.test('a built-in scene can be picked while another has its name', async () => {
    await client.must('load', { scene: { name: 'classic', n: 1 } });
    await shows(page, '#scene option:last-child', 'Load classic again');
    await page.focus('#scene');
    for (const key of ['Enter', 'End', 'Enter']) await page.keyboard.press(key);
    await client.sees('scene', ({ name, n }) => name === 'classic' && n === 10);
    await shows(page, '#scene option:checked', 'classic');
  });

  await t.test('a CSV with no rows is refused', async () => {
    await open('empty.csv', 'x,y\n');
    await shows(page, '#notice', /^Not loaded: empty\.csv: .*no rows/);
    assert.ok(await page.isHidden('#size'));
  });

  await t.test('Enter accepts the size that is suggested for a CSV', async () => {
    await open('one.csv', 'x,y\n100,100\n');
    await page.locator('#size').waitFor();
    await page.keyboard.press('Enter');
    await client.sees('scene', ({ name, n }) => name === 'one' && n === 1);
    await page.locator('#size').waitFor({ state: 'hidden' });
  });

  await t.test('the dialog for a CSV fits a phone, and offers cloth', async () => {
    await open('two.csv', 'x,y\n0.5,0.5\n1,0.5\n');
    await page.selectOption('#model', 'cloth');
    const overflowing = await page.$$eval('#size, #size label', (all) =>
      all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent),
    );
    assert.deepEqual(overflowing, []);
    await page.click('#size .primary');
    await client.sees(
      'scene',
      ({ model, width, n }) => model === 'cloth' && width === 2.54 && n === 2,
    );
  });

  await t.test('a file of 14 MB is within the limit of 16', async () => {
    await open('padded.txt', '1\n.5 .5 0 0 .1 1 0 0 0\n'.padEnd(14e6));
    await client.sees('scene', ({ name }) => name === 'padded');
  });

  await t.test('so is a CSV of 14 MB, which is sent twice', LONG, async () => {
    const row = (_, i) => `${1 + (i % 50)},${1 + Math.floor(i / 50)},${'é'.repeat(3500)}\r\n`;
    await open('large.csv', `x,y,note\r\n${Array.from({ length: 2000 }, row).join('')}`);
    await page.selectOption('#model', 'disks');
    for (const [key, value] of Object.entries({ width: '60', height: '60', radius: '0.25' }))
      await page.fill(`#${key}`, value);
    await page.click('#size .primary');
    await client.sees('scene', ({ name, n }) => name === 'large' && n === 2000);
  });
});
