import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatShort, roundSpan, roundUp } from '../../../clients/web/plots/axis.js';
import {
  histogram,
  massDistribution,
  maxwellDensity,
  pressures,
  rmsSpeed,
  TimeSeries,
} from '../../../clients/web/plots/statistics.js';

const state = (t, more) => ({
  run: 1,
  t,
  running: true,
  stats: { energy: 5, wall_impulse: 60 * t },
  ...more,
});
const times = (series) => series.samples.map(({ t }) => t);
const near = (value, expected) => assert.ok(Math.abs(value / expected - 1) < 1e-3, `${value}`);

/** The mean of `weight(speed)` under the curve. */
function moment(masses, kT, weight) {
  let sum = 0;
  for (let v = 0.005; v < 30; v += 0.01) sum += weight(v) * maxwellDensity(masses, kT, v) * 0.01;
  return sum;
}

test('an axis ends at a round number, and its labels are short', () => {
  assert.deepEqual([0, NaN, 0.3, 0.31, 7, 81, 1e-20].map(roundUp), [1, 1, 0.3, 0.4, 8, 100, 1e-20]);
  const labels = [0, -12.345, 1234, 2e7, 5e-5].map((value) => formatShort(value));
  assert.deepEqual(labels, ['0', '-12.3', '1230', '2e7', '5e-5']);
});

test('the Maxwell curve holds every ball, and gives each mass kT of energy', () => {
  const masses = massDistribution([1, 1, 1, 8].map((mass) => ({ mass })));
  near(
    moment(masses, 3, () => 1),
    1,
  );
  near(
    moment(masses, 3, (v) => v * v),
    2 * 3 * (0.75 + 0.25 / 8),
  );
  near(
    moment(massDistribution([{ mass: 2 }]), 3, (v) => v),
    Math.sqrt((Math.PI * 3) / (2 * 2)),
  );
});

test('a few masses stand for 100,000 different ones', () => {
  const masses = massDistribution(Array.from({ length: 1e5 }, (_, i) => ({ mass: 2 - i / 1e5 })));
  assert.ok(masses.length <= 128);
  near(
    moment(masses, 1, (v) => v * v),
    2 * Math.LN2,
  );
});

test('a histogram gives shares of all the balls, also when some are off its end', () => {
  const balls = [
    [0, 0],
    [3, -4],
    [0, 5.5],
    [60, 0],
  ].map(([vx, vy]) => ({ vx, vy }));
  assert.deepEqual(histogram(balls, 8, 4), [0.25, 0, 0.5, 0]);
  assert.deepEqual(histogram([], 8, 2), [0, 0]);
  assert.deepEqual([rmsSpeed([{ vx: 3, vy: 4 }]), rmsSpeed([])], [5, 0]);
});

test('pressure is impulse per time and length of wall, however uneven the samples', () => {
  const series = new TimeSeries();
  [0, 1, 1, 5].forEach((t, i) => series.add(state(t), 1000 * i));
  assert.deepEqual(pressures(series.samples, { width: 10, height: 5 }).measured, [
    [1, 2],
    [5, 2],
  ]);
});

test('an ideal gas lies on its line while it cools', () => {
  // On a table of 4 by 4, the walls take impulse at a rate equal to the energy.
  const samples = Array.from({ length: 60 }, (_, i) => {
    const t = i + 0.3 * (i % 2);
    const energy = Math.exp(-t / 20);
    return { t, energy, impulse: 20 * (1 - energy) };
  });
  const { measured, ideal } = pressures(samples, { width: 4, height: 4 });
  assert.equal(ideal.length, 59);
  ideal.forEach(([, pressure], i) => near(pressure, measured[i][1]));
});

test('a span of time starts and ends at round numbers', () => {
  assert.deepEqual(roundSpan(13.7, 94.2), { from: 10, to: 100 });
  assert.deepEqual(roundSpan(0, 90), { from: 0, to: 90 });
  assert.deepEqual(roundSpan(100_003.3, 100_021), { from: 100_002, to: 100_022 });
});

test('a time series is thinned and bounded, ends where a pause does, and holds one run', () => {
  const series = new TimeSeries();
  for (let t = 0; t < 5; t++) series.add(state(t), 50 * t);
  series.add(state(5, { running: false }), 201);
  assert.deepEqual(times(series), [0, 2, 4, 5]);
  series.add(state(6, { run: 2 }), 202);
  assert.deepEqual(times(series), [6]);
  for (let t = 0; t < 1000; t++) series.add(state(t, { run: 2 }), 1000 * t);
  assert.deepEqual([times(series)[0], times(series).at(-1)], [700, 999]);
});
