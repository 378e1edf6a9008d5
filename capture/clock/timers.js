// Timeouts, intervals and delayed tasks, as the HTML standard orders them.
import { patchMethod } from "./patch.js";
import { afterTasks, isWindow, Promise, queueTask, real, scope } from "./real_time.js";
import { moveTime, time } from "./time.js";

const MAX_UNCLAMPED_DEPTH = 5;
const CLAMPED_DELAY_MS = 4;
// Above the browser's own ids, which timers that were set in real time have.
const FIRST_TIMER_ID = 1e6;
// Sums of sixtieths of a second are not exact.
const ROUNDING_MS = 1e-6;

/**
 * @typedef {object} Timer
 * @property {number} id
 * @property {() => void} callback
 * @property {number} delayMs
 * @property {boolean} repeats
 * @property {number} dueMs
 * @property {number} depth how many timers in a row have led to it
 */

/** @type {Map<number, Timer>} */
const timersById = new Map();
/** @type {Timer[]} the next one last */
const timerQueue = [];
let lastTimerId = FIRST_TIMER_ID;
let timerDepth = 0;
let timersHaveRun = false;

/**
 * Where a timer that is due at `dueMs` belongs: after all that are due by then.
 * @param {number} dueMs
 */
function placeInQueue(dueMs) {
  let low = 0;
  for (let high = timerQueue.length; low < high;) {
    const middle = (low + high) >> 1;
    if (timerQueue[middle].dueMs > dueMs) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Timer} timer */
function schedule(timer) {
  const shortestMs = timerDepth > MAX_UNCLAMPED_DEPTH ? CLAMPED_DELAY_MS : 0;
  timer.dueMs = time.nowMs + Math.max(timer.delayMs, shortestMs);
  timer.depth = timerDepth + 1;
  timerQueue.splice(placeInQueue(timer.dueMs), 0, timer);
  // One with no delay needs no time to pass, so it also runs while the clock stands.
  if (timer.dueMs === time.nowMs) queueTask(() => runNextTimer(time.nowMs));
}

/** @param {number} untilMs */
export const hasTimerDue = (untilMs) =>
  (timerQueue.at(-1)?.dueMs ?? Infinity) <= untilMs + ROUNDING_MS;

/** @param {number} untilMs */
function runNextTimer(untilMs) {
  const timer = hasTimerDue(untilMs) && timerQueue.pop();
  if (!timer) return;
  moveTime(Math.min(timer.dueMs, untilMs));
  timersHaveRun = true;
  // The depth lasts through the callback's microtasks, or a loop of `await sleep(0)` would never
  // let time pass.
  timerDepth = timer.depth;
  queueTask(() => (timerDepth = 0));
  try {
    timer.callback();
  } finally {
    if (timer.repeats && timersById.has(timer.id)) schedule(timer);
    else timersById.delete(timer.id);
  }
}

/**
 * Runs the timers that are due, each at its own time and as a task of its own.
 * @param {number} untilMs
 * @returns {Promise<boolean>} whether any has run since the last call
 */
export async function runTimers(untilMs) {
  while (hasTimerDue(untilMs)) {
    queueTask(() => runNextTimer(untilMs));
    await afterTasks();
  }
  const haveRun = timersHaveRun;
  timersHaveRun = false;
  return haveRun;
}

/** @type {(callback: () => void, delayMs: number, repeats?: boolean) => number} */
export function addTimer(callback, delayMs, repeats = false) {
  const timer = { id: ++lastTimerId, callback, delayMs, repeats, dueMs: 0, depth: 0 };
  timersById.set(timer.id, timer);
  schedule(timer);
  return timer.id;
}

/** @param {number} id */
function removeTimer(id) {
  const timer = timersById.get(id);
  if (!timer) return real.clearTimeout(id);
  timersById.delete(id);
  const index = timerQueue.indexOf(timer, placeInQueue(timer.dueMs));
  if (index >= 0) timerQueue.splice(index, 1);
}

/** Vite's client reloads on a timer. Left until time passes, that would cut off the next script. */
const isViteMessage = () => isWindow && scope.event?.target?.protocol === "vite-hmr";

export function installTimers() {
  for (const name of ["setTimeout", "setInterval"]) {
    patchMethod(scope, name, (native, _, [handler, delay, ...values]) => {
      if (isViteMessage()) return native.call(scope, handler, delay, ...values);
      const callback = () =>
        typeof handler === "function" ? handler.apply(scope, values) : (0, eval)(handler);
      return addTimer(callback, delay | 0, name === "setInterval");
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    patchMethod(scope, name, (_, __, [id]) => removeTimer(Number(id)));
  }
  patchMethod(AbortSignal, "timeout", (_, __, [delayMs]) => {
    const controller = new AbortController();
    const reason = new DOMException("signal timed out", "TimeoutError");
    addTimer(() => controller.abort(reason), Number(delayMs));
    return controller.signal;
  });
  patchMethod(scope.Scheduler?.prototype, "postTask", (native, self, [callback, options]) => {
    if (!(options?.delay > 0)) return native.call(self, callback, options);
    return new Promise((resolve) => {
      const post = () => resolve(native.call(self, callback, { ...options, delay: 0 }));
      addTimer(post, options.delay);
      options.signal?.addEventListener("abort", post);
    });
  });
}
