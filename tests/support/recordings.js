// Recordings for tests to work on.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { must } from './api.js';
import { jsonLines } from './programs.js';
import { until } from './wait.js';

/** A recording's text. */
export function textOf(path) {
  if (!path.endsWith('.zst')) return readFileSync(path, 'utf8');
  return execFileSync('zstd', ['-dcq', path], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    stdio: 'pipe',
  });
}

export const statesOf = (lines) => lines.filter((line) => line.type === 'state');

export function seqsIn(...paths) {
  return statesOf(paths.flatMap((path) => jsonLines(textOf(path)))).map((state) => state.seq);
}

/** The whole numbers from `first` to `last` that `every` divides. */
export function span(first, last, every = 1) {
  return Array.from({ length: last - first + 1 }, (_, i) => first + i).filter(
    (n) => n % every === 0,
  );
}

/** Waits until a file that `recorder` is writing has the state of `seq`. */
export function reaches(recorder, path, seq) {
  const holds = () => {
    assert.ok(!recorder.ended, recorder.stderr);
    try {
      return existsSync(path) && textOf(path).includes(`{"type":"state","seq":${seq},`);
    } catch {
      return false; // Caught in the middle of a frame, or of a rotation.
    }
  };
  return until(holds, `seq ${seq} in ${path}`);
}

/** Records up to `seq`, which must be the last, and gives what the recorder said. */
export async function recordTo(t, cli, path, seq, ...flags) {
  const recorder = cli.start(t, 'record', path, ...flags);
  await reaches(recorder, path, seq);
  const { code, stderr } = await recorder.stop();
  assert.equal(code, 0, stderr);
  return stderr;
}

/** Gives a paused table a history with every kind of line, and returns its last seq. */
export async function makeHistory(server) {
  await must(server, 'step', { ticks: 12 });
  await must(server, 'shoot', { ball: 1, vx: 0.1 + 0.2, vy: -3.5 });
  await must(server, 'advance', { until: 6.123456789012345 });
  await must(server, 'set', { restitution: 0.9 });
  await must(server, 'step', { ticks: 9 });
  await must(server, 'reset', { seed: 7 });
  return (await must(server, 'step', { ticks: 20 })).seq;
}
