// Keys that press buttons and switches, also those in the closed panel. Each names
// its own in `aria-keyshortcuts`.

const PRESSABLE = 'button, [type=checkbox]';

/**
 * @param {HTMLButtonElement} repeatable The one button that a held key presses again and again.
 * @param {HTMLDialogElement} help
 */
export function bindShortcuts(repeatable, help) {
  /** @type {Map<string, HTMLElement>} */
  const buttons = new Map();
  for (const button of Array.from(document.querySelectorAll(PRESSABLE))) {
    if (!(button instanceof HTMLElement)) continue;
    for (const key of button.getAttribute('aria-keyshortcuts')?.split(' ') ?? [])
      buttons.set(key === 'Space' ? ' ' : key.toLowerCase(), button);
    // A button that kept the focus after a click would take the next Space for itself.
    button.addEventListener('click', (event) => event.detail > 0 && button.blur());
  }

  document.addEventListener('keydown', (event) => {
    if (wouldChangeClosedSelect(event)) event.preventDefault();
    const button = buttons.get(event.key?.toLowerCase()); // Autofill sends events with no key.
    const covered = help.open ? event.key !== '?' : document.querySelector('dialog[open]');
    if (!button || !isAvailable(button) || isForFocusedControl(event) || covered) return;
    event.preventDefault();
    if (!event.repeat || button === repeatable) button.click();
  });
}

/**
 * The styles take away what a role does not have, and the footer when there are no controls at all.
 * @param {HTMLElement} button
 */
function isAvailable(button) {
  const footer = document.querySelector('footer');
  return Boolean(footer?.offsetParent) && getComputedStyle(button).display !== 'none';
}

/**
 * A closed list jumps to the entry that begins with a typed letter, and sideways arrows move it
 * too. Here that would change the table for everyone.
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
