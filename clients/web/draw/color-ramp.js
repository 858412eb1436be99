// The colour ramp for colouring balls by speed. Its lightness rises steadily, so people with any
// kind of colour vision can read it.

/** The colour stops, which are evenly spaced from speed 0 to `rampMaxSpeed`. */
export const SPEED_RAMP = ['#5f7dff', '#b67cf5', '#f78bb5', '#ffbd6b', '#fff7ae'];

/**
 * Returns the speed at the top of the ramp. This is twice the root-mean-square speed, which 98% of
 * the balls in a gas stay below. It is rounded up so that the legend does not flicker.
 * @param {{vx: number, vy: number}[]} balls
 */
export function rampMaxSpeed(balls) {
  let sum = 0;
  for (const { vx, vy } of balls) sum += vx * vx + vy * vy;
  const speed = 2 * Math.sqrt(sum / balls.length);
  if (!(speed > 0)) return 1;
  const decade = 10 ** Math.floor(Math.log10(speed));
  const round = [1, 1.5, 2, 3, 5, 7].find((step) => step * decade >= speed) ?? 10;
  return Number((round * decade).toPrecision(2));
}

/**
 * Returns `length` evenly spaced colours of the ramp, each as 0xrrggbb.
 * @param {number} length
 */
export function sampleRamp(length) {
  const stops = SPEED_RAMP.map((color) => parseInt(color.slice(1), 16));
  return Array.from({ length }, (_, step) => {
    const position = (step / (length - 1)) * (stops.length - 1);
    const stop = Math.min(Math.floor(position), stops.length - 2);
    return [16, 8, 0].reduce((color, shift) => {
      const [from, to] = [(stops[stop] >> shift) & 255, (stops[stop + 1] >> shift) & 255];
      return color | (Math.round(from + (to - from) * (position - stop)) << shift);
    }, 0);
  });
}
