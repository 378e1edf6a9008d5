// The browser's own time, taken before the virtual clock replaces it. Other page-side code of ours
// finds it as globalThis[Symbol.for("tabcap.realTime")], which a page on the real clock lacks.

/** @type {any} */
export const scope = globalThis;
export const isWindow = "document" in scope;

export const real = {
  Date,
  performance: { now: performance.now.bind(performance) },
  setTimeout: setTimeout.bind(scope),
  clearTimeout: clearTimeout.bind(scope),
  setInterval: setInterval.bind(scope),
  clearInterval: clearInterval.bind(scope),
  requestAnimationFrame: scope.requestAnimationFrame?.bind(scope),
  cancelAnimationFrame: scope.cancelAnimationFrame?.bind(scope),
};

// Zone.js and its kind replace the global.
export const { Promise } = globalThis;

/** @type {(() => void)[]} */
const queuedTasks = [];
const taskChannel = new MessageChannel();
const sendMessage = taskChannel.port2.postMessage.bind(taskChannel.port2);
taskChannel.port1.onmessage = () => queuedTasks.shift()?.();

/**
 * Runs `work` as a task of its own, so that what it throws is reported as any uncaught error is.
 * @param {() => void} work
 */
export function queueTask(work) {
  queuedTasks.push(work);
  sendMessage(null);
}

/** @returns {Promise<void>} after the tasks that are queued now, and their microtasks */
export const afterTasks = () => new Promise((resolve) => queueTask(resolve));

/**
 * @param {Promise<unknown>} promise
 * @param {number} limitMs of real time
 * @returns {Promise<boolean>} whether it settled in time
 */
export function settlesWithin(promise, limitMs) {
  return new Promise((resolve) => {
    const timer = real.setTimeout(() => resolve(false), limitMs);
    const settle = () => {
      real.clearTimeout(timer);
      resolve(true);
    };
    promise.then(settle, settle);
  });
}
