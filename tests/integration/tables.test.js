// Many tables on one server: making and removing them, and that none affects another.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { call } from '../support/access.js';
import { connect } from '../support/client.js';
import { request, upgrade } from '../support/http.js';
import { stateOf } from '../support/journal.js';
import { jsonLines, run, startServer } from '../support/programs.js';
import { assertHas, assertRefused, beginEndlessAdvance, setFlags } from '../support/table.js';
import { until } from '../support/wait.js';

const create = (server, name, scene) => call(server, 'PUT', `/api/tables/${name}`, scene);
const remove = (server, name) => call(server, 'DELETE', `/api/tables/${name}`);
const list = async (server) => (await call(server, 'GET', '/api/tables')).json.tables;
const names = async (server) => (await list(server)).map(({ name }) => name);
const statuses = (responses) => responses.map(({ status }) => status).sort();

/** Makes a table, and gives a client that has seen its first state. */
async function open(t, server, name, scene) {
  assertHas(await create(server, name, scene), { status: 201 });
  const client = await connect(t, server, `?table=${name}`);
  await client.sees('state');
  return client;
}

test('a new table is paused, and has its own scene, commands and subscribers', async (t) => {
  const server = await startServer(t, ['--paused']);
  const client = await open(t, server, 'small', { n: 3, tick_hz: 5 });
  assertHas(client.latest('hello'), { table: 'small' });
  await client.must('step', { ticks: 7 });
  await create(server, 'named', 'cradle');
  await create(server, 'bare');
  const [main, small, named, bare] = await list(server);
  assertHas(main, { name: 'main', n: 10, tick: 0, tick_hz: 60, subscribers: 0 });
  assertHas(small, { name: 'small', n: 3, tick: 7, tick_hz: 5, subscribers: 1 });
  assertHas(named, { scene: 'cradle', running: false });
  assertHas(bare, { scene: 'classic', running: false });
});

test('a taken name, a bad name or a bad scene makes no table', async (t) => {
  const server = await startServer(t, ['--paused']);
  const rivals = await Promise.all([1, 2, 3, 4].map((n) => create(server, 'one', { n })));
  assert.deepEqual(statuses(rivals), [201, 409, 409, 409]);
  const before = await list(server);
  assert.equal(before[1].n, rivals.find(({ status }) => status === 201).json.n);

  assertRefused((await create(server, 'main', { n: 1 })).json, 'conflict', /main/);
  assertRefused((await remove(server, 'main')).json, 'conflict', /main/);
  assertRefused((await remove(server, 'absent')).json, 'not_found', /absent/);
  for (const name of ['', 'Upper', 'a.b', 'a/b', 'a%20b', 'caf%C3%A9', 'a'.repeat(65)]) {
    assertRefused((await create(server, name, {})).json, 'invalid', /1 to 64/);
  }
  for (const name of ['a%00b', 'a%0Ab', 'one%00', 'one%0D']) {
    for (const method of ['PUT', 'DELETE']) {
      // The HTTP library may hang up on a control character before it can be refused.
      const { status } = await request(server, `/api/tables/${name}`, { method }).catch(() => ({}));
      assert.ok(!(status < 400), `${method} ${name} gave ${status}`);
    }
  }
  assertRefused((await create(server, 'bad', { dt: -1 })).json, 'invalid', /dt/);
  assert.equal((await create(server, 'bad', '/etc/hostname')).json.ok, false);
  assert.deepEqual(await list(server), before);
  assertHas(await create(server, 'a_0-'.repeat(16), {}), { status: 201 });
});

test('256 tables fit, even when asked for at once, and a removal makes room', async (t) => {
  const server = await startServer(t, ['--paused']);
  const responses = [];
  for (let batch = 0; batch < 13; batch++) {
    const asked = Array.from({ length: 20 }, (_, i) => create(server, `t${batch}-${i}`, {}));
    responses.push(...(await Promise.all(asked)));
  }
  assert.deepEqual(statuses(responses), [...Array(255).fill(201), ...Array(5).fill(413)]);
  assertRefused((await create(server, 'more', {})).json, 'too_large', /256.*max_tables/);
  assertHas(await remove(server, 't0-0'), { status: 200 });
  assertHas(await create(server, 'more', {}), { status: 201 });
  assert.equal((await names(server)).length, 256);
});

test('a removal ends its feeds, and frees the name for a new history', async (t) => {
  const server = await startServer(t, ['--paused']);
  const bystander = await connect(t, server);
  const client = await open(t, server, 'brief', {});
  const stream = request(server, '/api/feed?table=brief');
  await until(async () => (await list(server))[1].subscribers === 2);
  assertHas(await remove(server, 'brief'), { status: 200 });
  assert.deepEqual(await until(() => client.closed), {
    code: 1001,
    reason: 'the table was removed',
  });
  assertHas(jsonLines((await stream).text)[0], { type: 'hello', table: 'brief' });
  assertRefused(await stateOf(server, 'brief'), 'not_found', /brief/);
  assertHas(await upgrade(server, {}, '/ws?table=brief'), { status: 404 });
  await bystander.must('step');
  const again = await open(t, server, 'brief', {});
  assert.notEqual(again.latest('hello').history, client.latest('hello').history);
});

test('a removal answers an advance that is under way', async (t) => {
  const server = await startServer(t, ['--paused']);
  const viewer = await open(t, server, 'http', {});
  const advancing = call(server, 'POST', '/api/command?table=http', {
    cmd: 'advance',
    until: 1e12,
  });
  await viewer.sees('state', ({ tick }) => tick > 0);
  await remove(server, 'http');
  assertRefused((await advancing).json, 'unavailable', /http is closing/);

  const client = await open(t, server, 'socket', {});
  await beginEndlessAdvance(client);
  await remove(server, 'socket');
  assertHas(await until(() => client.closed), { reason: 'the table was removed' });
  assert.deepEqual(await names(server), ['main']);
});

test('each table keeps its own tick rate', async (t) => {
  const server = await startServer(t, ['--paused']);
  const slow = await open(t, server, 'slow', { tick_hz: 0.01 });
  const fast = await open(t, server, 'fast', { tick_hz: 500 });
  await slow.must('start');
  await fast.must('start');
  await fast.sees('state', ({ tick }) => tick >= 50);
  assert.ok((await stateOf(server, 'slow')).tick <= 1);
  assertHas(await stateOf(server, 'main'), { tick: 0 });
});

test('tables in endless ticks do not stop a light one', async (t) => {
  const server = await startServer(t, ['--paused']);
  const heavy = ['a', 'b', 'c', 'd'];
  for (const name of heavy) await (await open(t, server, name, { dt: 1e12 })).must('start');
  const light = await open(t, server, 'light', {});
  await light.must('start');
  await light.sees('state', ({ tick }) => tick >= 15);
  await light.must('pause');
  for (const name of heavy) {
    assertHas(await stateOf(server, name), { tick: 0, running: true });
    assertHas(await remove(server, name), { status: 200 });
  }
});

test('viewers that come and go change no hash, which is that of carom run', async (t) => {
  const scene = { n: 40, radius: 5, width: 500, height: 400, seed: 7, tick_hz: 1000 };
  const server = await startServer(t, ['--paused']);
  const quiet = await open(t, server, 'quiet', scene);
  const busy = await open(t, server, 'busy', scene);
  const visit = async (query) => {
    const viewer = await connect(t, server, `?table=busy${query}`);
    await viewer.sees('state');
    await request(server, '/api/snapshot?table=busy');
    viewer.socket.terminate();
  };
  const visits = () => Promise.all(['', '&hz=10', '&balls=none'].map(visit));

  await busy.must('start');
  await Promise.all([visits(), busy.sees('state', ({ tick }) => tick > 20)]);
  const { tick } = await busy.must('pause');
  await quiet.must('step', { ticks: tick });
  const offline = await run('carom', ['run', 'classic', ...setFlags(scene), '--ticks', tick]);
  const hashes = [jsonLines(offline.stdout).at(-1).hash];
  for (const name of ['quiet', 'busy']) assertHas(await stateOf(server, name), { hash: hashes[0] });

  for (const [cmd, fields] of [
    ['reset', {}],
    ['step', { ticks: 300 }],
    ['shoot', { ball: 3, vx: 40, vy: -9 }],
    ['advance', { until: 500.1 }],
    ['place', { ball: 5, x: 5, y: 5 }],
    ['step', { ticks: 2000 }],
  ]) {
    await Promise.all([quiet.must(cmd, fields), busy.must(cmd, fields), visits()]);
    const { hash } = await stateOf(server, 'quiet');
    assertHas(await stateOf(server, 'busy'), { hash });
    assert.ok(!hashes.includes(hash), `${cmd} changed nothing`);
    hashes.push(hash);
  }
});
