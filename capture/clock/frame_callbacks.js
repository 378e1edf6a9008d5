// Animation frame and idle callbacks. A step's frame callbacks run in one real frame, so that the
// browser draws what they did as a whole, and tells its observers in the usual order.
import { patchMethod } from "./patch.js";
import { afterTasks, isWindow, Promise, queueTask } from "./real_time.js";
import { real, scope, settlesWithin } from "./real_time.js";
import { time } from "./time.js";

// A frame that is out of sight gets no real frames. A window always does, however slowly.
const FRAME_PATIENCE_MS = isWindow && scope.top === scope ? 5000 : 250;
// How often an idle callback is told that it has time left: its clock does not move.
const IDLE_ANSWERS = 500;
const IDLE_PERIOD_MS = 50;

/** @type {Map<number, Function>} */
const frameCallbacks = new Map();
/** @type {Map<number, Function>} */
const idleCallbacks = new Map();
let lastCallbackId = 1e6;
let isRenderingPaused = !real.requestAnimationFrame;

export const wantsFrame = () => frameCallbacks.size > 0;

/** Until a real frame comes, steps do without one. */
export function expectNoFrame() {
  isRenderingPaused = true;
  real.requestAnimationFrame(() => (isRenderingPaused = false));
}

/**
 * A task for each callback that is waiting now. It does nothing if that was cancelled, or has run.
 * @param {Map<number, Function>} callbacks
 * @param {() => unknown} makeArgument
 */
function tasksFor(callbacks, makeArgument) {
  return [...callbacks].map(([id, callback]) => () => {
    if (callbacks.delete(id)) callback(makeArgument());
  });
}

/**
 * @param {() => void} atEnd is called in the frame, after the callbacks
 * @returns {Promise<boolean>} whether the frame was a real one
 */
export async function runFrame(atEnd) {
  const tasks = tasksFor(frameCallbacks, () => time.nowMs);
  if (!isRenderingPaused) {
    for (const task of tasks) real.requestAnimationFrame(task);
    const frame = new Promise((resolve) => real.requestAnimationFrame(resolve)).then(atEnd);
    if (await settlesWithin(frame, FRAME_PATIENCE_MS)) return true;
    expectNoFrame();
  }
  for (const task of tasks) queueTask(task);
  await afterTasks();
  return false;
}

/** @returns {Promise<boolean>} whether there were any */
export async function runIdleCallbacks() {
  const tasks = tasksFor(idleCallbacks, () => {
    let answersLeft = IDLE_ANSWERS;
    const timeRemaining = () => (IDLE_PERIOD_MS * Math.max(0, answersLeft--)) / IDLE_ANSWERS;
    return { didTimeout: false, timeRemaining };
  });
  for (const task of tasks) queueTask(task);
  if (tasks.length > 0) await afterTasks();
  return tasks.length > 0;
}

export function installFrameCallbacks() {
  const kinds = { AnimationFrame: frameCallbacks, IdleCallback: idleCallbacks };
  for (const [kind, callbacks] of Object.entries(kinds)) {
    patchMethod(scope, `request${kind}`, (native, _, [callback]) => {
      if (typeof callback !== "function") return native.call(scope, callback);
      callbacks.set(++lastCallbackId, callback);
      return lastCallbackId;
    });
    patchMethod(scope, `cancel${kind}`, (_, __, [id]) => void callbacks.delete(Number(id)));
  }
}
