// Holds the sources to the tables of layers in docs/architecture.md. All of `common` is on one include
// path, and so is all of `server`, so the compiler would let a dependency point either way.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../support/programs.js';

const PARTS = ['common', 'server', 'clients'];
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const partOf = (path) => path.split('/')[0];

/** The folders that begin the rows of the table under `heading`, in order. */
function listedUnder(heading) {
  const section = read('docs/architecture.md').split(`# ${heading}\n`)[1].split('\n#')[0];
  return [...section.matchAll(/^\| `([a-z/]+)` \|/gm)].map((match) => match[1]);
}

function filesUnder(folder) {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(path) : [path];
  });
}

/** Each of `files` is in one of `layers`, and what `uses` gives for it is in no later one. */
function assertLayered(layers, files, uses) {
  assert.deepEqual(new Set(files.map(dirname)), new Set(layers));
  const rank = (path) => layers.indexOf(dirname(path));
  const backward = files.flatMap((file) =>
    uses(file)
      .filter((used) => rank(used) > rank(file) || !['common', partOf(file)].includes(partOf(used)))
      .map((used) => `${file} uses ${used}`),
  );
  assert.deepEqual(backward, []);
}

function included(file) {
  return [...read(file).matchAll(/^#include "(.+)"/gm)].map(([, name]) => {
    const places = [dirname(file), '.', 'common', 'clients'].map((folder) => join(folder, name));
    return places.find((path) => existsSync(join(ROOT, path))) ?? assert.fail(`no ${name}`);
  });
}

function imported(file) {
  return [...read(file).matchAll(/ from '(\..+)';$/gm)].map(([, name]) =>
    join(dirname(file), name),
  );
}

test('C sources include only from their own layer and earlier ones', () => {
  const files = PARTS.flatMap(filesUnder).filter((path) => /\.[ch]$/.test(path));
  assertLayered(listedUnder('Layers'), files, included);
});

test('no C modules include each other, directly or through others', () => {
  const moduleOf = (path) => path.slice(0, -2);
  const uses = new Map();
  for (const file of PARTS.flatMap(filesUnder).filter((path) => /\.[ch]$/.test(path))) {
    // A module's internal header counts as part of that module.
    const [module, ...used] = [file, ...included(file)].map((path) =>
      moduleOf(path).replace(/_internal$/, ''),
    );
    uses.set(module, [...(uses.get(module) ?? []), ...used.filter((other) => other !== module)]);
  }
  const cleared = new Set();
  const visit = (module, path) => {
    assert.ok(!path.includes(module), [...path, module].join(' uses '));
    if (cleared.has(module)) return;
    for (const used of uses.get(module)) visit(used, [...path, module]);
    cleared.add(module);
  };
  for (const module of uses.keys()) visit(module, []);
});

test("the page's modules import only from their own folder and earlier ones", () => {
  const files = filesUnder('clients/web').filter((path) => path.endsWith('.js'));
  assertLayered(listedUnder('The page'), files, imported);
});
