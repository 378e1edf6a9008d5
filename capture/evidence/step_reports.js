// Hands steps to step_recorder.c.

/** @type {Map<string, { masks: string[] }>} the settings of each recorder, by its binding */
export const recorders = new Map();

// An app's tests may fake these later.
const wallNow = Date.now;
const pageNow = performance.now.bind(performance);
const toJson = JSON.stringify;
const DOCUMENT_ID = Math.random().toString(36);

let stepCount = 0;
/** @type {string | undefined} */
let latestId;

/** @param {object} message */
export function sendReport(message) {
  for (const binding of recorders.keys()) Reflect.get(globalThis, binding)?.(toJson(message));
}

/** Whether no step has come since the one with this id, which may then grow. */
export const isLatest = (/** @type {string | undefined} */ id) => !!id && id === latestId;

/**
 * @param {object} step
 * @param {{ timeStamp: number }} event with which it began
 * @param {{ id?: string, isSecret?: boolean }} [more] with an `id`, it replaces that step
 * @returns {string} its id
 */
export function sendStep(step, event, { id = `${DOCUMENT_ID}-${++stepCount}`, isSecret } = {}) {
  sendReport({ step, id, isSecret, wallMs: wallNow() - (pageNow() - event.timeStamp) });
  return (latestId = id);
}

/** Whether the event that is being handled comes straight from a run's script or a command. */
export function isFromScript() {
  const frames = (new Error().stack ?? "").split("\n").slice(1);
  const caller = frames.find((frame) => !frame.includes("tabcap://steps.js"));
  return /tabcap-run-|tabcap:\/\/readers/.test(caller ?? "");
}

/** @param {Event} event */
export const elementHit = (event) => /** @type {any} */ (event.composedPath()[0]);
