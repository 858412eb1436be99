// Which controls of an experiment suit a scene.
/** @import { Obstacle, Scene } from '../feed/messages.js' */
import { joinedSides } from '../feed/messages.js';
import { distanceToObstacle } from './obstacles.js';

/**
 * Returns whether an obstacle is closed, and meets the right wall at a slant. The piston would only
 * wedge balls against it, as at the end of a stadium or in the hopper of a Galton board.
 * @param {Obstacle} obstacle
 * @param {Scene} scene
 */
function blocksPiston(obstacle, { width }) {
  if (obstacle.open) return false;
  if ('from' in obstacle) {
    const { from, to } = obstacle;
    return Math.max(from[0], to[0]) >= width && from[0] !== to[0] && from[1] !== to[1];
  }
  const { center, radius } = obstacle;
  const rightmost = { x: center[0] + radius, y: center[1] };
  return rightmost.x >= width && distanceToObstacle(rightmost, obstacle) <= 1e-9 * radius;
}

/**
 * Returns which parts of an experiment a scene can have.
 * @param {Scene} scene
 */
export function features(scene) {
  const disks = scene.model !== 'cloth';
  const joined = joinedSides(scene);
  return {
    disks,
    piston: disks && !joined.x && !scene.obstacles?.some((each) => blocksPiston(each, scene)),
    gravity: disks && !joined.y,
    thermalWalls: disks && !(joined.x && joined.y),
  };
}
