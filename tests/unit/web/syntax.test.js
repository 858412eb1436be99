// Holds the page's sources to what Safari 15.0 can parse, where esbuild does not convert it.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../../support/programs.js';

const PAGE = join(ROOT, 'clients', 'web');

/** For each kind of file: what is wrong, a pattern that finds it, and an example. */
const FAULTS = {
  '.js': [
    ['userSelect with no webkitUserSelect', /\.userSelect(?![^;]*webkit)/, "a.userSelect = '';"],
    ['a lookbehind', /\(\?<[=!]/, '/(?<=a)b/'],
    ['a selector that throws', /(?<!:is\([^()]*):(has\(|focus-visible|modal)/, "':focus-visible'"],
  ],
  '.css': [
    ['a newer selector', /:(has\(|modal|user-invalid|popover-open)/, 'a:has(b) {}'],
    ['a newer rule', /@(container|layer|property|scope|starting-style)/, '@layer a;'],
    ['a newer function', /\b(color-mix|oklch|oklab|light-dark|round)\(/, 'color: oklch(0 0 0);'],
    ['a newer value', /\bsubgrid|overflow(-[xy])?: clip|\dcq[whib]\b/, 'width: 5cqw;'],
    ['a nested rule', /^\s+&/m, 'a {\n  &:hover {}\n}'],
    ['a range in a media query', /@media[^{]*[<>]/, '@media (width < 5px) {}'],
    [
      'a newer viewport unit with no fallback before it',
      /^ *([\w-]+): (?<!\1: [^;]*;\s*\1: )[^;]*\d[dsl]v[hw]/m,
      'height: 100dvh;',
    ],
    [
      'user-select with no -webkit- before it',
      /(?<!-webkit-(user-select: \w+;\s*)?)user-select/,
      'user-select: none;',
    ],
    [
      ':focus-visible, which voids the other selectors of its list',
      /:focus-visible[^{)]*,|,[^{}(;]*:focus-visible/,
      'a:hover,\na:focus-visible {}',
    ],
  ],
};

test('the page uses no syntax that Safari 15 lacks', () => {
  const found = [];
  for (const [ending, faults] of Object.entries(FAULTS)) {
    const files = readdirSync(PAGE, { recursive: true }).filter((file) => file.endsWith(ending));
    for (const [fault, pattern, example] of faults) {
      assert.match(example, pattern);
      for (const file of files) {
        const code = readFileSync(join(PAGE, file), 'utf8').replace(/\/\*[^]*?\*\//g, '');
        if (pattern.test(code)) found.push(`${file} has ${fault}`);
      }
    }
  }
  assert.deepEqual(found, []);
});
