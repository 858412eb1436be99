// Makes every drop-down list wait for a choice. A browser's own list takes its value at each arrow
// or letter, and some keep that value even after Escape, so reading the list of scenes would load
// them. For a mouse or keys, the page opens a list box in its place, where only Enter or a click
// chooses. A finger still gets the device's own list, which already works like that.

/** The keys that would open a closed list, or change its value. */
const LIST_KEYS = /^(.|Arrow\w+|Page\w+|Home|End|Enter|F4)$/u;
/** The list box keeps this many CSS pixels clear of the window's edges. */
const MARGIN = 8;

export function bindDropDowns() {
  let byTouch = false;
  addEventListener('pointerdown', ({ pointerType }) => (byTouch = pointerType === 'touch'), true);
  document.addEventListener('mousedown', (event) => {
    if (byTouch || event.button !== 0 || !isDropDown(event.target)) return;
    event.preventDefault();
    // A second click on the list closes it.
    if (event.target.getAttribute('aria-expanded') === 'true') closeOpenList();
    else openList(event.target, false);
  });
  document.addEventListener('keydown', (event) => {
    const { key, target, ctrlKey, metaKey } = event;
    if (ctrlKey || metaKey || !isDropDown(target) || !LIST_KEYS.test(key)) return;
    // A letter goes on to the list box, which searches by it.
    if (!/^\S$/u.test(key)) event.preventDefault();
    openList(target, true);
  });
  addEventListener('resize', closeOpenList);
}

/**
 * A list in a dialog is left alone, since nothing happens there until the form is sent.
 * @param {EventTarget | null} target
 * @returns {target is HTMLSelectElement}
 */
function isDropDown(target) {
  return target instanceof HTMLSelectElement && !target.closest('dialog, .list-box, :disabled');
}

function closeOpenList() {
  const list = document.activeElement;
  if (list instanceof HTMLElement && list.matches('.list-box')) list.blur();
}

/**
 * @param {HTMLSelectElement} select
 * @param {boolean} byKeys
 */
function openList(select, byKeys) {
  const list = document.createElement('select');
  list.className = 'list-box';
  list.size = Math.max(2, select.length);
  list.setAttribute('aria-label', select.labels[0]?.textContent ?? select.title);
  list.append(...Array.from(select.options, (option) => option.cloneNode(true)));
  list.selectedIndex = select.selectedIndex;
  const current = list.selectedOptions[0];
  const choose = () => {
    const option = list.selectedOptions[0];
    list.blur();
    if (!option || option === current || select.disabled) return;
    select.value = option.value;
    select.dispatchEvent(new Event('change', { bubbles: true }));
  };
  list.addEventListener('blur', () => {
    select.removeAttribute('aria-expanded');
    list.remove();
  });
  list.addEventListener('click', ({ target }) => {
    if (target instanceof HTMLOptionElement && !target.disabled) choose();
  });
  list.addEventListener('keydown', (event) => {
    const { key, repeat } = event;
    event.stopPropagation();
    if (key === 'Enter') event.preventDefault();
    if (key === 'Enter' && !repeat) choose();
    else if (key === 'Tab' || (key === 'Escape' && byKeys)) select.focus();
    else if (key === 'Escape') list.blur();
  });
  select.after(list);
  placeBeside(list, select.getBoundingClientRect());
  list.focus({ preventScroll: true });
  select.setAttribute('aria-expanded', 'true');
}

/**
 * Puts a list under its drop-down, or over it if only that has the room.
 * @param {HTMLElement} list
 * @param {DOMRect} anchor
 */
function placeBeside(list, { left, top, bottom, width }) {
  const [above, below] = [top - MARGIN, innerHeight - bottom - MARGIN];
  const under = below >= Math.min(list.offsetHeight, above);
  list.style.minWidth = `${width}px`;
  list.style.maxHeight = `${under ? below : above}px`;
  list.style.top = `${under ? bottom : top - list.offsetHeight}px`;
  list.style.left = `${Math.min(left, innerWidth - list.offsetWidth - MARGIN)}px`;
}
