// Random commands. An order is {command} or raw {text}, with the `refusal` that it must get, if any.
import { deck, pick } from '../random.js';
import { POT, WEDGED } from '../table.js';

export const PACE = { tick_hz: 250, dt: 0.2 };
/** An `advance` may be applied to a later run than it was meant for, and then starts from 0. */
const LATEST_GOAL = 60;

const SCENES = [
  { scene: 'classic' },
  { scene: 'nine-ball' },
  { scene: 'carom' },
  { scene: { n: 20, seed: 'random', restitution: 0.9 } },
  { scene: { radius: 10, periodic: 'y', groups: [{ n: 6 }, { n: 6, mass: 3, temperature: 50 }] } },
  { scene: POT },
  { scene: { ...POT, jitter: 1e-4, restart_after: 0.02 } },
  // Each reader of the log must compute half a million hits to find it stuck.
  ...(process.env.CAROM_LONG ? [{ scene: WEDGED }] : []),
  { file: { name: 'two.csv', text: 'x,y,vx,radius\n100,90,7,20\n300,100,-3,45' } },
];

const BAD = [
  { text: '{"cmd":"pause"' },
  { text: '{"cmd":"step","ticks":1,"ticks":2}' },
  { command: { cmd: 'shot' } },
  { command: { cmd: 'set', n: 3, dt: -1 } },
  { command: { cmd: 'set', dt: 0.4, n: 5, width: 1, height: 1, radius: 2 } },
  { command: { cmd: 'edit', n: 3, radius: 2 } },
  { command: { cmd: 'piston', width: 300, speed: 0 } },
  { command: { cmd: 'reset', seed: 0.5 } },
  { command: { cmd: 'step', ticks: 0 } },
  { command: { cmd: 'advance', until: 'later' } },
  { command: { cmd: 'shoot', ball: 0, vx: 'fast', vy: 0 } },
  { command: { cmd: 'place', ball: 0, x: -50, y: -50 } },
  { command: { cmd: 'load', scene: { balls: [0, 1].map((x) => ({ x: 99 + x, y: 99 })) } } },
  { command: { cmd: 'load', scene: 'snooker' }, refusal: 'not_found' },
  { command: { cmd: 'set', n: 2e6 }, refusal: 'too_large' },
  { command: { cmd: 'rewind', seq: 1e12 }, refusal: 'conflict' },
].map((order) => ({ refusal: 'invalid', ...order }));

/** Each makes a command that suits the table as it was last seen, and so may yet be refused. */
function makers(random) {
  const share = () => random(1000) / 999;
  const nextScene = deck(random, SCENES);
  const ball = (scene) => random(scene.n || 1);
  const speed = (scene) => (share() * scene.width) / (scene.model === 'cloth' ? 1 : 10);
  const aimed = (scene) => ({
    ball: ball(scene),
    aim: random(360),
    speed: speed(scene),
    ...(scene.model === 'cloth' && { follow: share() - 0.5, side: share() - 0.5 }),
  });
  const point = (scene) => [share() * scene.width, share() * scene.height];
  const surroundings = (scene) => [
    { gravity: share() },
    { wall_temperature: 1 + 50 * share() },
    { obstacles: [{ center: point(scene), radius: scene.height / 10 }] },
    { obstacles: [{ from: point(scene), to: point(scene) }] },
  ];
  const load = () => ({ cmd: 'load', ...nextScene(), set: PACE });
  const start = () => ({ cmd: 'start' });
  return [
    load,
    load,
    start,
    start,
    start,
    () => ({ cmd: 'pause' }),
    () => ({ cmd: 'step', ticks: 1 + random(40) }),
    (scene, { t }) => ({ cmd: 'advance', until: Math.min(t + 5 * share(), LATEST_GOAL) }),
    () => ({ cmd: 'advance', until: 'rest' }),
    () => ({ cmd: 'set', dt: 0.05 + share() / 2 }),
    () => ({ cmd: 'set', [pick(random, ['restitution', 'wall_restitution'])]: 1 - share() / 4 }),
    () => ({ cmd: 'set', ...pick(random, [{ n: random(12) }, { tick_hz: 150 + random(200) }]) }),
    (scene) => ({ cmd: 'edit', n: random(scene.n + 5) }),
    () => ({ cmd: 'edit', temperature: 100 * share() }),
    (scene) => ({ cmd: 'edit', ...pick(random, surroundings(scene)) }),
    (scene) => ({
      cmd: 'piston',
      width: (0.7 + share() / 2) * scene.width,
      speed: 1 + speed(scene) / 5,
    }),
    () => ({ cmd: 'reset', seed: pick(random, [undefined, random(1000)]) }),
    (scene) => ({ cmd: 'shoot', ball: ball(scene), vx: speed(scene), vy: 0 - speed(scene) }),
    (scene) => ({ cmd: 'shoot', ...aimed(scene) }),
    (scene) => ({ cmd: 'preview', ...aimed(scene) }),
    (scene) => ({
      cmd: 'place',
      ball: ball(scene),
      x: share() * scene.width,
      y: share() * scene.height,
    }),
    (scene, { seq }) => ({ cmd: 'rewind', seq: 1 + Math.floor(share() * (seq - 1)) }),
    (scene, { seq }) => ({ cmd: 'rewind', seq: Math.max(1, seq - random(20)) }),
    () => ({ cmd: 'sync', hz: 20 + random(200) }),
    () => pick(random, [{ cmd: 'time' }, { cmd: 'tables' }, { cmd: 'auth', token: 'wrong' }]),
  ];
}

/** Gives `next(scene, state)`. One order in five is bad. */
export function orders(random) {
  const [nextMaker, nextBad] = [deck(random, makers(random)), deck(random, BAD)];
  return (scene, state) => (random(5) === 0 ? nextBad() : { command: nextMaker()(scene, state) });
}
