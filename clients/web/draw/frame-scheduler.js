// Schedules animation frames only on request, so that a paused table uses no CPU time.

/**
 * After a frame that takes longer than this, drawing waits for as long as that frame took. This
 * leaves time to handle input.
 */
const SLOW_MS = 12;
/**
 * When an animation starts or a frame is late, a browser may build up a queue of frames that never
 * drains, so that this screen lags behind others. Skipping one frame, after this many on-time
 * frames in a row, drains the queue.
 */
const STEADY_FRAMES = 12;

/**
 * Returns a function that requests a call of `draw`. All the requests made before the frame is
 * drawn count as one.
 * @param {(now: number) => void} draw
 */
export function createFrameScheduler(draw) {
  let requested = false;
  let idleUntil = 0;
  let onTimeFrames = 0;
  /** @param {number} now */
  const frame = (now) => {
    const start = performance.now();
    const idle = start < idleUntil;
    const skip = idle || onTimeFrames === STEADY_FRAMES;
    if (!idle) onTimeFrames++;
    if (skip) {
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
