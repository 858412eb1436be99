// Where a page that is not zoomed draws the points of its table.
import { fitTable, toCanvas, toTable } from '../../clients/web/draw/geometry.js';
import { fitTile, parseWall } from '../../clients/web/wall/tiles.js';

/** Gives the functions that convert a point of the table to the canvas and the window, and back. */
export async function layoutOf(page, scene) {
  const { x, y, width, height } = await page.locator('#stage').boundingBox();
  const wall = parseWall(new URL(page.url()).search);
  const canvas = { width, height, pixelRatio: 1 };
  const view = wall ? fitTile(wall, scene, canvas) : fitTable(scene, canvas);
  const onCanvas = (point) => toCanvas(view, point);
  return {
    onCanvas,
    onTable: (point) => toTable(view, { x: point.x - x, y: point.y - y }),
    inWindow: (point) => ({ x: x + onCanvas(point).x, y: y + onCanvas(point).y }),
  };
}
