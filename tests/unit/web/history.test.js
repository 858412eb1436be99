import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  describeCommand,
  fetchSpan,
  formatAge,
  formatClock,
  visibleRange,
} from '../../../clients/web/feed/history.js';

test('a span lies around the present, and within the history', () => {
  const week = { first: 101, last: 36_288_100 };
  assert.deepEqual(visibleRange(week, week.last, 3600), { first: 36_284_500, last: week.last });
  assert.deepEqual(visibleRange(week, 10_000, 3600), { first: 8200, last: 11_800 });
  assert.deepEqual(visibleRange(week, 101, 0.6), { first: 101, last: 102 });
  assert.deepEqual(visibleRange(week, 5000, Infinity), week);
  assert.deepEqual(visibleRange({ first: 1, last: 1 }, 1, 3600), { first: 1, last: 1 });
});

test('an age is given in at most two units, and is never negative', () => {
  assert.deepEqual([-5000, 999, 59_999, 60_000, 61_000, 7_530_000, 270_000_000].map(formatAge), [
    'just now',
    'just now',
    '59 s ago',
    '1 min ago',
    '1 min 1 s ago',
    '2 h 5 min ago',
    '3 d 3 h ago',
  ]);
});

test('a clock time has its date unless that is today', () => {
  const at = new Date(2026, 11, 6, 14, 5, 9).getTime();
  assert.equal(formatClock(at, at + 3_600_000), '14:05:09');
  assert.equal(formatClock(at, at + 86_400_000), '2026-12-06 14:05:09');
});

test('a command is described in a short line', () => {
  for (const [command, text] of [
    [{ cmd: 'pause' }, 'pause'],
    [{ cmd: 'shoot', ball: 0, vx: 1 / 3, vy: 123456 }, 'shoot ball 0, vx 0.3333, vy 123456'],
    [{ cmd: 'load', scene: { name: 'gas', n: 9 }, set: {} }, 'load scene gas'],
    [{ cmd: 'set', name: 'x'.repeat(99) }, `set name ${'x'.repeat(50)}…`],
  ])
    assert.equal(describeCommand(command), text);
});

test('a span begins within the history, and survives the refusal of its details', async () => {
  const history = { first: 10, last: 99, first_at: 1000 };
  const commands = [{ seq: 20 }, { seq: 60 }];
  const requests = { timeOf: async (seq) => seq * 100, commands: async () => ({ commands }) };
  const whole = await fetchSpan(requests, history, -Infinity);
  assert.deepEqual(whole, { first: 10, firstAt: 1000, commands, truncated: false });
  assert.equal((await fetchSpan(requests, history, 50)).firstAt, 5000);
  const busy = () => Promise.reject(new Error('busy'));
  assert.deepEqual(await fetchSpan({ timeOf: busy, commands: busy }, history, 50, whole), {
    first: 50,
    firstAt: undefined,
    commands: [{ seq: 60 }],
    truncated: false,
  });
});
