// Shows the table's mode, its figures, and temporary notices.
/** @import { ClientState, Mode } from '../feed/client-state.js' */
/** @import { Picture } from '../feed/playback.js' */
import { element, setAttribute, setText } from './dom.js';
import { formatMeasure, formatTime } from './numbers.js';

const NOTICE_MS = 10_000;

/** @type {Record<Mode, string>} */
const LABELS = {
  connecting: 'Connecting',
  disconnected: 'Disconnected',
  locked: 'Token needed',
  missing: 'No table',
  running: 'Running',
  late: 'Running late',
  stepping: 'Stepping',
  paused: 'Paused',
};

/**
 * @param {ClientState} clientState
 * @param {number} now
 */
export function showStatus(clientState, now) {
  const mode = clientState.mode(now);
  setAttribute(document.body, 'data-mode', mode);
  setText('status', LABELS[mode]);
  setText('detail', detail(clientState, mode));
  setText('description', clientState.scene?.description ?? '');
}

/**
 * @param {ClientState} clientState
 * @param {Mode} mode
 */
function detail({ state, pace }, mode) {
  if (mode === 'disconnected') return 'No connection to the server. Trying again…';
  if (mode === 'late' && pace)
    return `The server reaches ${Number(pace.hz.toPrecision(3))} of ${pace.tick_hz} ticks a second.`;
  return state?.reason ? `The table paused itself: ${state.reason}` : '';
}

/** @param {Picture} picture */
export function showFigures({ scene, state }) {
  setText('time', formatTime(state.t, state.dt));
  setText('tick', String(state.tick));
  setText('energy', formatMeasure(state.stats.energy));
  setText('hits', String(state.stats.collisions + state.stats.wall_hits));
  const label = `A table with ${scene.n} ${scene.n === 1 ? 'ball' : 'balls'}`;
  setAttribute(element('stage', HTMLElement), 'aria-label', label);
}

/** Returns a function that shows a notice until it is clicked, is replaced or times out. */
export function createNotifier() {
  let timer = 0;
  /** @param {string} text An empty text removes the notice. */
  const notify = (text) => {
    clearTimeout(timer);
    setText('notice', text);
    if (text) timer = window.setTimeout(() => notify(''), NOTICE_MS);
  };
  element('notice', HTMLElement).addEventListener('click', () => notify(''));
  return notify;
}
