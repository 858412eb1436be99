import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatAge, HistoryPreview, visibleRange } from '../../../clients/web/feed/history.js';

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

test('previews go one at a time, skip to the newest, and end on release', async () => {
  const [asked, found] = [[], []];
  const historyPreview = new HistoryPreview(
    async (seq) => asked.push(seq),
    (seq) => found.push(seq),
  );
  const drag = Promise.all([9, 8, 7].map((seq) => historyPreview.request(seq)));
  assert.deepEqual(asked, [9]);
  await drag;
  await Promise.all([3, 2, undefined].map((seq) => historyPreview.request(seq)));
  assert.deepEqual(asked, [9, 7, 3]);
  assert.deepEqual(found, [9, 7]);
});
