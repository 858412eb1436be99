// The addresses that lie beside a page, whatever path it is served under. None holds a token.

export const MAIN_TABLE = 'main';

/** @param {string} pageUrl */
export function tableFromUrl(pageUrl) {
  return new URL(pageUrl).searchParams.get('table') || MAIN_TABLE;
}

/**
 * @param {string} pageUrl
 * @param {string} path Relative to the page; empty for the page itself.
 * @param {string} [table] The page's own if left out.
 */
export function resolveUrl(pageUrl, path, table = tableFromUrl(pageUrl)) {
  const url = new URL(path, pageUrl);
  if (table === MAIN_TABLE) url.searchParams.delete('table');
  else url.searchParams.set('table', table);
  return url.href;
}

/** @param {string} pageUrl */
export function feedUrl(pageUrl) {
  const plain = new URL(pageUrl).searchParams.get('feed') === 'state';
  return resolveUrl(pageUrl, plain ? 'ws' : 'ws?feed=motion').replace(/^http/, 'ws');
}

/**
 * The token in a link's fragment, or ''. Unlike in a query, a plus sign stands for itself.
 * @param {string} fragment
 */
export function tokenFromFragment(fragment) {
  return new URLSearchParams(fragment.slice(1).replaceAll('+', '%2B')).get('token') ?? '';
}
