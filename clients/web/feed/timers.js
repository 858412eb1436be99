// Real time, for the parts that take their clock from outside so that tests can supply another.

/**
 * @typedef {object} Timers
 * @property {() => number} now In milliseconds, and steady whatever the wall clock does.
 * @property {(ms: number, action: () => void) => () => void} after Returns a way to cancel.
 */

/** @type {Timers} */
export const TIMERS = {
  now: () => performance.now(),
  after(ms, action) {
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
};
