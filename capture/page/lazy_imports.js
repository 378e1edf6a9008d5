// Resolves once the page has done what it had queued. A page that never rests gets five turns of
// 50 ms, counted so that one long task does not use up all. Nothing of it stays behind.
(async () => {
  const { scheduler } = /** @type {any} */ (globalThis);
  const ended = new AbortController();
  /** @param {object} options */
  const turn = (options) => scheduler.postTask(() => {}, { ...options, signal: ended.signal });
  const fiveTurns = async () => {
    for (let left = 5; left > 0; left--) await turn({ delay: 50 });
  };
  await Promise.race([turn({ priority: "background" }), fiveTurns()]);
  ended.abort();
})();
//# sourceURL=tabcap://lazy_imports.js
