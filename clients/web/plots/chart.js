// Draws a small chart with two axes, in an SVG element whose viewBox is 320 by 132.
import { formatShort, roundUp } from './axis.js';

const [LEFT, RIGHT, TOP, BOTTOM] = [48, 314, 8, 112];

/**
 * @typedef {object} Plot Points are [x, y]. The y axis starts at 0.
 * @property {number} from
 * @property {number} to
 * @property {string} xLabel The label of the x axis.
 * @property {number[][]} [line]
 * @property {number[][]} [theory] Drawn dashed.
 * @property {number[]} [bars] The heights of equally wide bars that span `from` to `to`.
 */

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
function svgElement(name, attributes, text = '') {
  const node = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, String(value));
  node.textContent = text;
  return node;
}

/**
 * @param {Plot} plot
 * @param {number} top
 */
function axes({ from, to, xLabel }, top) {
  const middle = (TOP + BOTTOM) / 2;
  // Late in a long run the two ends differ only in their last digits, so more digits are shown.
  const digits = Math.min(12, 3 + Math.max(0, Math.ceil(Math.log10(to / (to - from)))));
  /** @type {(x: number, y: number, anchor: string, text: string) => Element} */
  const label = (x, y, anchor, text) => svgElement('text', { x, y, 'text-anchor': anchor }, text);
  return [
    svgElement('path', { class: 'grid', d: `M${LEFT} ${TOP}H${RIGHT}M${LEFT} ${middle}H${RIGHT}` }),
    svgElement('path', { class: 'axis', d: `M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}` }),
    label(LEFT - 5, TOP + 4, 'end', formatShort(top)),
    label(LEFT - 5, middle + 4, 'end', formatShort(top / 2)),
    label(LEFT - 5, BOTTOM + 2, 'end', '0'),
    label(LEFT, BOTTOM + 15, 'start', formatShort(from, digits)),
    label((LEFT + RIGHT) / 2, BOTTOM + 15, 'middle', xLabel),
    label(RIGHT, BOTTOM + 15, 'end', formatShort(to, digits)),
  ];
}

/**
 * @param {Element} svg
 * @param {Plot} plot
 */
export function drawChart(svg, plot) {
  const { from, to, line = [], theory = [], bars = [] } = plot;
  const top = roundUp(1.05 * Math.max(...bars, ...[...line, ...theory].map(([, y]) => y)));
  const xOf = (/** @type {number} */ x) => LEFT + ((x - from) / (to - from)) * (RIGHT - LEFT);
  const yOf = (/** @type {number} */ y) => BOTTOM - (y / top) * (BOTTOM - TOP);
  const polyline = (/** @type {number[][]} */ points) =>
    points.map(([x, y], i) => `${i ? 'L' : 'M'}${xOf(x)} ${yOf(y)}${i ? '' : 'h0'}`).join('');
  const width = (RIGHT - LEFT) / bars.length;
  const columns = bars.map(
    (y, i) => `M${LEFT + i * width + 0.5} ${BOTTOM}V${yOf(y)}h${width - 1}V${BOTTOM}z`,
  );
  svg.replaceChildren(
    ...axes(plot, top),
    svgElement('path', { class: 'bars', d: columns.join('') }),
    svgElement('path', { class: 'line', d: polyline(line) }),
    svgElement('path', { class: 'theory', d: polyline(theory) }),
  );
}
