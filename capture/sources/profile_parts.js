// Runs in each document of a window that is being profiled. A navigation discards V8's profile, so
// the document keeps a second one, which it hands over just before it goes.
(() => {
  const KEY = Symbol.for("tabcap.profile");
  const TITLE = "tabcap";
  const scope = /** @type {any} */ (globalThis);
  if (scope.top !== scope || scope[KEY] || location.href === "about:blank") return;

  const handOver = () => scope.console.profileEnd(TITLE);
  addEventListener("beforeunload", handOver, { once: true });
  Object.defineProperty(scope, KEY, {
    configurable: true,
    value() {
      removeEventListener("beforeunload", handOver);
      delete scope[KEY];
    },
  });
  scope.console.profile(TITLE);
})();
//# sourceURL=tabcap://profile_parts.js
