// Files as people save them, given to a command line or sent to a server.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { jsonLines, run, scratch } from '../support/programs.js';
import { assertHas, assertRefused, pausedTable, setFlags, stateAfter } from '../support/table.js';
import { until } from '../support/wait.js';

const SIZE = { width: 1, height: 1 };
const BALLS = [
  { x: 0.25, y: 0.5, vx: 0.125, vy: 0, radius: 0.1, mass: 2, color: '#ff0000' },
  { x: 0.75, y: 0.55, vx: 0, vy: -0.01, radius: 0.05, mass: 1, color: '#0000ff' },
];
const CSV = [Object.keys(BALLS[0]), ...BALLS.map(Object.values)].join('\n') + '\n';
const FORMATS = {
  json: JSON.stringify({ name: 'Café', balls: BALLS }, null, 2),
  csv: CSV,
  'semicolons.csv': `Café\n\n${CSV.replaceAll(',', ';').replaceAll('.', ',').toUpperCase()}`,
  'tabs.txt': CSV.replaceAll(',', '\t'),
  txt: '2\n.25 .5 .125 0 .1 2 255 0 0\n.75 .55 0 -.01 .05 1 0 0 255\n',
};
const utf16 = (text) => Buffer.from(text, 'utf16le');
const ENCODINGS = {
  marked: (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  windows: (text) => Buffer.from(text.replaceAll('\n', '\r'), 'latin1'),
  little: (text) => utf16(`\ufeff${text}`),
  big: (text) => utf16(text).swap16(),
};

function runFile(t, name, contents, flags) {
  return run('carom', ['run', name, ...flags], { cwd: scratch(t, { [name]: contents }) });
}

test('a server reads every format in every encoding as carom run reads a clean file', async (t) => {
  const clean = await runFile(t, 'a.json', FORMATS.json, [...setFlags(SIZE), '--until', 20]);
  const [scene, state] = jsonLines(clean.stdout);
  assert.ok(state.stats.collisions > 0);
  const { server, client } = await pausedTable(t);
  for (const [ending, text] of Object.entries(FORMATS)) {
    for (const [encoding, encode] of Object.entries(ENCODINGS)) {
      const file = { name: `${encoding}.${ending}`, base64: encode(text).toString('base64') };
      await client.must('load', { file, set: SIZE });
      await stateAfter(client, await client.must('advance', { until: 20 }));
      assert.deepEqual(client.latest('scene').balls, scene.balls, file.name);
      assert.equal((await (await fetch(`${server.url}api/state`)).json()).hash, state.hash);
      if (ending === 'json') assert.equal(client.latest('scene').name, 'Café');
    }
  }
});

test('load takes text and overrides, opens no path, and refuses what is unclear', async (t) => {
  const { client } = await pausedTable(t);
  const path = join(scratch(t, { 'real.json': '{"n":7}' }), 'real.json');
  assertHas(await client.must('load', { file: { name: path, text: CSV }, set: SIZE }), { n: 2 });
  assertHas(await client.must('load', { scene: 'gas', set: { n: 5 } }), { n: 5, run: 3 });
  for (const [fields, message] of [
    [{ file: { name: path } }, /text or base64/],
    [{ file: { text: CSV, base64: '' } }, /text or base64/],
    [{ file: { base64: '*' } }, /base64 is broken/],
    [{ file: { base64: '' } }, /ends before/],
    [{ file: { name: 'a.csv', text: 'x;y\n1,234;5' } }, /^a\.csv: line 2: .*ambiguous/],
    [{ file: path }, /file must be a JSON object/],
    [{ file: { text: CSV }, scene: 'gas' }, /not both/],
    [{ scene: 'gas', set: 3 }, /set must be/],
    [{ file: { text: CSV }, set: { widht: 1 } }, /width/],
  ]) {
    assertRefused(await client.command('load', fields), 'invalid', message);
  }
  assertHas(await client.must('pause'), { n: 5, run: 3 });
});

test('a refusal on the command line names the file, the line and the cause', async (t) => {
  const result = await runFile(t, 'a.csv', utf16('x,y\r\n50,50\r\n\r\n90\r\n'), ['--ticks', 1]);
  assertHas(result, { code: 1, stdout: '' });
  assert.match(result.stderr, /a\.csv: line 4: the header has 2 columns, but this row has 1/);
});

test('balls outside the default table get advice that works', async (t) => {
  const wide = 'x,y\n100,100\n900,450\n';
  const { stderr } = await runFile(t, 'wide.csv', wide, ['--ticks', 1]);
  const [advice] = stderr.match(/--set width=925 --set height=475/);
  assertHas(await runFile(t, 'wide.csv', wide, ['--ticks', 1, ...advice.split(' ')]), { code: 0 });
});

test('a configuration file may be in UTF-16', async (t) => {
  const folder = scratch(t, { 'c.json': ENCODINGS.little('{\r\n"set": {"name": "Café"}}') });
  const { client } = await pausedTable(t, ['--config', join(folder, 'c.json')]);
  assert.equal(client.latest('scene').name, 'Café');
});

test('balls that overlap or are outside the table are refused with their lines', async (t) => {
  const { server, client } = await pausedTable(t);
  const particle = (x) => `${x} .5 0 0 .1 1 0 0 0\n`;
  for (const [text, message] of [
    ['x,y\n50,50\n200,50\n\n60,50\n', /balls: lines 2 and 5: balls 0 and 2 overlap/],
    ['Title\nx,y\n50,50\n900,50\n', /balls: line 4: ball 1, .* outside/],
    [`2\n\n${particle(0.5)}${particle(0.6)}`, /balls: lines 3 and 4: balls 0 and 1 overlap/],
    [`1\n${particle(2)}`, /balls: line 2: ball 0, .* outside/],
  ]) {
    const file = { name: 'balls', text };
    assertRefused(await client.command('load', { file }), 'invalid', message);
    const cwd = scratch(t, { balls: text });
    for (const [verb, ...flags] of [
      ['run', '--ticks', 1],
      ['load', '--url', server.url],
    ]) {
      assert.match((await run('carom', [verb, 'balls', ...flags], { cwd })).stderr, message);
    }
  }
});

test('require_size refuses only a CSV that is given no size', async (t) => {
  const { client } = await pausedTable(t);
  const file = (text) => ({ text, require_size: true });
  assertHas((await client.command('load', { file: file(CSV) })).error, { field: 'require_size' });
  await client.must('load', { file: file(CSV), set: SIZE });
  await client.must('load', { file: file(FORMATS.txt) });
  await client.must('load', { file: file('{"balls":[{"x":50,"y":50}]}') });
});

test('both programs say which size a CSV took when it was given none', async (t) => {
  const said = /a\.csv: .* 500 by 400; .*--set width/;
  const cwd = scratch(t, { 'a.csv': CSV });
  const runWith = (set) => run('carom', ['run', 'a.csv', '--ticks', 0, ...setFlags(set)], { cwd });
  assert.match((await runWith({})).stderr, said);
  assertHas(await runWith(SIZE), { code: 0, stderr: '' });
  const { server } = await pausedTable(t, ['--scene', join(cwd, 'a.csv')]);
  await until(() => said.test(server.stderr));
});

test('a name or description on a command line stays text', async () => {
  for (const text of ['123', '1.50', 'true', '[draft']) {
    const set = ['--set', `name=${text}`, '--set', `description=${text}`];
    const { stdout } = await run('carom', ['run', 'classic', '--ticks', 0, ...set]);
    assertHas(jsonLines(stdout)[0], { name: text, description: text });
  }
});
