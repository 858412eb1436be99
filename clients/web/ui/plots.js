// The live plots. The run is recorded all the time, but drawn only while the plots are open.
/** @import { Scene } from '../feed/messages.js' */
/** @import { Picture } from '../feed/playback.js' */
/** @import { Plot } from '../plots/catalog.js' */
/** @import { PlotData, Series, Source } from '../plots/series.js' */
import { PLOTS } from '../plots/catalog.js';
import { Chart, legendKey } from '../plots/chart.js';
import { RunHistory } from '../plots/run-history.js';
import { toCsv } from '../plots/series.js';
import { download, element, setAttribute, setText } from './dom.js';

const REDRAW_MS = 200;

export class Plots {
  #figures = PLOTS.map((plot) => new Figure(plot));
  #history = new RunHistory();
  /** @type {{at: number, seq: number, scene: Scene} | undefined} */
  #drawn;

  /** Forgets the run, so that the plots never join the past to the present. */
  clear() {
    this.#history = new RunHistory();
    this.#drawn = undefined;
    for (const figure of this.#figures) figure.data = undefined;
  }

  /**
   * @param {Picture} picture
   * @param {number} now
   * @param {boolean} open
   */
  show(picture, now, open) {
    const { scene, state, reached } = picture;
    if (!this.#history.continuesWith(reached)) this.clear();
    this.#history.add(scene, reached, now);
    const drawn = this.#drawn;
    const fresh =
      drawn?.scene === scene &&
      (state.running ? now - drawn.at < REDRAW_MS : state.seq === drawn.seq);
    if (!open || fresh) return;
    this.#drawn = { at: now, seq: state.seq, scene };
    for (const figure of this.#figures) figure.show({ ...picture, history: this.#history });
  }
}

/** One plot in the page, with its caption, its legend and the button that saves it. */
class Figure {
  /** @type {PlotData | undefined} The data that is shown, which is also what is saved. */
  data;
  #plot;
  #root;
  #chart;
  #legend;
  #legendEntries = '';
  #sceneName = '';

  /** @param {Plot} plot */
  constructor(plot) {
    const { content } = element('plot-template', HTMLTemplateElement);
    const root = /** @type {HTMLElement} */ (content.children[0].cloneNode(true));
    /** @param {string} name */
    const part = (name) => {
      const found = /** @type {HTMLElement} */ (root.querySelector(`.plot-${name}`));
      found.id = `${plot.name}-${name}`;
      return found;
    };
    this.#plot = plot;
    this.#root = element('plots', HTMLElement).appendChild(root);
    this.#root.id = `${plot.name}-plot`;
    this.#chart = new Chart(part('chart'));
    this.#legend = part('legend');
    part('title').textContent = plot.title;
    part('figure');
    const save = part('save');
    save.setAttribute('aria-label', `Save ${plot.title} as CSV`);
    save.addEventListener('click', () => this.#save());
  }

  /** @param {Source} source */
  show(source) {
    const { name, suits, data: dataOf } = this.#plot;
    this.#root.hidden = !suits(source);
    if (this.#root.hidden) return;
    const data = dataOf(source, this.data);
    this.data = data;
    this.#sceneName = source.scene.name;
    this.#chart.show(data);
    const description = `A chart of ${data.y.label} against ${data.x.label}`;
    setAttribute(element(`${name}-chart`, HTMLElement), 'aria-label', description);
    setText(`${name}-figure`, data.figure ?? '');
    this.#showLegend(data.series);
  }

  /** @param {Series[]} series */
  #showLegend(series) {
    const entries = series.flatMap(({ label, style, color, figure }, i) => {
      const alike = series.filter((other) => other.label === label && other.style === style);
      if (alike[0] !== series[i]) return [];
      return [{ label, style, figure, color: alike.length === 1 ? color : undefined }];
    });
    // Rebuilding an unchanged legend would lose a selection of its text.
    if (JSON.stringify(entries) === this.#legendEntries) return;
    this.#legendEntries = JSON.stringify(entries);
    const items = entries.map((entry) => {
      const item = document.createElement('li');
      const name = Object.assign(document.createElement('bdi'), { textContent: entry.label });
      item.append(legendKey(entry), name, entry.figure ? `: ${entry.figure}` : '');
      return item;
    });
    this.#legend.replaceChildren(...items);
  }

  #save() {
    if (!this.data) return;
    const file = new Blob([toCsv(this.data)], { type: 'text/csv' });
    download(file, this.#sceneName, `${this.#plot.name}.csv`);
  }
}
