// Retention: whose history goes when the journal is too large, and what a wrong date can do.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { call, must, read } from '../support/api.js';
import { FAKED, fakeDate } from '../support/date.js';
import { assertUnbroken, readLog } from '../support/journal.js';
import { ROOT, scratch, startServer } from '../support/programs.js';
import { until } from '../support/wait.js';

const LARGE = { n: 8000, width: 400, height: 400, radius: 1 };
const firstSeq = async (server, table = 'main') =>
  (await read(server, `/api/history?table=${table}`)).first;

/** Each reset stores a checkpoint. Gives the seq of the last. */
async function reset(server, times, table = 'main') {
  let reply;
  for (let i = 0; i < times; i++) {
    reply = await call(server, 'POST', `/api/command?table=${table}`, { cmd: 'reset' });
    assert.equal(reply.status, 200);
  }
  return reply.json.seq;
}

test('a table that alone is over --retain-bytes costs the others nothing', async (t) => {
  const server = await startServer(t, ['--paused', '--retain-bytes', 200_000]);
  await reset(server, 10);
  assert.equal((await call(server, 'PUT', '/api/tables/large', LARGE)).status, 201);
  const seq = await reset(server, 1, 'large');
  await until(async () => (await firstSeq(server, 'large')) === seq);
  assert.equal(await firstSeq(server), 1);
  await until(() => /dropped seq 1 to \d+ of table large, for --retain-bytes/.test(server.stderr));
  assert.equal(await firstSeq(server), 1);
});

test('the table that uses most loses history, and no more than is needed', async (t) => {
  const server = await startServer(t, ['--paused', '--retain-bytes', 400_000]);
  await reset(server, 10);
  await call(server, 'PUT', '/api/tables/busy', { ...LARGE, n: 600 });
  const seq = await reset(server, 40, 'busy');
  await until(async () => (await firstSeq(server, 'busy')) > seq / 2);
  assert.equal(await firstSeq(server), 1);
  assert.ok((await firstSeq(server, 'busy')) < seq - 3);
});

/** Waits until retention has run, which shows when a table that is over the size limit is cut. */
async function untilTrimmed(server) {
  await call(server, 'PUT', '/api/tables/large', LARGE);
  const seq = await reset(server, 1, 'large');
  await until(async () => (await firstSeq(server, 'large')) === seq);
  await call(server, 'DELETE', '/api/tables/large');
}

test('a wrong date', { ...FAKED, concurrency: true }, async (t) => {
  const serve = (t, folder, date, ...args) =>
    startServer(t, ['--paused', '--data-dir', folder, ...args], { env: date.env });
  const cases = [];
  const check = (name, body) => cases.push(t.test(name, body));

  for (const offset of ['+31d', '-400d']) {
    check(`of ${offset} at one start loses nothing`, async (t) => {
      const [folder, date] = [scratch(t), fakeDate(t, '+0')];
      for (const now of ['+0', offset, '+0']) {
        date.set(now);
        const server = await serve(t, folder, date, '--retain-bytes', 200_000);
        const seq = await reset(server, 2);
        await untilTrimmed(server);
        assertUnbroken((await readLog(t, server, 'after=0', seq)).messages);
        assert.equal(await firstSeq(server), 1);
        await server.stop();
      }
    });

    check(`of ${offset} while the server runs loses nothing`, async (t) => {
      const date = fakeDate(t, '+0');
      const server = await serve(t, scratch(t), date, '--retain-bytes', 200_000);
      for (const now of [offset, '+0']) {
        await reset(server, 2);
        date.set(now);
        await untilTrimmed(server);
      }
      assert.equal(await firstSeq(server), 1);
    });

    check(`of ${offset} does not stop history from expiring later`, async (t) => {
      const [folder, date] = [scratch(t), fakeDate(t, offset)];
      const first = await serve(t, folder, date);
      const seq = await reset(first, 2);
      await first.stop();
      date.set('+0');
      const second = await serve(t, folder, date, '--retain-seconds', 1);
      await until(async () => (await must(second, 'step')) && (await firstSeq(second)) >= seq);
      await until(() => /dropped seq 1 to \d+ of table main, for --retain-s/.test(second.stderr));
    });
  }

  check('loses nothing from a journal that has no clock yet, which still expires', async (t) => {
    const [folder, date] = [scratch(t), fakeDate(t, '+4000d')];
    cpSync(join(ROOT, 'tests', 'samples', '1'), folder, { recursive: true });
    const first = await serve(t, folder, date, '--retain-bytes', 200_000);
    await untilTrimmed(first);
    assert.equal(await firstSeq(first), 1);
    await first.stop();
    const second = await serve(t, folder, date, '--retain-seconds', 1);
    await until(async () => (await must(second, 'reset')) && (await firstSeq(second)) > 1);
  });

  check('that is far ahead at a start is logged', async (t) => {
    const [folder, date] = [scratch(t), fakeDate(t, '+0')];
    const first = await serve(t, folder, date);
    await reset(first, 1);
    await first.stop();
    date.set('+31d');
    const second = await serve(t, folder, date);
    await until(() => /last used 26784\d\d s ago.* only 86400 s/.test(second.stderr));
  });
  await Promise.all(cases);
});
