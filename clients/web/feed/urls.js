// Builds URLs relative to the page, so that it works under any path. None of them includes a token.

export const MAIN_TABLE = 'main';

/** @param {string} pageUrl */
export function tableFromUrl(pageUrl) {
  return new URL(pageUrl).searchParams.get('table') || MAIN_TABLE;
}

/**
 * @param {string} pageUrl
 * @param {string} path Relative to the page. An empty path gives the page itself.
 * @param {string} [table] Defaults to the table that the page shows.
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
 * Returns the token in a URL's fragment, or ''. A plus sign stays a plus sign, unlike in a query.
 * @param {string} fragment
 */
export function tokenFromFragment(fragment) {
  return new URLSearchParams(fragment.slice(1).replaceAll('+', '%2B')).get('token') ?? '';
}
