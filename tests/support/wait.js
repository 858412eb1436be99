// Waiting on a condition, with a deadline that only a failing test meets.
import { setTimeout as pause } from 'node:timers/promises';

export const DEADLINE_MS = 30_000;

/** Polls `condition` and returns its first truthy value. */
export async function until(condition, what = String(condition), deadlineMs = DEADLINE_MS) {
  const end = performance.now() + deadlineMs;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (performance.now() > end) throw new Error(`gave up waiting for ${what}`);
    await pause(5);
  }
}
