import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { StreamSync } from '../../../clients/web/feed/connection.js';

const CASES = JSON.parse(readFileSync(new URL('../../samples/stream_sync.json', import.meta.url)));

for (const [name, steps] of Object.entries(CASES)) {
  test(name, () => {
    const streamSync = new StreamSync();
    for (const [message, admitted] of steps) {
      const text = JSON.stringify(message);
      assert.equal(streamSync.admit(text), admitted, text);
      assert.equal(streamSync.published, 'serial' in message);
    }
  });
}
