import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ClientState } from '../../../clients/web/feed/client-state.js';

const state = (t, running) => ({ type: 'state', run: 1, t, running });

test('the mode follows the connection, the state and the pace', () => {
  const clientState = new ClientState();
  const after = (message) => {
    clientState.receive(message, 0);
    return clientState.mode(0);
  };
  assert.equal(after({ type: 'from the future' }), 'connecting');
  assert.equal(after(state(0, true)), 'running');
  assert.equal(after({ type: 'pace', late: true }), 'late');
  assert.equal(after(state(1, false)), 'paused');
  assert.equal(after(state(1, true)), 'running');
  clientState.onDisconnect();
  assert.equal(clientState.mode(0), 'disconnected');
});

test('a long step can be paused, and ends when its states stop', () => {
  const clientState = new ClientState();
  for (let now = 0; now <= 1000; now += 50) clientState.receive(state(now, false), now);
  assert.equal(clientState.mode(1000), 'stepping');
  assert.equal(clientState.moving(1000), true);
  assert.equal(clientState.mode(1500), 'paused');
});
