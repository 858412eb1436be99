import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { Cues } from '../../../clients/web/feed/cues.js';
import { parseMessage } from '../../../clients/web/feed/messages.js';

const shot = (aim) => ({ ball: 0, aim, speed: 2, follow: 0, side: 0 });

test('only the latest aim is sent after each interval, and none is sent twice', async () => {
  const [sent, timers] = [[], []];
  const cues = new Cues({ after: (_ms, action) => timers.push(action) }, async (command) =>
    sent.push(command.aim),
  );
  const passInterval = () => {
    timers.shift()();
    return setImmediate();
  };
  cues.aim(undefined);
  for (const aim of [1, 2, 3]) cues.aim(shot(aim));
  assert.deepEqual(sent, [1]);
  await passInterval();
  await passInterval();
  cues.aim(shot(3));
  assert.deepEqual(sent, [1, 3]);

  cues.onDisconnect();
  cues.aim(shot(3));
  cues.aim(undefined);
  await passInterval();
  assert.deepEqual(sent, [1, 3, 3, undefined]);
});

test("another player's cue stays until it is put down, or the feed starts again", () => {
  const cues = new Cues();
  for (const player of [1, 2]) cues.receive({ type: 'aim', player, ...shot(player) });
  cues.receive({ type: 'aim', player: 1 });
  assert.deepEqual([...cues.others.keys()], [2]);
  cues.receive({ type: 'hello' });
  assert.equal(cues.others.size, 0);
});

test('a malformed aim is dropped', () => {
  const parse = (fields) => parseMessage(JSON.stringify({ type: 'aim', player: 1, ...fields }));
  assert.ok(parse({}) && parse(shot(5)));
  for (const fault of [{ ball: -1 }, { ball: 0.5 }, { aim: 'up' }, { speed: -1 }])
    assert.equal(parse({ ...shot(5), ...fault }), undefined);
});
