// Drawing on demand, so that a paused table costs nothing.

/** A frame that takes longer is followed by as long a rest, to leave time for the controls. */
const SLOW_MS = 12;
/**
 * After a start or a late frame, a browser may keep frames queued for as long as more come, and so
 * lag other screens. Leaving one out, after this many prompt ones, lets it catch up.
 */
const STEADY_FRAMES = 12;

/**
 * Returns a function that asks for a frame. Requests made before it is drawn count as one.
 * @param {(now: number) => void} draw
 */
export function createFrameScheduler(draw) {
  let requested = false;
  let idleUntil = 0;
  let onTimeFrames = 0;
  /** @param {number} now */
  const frame = (now) => {
    const start = performance.now();
    if (start < idleUntil || onTimeFrames++ === STEADY_FRAMES) {
      requestAnimationFrame(frame);
      return;
    }
    requested = false;
    draw(now);
    const tookMs = performance.now() - start;
    if (tookMs > SLOW_MS) idleUntil = start + 2 * tookMs;
    if (!requested || start + tookMs > now + SLOW_MS) onTimeFrames = 0;
  };
  return () => {
    if (!requested) requestAnimationFrame(frame);
    requested = true;
  };
}
