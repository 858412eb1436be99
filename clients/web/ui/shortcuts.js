// Keyboard shortcuts, which click buttons and checkboxes, even those in the closed panel. Each
// element lists its keys in its `aria-keyshortcuts` attribute.

const PRESSABLE = 'button, [type=checkbox]';

/**
 * @param {HTMLButtonElement} repeatable The only button that is clicked repeatedly while its key is
 *   held.
 * @param {HTMLDialogElement} help
 */
export function bindShortcuts(repeatable, help) {
  /** @type {[string, HTMLElement][]} Buttons that are never on offer together may share a key. */
  const buttons = [];
  for (const button of Array.from(document.querySelectorAll(PRESSABLE))) {
    if (!(button instanceof HTMLElement)) continue;
    for (const key of button.getAttribute('aria-keyshortcuts')?.split(' ') ?? [])
      buttons.push([key === 'Space' ? ' ' : key.toLowerCase(), button]);
    blurAfterClick(button);
  }

  document.addEventListener('keydown', (event) => {
    if (wouldChangeClosedSelect(event)) event.preventDefault();
    const pressed = event.key?.toLowerCase(); // Autofill sends events with no key.
    const button = buttons.find(([key, button]) => key === pressed && isAvailable(button))?.[1];
    const covered = help.open ? event.key !== '?' : document.querySelector('dialog[open]');
    if (!button || isForFocusedControl(event) || covered) return;
    event.preventDefault();
    if (!event.repeat || button === repeatable) button.click();
  });
}

/**
 * If a button kept the focus after a mouse click, the next Space would press it again.
 * @param {HTMLElement} button
 */
export function blurAfterClick(button) {
  button.addEventListener('click', (event) => {
    if (event.detail > 0) button.blur();
  });
}

/**
 * Returns whether a button is on offer to this user. The style sheets hide the buttons that a role
 * may not use, and hide the footer when there are no controls at all.
 * @param {HTMLElement} button
 */
function isAvailable(button) {
  const footer = document.querySelector('footer');
  return Boolean(footer?.offsetParent) && getComputedStyle(button).display !== 'none';
}

/**
 * Returns whether a key would change the value of a closed `select`, as a letter or a sideways
 * arrow does. Such a change would load another scene for everyone, by accident.
 * @param {KeyboardEvent} event
 */
function wouldChangeClosedSelect({ target, key, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return false;
  return target instanceof HTMLSelectElement && /^(\S|ArrowLeft|ArrowRight)$/u.test(key);
}

/** @param {KeyboardEvent} event */
function isForFocusedControl({ target, key, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return true;
  if (target instanceof Element && target.matches(`${PRESSABLE}, select`)) return key === ' ';
  return target instanceof HTMLInputElement;
}
