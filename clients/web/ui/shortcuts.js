// Keys that press buttons. A button names its own in `aria-keyshortcuts`.

/**
 * @param {HTMLButtonElement} repeatable The one button that a held key presses again and again.
 * @param {HTMLDialogElement} help
 */
export function bindShortcuts(repeatable, help) {
  /** @type {Map<string, HTMLButtonElement>} */
  const buttons = new Map();
  for (const button of Array.from(document.querySelectorAll('button'))) {
    for (const key of button.getAttribute('aria-keyshortcuts')?.split(' ') ?? [])
      buttons.set(key === 'Space' ? ' ' : key.toLowerCase(), button);
    // A button that kept the focus after a click would take the next Space for itself.
    button.addEventListener('click', (event) => event.detail > 0 && button.blur());
  }

  document.addEventListener('keydown', (event) => {
    const button = buttons.get(event.key?.toLowerCase()); // Autofill sends events with no key.
    const covered = help.open ? event.key !== '?' : document.querySelector('dialog[open]');
    // A button that is not laid out is one that this role does not have.
    if (!button?.offsetParent || belongsElsewhere(event) || covered) return;
    event.preventDefault();
    if (!event.repeat || button === repeatable) button.click();
  });
}

/** @param {KeyboardEvent} event */
function belongsElsewhere({ target, key, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return true;
  if (target instanceof HTMLButtonElement) return key === ' ';
  return target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
}
