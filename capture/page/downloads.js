// Tells downloads.c that the page has asked for a download. The browser says so only once the
// server has answered, by when the action or the script that caused it may be over.
(() => {
  const scope = /** @type {any} */ (globalThis);
  const announce = scope.__tabcapDownload;
  delete scope.__tabcapDownload;
  if (!announce) return;
  scope.navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (event.downloadRequest !== null) announce("");
  });
})();
//# sourceURL=tabcap://downloads.js
