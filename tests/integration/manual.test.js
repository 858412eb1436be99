// The links of the README and the manual.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { PAGES, readPage } from '../support/manual.js';
import { ROOT } from '../support/programs.js';

const prose = (page) => readPage(page).replace(/^```.*?^```/gms, '');

/** A page's links within the project: each a path from the root, and perhaps an anchor. */
function links(page) {
  return [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(
    ([, path, anchor]) => ({ path: path ? join(dirname(page), path) : page, anchor }),
  );
}

function anchors(page) {
  return [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link leads to a file, and to a heading that it has', () => {
  const isBroken = ({ path, anchor }) =>
    !existsSync(join(ROOT, path)) || (anchor && !anchors(path).includes(anchor));
  for (const page of PAGES) assert.deepEqual(links(page).filter(isBroken), [], page);
});

test('the README reaches every page', () => {
  const reached = ['README.md', ...links('README.md').map((link) => link.path)];
  assert.deepEqual(
    PAGES.filter((page) => !reached.includes(page)),
    [],
  );
});
