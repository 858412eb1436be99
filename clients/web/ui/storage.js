// Stores text in `sessionStorage`, so that it survives a reload of the tab.

/**
 * Returns a store for one value. If the browser forbids storage, nothing is kept.
 * @param {string} name
 */
export function sessionStore(name) {
  // Servers under different paths of one host share the storage, so the key includes the path.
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
        // The browser forbids storage.
      }
    },
  };
}
