// libcarom as it is installed, used by the manual's example from a folder of its own.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { tool } from '../support/installed.js';
import { codeBlocks } from '../support/manual.js';
import { BIN, scratch } from '../support/programs.js';

const [EXAMPLE] = codeBlocks('docs/library.md', 'c');
const COMMANDS = codeBlocks('docs/library.md', 'sh').find((block) => block.startsWith('cc '));
const CMAKE_LISTS = `cmake_minimum_required(VERSION 3.18)
project(example C)
find_package(carom 0.1 REQUIRED)
add_executable(shared example.c)
target_link_libraries(shared carom::carom)
add_executable(static example.c)
target_link_libraries(static carom::static)
`;

test('the installed library', async (t) => {
  const prefix = scratch(t);
  const cwd = scratch(t, { 'example.c': EXAMPLE, 'CMakeLists.txt': CMAKE_LISTS });
  await tool('cmake', ['--install', join(BIN, '..'), '--prefix', prefix, '--component', 'library']);
  const env = {
    PATH: `${BIN}:${process.env.PATH}`,
    PKG_CONFIG_PATH: `${prefix}/lib/pkgconfig`,
    LD_LIBRARY_PATH: `${prefix}/lib`,
  };
  const shell = async (script) => (await tool('sh', ['-ec', script], { cwd, env })).stdout;
  const [summary, hash, hashOfRun] = (await shell(COMMANDS)).split('\n');
  const expected = `${summary}\n${hash}\n`;

  await t.test("gives the manual's example the same hash as carom run", () => {
    assert.match(summary, /^ball 0 was in [1-9]\d* of \d+ collisions$/);
    assert.match(hash, /^[0-9a-f]{16}$/);
    assert.equal(hash, hashOfRun);
  });

  await t.test('has a header that is strict C99 and C++11', async () => {
    for (const compiler of ['gcc -std=c99', 'g++ -x c++ -std=c++11']) {
      const flags = '-Wall -Wextra -pedantic -Werror $(pkg-config --cflags --libs carom)';
      assert.equal(await shell(`${compiler} example.c -o strict ${flags}; ./strict`), expected);
    }
  });

  await t.test('is found by CMake, shared and static', async () => {
    await shell(`cmake -S . -B build -DCMAKE_PREFIX_PATH=${prefix}; cmake --build build`);
    assert.equal(await shell('build/shared'), expected);
    assert.equal(await shell('build/static'), expected);
    assert.match(await shell('objdump -p build/shared'), /NEEDED +libcarom\.so\.1\n/);
    assert.doesNotMatch(await shell('objdump -p build/static'), /NEEDED +libcarom/);
  });

  await t.test("exports the header's functions and nothing else", async () => {
    const header = readFileSync(join(prefix, 'include/carom.h'), 'utf8');
    const declared = [...header.matchAll(/^\w.*?\b(carom_\w+)\(/gm)].map((match) => match[1]);
    for (const [flag, file] of [
      ['-D', 'libcarom.so'],
      ['-g', 'libcarom.a'],
    ]) {
      const listed = await shell(`nm ${flag} --defined-only ${prefix}/lib/${file}`);
      const names = [...listed.matchAll(/^\w+ \w (\S+)$/gm)].map((match) => match[1]);
      assert.deepEqual(names.sort(), declared.sort(), file);
    }
  });
});
