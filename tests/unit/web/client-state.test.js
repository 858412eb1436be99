import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ClientState } from '../../../clients/web/feed/client-state.js';

const state = (t, running) => ({ type: 'state', run: 1, t, running });

test('the mode follows the connection, the state and the pace', () => {
  const clientState = new ClientState();
  const after = (message) => {
    clientState.receive(message);
    return clientState.mode();
  };
  assert.equal(after({ type: 'from the future' }), 'connecting');
  assert.equal(after(state(0, true)), 'running');
  assert.equal(after({ type: 'pace', late: true }), 'late');
  assert.equal(after(state(1, false)), 'paused');
  assert.equal(after(state(1, true)), 'running');
  clientState.onDisconnect();
  assert.equal(clientState.mode(), 'disconnected');
});

test('the table is stepping only while the server says so', () => {
  const clientState = new ClientState();
  for (let t = 0; t < 20; t++) clientState.receive(state(t, false));
  assert.deepEqual([clientState.mode(), clientState.moving()], ['paused', false]);
  clientState.receive({ type: 'pace', late: false, stepping: true });
  clientState.receive(state(20, false));
  assert.deepEqual([clientState.mode(), clientState.moving()], ['stepping', true]);
  clientState.receive({ type: 'pace', late: false });
  assert.equal(clientState.mode(), 'paused');
});
