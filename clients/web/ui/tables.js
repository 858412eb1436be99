// The list of tables, shown when there is a choice. Each table is a page with its own address.
/** @import { Command, Reply } from '../feed/messages.js' */
import { tableFromUrl, resolveUrl } from '../feed/urls.js';
import { element, setHidden } from './dom.js';
import { Picker } from './picker.js';

/** No message announces a new table. */
const REFRESH_MS = 5000;

/**
 * Returns a function that brings the list up to date at once.
 * @param {(command: Command) => Promise<Reply>} send
 */
export function bindTablePicker(send) {
  const picker = new Picker(element('tables', HTMLSelectElement), async (name) => {
    location.assign(resolveUrl(location.href, '', name));
    return { ok: false }; // This page keeps its own name, for when Back returns to it.
  });
  const refresh = async () => {
    const { names } = await send({ cmd: 'tables' });
    if (!names) return;
    picker.show(names.sort(), tableFromUrl(location.href), true);
    setHidden('table-picker', names.length < 2);
  };
  setInterval(() => document.hidden || refresh(), REFRESH_MS);
  return refresh;
}
