// Seeded draws, from a Lehmer generator.

/** Gives `random(bound)`, which draws a whole number below the bound. */
export function seeded(seed) {
  return (bound) => (seed = (seed * 48271) % 0x7fffffff) % bound;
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
