import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Session } from '../../../clients/web/feed/session.js';

const state = (t, running) => ({ type: 'state', run: 1, t, running });

test('the mode follows the link, the state and the pace', () => {
  const session = new Session();
  const after = (message) => {
    session.receive(message, 0);
    return session.mode(0);
  };
  assert.equal(after({ type: 'from the future' }), 'connecting');
  assert.equal(after(state(0, true)), 'running');
  assert.equal(after({ type: 'pace', late: true }), 'late');
  assert.equal(after(state(1, false)), 'paused');
  assert.equal(after(state(1, true)), 'running');
  session.lose();
  assert.equal(session.mode(0), 'disconnected');
});

test('a long step can be paused, and ends when its states stop', () => {
  const session = new Session();
  for (let now = 0; now <= 1000; now += 50) session.receive(state(now, false), now);
  assert.equal(session.mode(1000), 'stepping');
  assert.equal(session.moving(1000), true);
  assert.equal(session.mode(1500), 'paused');
});
