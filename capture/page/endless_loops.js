// The whole stack of a paused page, with the functions that await it, whatever the app has made of
// Error.
(() => {
  const v8Error = /** @type {any} */ (Error);
  const { stackTraceLimit, prepareStackTrace } = v8Error;
  Object.assign(v8Error, { stackTraceLimit: Infinity, prepareStackTrace: undefined });
  const { stack } = new Error();
  Object.assign(v8Error, { stackTraceLimit, prepareStackTrace });
  return stack;
})();
//# sourceURL=tabcap://endless_loops.js
