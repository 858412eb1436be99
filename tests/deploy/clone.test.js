// What is committed is enough to build and install, and what is installed needs no sources.
import { rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { assertDoesTheJob, tool } from '../support/installed.js';
import { LONG, ROOT, scratch } from '../support/programs.js';

test('a fresh clone builds, installs, and works once it is deleted', LONG, async (t) => {
  const folder = scratch(t);
  const [cwd, prefix] = [join(folder, 'a clone'), join(folder, 'prefix')];
  await tool('git', ['clone', '--quiet', pathToFileURL(ROOT).href, cwd]);
  const cmake = (args, env) =>
    tool('cmake', args, { cwd, timeout: 1_200_000, env: { ...process.env, ...env } });
  await cmake(['-S', '.', '-B', 'build', '-DBUILD_TESTING=OFF']);
  await cmake(['--build', 'build', '--parallel', String(availableParallelism())]);
  await cmake(['--install', 'build', '--prefix', prefix]);
  await cmake(['--install', 'build', '--component', 'settings'], { DESTDIR: folder });
  rmSync(cwd, { recursive: true });
  await assertDoesTheJob(t, prefix, join(folder, 'etc'));
});
