// Reports to page_watch.c what a recording has to know and only a document does: whether the pointer
// is locked, whether the list of a <select>, or the picker of an <input>, is open, and how fast the
// animation frames come that it asks for. It also gives notice before its window closes.
(() => {
  const KEY = Symbol.for("tabcap.watch");
  const scope = /** @type {any} */ (globalThis);
  if (scope[KEY]) return;

  const POLL_MS = 40;
  const PACE_PERIOD_MS = 500;
  const PACE_FRAMES = 3;
  const NOTICE_MS = 200;
  const WITH_POPUP = `select, ${["date", "datetime-local", "month", "week", "time", "color"]
    .map((type) => `input[type=${type}]`)
    .join()}`;
  // An app's tests may fake it later.
  const real = scope[Symbol.for("tabcap.realTime")] ?? scope;
  const later = real.setTimeout.bind(globalThis);
  const requestFrame = real.requestAnimationFrame.bind(globalThis);
  const cancelFrame = real.cancelAnimationFrame.bind(globalThis);
  const readClock = real.performance.now.bind(real.performance);

  /** @type {Set<string>} */
  const ids = new Set();
  /** @type {Element | undefined} no event tells that a popup has opened, so this one is polled */
  let control;
  let isPolling = false;
  let wasOpen = false;
  let isWatchingPace = false;
  let ownRequests = 0;
  let isNavigating = false;

  /** @param {"locked" | "unlocked" | "open" | "masked" | "closed" | "leaving" | `pace ${number} ${number}`} state */
  function report(state) {
    for (const id of ids) scope[id]?.(state);
  }

  /**
   * Whether mask.js covers the element or anything around it.
   * @param {any} element
   * @returns {boolean}
   */
  function isMasked(element) {
    if (!element) return false;
    if (getComputedStyle(element).filter.includes("contrast(0)")) return true;
    return isMasked(element.assignedSlot ?? element.parentElement ?? element.parentNode?.host);
  }

  function reportClosed() {
    if (wasOpen) report("closed");
    wasOpen = false;
  }

  function poll() {
    const element = /** @type {Element} */ (control);
    // A customizable select draws its list in the page.
    const isOpen =
      element.matches(":open") && getComputedStyle(element).appearance !== "base-select";
    if (isOpen) {
      const parts = [element, ...element.querySelectorAll("option, optgroup")];
      report(parts.some(isMasked) ? "masked" : "open");
      wasOpen = true;
    } else {
      reportClosed();
    }
    isPolling = ids.size > 0 && (isOpen || element.matches(":focus"));
    if (isPolling) later(poll, POLL_MS);
  }

  /** @param {unknown} target */
  function watch(target) {
    if (!(target instanceof Element) || !target.matches(WITH_POPUP)) return;
    if (target !== control) reportClosed();
    control = target;
    if (!isPolling && CSS.supports("selector(:open)")) later(poll);
    isPolling = true;
  }

  /** The ids of animation frames count up, so they tell how many the page has asked for. */
  function countRequests() {
    const id = requestFrame(() => {});
    cancelFrame(id);
    return id - ++ownRequests;
  }

  /** Reports the length of a frame, and of the time for which the page has been asking for them. */
  async function watchPace() {
    const nextFrame = () => new Promise((done) => (ownRequests++, requestFrame(done)));
    isWatchingPace = true;
    for (let last = countRequests(); ids.size > 0; last = countRequests()) {
      const beganMs = readClock();
      await new Promise((done) => later(done, PACE_PERIOD_MS));
      if (countRequests() === last) continue;
      const [firstMs, before] = [await nextFrame().then(readClock), countRequests()];
      for (let i = 0; i < PACE_FRAMES; i++) await nextFrame();
      if (countRequests() - before < PACE_FRAMES) continue;
      report(`pace ${(readClock() - firstMs) / PACE_FRAMES} ${readClock() - beganMs}`);
    }
    isWatchingPace = false;
  }

  /** @param {Event} event */
  const watchTarget = (event) => watch(event.composedPath()[0]);
  const reportLock = () => report(document.pointerLockElement ? "locked" : "unlocked");

  function leave() {
    reportClosed();
    if (document.pointerLockElement) report("unlocked");
    // A new window's first, empty document is not told that it navigates.
    if (!isNavigating && location.href !== "about:blank") giveNotice();
    isNavigating = false;
  }

  function giveNotice() {
    if (top !== window || real !== scope || ids.size === 0 || closed) return;
    report("leaving");
    for (const endMs = readClock() + NOTICE_MS; readClock() < endMs;);
  }

  // The browser ends a window that a script closes without waiting for its last events.
  if (top === window) {
    scope.close = new Proxy(scope.close, {
      apply: (close, self, values) => (giveNotice(), Reflect.apply(close, self, values)),
    });
  }

  const listeners = Object.entries({
    focusin: watchTarget,
    click: watchTarget,
    pointerlockchange: reportLock,
    pageswap: () => (isNavigating = true),
    pagehide: leave,
  });

  /** @type {(id: string, settings: object | null) => void} */
  function configure(id, settings) {
    if (settings) {
      ids.add(id);
      if (!isWatchingPace && real === scope && top === window) watchPace();
      watch(document.activeElement);
      if (document.pointerLockElement) reportLock();
    } else {
      ids.delete(id);
      delete scope[id];
    }
    for (const [type, listener] of listeners) {
      if (ids.size > 0) addEventListener(type, listener, { capture: true, passive: true });
      else removeEventListener(type, listener, true);
    }
  }

  Object.defineProperty(scope, KEY, { value: configure });
})();
//# sourceURL=tabcap://page_watch.js
