import assert from 'node:assert/strict';
import { test } from 'node:test';
import { linkToView, readView } from '../../../clients/web/ui/view-query.js';

test('a link that is read and written again is the same', () => {
  for (const query of [
    '?table=b&show=plots&plots=speeds,pressure&log=none&fit=1',
    '?wall=2x2&tile=3&trails=1&arrows=1&color=speed&follow=0&zoom=2.5',
    '?log=energy,density&zoom=4&center=0.5,120&embed=1',
  ]) {
    const { view, problems } = readView(query);
    assert.deepEqual(problems, []);
    assert.equal(linkToView(`http://host/path/${query}`, view), `http://host/path/${query}`);
  }
});

test('a link holds no token, and nothing that is as usual', () => {
  const view = { show: 'table', trails: false, selected: 3, following: false, zoom: 1 };
  assert.equal(linkToView('http://host/?trails=1&follow=3#token=secret', view), 'http://host/');
});

test('each value that is not understood is named, and the rest apply', () => {
  const bad = {
    show: ['plot', ''],
    plots: ['speed', 'speeds,', ''],
    log: ['speeds', '1'],
    fit: ['2'],
    trails: ['true', ''],
    color: ['red'],
    follow: ['-1', '1.5', ''],
    zoom: ['0.5', '501', 'x', ''],
    center: ['1', '1,', '1,2,3', 'Infinity,0'],
    embed: ['yes'],
  };
  for (const [name, texts] of Object.entries(bad))
    for (const text of texts) {
      const { view, problems } = readView(`?arrows=1&${name}=${text}`);
      assert.deepEqual(view, { arrows: true });
      assert.equal(problems.length, 1);
      assert.ok(
        problems[0].startsWith(`${name} must be `) && problems[0].endsWith(`got "${text}"`),
      );
    }
});
