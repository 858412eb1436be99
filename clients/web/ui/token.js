// Where a token comes from and where it is kept: the link's fragment, and the tab's storage.
import { tokenIn } from '../feed/urls.js';

/** Servers under different paths of one host share the storage. */
const key = () => `carom-token ${new URL('.', location.href).pathname}`;

/** Where a browser forbids storage, a token lasts until the page is left. */
export const tokenStore = {
  read() {
    try {
      return sessionStorage.getItem(key()) ?? '';
    } catch {
      return '';
    }
  },
  /** @param {string} token */
  write(token) {
    try {
      sessionStorage.setItem(key(), token);
    } catch {
      // See above.
    }
  },
};

/**
 * Takes the token out of the address bar, now and whenever a link is pasted into this tab.
 * @param {(token: string) => void} offer
 */
export function watchFragment(offer) {
  const take = () => {
    const token = tokenIn(location.hash);
    if (!token) return;
    history.replaceState(null, '', location.pathname + location.search);
    offer(token);
  };
  addEventListener('hashchange', take);
  take();
}
