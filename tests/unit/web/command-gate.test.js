import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CommandGate } from '../../../clients/web/feed/command-gate.js';

const CHANGES = 'start pause set edit piston reset load step advance shoot place rewind'.split(' ');

function setUp(situation) {
  const sent = [];
  const transmit = async ({ cmd }) => ({ ok: sent.push(cmd) > 0 });
  return { sent, gate: new CommandGate(transmit, () => ({ role: 'control', ...situation })) };
}

test('a request cannot change the run, even by a command that is not known yet', () => {
  const { gate, sent } = setUp({ onlyShows: true });
  for (const cmd of [...CHANGES, 'explode'])
    assert.throws(() => gate.request({ cmd }), /changes the run/);
  for (const cmd of ['preview', 'aim', 'time']) gate.request({ cmd });
  assert.deepEqual(sent, ['preview', 'aim', 'time']);
});

test('a screen sends only the changes that it may make, and explains the rest', async () => {
  for (const [situation, allowed] of [
    [{}, CHANGES],
    [{ role: 'play' }, ['start', 'reset', 'shoot', 'place']],
    [{ lookingBack: true }, ['rewind']],
    [{ justCaughtUp: true }, []],
    [{ onlyShows: true }, []],
  ]) {
    const { gate, sent } = setUp(situation);
    for (const cmd of CHANGES) {
      const { ok, error } = await gate.send({ cmd });
      assert.equal(Boolean(error?.message), !ok);
    }
    assert.deepEqual(sent, allowed, JSON.stringify(situation));
  }
});
