// A server whose date a test can change.
import { execFileSync } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isSanitized, scratch } from './programs.js';

// A sanitizer's library must be the first to load, and so rules out libfaketime.
export const FAKED = { skip: isSanitized() && 'libfaketime cannot be loaded beside a sanitizer' };

/** A date that `set` can change while a server runs with `env`. */
export function fakeDate(t, offset) {
  const path = join(scratch(t), 'offset');
  const set = (offset) => {
    writeFileSync(`${path}.new`, offset);
    renameSync(`${path}.new`, path);
  };
  set(offset);
  const library = execFileSync('faketime', ['-m', '-f', '+0', 'printenv', 'LD_PRELOAD']);
  const env = {
    LD_PRELOAD: String(library).trim(),
    FAKETIME_TIMESTAMP_FILE: path,
    FAKETIME_NO_CACHE: '1',
    FAKETIME_FORCE_MONOTONIC_FIX: '0',
    DONT_FAKE_MONOTONIC: '1',
  };
  return { set, env };
}
