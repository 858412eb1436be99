import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fitTile, parseWall, tileLayout } from '../../../clients/web/wall/tiles.js';

test('an address names a wall, or none', () => {
  assert.equal(parseWall('?table=a'), undefined);
  assert.deepEqual(parseWall('?wall=3x2'), {
    columns: 3,
    rows: 2,
    tile: 1,
    bezel: 0,
    pattern: false,
  });
  const { tile, bezel, pattern } = parseWall('?wall=3x2&tile=6&bezel=.05&pattern=1');
  assert.deepEqual([tile, bezel, pattern], [6, 0.05, true]);
});

test('a bad parameter is named, with what it should be', () => {
  for (const [query, message] of [
    ...['', '2', '0x2', '2x2x2', '17x1', '1.5x2'].map((w) => [`wall=${w}`, /^wall must be COL/]),
    ...['', '0', '5', '1.5', 'x'].map((t) => [`wall=2x2&tile=${t}`, /^tile must be from 1 to 4/]),
    ...['', '-1', '2', 'NaN', '5px'].map((b) => [`wall=2x2&bezel=${b}`, /^bezel must be/]),
    ['wall=2x2&pattern=yes', /^pattern must be 0 or 1, got "yes"/],
    ['tile=2', /^tile needs a wall/],
  ])
    assert.throws(() => parseWall(query), { name: 'RangeError', message }, query);
});

test('tiles count in reading order, with the same gap both ways', () => {
  const place = (tile) =>
    tileLayout({ columns: 3, rows: 2, tile, bezel: 0.1 }, { width: 100, height: 50 });
  assert.deepEqual(place(3), { width: 320, height: 110, x: 220, y: 0 });
  assert.deepEqual(place(4), { width: 320, height: 110, x: 0, y: 60 });
});

test('screens of one shape show the same part at any resolution', () => {
  const wall = parseWall('wall=2x2&tile=4&bezel=0.03');
  const view = (k) =>
    fitTile(wall, { width: 5, height: 4 }, { width: 1920 * k, height: 1080 * k, pixelRatio: 1 });
  for (const key of ['scale', 'left', 'bottom', 'rail'])
    assert.equal(view(2)[key], 2 * view(1)[key], key);
});
