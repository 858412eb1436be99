// Where a token comes from and where it is kept: the link's fragment, and the tab's storage.
import { tokenIn } from '../feed/urls.js';
import { tabStore } from './storage.js';

export const tokenStore = tabStore('token');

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
