// Makes a newer browser lack what Safari 15.0 lacks. These functions run in the page, before its
// own scripts. What cannot be removed is looked for in the sources, by tests/unit/web/syntax.test.js.

export function removeNewerFeatures() {
  const copying = 'at findLast findLastIndex toReversed toSorted toSpliced with';
  for (const [owner, names] of [
    [
      globalThis,
      'structuredClone requestIdleCallback cancelIdleCallback reportError OffscreenCanvas ' +
        'BroadcastChannel CompressionStream DecompressionStream',
    ],
    [Array, 'fromAsync'],
    [Array.prototype, copying],
    [Object.getPrototypeOf(Int8Array.prototype), copying],
    [String.prototype, 'at isWellFormed toWellFormed'],
    [Object, 'hasOwn groupBy'],
    [Map, 'groupBy'],
    [Promise, 'withResolvers try'],
    [
      Set.prototype,
      'union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom',
    ],
    [
      globalThis.Iterator?.prototype,
      'map filter take drop flatMap reduce toArray forEach some every find',
    ],
    [URL, 'canParse'], // URL.parse() stays, since Playwright's own scripts call it.
    [URLSearchParams.prototype, 'size'],
    [AbortSignal, 'timeout any'],
    [AbortSignal.prototype, 'reason throwIfAborted'],
    [ReadableStream.prototype, 'values'],
    [Crypto.prototype, 'randomUUID'],
    [Navigator.prototype, 'locks userActivation'],
    [Screen.prototype, 'orientation'],
    [CanvasRenderingContext2D.prototype, 'roundRect reset filter letterSpacing'],
    [Path2D.prototype, 'roundRect'],
    [Document.prototype, 'startViewTransition'],
    [Element.prototype, 'checkVisibility'],
    [HTMLElement.prototype, 'inert showPopover hidePopover togglePopover'],
    [HTMLFormElement.prototype, 'requestSubmit'],
    [HTMLInputElement.prototype, 'showPicker'],
    [PointerEvent.prototype, 'getCoalescedEvents'],
  ]) {
    for (const name of names.split(' ')) delete owner?.[name];
  }
  delete ReadableStream.prototype[Symbol.asyncIterator];
}

/** Removes the wake lock, fullscreen and dialogs, which the other tests keep in order to test them. */
export function removeScreenFeatures() {
  delete Navigator.prototype.wakeLock;
  for (const name of ['exitFullscreen', 'fullscreenElement', 'fullscreenEnabled'])
    delete Document.prototype[name];
  delete Element.prototype.requestFullscreen;
  for (const name of ['open', 'show', 'showModal', 'close'])
    delete HTMLDialogElement.prototype[name];
  delete globalThis.HTMLDialogElement;
}
