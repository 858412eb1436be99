import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import {
  formatShort,
  logSpan,
  logTicks,
  roundSpan,
  roundUp,
  steadyEnd,
  ticks,
} from '../../../clients/web/plots/axis.js';
import { appliesTo, choosePlots, PLOTS } from '../../../clients/web/plots/catalog.js';
import { layOut } from '../../../clients/web/plots/chart.js';
import {
  barometricDensity,
  gasOf,
  idealPressure,
  maxwellDensity,
} from '../../../clients/web/plots/gas.js';
import { namedGroups, PALETTE } from '../../../clients/web/plots/groups.js';
import { RunHistory } from '../../../clients/web/plots/run-history.js';
import { toCsv } from '../../../clients/web/plots/series.js';

function near(value, expected, share = 1e-3) {
  assert.ok(Math.abs(value / expected - 1) < share, `${value} is not ${expected}`);
}

function integral(from, to, f) {
  const step = (to - from) / 3000;
  let sum = 0;
  for (let i = 0.5; i < 3000; i++) sum += f(from + i * step) * step;
  return sum;
}

const ballsOf = (masses, radius = 0) => masses.map((mass) => ({ mass, radius }));

/** A scene of 10 by 5. Its balls are those of its groups, or else four points. */
function sceneOf({ groups, ...more } = {}) {
  const balls = groups ? [] : (more.balls ?? ballsOf([1, 1, 1, 1]));
  const ranges = groups?.map(({ mass = 1, ...group }) => {
    const first = balls.length;
    balls.push(...ballsOf(Array(group.n).fill(mass)));
    return { ...group, mass, first };
  });
  const box = { width: 10, height: 5, restitution: 1, wall_restitution: 1 };
  return { ...box, n: balls.length, balls, groups: ranges, ...more };
}

function stateAt(t, stats, more) {
  const totals = { energy: 5, wall_hits: 0, wall_impulse: 60 * t, ...stats };
  return { run: 1, t, dt: 1, running: true, stats: totals, ...more };
}

function record(scene, states, history = new RunHistory()) {
  for (const state of states) history.add(scene, state, 1000 * state.t);
  return history;
}

function sourceOf(scene, states, balls = []) {
  const state = states.at(-1);
  const width = state.width ?? scene.width;
  return { scene, state, width, balls, history: record(scene, states) };
}

/** A plot's columns, by their names. */
function columnsOf(name, source) {
  const { x, series } = PLOTS.find((plot) => plot.name === name).data(source);
  return Object.fromEntries([x, ...series].map(({ column, values }) => [column, values]));
}

describe('axes', () => {
  const labels = (from, to, steps) => ticks({ from, to }, steps).map(({ label }) => label);

  test('an axis ends at a round number, and its labels are short', () => {
    const ends = [0, NaN, 0.3, 0.31, 7, 81, 1e-20].map(roundUp);
    assert.deepEqual(ends, [1, 1, 0.3, 0.4, 8, 100, 1e-20]);
    const short = [0, -12.345, 1234, 2e7, 5e-5].map((value) => formatShort(value));
    assert.deepEqual(short, ['0', '-12.3', '1230', '2e7', '5e-5']);
  });

  test('an end moves only when the values outgrow it or shrink to half', () => {
    const ends = [7.9, 4.1, 8.1, 3.9].map((largest) => steadyEnd(largest, 8));
    assert.deepEqual(ends, [8, 8, 10, 4]);
  });

  test('a span of time starts and ends at round numbers', () => {
    assert.deepEqual(roundSpan(13.7, 94.2), { from: 10, to: 100 });
    assert.deepEqual(roundSpan(0, 90), { from: 0, to: 90 });
    assert.deepEqual(roundSpan(100_003.3, 100_021), { from: 100_002, to: 100_022 });
  });

  test('ticks are round, and can be told apart late in a long run', () => {
    assert.deepEqual(labels(0, 0.3, 4), ['0', '0.1', '0.2', '0.3']);
    assert.deepEqual(labels(0, 160, 4), ['0', '50', '100', '150']);
    assert.deepEqual(labels(99_998, 100_009, 3), ['100000', '100005']);
    assert.deepEqual(labels(1e7, 1e7 + 2, 2), ['1e7', '1.0000001e7', '1.0000002e7']);
    assert.deepEqual(labels(5, 5, 4), []);
  });

  test('a log axis spans whole decades, holds still, and has ticks to suit its room', () => {
    const span = logSpan([0, NaN, 0.03, 2e5]);
    assert.deepEqual(span, { from: 0.01, to: 1e6 });
    assert.deepEqual(logSpan([0.11, 9e4], span), span);
    assert.deepEqual(logSpan([2, 30], span), { from: 1, to: 100 });
    assert.deepEqual(logSpan([0]), { from: 1, to: 10 });
    assert.deepEqual(logSpan([1e-300, 5]), { from: 1e-19, to: 10 });
    const labels = (range, steps) => logTicks(range, steps).map(({ label }) => label);
    assert.deepEqual(labels(span, 3), ['1', '1000', '1e6']);
    assert.deepEqual(labels({ from: 1, to: 100 }, 3), ['1', '10', '100']);
    assert.deepEqual(labels({ from: 1, to: 10 }, 8), ['1', '2', '5', '10']);
    const { yOf } = layOut({ width: 400, height: 300, em: 12 }, span, { ...span, log: true });
    near(yOf(1) - yOf(10), yOf(1000) - yOf(10_000));
  });

  test('labels never run into each other', () => {
    const y = { from: 0, to: 0.004 };
    const sizes = [
      [280, 12],
      [320, 12],
      [600, 25],
      [1850, 44],
    ].map(([width, em]) => ({ width, height: width / 2, em }));
    for (const size of sizes)
      for (const x of [y, { from: 0, to: 8000 }, { from: 1e7, to: 1e7 + 600 }]) {
        const { em, xTicks, yTicks, xOf, yOf } = layOut(size, x, y);
        assert.ok(yOf(yTicks[0].value) - yOf(yTicks[1].value) > em);
        assert.ok(xTicks.length >= 2);
        const room = xOf(xTicks[1].value) - xOf(xTicks[0].value);
        for (const { label } of xTicks) assert.ok(room > 0.64 * em * label.length);
      }
  });
});

describe('theory', () => {
  test('the Maxwell curve holds every ball, and gives each mass kT of energy', () => {
    const moment = (masses, power) => {
      const gas = gasOf(ballsOf(masses));
      return integral(0, 30, (v) => v ** power * maxwellDensity(gas, 3, v));
    };
    near(moment([1, 1, 1, 8], 0), 1);
    near(moment([1, 1, 1, 8], 2), 2 * 3 * (0.75 + 0.25 / 8));
    near(moment([2], 1), Math.sqrt((Math.PI * 3) / (2 * 2)));
    const many = Array.from({ length: 1e5 }, (_, i) => 2 - i / 1e5);
    assert.ok(gasOf(ballsOf(many)).masses.length <= 128);
    near(moment(many, 2), 2 * 3 * Math.LN2);
  });

  test('the barometric curve holds every ball, and gives each mass its own mean height', () => {
    const conditions = { kT: 1, gravity: 0.1, width: 40, height: 60 };
    const gas = gasOf(ballsOf([1, 1, 1, 4], 0.05));
    const moment = (power) =>
      integral(
        0.05,
        59.95,
        (y) => 40 * (y - 0.05) ** power * barometricDensity(gas, conditions, y),
      );
    const meanHeight = (h) => h - 59.9 / Math.expm1(59.9 / h);
    near(moment(0), 4);
    near(moment(1), 3 * meanHeight(10) + meanHeight(2.5));
  });

  test("an ideal gas's pressure under gravity is kT times its mean density at the walls", () => {
    const scene = sceneOf({ gravity: 0.7, balls: ballsOf([1, 1, 3]) });
    const density = (y) => barometricDensity(gasOf(scene.balls), { ...scene, kT: 2 }, y);
    const [ends, sides] = [10 * (density(0) + density(5)), 2 * integral(0, 5, density)];
    near(idealPressure(scene, 10, 6), (2 * (ends + sides)) / 30);
    near(idealPressure({ ...scene, periodic: 'x' }, 10, 6), (2 * ends) / 20);
    near(idealPressure({ ...scene, gravity: 1e-9 }, 10, 6), 6 / 50);
    near(idealPressure(scene, 10, 0), (5 * 0.7) / 30);
  });
});

describe('the history of a run', () => {
  const times = (history) => history.samples.map(({ t }) => t);
  const pressures = (scene, states) =>
    record(scene, states)
      .recentMeans(scene)
      .flatMap((mean) => mean?.pressure ?? []);

  test('is thinned and bounded, and always ends with the newest state', () => {
    const history = new RunHistory();
    for (let t = 0; t < 6; t++) history.add(sceneOf(), stateAt(t), 50 * t);
    assert.deepEqual(times(history), [0, 2, 4, 5]);
    for (let t = 6; t < 1000; t++) record(sceneOf(), [stateAt(t)], history);
    assert.deepEqual([times(history)[0], times(history).at(-1)], [400, 999]);
  });

  test('goes on through edits, which show as one step, but not into a new run', () => {
    const energies = [5, 5, 20, 30].map((energy) => stateAt(1, { energy }));
    const history = record(sceneOf(), [stateAt(0), ...energies, stateAt(2, { energy: 30 })]);
    const points = history.samples.map(({ t, stats }) => `${t}: ${stats.energy}`);
    assert.deepEqual(points, ['0: 5', '1: 5', '1: 30', '2: 30']);
    const durations = history.recentMeans(sceneOf()).map((mean) => mean?.duration);
    assert.deepEqual(durations, [undefined, 1, undefined, 1]);
    const next = [stateAt(2), stateAt(3, {}, { run: 2 }), stateAt(1)];
    assert.deepEqual(
      next.map((state) => history.continuesWith(state)),
      [true, false, false],
    );
  });

  test('pressure is impulse per time and length of the walls that balls can touch', () => {
    const states = [0, 1, 1, 5].map((t) => stateAt(t));
    const balls = [...ballsOf([1], 0.5), ...ballsOf([1], 2)];
    assert.deepEqual(pressures(sceneOf({ balls }), states), [3, 3]);
    assert.deepEqual(pressures(sceneOf({ balls, periodic: 'x' }), states), [3, 3]);
    assert.deepEqual(pressures(sceneOf({ balls, periodic: 'y' }), states), [6, 6]);
  });

  test('with no walls, pressure comes from the virial', () => {
    const states = [10, 14].map((t) => stateAt(t, { virial: 6 * t, wall_impulse: 0 }));
    assert.deepEqual(pressures(sceneOf({ periodic: 'xy' }), states), [(5 + 3) / 50]);
  });

  test('pressure uses the mean width, also when a stroke ends between two states', () => {
    const piston = { width: 6, speed: 2 };
    const start = stateAt(0, {}, { width: 10, piston });
    near(pressures(sceneOf(), [start, stateAt(1, {}, { width: 8, piston })])[0], 60 / 28);
    near(pressures(sceneOf(), [start, stateAt(4, {}, { width: 6, piston })])[0], 60 / 24);
  });

  /** On a table of 4 by 4, the walls take impulse at a rate equal to the energy. */
  const coolingAt = (t, more) => {
    const energy = Math.exp(-t / 20);
    return stateAt(t, { energy, wall_impulse: 20 * (1 - energy) }, { tick: t, ...more });
  };
  const coolingScene = (more) =>
    sceneOf({ width: 4, height: 4, tick_hz: 30, balls: ballsOf(Array(2000).fill(1)), ...more });
  const dataOf = (name, source) => PLOTS.find((plot) => plot.name === name).data(source);

  test('NkT / area is that of each instant, and a cooling ideal gas lies near it', () => {
    const states = Array.from({ length: 60 }, (_, i) => coolingAt(i + 0.3 * (i % 2)));
    const source = sourceOf(coolingScene(), states);
    const { t, pressure, ideal_pressure } = columnsOf('pressure', source);
    assert.equal(t.length, 60);
    states.forEach(({ stats }, i) => near(ideal_pressure[i], stats.energy / 16, 1e-12));
    for (let i = 1; i < 60; i++) near(pressure[i], ideal_pressure[i], 0.05);
    assert.equal(dataOf('pressure', source).series[0].figure, 'mean over the last Δt = 1.3');
  });

  test('a steady gas has a mean over twenty samples', () => {
    const history = record(
      sceneOf(),
      Array.from({ length: 50 }, (_, t) => stateAt(t)),
    );
    assert.equal(history.recentMeans(sceneOf()).at(-1).duration, 20);
  });

  test('a long step leaves a gap, across which no mean of a changed energy is given', () => {
    const states = [0, 1, 101, 102].map((t) => coolingAt(t, { running: false }));
    for (const periodic of [undefined, 'xy']) {
      const source = sourceOf(coolingScene({ periodic }), states);
      assert.deepEqual(dataOf('energy', source).x.gaps, [false, false, true, false]);
      const { pressure, ideal_pressure } = columnsOf('pressure', source);
      assert.deepEqual(pressure.map(Number.isFinite), [false, true, false, true]);
      near(ideal_pressure[2], states[2].stats.energy / 16, 1e-12);
    }
    const hits = states.map((state) => ({
      ...state,
      stats: { ...state.stats, wall_hits: 9 * state.t },
    }));
    const area = columnsOf('area', sourceOf(coolingScene(), hits));
    assert.deepEqual(area.ideal_pressure, [NaN]);
  });

  test('a gap is kept when samples are thinned, and the pace of a running table makes none', () => {
    const history = new RunHistory();
    const ticks = [0, 30, 31, 1031, 1032, 1033];
    for (const [now, tick] of ticks.entries())
      history.add(coolingScene(), stateAt(tick, {}, { tick }), now);
    const kept = history.samples.map(({ t, afterGap }) => (afterGap ? `gap, ${t}` : t));
    assert.deepEqual(kept, [0, 31, 'gap, 1031', 1033]);
  });

  test('a slow compression traces the adiabat, which stays however long the gas then rests', () => {
    // The energy of an ideal gas in two dimensions is inversely proportional to its area.
    const widthAt = (t) => Math.min(10, Math.max(5, 11 - t / 100));
    const force = (t) => (50 / widthAt(t) / (5 * widthAt(t))) * 2 * (5 + widthAt(t));
    let wall_impulse = 0;
    const states = Array.from({ length: 3000 }, (_, t) => {
      wall_impulse += force(t - 0.5);
      const stats = { energy: 50 / widthAt(t), wall_impulse, wall_hits: 10 * t };
      return stateAt(t, stats, { width: widthAt(t) });
    });
    const columns = columnsOf('area', sourceOf(sceneOf(), states));
    const { area } = columns;
    assert.ok(area.length > 12 && area.length < 20, `${area.length} points`);
    near(area[0], 50);
    near(area.at(-1), 25);
    area.forEach((each, i) => {
      near(columns.pressure[i], 250 / each ** 2, 0.005);
      near(columns.ideal_pressure[i], 250 / each ** 2, 0.005);
      near(columns.isotherm_pressure[i], 10 / each);
    });
  });
});

describe('the plots', () => {
  const two = [
    { name: 'light', n: 2 },
    { name: 'heavy', n: 2, mass: 4 },
  ];

  test('are shown only for the scenes that they suit', () => {
    const shown = (scene, state = stateAt(0)) =>
      PLOTS.filter(({ suits }) => suits(sourceOf(sceneOf(scene), [state])))
        .map(({ name }) => name)
        .join(' ');
    const obstacles = [{ center: [5, 2], radius: 1 }];
    assert.equal(shown({}), 'speeds energy pressure');
    assert.equal(shown({ model: 'cloth' }), 'speeds energy');
    assert.equal(shown({ physics: 2, obstacles }, stateAt(1)), 'speeds energy');
    const crowd = { physics: 2, obstacles, groups: [{ n: 100 }] };
    assert.equal(shown({ ...crowd, periodic: 'xy' }), 'speeds energy pressure');
    assert.equal(shown(crowd), 'speeds energy');
    assert.equal(shown(crowd, stateAt(1)), 'speeds energy pressure');
    assert.equal(shown({ physics: 2, groups: two }), 'temperature speeds energy pressure');
    assert.equal(shown({ physics: 2, gravity: 1 }), 'density speeds energy pressure');
    assert.equal(shown({ physics: 2, gravity: 1, restitution: 0.5 }), 'speeds energy');
    const withPiston = 'area temperature speeds energy pressure';
    assert.equal(shown({ physics: 2 }), withPiston);
    assert.equal(shown({ physics: 2, groups: two }, stateAt(0, {}, { width: 7 })), withPiston);
  });

  test('come as they are named, and else with the pressure first where there are no walls', () => {
    const source = sourceOf(sceneOf({ physics: 2, periodic: 'xy' }), [stateAt(0)]);
    const names = (plots) => plots.map(({ name }) => name).join(' ');
    assert.equal(names(choosePlots(source)), 'pressure speeds energy');
    const named = choosePlots(source, ['temperature', 'density']);
    assert.equal(names(named), 'temperature density');
    assert.equal(names(named.filter((plot) => appliesTo(plot, source))), 'temperature');
  });

  /** The histogram of balls of mass 1 that have these speeds. */
  function speedsOf(speeds, previous, fitSpeeds = false) {
    const scene = sceneOf({ balls: ballsOf(speeds.map(() => 1)) });
    const energy = speeds.reduce((sum, speed) => sum + speed ** 2 / 2, 0);
    const source = sourceOf(
      scene,
      [stateAt(0, { energy })],
      speeds.map((vx) => ({ vx, vy: 0 })),
    );
    return PLOTS.find(({ name }) => name === 'speeds').data({ ...source, fitSpeeds }, previous);
  }

  test('the speed axis holds still while a gas cools, unless it is to fit', () => {
    const hot = speedsOf([10, 10]);
    const ends = [speedsOf([1, 1], hot), speedsOf([1, 1], hot, true), speedsOf([20, 20], hot)];
    assert.deepEqual(
      [hot, ...ends].map(({ x }) => x.to),
      [30, 30, 3, 50],
    );
  });

  test('the last bar counts the balls beyond the axis, and the legend says so', () => {
    const { x, series } = speedsOf([...Array(99).fill(1), 50]);
    assert.equal(x.to, 16);
    assert.deepEqual(series[0].values, [99, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
    assert.match(series[0].label, /last bar: 14\.4 or more/);
  });

  test('theory gives each bar its share, even when a cold gas is all in the first', () => {
    const [measured, theory] = speedsOf([0.1, 0.1], speedsOf([10, 10])).series;
    assert.deepEqual(theory.values.map(Math.round), measured.values);
    assert.equal(theory.curve, undefined);
  });

  test('speeds are shares of the balls on the table, and the axis holds a light minority', () => {
    const moving = [0, 5, 5.5, 0].map((vx, id) => ({ vx, vy: 0, pocketed: id === 3 }));
    const cloth = columnsOf('speeds', sourceOf(sceneOf({ model: 'cloth' }), [stateAt(0)], moving));
    assert.deepEqual(Object.keys(cloth), ['speed', 'percent']);
    assert.deepEqual(cloth.percent.map(Math.round), [33, 0, 0, 0, 0, 0, 33, 33]);

    const groups = [{ n: 100 }, { n: 900, mass: 25 }];
    const scene = sceneOf({ groups });
    const balls = scene.balls.map(({ mass }) => ({ vx: Math.sqrt(2 / mass), vy: 0 }));
    const mixture = columnsOf('speeds', sourceOf(scene, [stateAt(0, { energy: 1000 })], balls));
    const total = mixture.maxwell_percent.reduce((sum, percent) => sum + percent);
    near(total, 100, 0.02);
    assert.ok(mixture.speed.at(-1) > 2.4 * Math.SQRT2);
  });

  test('each group of an atmosphere lies on its own barometric curve', () => {
    const groups = two.map((group) => ({ ...group, n: 20_000 }));
    const scene = sceneOf({ groups, gravity: 0.25 });
    // The balls are at the quantiles of their distributions, for kT = 1.
    const balls = scene.balls.map(({ mass }, id) => {
      const h = 1 / (mass * 0.25);
      return { y: -h * Math.log1p((((id % 20_000) + 0.5) / 20_000) * Math.expm1(-5 / h)) };
    });
    const states = [stateAt(0, { energy: 40_000 }, { width: 8 })];
    const columns = columnsOf('density', sourceOf(scene, states, balls));
    for (const name of ['light', 'heavy']) {
      const densities = columns[`density_${name}`];
      near(densities.reduce((sum, each) => sum + each) / densities.length, 20_000 / (8 * 5));
      densities.forEach((each, i) => near(each, columns[`barometric_density_${name}`][i], 0.03));
    }
  });

  test('energy gains the potential and the total under gravity', () => {
    const states = [stateAt(0), stateAt(1, { energy: 4, potential: 3 })];
    assert.deepEqual(columnsOf('energy', sourceOf(sceneOf(), states)), {
      t: [0, 1],
      energy: [5, 4],
      potential: [0, 3],
      total_energy: [5, 7],
    });
  });

  test('groups keep their colours unless these are dark or alike', () => {
    const colors = (...given) =>
      namedGroups(sceneOf({ groups: given.map((color) => ({ n: 1, color })) })).map(
        ({ color }) => color,
      );
    assert.deepEqual(colors('#ffe9a8', '#000000'), ['#ffe9a8', '#8c8c8c']);
    assert.deepEqual(colors('#ffe9a8', '#ffe9a8'), PALETTE.slice(0, 2));
    assert.deepEqual(colors('#ffe9a8', undefined), PALETTE.slice(0, 2));
  });

  test("a CSV has every digit, leaves gaps empty, and keeps groups' names as text", () => {
    const csv = (names) => {
      const scene = sceneOf({ groups: names.map((name) => ({ name, n: 1 })), wall_temperature: 2 });
      const states = [stateAt(0.5, { temperatures: [0.1 + 0.2, null] })];
      return toCsv(PLOTS.find(({ name }) => name === 'temperature').data(sourceOf(scene, states)));
    };
    const rest = ',wall_temperature\n0.5,0.30000000000000004,,2\n';
    assert.equal(csv(['hot', '=1+1']), `t,temperature_hot,temperature_=1+1${rest}`);
    assert.equal(csv(['a,"b"', 'c;=1']), `t,temperature_a__b_,temperature_c_=1${rest}`);
    for (const names of [
      ['a\t', 'a;'],
      [undefined, '0'],
    ])
      assert.equal(csv(names), `t,temperature_0,temperature_1${rest}`);
    assert.equal(csv(['é', 'b']), `\ufefft,temperature_é,temperature_b${rest}`);
  });
});
