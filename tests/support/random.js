// Seeded draws.

/** Gives `random(bound)`, which draws a whole number below the bound. */
export function seeded(seed) {
  return (bound) => (seed = (seed * 48271) % 0x7fffffff) % bound;
}

/** Gives a function that draws from 0 up to 1. Any 32 bits will do as its seed. */
export function fractions(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** As `seeded`, but for seeds and bounds of a full 32 bits. */
export function dice(seed) {
  const draw = fractions(seed);
  return (bound) => Math.floor(draw() * bound);
}

export function pick(random, items) {
  return items[random(items.length)];
}

/** Gives a function that deals `items` in a random order, and all of them before any again. */
export function deck(random, items) {
  const left = [];
  return () => {
    if (left.length === 0) left.push(...items);
    return left.splice(random(left.length), 1)[0];
  };
}
