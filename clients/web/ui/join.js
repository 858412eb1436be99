// The Invite dialog, which shows the watch link as a full-screen QR code, and the count of viewers.
/** @import { Invitation } from '../feed/api.js' */
import { element, setHidden, setText } from './dom.js';

/** The width of the light border that a scanner needs, in QR modules. */
const QUIET_ZONE = 4;

/** @param {() => Promise<Invitation>} invite */
export function bindJoin(invite) {
  element('show-join', HTMLElement).addEventListener('click', async () => {
    showInvitation({ link: '', local: false, modules: [] });
    setText('join-problem', '');
    element('join', HTMLDialogElement).showModal();
    try {
      showInvitation(await invite());
    } catch (error) {
      setText(
        'join-problem',
        `There is no link: ${error instanceof Error ? error.message : error}`,
      );
    }
  });
}

/** @param {Invitation} invitation */
function showInvitation({ link, local, modules }) {
  setText('join-link', link);
  setHidden('join-local', !local);
  setHidden('code', modules.length === 0);
  const svg = element('code', HTMLElement).children[0];
  const side = modules.length + 2 * QUIET_ZONE;
  const squares = modules.flatMap((row, y) =>
    Array.from(row, (module, x) => (module === '1' ? `M${x} ${y}h1v1h-1z` : '')),
  );
  svg.setAttribute('viewBox', `${-QUIET_ZONE} ${-QUIET_ZONE} ${side} ${side}`);
  svg.children[0].setAttribute('d', squares.join(''));
}

/** @param {number | undefined} count The number of subscribers to the table, if it is known. */
export function showAudience(count) {
  for (const id of ['audience', 'join-audience']) setText(id, count ? `${count} watching` : '');
}
