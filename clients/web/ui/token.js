// Where a token comes from and where it is kept: the link's fragment, and the tab's storage.
import { tokenFromFragment } from '../feed/urls.js';
import { sessionStore } from './storage.js';

export const tokenStore = sessionStore('token');

/**
 * Takes the token out of the address bar, now and whenever a link is pasted into this tab.
 * @param {(token: string) => void} submitToken
 */
export function watchUrlToken(submitToken) {
  const take = () => {
    const token = tokenFromFragment(location.hash);
    if (!token) return;
    history.replaceState(null, '', location.pathname + location.search);
    submitToken(token);
  };
  addEventListener('hashchange', take);
  take();
}
