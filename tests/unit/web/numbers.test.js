import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatMeasure } from '../../../clients/web/plots/axis.js';
import { formatTime, parseNumber } from '../../../clients/web/ui/numbers.js';

test('numbers are read with a point, or a comma that can only be decimal', () => {
  const cases = { ' 20 ': 20, '.5': 0.5, '1e-3': 0.001, '0,125': 0.125, '1,5': 1.5, '1.000': 1 };
  for (const [text, value] of Object.entries(cases)) assert.deepEqual(parseNumber(text), { value });
});

test('what might be a thousands separator is refused with both readings', () => {
  assert.match(parseNumber('1,500').problem, /1500 or 1\.5/);
  assert.match(parseNumber('10.000', { whole: true }).problem, /10000 or 10/);
});

test('nothing else passes for a number', () => {
  for (const text of ['', '0x10', '12abc', '1 2', '1,2,3', '1,2.3', 'Infinity', 'null', '1e999'])
    assert.ok(parseNumber(text).problem, text);
});

test('figures stay short, and time shows each tick', () => {
  assert.deepEqual([0, 29, 1.5e20].map(formatMeasure), ['0', '29.0000', '1.500e+20']);
  assert.equal(formatTime(0.1 + 0.2, 0.3), '0.30');
  assert.equal(formatTime(1.0001, 1e-4), '1.0001');
  assert.equal(formatTime(3e9, 1e9), '3.000e+9');
  assert.equal(formatTime(10_000_000.3, 0.3), '10000000.3');
  assert.equal(formatTime(1.0000001, 1e-7), '1.0000001');
  assert.equal(formatTime(2e-20, 1e-20), '2.000e-20');
  for (let dt = 3e-20; dt < 1e12; dt *= 10) {
    for (const ticks of [1, 1e4, 4e7, 1e13])
      assert.notEqual(formatTime(ticks * dt, dt), formatTime((ticks + 1) * dt, dt));
  }
});
