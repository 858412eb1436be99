// The gestures that shoot a disk along an arrow, and that put a ball somewhere else.
/** @import { Point } from '../draw/geometry.js' */
/** @import { RenderedFrame } from '../draw/renderer.js' */
/** @import { Gesture, Press, Tool } from './tool.js' */
/** @import { ToolDependencies } from './tools.js' */
import { clamp, toCanvas } from '../draw/geometry.js';
import { paintGhostBall, paintShotArrow } from '../draw/overlays.js';
import { features } from '../experiment/features.js';
import { roundTo } from '../experiment/obstacles.js';
import { boxOf } from './tool.js';

/**
 * A shot travels the length of its arrow in this many ticks, whatever the scene's size and dt. Slow
 * motion slows it like the other balls.
 */
const SHOT_TICKS = 30;

/**
 * @param {ToolDependencies['send']} send
 * @returns {Tool}
 */
export function createShootTool(send) {
  return {
    suits: (scene) => features(scene).disks,
    begin({ frame, ball }) {
      if (ball === null) return undefined;
      return {
        ball,
        origin: { ...frame.picture.balls[ball] },
        paint(ctx, pointer, { ballBuffer, view }) {
          paintShotArrow(ctx, ballBuffer.at(ball), toCanvas(view, pointer), view.pixelRatio);
        },
        finish(pointer, { picture: { scene, state, balls } }) {
          const [x, y] = [pointer.x - balls[ball].x, pointer.y - balls[ball].y];
          if (Math.hypot(x, y) <= scene.balls[ball].radius) return;
          const time = SHOT_TICKS * (scene.normal_dt ?? state.dt);
          send({ cmd: 'shoot', ball, vx: x / time, vy: y / time });
        },
      };
    },
  };
}

/**
 * @param {Press} press
 * @param {ToolDependencies['send']} send
 * @returns {Gesture | undefined}
 */
export function beginPlacing({ frame, ball }, send) {
  if (ball === null) return undefined;
  const { scene, balls } = frame.picture;
  const { radius } = scene.balls[ball];
  /** @type {(value: number, length: number) => number} */
  const keepInside = (value, length) =>
    clamp(roundTo(value, radius / 100), radius, length - radius);
  /** @type {(pointer: Point, frame: RenderedFrame) => Point} */
  const target = ({ x, y }, frame) => {
    const { width, height } = boxOf(frame);
    return { x: keepInside(x, width), y: keepInside(y, height) };
  };
  const { pocketed } = balls[ball];
  /** @param {Point} pointer A ball from the tray stays there unless it is let go over the cloth. */
  const lands = ({ x, y }) =>
    !pocketed || Math.max(-x, -y, x - scene.width, y - scene.height) <= radius;
  return {
    ball,
    // When keys drag a pocketed ball, it starts on the open cloth and not at its pocket.
    origin: pocketed ? { x: scene.width / 4, y: scene.height / 2 } : { ...balls[ball] },
    paint(ctx, pointer, frame) {
      if (!lands(pointer)) return;
      const { ballBuffer, view } = frame;
      const to = toCanvas(view, target(pointer, frame));
      paintGhostBall(ctx, ballBuffer.at(ball), to, view.pixelRatio);
    },
    finish(pointer, frame) {
      if (lands(pointer)) send({ cmd: 'place', ball, ...target(pointer, frame) });
    },
  };
}
