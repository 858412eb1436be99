// Scenes with everything that an experiment adds to the picture, and what both viewers must show.
import { until } from './wait.js';

const isBlue = (r, g, b) => b > 90 && b > r + 60 && b > g + 60 && r < 120 && g < 120;
const isMagenta = (r, g, b) => r > g + 70 && b > g + 70;
const COLORS = {
  red: (r, g, b) => r > 120 && g < 0.3 * r && b < 0.3 * r,
  felt: (r, g, b) => r < 42 && g > 70 && g > 1.3 * b,
  brass: (r, g, b) => r > 200 && g > 170 && b > 100 && b < 145,
  'faint brass': (r, g, b) => r > 55 && r < 100 && g > 115 && b < 110,
  copper: (r, g, b) => r > 220 && g > 105 && g < 140 && b < 80,
  seam: (r, g, b) => r > 120 && r < 160 && g > 190 && b > 230,
  steel: (r, g, b) => r > 140 && b > r && b < r + 25 && g > r,
  dark: (r, g, b) => r + g + b < 110 && g >= r && g < r + 16,
};

/** These two balls show where the table is on the screen. */
const MARKERS = [
  { x: 10, y: 6, color: '#0000ff' },
  { x: 50, y: 6, color: '#ff00ff' },
];
const BOX = { width: 100, height: 50, radius: 3 };

/** Each has a scene, the commands that follow it, and probes of the form [colour, x, y]. */
export const PICTURES = {
  obstacles: {
    scene: {
      ...BOX,
      balls: [...MARKERS, { x: 1, y: 20, radius: 5, color: '#ff0000' }],
      periodic: 'x',
      wall_temperature: 1,
      obstacles: [
        { from: [20, 20], to: [30, 40] },
        { from: [35, 20], to: [35, 40], open: true },
        { center: [45, 30], radius: 0.5 },
        { center: [70, 25], radius: 10, angles: [300, 60] },
        { center: [99.5, 40], radius: 3 },
      ],
    },
    commands: [],
    probes: [
      ['brass', 25, 30],
      ['faint brass', 35, 30],
      ['brass', 45, 30],
      ['brass', 80, 25],
      ['brass', 75.7, 33.2],
      ['felt', 60, 25],
      ['felt', 70, 35],
      ['brass', 2.2, 40],
      ['red', 4.8, 20],
      ['red', 97.2, 20],
      ['dark', -2.5, 20],
      ['dark', 102.5, 20],
      ['seam', -0.2, 9.4],
      ['seam', 100.2, 9.4],
      ['copper', 30, -0.5],
      ['copper', 30, 50.5],
    ],
  },
  corner: {
    scene: {
      ...BOX,
      balls: [...MARKERS, { x: 99.5, y: 49.5, radius: 5, color: '#ff0000' }],
      periodic: 'xy',
    },
    commands: [],
    probes: [
      ['red', 2.5, 2.5],
      ['red', 99, 3.5],
      ['red', 2.5, 47],
      ['red', 96, 48],
      ['dark', 30, 52],
      ['dark', 98, -2],
    ],
  },
  piston: {
    scene: { ...BOX, balls: MARKERS, obstacles: [{ center: [30, 30], radius: 1 }], dt: 1 },
    commands: [
      ['piston', { width: 60, speed: 10 }],
      ['advance', { until: 3 }],
    ],
    probes: [
      ['felt', 68, 40],
      ['steel', 70.5, 40],
      ['dark', 85, 40],
      ['steel', 85, 25.5],
    ],
  },
};

/**
 * Returns a function that gives the pixel at a point of the table, or undefined if the markers are
 * not on the screen. `screen` has a `width`, a `height`, and `at(x, y)` for a pixel's colour.
 */
function locateTable(screen) {
  const [blue, magenta] = [isBlue, isMagenta].map((test) => {
    const box = { left: Infinity, right: -1, top: Infinity, bottom: -1 };
    for (let y = 0; y < screen.height; y++) {
      for (let x = 0; x < screen.width; x++) {
        if (!test(...screen.at(x, y))) continue;
        [box.left, box.right] = [Math.min(box.left, x), Math.max(box.right, x)];
        [box.top, box.bottom] = [Math.min(box.top, y), y];
      }
    }
    return { x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 };
  });
  const scale = (magenta.x - blue.x) / (MARKERS[1].x - MARKERS[0].x);
  if (!Number.isFinite(scale)) return undefined;
  return (x, y) =>
    [blue.x + (x - MARKERS[0].x) * scale, blue.y - (y - MARKERS[0].y) * scale].map(Math.round);
}

/** Returns the probes whose colour is not within two pixels of their place. */
function failedProbes(screen, probes) {
  const pixel = locateTable(screen);
  if (!pixel) return probes;
  const near = [0, -1, 1, -2, 2];
  return probes.filter(([color, ...point]) => {
    const [x, y] = pixel(...point);
    return !near.some((dx) => near.some((dy) => COLORS[color](...screen.at(x + dx, y + dy))));
  });
}

/** Waits until the screen that `capture` gives passes every probe. */
export async function showsProbes(capture, probes) {
  let failed;
  const passes = async () => (failed = failedProbes(await capture(), probes)).length === 0;
  await until(passes, 'the picture').catch((cause) => {
    throw new Error(`the picture lacks ${JSON.stringify(failed)}`, { cause });
  });
}
