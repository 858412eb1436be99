// Text that a tab keeps through reloads.

/**
 * Where a browser forbids storage, nothing is kept.
 * @param {string} name
 */
export function sessionStore(name) {
  // Servers under different paths of one host share the storage.
  const key = () => `carom-${name} ${new URL('.', location.href).pathname}`;
  return {
    read() {
      try {
        return sessionStorage.getItem(key()) ?? '';
      } catch {
        return '';
      }
    },
    /** @param {string} text */
    write(text) {
      try {
        sessionStorage.setItem(key(), text);
      } catch {
        // See above.
      }
    },
  };
}
