// Draws a plot's data in an SVG element of any size. The type and the marks grow with the size.
/** @import { Axis, PlotData, Series } from './series.js' */
import { observeSize } from '../draw/canvas.js';
import { steadyEnd, ticks } from './axis.js';

/** The size of a chart in the panel, at which its type has its smallest size. All are in pixels. */
const SMALL = { width: 320, height: 160, fontSize: 12 };
/** The width of a digit, in ems. It is on the wide side, to suit any font. */
const DIGIT_WIDTH = 0.64;
const CURVE_POINTS = 160;

/**
 * Places the axes and their ticks. Lengths are in pixels, and `em` is the size of the type.
 * @param {{width: number, height: number}} size
 * @param {Axis} x
 * @param {Axis} y
 */
export function layOut({ width, height }, x, y) {
  const scale = Math.max(1, Math.min(width / SMALL.width, height / SMALL.height));
  const em = (SMALL.fontSize * (1 + scale)) / 2;
  /** @param {{label: string}[]} some */
  const widest = (some) => Math.max(0, ...some.map(({ label }) => label.length)) * DIGIT_WIDTH * em;

  const [top, bottom] = [0.7 * em, height - 2.8 * em];
  const yTicks = ticks(y, Math.max(2, (bottom - top) / (1.7 * em)));
  // Room for four digits keeps the charts in line with each other, and still as their ranges change.
  const left = 2.3 * em + Math.max(widest(yTicks), 4 * DIGIT_WIDTH * em);
  const labelWidth = widest(ticks(x, 10));
  const right = width - Math.max(labelWidth / 2, 1.3 * em);
  const xTicks = ticks(x, Math.min(10, Math.max(1, (right - left) / (labelWidth + em))));
  const [xOf, yOf] = [linearScale(x, left, right), linearScale(y, bottom, top)];
  return { em, left, right, top, bottom, xTicks, yTicks, xOf, yOf };
}

/** @typedef {ReturnType<typeof layOut>} Layout */

/**
 * Returns the function that gives a value's place on an axis which runs from `start` to `end`.
 * @type {(axis: Axis, start: number, end: number) => (value: number) => number}
 */
const linearScale =
  ({ from, to }, start, end) =>
  (value) =>
    start + ((value - from) / (to - from || 1)) * (end - start);

export class Chart {
  #svg;
  #size = { width: 0, height: 0 };
  /** @type {{data: PlotData, y: Axis} | undefined} */
  #shown;

  /** @param {HTMLElement} container The chart fills it. */
  constructor(container) {
    this.#svg = container.appendChild(svgElement('svg', { class: 'chart' }));
    observeSize(container, ({ width, height, pixelRatio }) => {
      this.#size = { width: width / pixelRatio, height: height / pixelRatio };
      this.#draw();
    });
  }

  /** @param {PlotData} data */
  show(data) {
    const values = data.series.flatMap(({ values }) => values).filter(Number.isFinite);
    const largest = values.reduce((a, b) => Math.max(a, b), data.y.atLeast ?? 0);
    const to = steadyEnd(1.05 * largest, this.#shown?.y.to);
    this.#shown = { data, y: { label: data.y.label, from: 0, to } };
    this.#draw();
  }

  #draw() {
    if (!this.#shown || this.#size.width === 0) return;
    const { data, y } = this.#shown;
    const layout = layOut(this.#size, data.x, y);
    this.#svg.setAttribute('font-size', String(layout.em));
    this.#svg.replaceChildren(
      ...axes(layout, data.x, y),
      ...data.series.map((series) => mark(series, pathOf(layout, data.x, y, series))),
    );
  }
}

/**
 * Returns a sample of a series' mark, for a legend.
 * @param {Pick<Series, 'style' | 'color'>} series
 */
export function legendKey(series) {
  const svg = svgElement('svg', { class: 'chart', viewBox: '0 0 20 12', 'font-size': 12 });
  const paths = { bars: 'M4 1h12v10H4z', dots: 'M10 6h0' };
  const { style } = series;
  svg.append(mark(series, style === 'bars' || style === 'dots' ? paths[style] : 'M1 6H19'));
  return svg;
}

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
 * @param {Pick<Series, 'style' | 'color'>} series
 * @param {string} d
 */
function mark({ style, color }, d) {
  return svgElement('path', { class: style, d, ...(color && { color }) });
}

/**
 * @param {Layout} layout
 * @param {Axis} x
 * @param {Axis} y
 */
function axes({ em, left, right, top, bottom, xTicks, yTicks, xOf, yOf }, x, y) {
  /** @type {(text: string, x: number, y: number, more?: Record<string, string>) => Element} */
  const label = (text, x, y, more) =>
    svgElement('text', { x, y, 'text-anchor': 'middle', ...more }, text);
  const grid = [
    ...xTicks.map(({ value }) => `M${xOf(value)} ${top}V${bottom}`),
    ...yTicks.map(({ value }) => `M${left} ${yOf(value)}H${right}`),
  ];
  const lines = [
    `M${left} ${top}V${bottom}H${right}`,
    ...xTicks.map(({ value }) => `M${xOf(value)} ${bottom}v${0.3 * em}`),
    ...yTicks.map(({ value }) => `M${left} ${yOf(value)}h${-0.3 * em}`),
  ];
  return [
    svgElement('path', { class: 'grid', d: grid.join('') }),
    svgElement('path', { class: 'axis', d: lines.join('') }),
    ...xTicks.map((tick) => label(tick.label, xOf(tick.value), bottom + 1.3 * em)),
    ...yTicks.map((tick) =>
      label(tick.label, left - 0.5 * em, yOf(tick.value) + 0.35 * em, { 'text-anchor': 'end' }),
    ),
    label(x.label, (left + right) / 2, bottom + 2.5 * em),
    label(y.label, -(top + bottom) / 2, em, { transform: 'rotate(-90)' }),
  ];
}

/**
 * Returns the SVG path of a series. A line breaks where it has no value or leaves the chart.
 * @param {Layout} layout
 * @param {PlotData['x']} x
 * @param {Axis} y
 * @param {Series} series
 */
function pathOf({ xOf, yOf, bottom }, x, y, { style, values, curve }) {
  const points = curve
    ? Array.from({ length: CURVE_POINTS + 1 }, (_, i) => {
        const at = x.from + ((x.to - x.from) * i) / CURVE_POINTS;
        return [at, curve(at)];
      })
    : x.values.map((at, i) => [at, values[i]]);
  const visible = (/** @type {number} */ i) => points[i]?.[1] >= y.from && points[i][1] <= y.to;
  const halfBar = 0.45 * (x.binWidth ?? 0);
  const parts = points.map(([at, value], i) => {
    if (!visible(i)) return '';
    if (style === 'bars')
      return `M${xOf(at - halfBar)} ${bottom}V${yOf(value)}H${xOf(at + halfBar)}V${bottom}z`;
    const place = `${xOf(at).toFixed(1)} ${yOf(value).toFixed(1)}`;
    // A line of no length is drawn as a dot, by its round caps.
    return style !== 'dots' && visible(i - 1) ? `L${place}` : `M${place}h0`;
  });
  return parts.join('');
}
