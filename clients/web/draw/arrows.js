// Velocity arrows. Each starts at its ball's rim, and its length is in proportion to the speed.
/** @import { Picture } from '../feed/playback.js' */
/** @import { Context2D } from './canvas.js' */
/** @import { View } from './geometry.js' */
import { arrowTime, toCanvas } from './geometry.js';

/** More arrows than this would only hide the table, so a crowd gets an even sample. */
const MAX_ARROWS = 2000;

/**
 * @param {Context2D} ctx
 * @param {View} view
 * @param {Picture} picture
 */
export function paintVelocityArrows(ctx, view, { scene, balls }) {
  const { width, height } = ctx.canvas;
  const visible = balls.filter((ball) => {
    const { x, y } = toCanvas(view, ball);
    return x > -width / 4 && x < 1.25 * width && y > -height / 4 && y < 1.25 * height;
  });
  // A power of two, so that the sample does not change with each ball that comes into sight.
  const stride = 2 ** Math.ceil(Math.log2(Math.max(1, visible.length / MAX_ARROWS)));
  const sampled = visible.filter(({ id }) => id % stride === 0);
  const pixelsPerSpeed = arrowTime(scene, balls) * view.scale * Math.sqrt(stride);
  const lineWidth = (balls.length > 100 ? 1 : 2) * view.pixelRatio;
  ctx.strokeStyle = '#fff6dc';
  ctx.lineWidth = lineWidth;
  ctx.lineCap = ctx.lineJoin = 'round';
  for (const { id, x, y, vx, vy } of sampled) {
    const speed = Math.hypot(vx, vy);
    const length = speed * pixelsPerSpeed;
    if (length < 1) continue;
    const [cos, sin] = [vx / speed, -vy / speed];
    const rim = scene.balls[id].radius * view.scale;
    const head = Math.min(length / 2, 4.5 * lineWidth);
    ctx.setTransform(cos, sin, -sin, cos, view.left + x * view.scale, view.bottom - y * view.scale);
    ctx.beginPath();
    ctx.moveTo(rim, 0);
    ctx.lineTo(rim + length, 0);
    ctx.moveTo(rim + length - head, -head * 0.55);
    ctx.lineTo(rim + length, 0);
    ctx.lineTo(rim + length - head, head * 0.55);
    ctx.stroke();
  }
  ctx.resetTransform();
}
