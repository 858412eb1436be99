import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from '../support/client.js';
import { BUILT, blue, cloth, openViewer, startScreen } from '../support/desktop.js';
import { run, startServer } from '../support/programs.js';

const CENTRED = {
  width: 500,
  height: 300,
  balls: [{ x: 250, y: 150, vx: 0, vy: 0, radius: 40, color: '#0000ff' }],
};
const amber = (r, g, b) => r > 200 && g > 150 && b < 100;

async function serve(t) {
  const server = await startServer(t, ['--paused']);
  const client = await connect(t, server);
  await client.must('load', { scene: CENTRED });
  return { server, client };
}

/** The share of a tile's pixels that differ plainly from those of `whole` at (left, top). */
function mismatch(tile, whole, left, top) {
  const differs = (r, g, b, x, y) =>
    whole.at(left + x, top + y).some((value, i) => Math.abs(value - [r, g, b][i]) > 24);
  return tile.find(differs).count / (tile.width * tile.height);
}

test('four tiles join into the whole table, less what the bezels hide', BUILT, async (t) => {
  const { server } = await serve(t);
  // Two screens of 400 by 250 each way, and gaps of 20.
  const whole = await openViewer(t, server.url, { size: '820x520', args: ['--wall', '1x1'] });
  await whole.shows((picture) => picture.find(blue).count > 5000);
  const picture = whole.picture();
  // The rails and the margin take 7.7% of the height on each side.
  assert.ok(Math.abs(picture.find(blue).width - (80 * 520 * (1 - 2 * 0.077)) / 300) < 3);

  const checkTile = async (index) => {
    const flags = ['--wall', '2x2', '--tile', index + 1, '--bezel', 0.05];
    const [link, args] = index % 2 ? [`?wall=2x2&tile=${index + 1}&bezel=0.05`, []] : ['', flags];
    const tile = await openViewer(t, server.url + link, { size: '400x250', full: true, args });
    const [left, top] = [420 * (index % 2), 270 * Math.floor(index / 2)];
    await tile.shows((part) => mismatch(part, picture, left, top) < 0.001);
  };
  await Promise.all([0, 1, 2, 3].map(checkTile));
});

test('a tile has a test pattern, and no controls', BUILT, async (t) => {
  const { server, client } = await serve(t);
  const tile = await openViewer(t, `${server.url}?wall=2x1&pattern=1`, { size: '400x300' });
  await tile.says(/Paused/);
  await tile.shows((picture) => picture.find(amber).width > 390 && !picture.find(blue).count);
  await tile.press('s', 'p');
  await tile.shows((picture) => picture.find(blue).count > 500);
  assert.equal((await client.must('pause')).tick, 0);
});

test('it zooms and pans, and a drag from a ball shoots it', BUILT, async (t) => {
  const { server, client } = await serve(t);
  const viewer = await openViewer(t, server.url, { size: '800x600' });
  await viewer.shows((picture) => picture.find(blue).count > 3000);
  const { left, top, width } = viewer.picture().find(blue);
  const [x, y] = [left + width / 2, top + width / 2].map(Math.round);
  const showsBall = (zoom, centre) =>
    viewer.shows((picture) => {
      const ball = picture.find(blue);
      const errors = [ball.width - zoom * width, ball.left + ball.width / 2 - centre];
      return errors.every((error) => Math.abs(error) < 5);
    });

  await viewer.type('++');
  await showsBall(2, x);
  await viewer.drag([x - 200, y], [x - 150, y]);
  await showsBall(2, x + 50);
  await viewer.type('0');
  await showsBall(1, x);
  await viewer.wheel([x + 30, y], 4);
  await showsBall(2, x - 30);
  await viewer.type('--');
  await showsBall(1, x);

  // Two radii to the right and one up, in 30 ticks.
  await viewer.drag([x, y], [x + width, y - Math.round(width / 2)]);
  const { balls, dt } = await client.sees('state', (state) => state.balls[0].vx !== 0);
  assert.ok(Math.hypot(balls[0].vx * 30 * dt - 80, balls[0].vy * 30 * dt - 40) < 4);
});

test('it plays the state feed on request', BUILT, async (t) => {
  const { server, client } = await serve(t);
  const viewer = await openViewer(t, server.url, { size: '500x400', args: ['--feed', 'state'] });
  await viewer.shows((picture) => picture.find(cloth).count && picture.find(blue).x > 240);
  await client.must('shoot', { ball: 0, vx: -10, vy: 0 });
  await client.must('advance', { until: 15 });
  await viewer.shows((picture) => picture.find(blue).count && picture.find(blue).x < 200);
});

test('a wall that cannot be is explained', BUILT, async (t) => {
  const cases = [
    [['--wall', '2'], /like 2x2/],
    [['--wall', '0x2'], /columns in --wall/],
    [['--wall', '2x2', '--tile', '5'], /--tile must be .*4/],
    [['--url', 'http://127.0.0.1:1/?wall=2x2&bezel=-1'], /--bezel must be/],
    [['--tile', '2'], /need --wall/],
    [['--feed', 'log'], /motion or state/],
    [['--display', '2'], /no display 2/],
  ];
  const { env } = await startScreen(t, '100x100');
  for (const [args, words] of cases) {
    const { code, stderr } = await run('carom-view', args, { env });
    assert.match(stderr, words);
    assert.notEqual(code, 0);
  }
});
