// Bad commands, odd framing, and the limits.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { test } from 'node:test';
import { upgrade } from '../support/http.js';
import { scratch, startServer } from '../support/programs.js';
import {
  assertHas,
  assertRefused,
  beginEndlessAdvance,
  pausedTable,
  stateAfter,
  watch,
} from '../support/table.js';
import { until } from '../support/wait.js';

const WHOLE_N = /n must be a whole number from 0 to 1000000, got/;
const POSITIVE_DT = /dt must be a number above 0 and at most 1e\+12/;

/** The text, the field at fault, and what the message must say. */
const INVALID = [
  ['', undefined, /nothing/],
  ['pause', undefined, /broken JSON at line 1, column 1/],
  ['{"cmd":"start"', undefined, /broken JSON/],
  ['{"cmd":"start"} {"cmd":"pause"}', undefined, /more text/],
  ['{"cmd":"start\\u0000x"}', undefined, /\\u0000/],
  ['{"cmd":"start\\uZZZZ"}', undefined, /hex digits/],
  ['['.repeat(100_000), undefined, /nested/],
  ['{}', 'cmd', /cmd is missing/],
  ['{"cmd":7}', 'cmd', /cmd must be .*got 7/],
  ['{"cmd":"puase"}', 'cmd', /did you mean "pause"/],
  ['{"cmd":"pause","cmd":"start"}', 'cmd', /twice/],
  ['{"cmd":"start","id":[]}', 'id', /id must be/],
  ['{"cmd":"start","id":1e999}', 'id', /id must be/],
  ['{"cmd":"start","id":1,"id":2}', 'id', /twice/],
  ['{"cmd":"start","ticks":1}', 'ticks', /unknown key/],
  ['{"cmd":"set","N":5}', 'N', /did you mean "n"/],
  ['{"cmd":"set","raduis":null}', 'raduis', /did you mean "radius"/],
  ['{"cmd":"set","n":5,"n":6}', 'n', /twice/],
  ['{"cmd":"set","n":2.5}', 'n', WHOLE_N],
  ['{"cmd":"set","n":-1}', 'n', WHOLE_N],
  ['{"cmd":"set","n":"5"}', 'n', /n must be a whole number from 0 to .*, got "5"/],
  ['{"cmd":"set","dt":0}', 'dt', POSITIVE_DT],
  ['{"cmd":"set","dt":1e999}', 'dt', POSITIVE_DT],
  ['{"cmd":"set","dt":true}', 'dt', POSITIVE_DT],
  ['{"cmd":"set","n":5,"dt":-1}', 'dt', /got -1$/],
  ['{"cmd":"set","dt":1,"restitution":1.5}', 'restitution', /from 0 to 1/],
  ['{"cmd":"reset","seed":4294967296}', 'seed', /0 to 4294967295/],
  ['{"cmd":"load"}', 'scene', /scene is missing/],
  ['{"cmd":"load","scene":5}', 'scene', /scene must be/],
  ['{"cmd":"load","scene":{"n":1,"n":2}}', 'n', /twice/],
  ['{"cmd":"step","ticks":0}', 'ticks', /whole number from 1/],
  ['{"cmd":"step","ticks":1.5}', 'ticks', /whole number from 1/],
  ['{"cmd":"advance"}', 'until', /until is missing/],
  ['{"cmd":"advance","until":1e999}', 'until', /until must be/],
  ['{"cmd":"advance","until":"rest"}', 'until', /rest/],
];

async function assertUntouched(client) {
  assertHas(await client.must('pause'), { seq: 1, run: 1, n: 10, dt: 0.3 });
  const { balls } = client.latest('state');
  assertHas(await stateAfter(client, await client.must('reset')), { balls, dt: 0.3 });
}

test('a bad command is refused by field and range, and changes nothing', async (t) => {
  const { client } = await pausedTable(t);
  for (const [text, field, message] of INVALID) {
    await t.test(text.slice(0, 60) || 'an empty message', async () => {
      const reply = await client.ask(text);
      assertRefused(reply, 'invalid', message);
      assert.equal(reply.error.field, field);
    });
  }
  for (const text of ['[]', 'null', '"pause"']) {
    assertRefused(await client.ask(text), 'invalid', /object/);
  }
  await assertUntouched(client);
});

test('a scene that cannot be laid out is refused with the reason', async (t) => {
  const { client } = await pausedTable(t);
  const load = (scene) => client.command('load', { scene });
  const overlapping = [100, 110].map((x) => ({ x, y: 100 }));
  assertRefused(await load({ balls: overlapping }), 'invalid', /overlap/);
  assertRefused(await load({ balls: [{ x: -5, y: 100 }] }), 'invalid', /ball/);
  const crowded = await client.command('set', { width: 500, height: 400, n: 1000 });
  assertRefused(crowded, 'invalid', /\b[89]\d\b/); // A hexagonal lattice holds 86.
  await assertUntouched(client);
});

test('load never opens a path', async (t) => {
  const folder = scratch(t, { 'mine.json': '{"n":3}' });
  const client = await watch(t, await startServer(t, ['--paused'], { cwd: folder }));
  for (const scene of ['mine', 'mine.json', join(folder, 'mine.json')]) {
    assertRefused(await client.command('load', { scene }), 'not_found');
  }
  assertRefused(await client.command('load', { scene: 'gsa' }), 'not_found', /gas/);
  await assertUntouched(client);
});

test('a message in one-byte fragments is read whole, even with pings between', async (t) => {
  const { client } = await pausedTable(t);
  const bytes = Buffer.from('{"cmd":"set","n":12,"id":"é🎱"}');
  for (const [i, byte] of bytes.entries()) {
    client.socket.send(Buffer.of(byte), { binary: false, fin: i === bytes.length - 1 });
    if (i === 10) {
      client.socket.ping();
      await once(client.socket, 'pong');
    }
  }
  assertHas(await client.reply(), { ok: true, n: 12, id: 'é🎱' });
});

test('a message over the limit is refused once, and the connection stays', async (t) => {
  const { client } = await pausedTable(t, ['--max-message-bytes', 5000]);
  const padded = (size) => '{"cmd":"step"}'.padEnd(size);
  assertHas(await client.ask(padded(5000)), { ok: true, tick: 1 });
  assertRefused(await client.ask(padded(5001)), 'too_large', /5000/);
  for (let i = 0; i < 100; i++) client.socket.send(padded(1000), { fin: i === 99 });
  assertRefused(await client.reply(), 'too_large', /5000/);
  assertHas(await client.must('step'), { tick: 2 });
});

test('by default a message may hold 16 MB, and a scene a million balls', async (t) => {
  const { client } = await pausedTable(t);
  assertHas(await client.ask('{"cmd":"step"}'.padEnd(16e6)), { ok: true });
  assertRefused(await client.ask('{"cmd":"step"}'.padEnd(2 ** 24 + 1)), 'too_large');
  const { error } = await client.command('set', { n: 1_000_001 });
  assert.equal(error.field, 'n');
  assert.match(error.message, /\b1000000\b/);
});

test('--max-balls bounds both n and a list of balls', async (t) => {
  const { client } = await pausedTable(t, ['--max-balls', 12]);
  const balls = Array.from({ length: 13 }, (_, i) => ({ x: 10 + 10 * i, y: 10, radius: 1 }));
  assert.match((await client.command('set', { n: 13 })).error.message, /\b12\b/);
  assert.match((await client.command('load', { scene: { balls } })).error.message, /\b12\b/);
  assertHas(await client.must('set', { n: 12 }), { n: 12, run: 2 });
});

test('--max-clients turns the next client away until one leaves', async (t) => {
  const { server, client } = await pausedTable(t, ['--max-clients', 2]);
  const second = await watch(t, server);
  assert.equal((await upgrade(server)).status, 503);
  await client.must('step');
  second.socket.close();
  await until(async () => (await upgrade(server)).status === 101, 'room for a client');
});

test('--max-pending refuses more commands at once as busy, but lets a pause in', async (t) => {
  const { client } = await pausedTable(t, ['--max-pending', 3]);
  await beginEndlessAdvance(client);
  for (let id = 0; id < 5; id++) client.socket.send(JSON.stringify({ cmd: 'step', id }));
  for (const id of [2, 3, 4]) {
    const reply = await client.reply();
    assertRefused(reply, 'busy', /\b3\b/);
    assert.equal(reply.id, id);
  }
  client.socket.send('{"cmd":"pause","id":"last"}');
  assertRefused(await client.reply(), 'cancelled');
  for (const id of [0, 1, 'last']) assertHas(await client.reply(), { id, ok: true });
});

test('a client that sends many commands before it reads loses no reply', async (t) => {
  const count = 3000;
  const { server, client } = await pausedTable(t, ['--max-pending', count]);
  const ids = Array.from({ length: count }, (_, i) => String(i).padEnd(60, '.'));
  client.socket.pause();
  for (const id of ids) client.socket.send(JSON.stringify({ cmd: 'pause', id }));
  await (await watch(t, server)).must('step');
  client.socket.resume();
  await until(() => client.all('reply').length === count, 'every reply');
  assert.deepEqual(
    client.all('reply').map(({ id, ok }) => ok && id),
    ids,
  );
});
