// What the dev server can ask of a tab. None of these waits for long: the server asks again.
/** @import { Mark } from "../../readers/changes.js" */
/** @import { Records, Send } from "./recorder.js" */
import { act as actOn } from "../../readers/action.js";
import { markState, watchActions } from "../../readers/changes.js";
import { face } from "../../readers/readers.js";
import { continueRefs, elementOf, refOf } from "../../readers/refs.js";
import { describe } from "../../readers/roles.js";
import { isPasswordField, MASK, maskedUrl } from "../../readers/secrets.js";
import { watchValidation } from "../../readers/messages.js";
import { focusedElement, quoted } from "../../readers/tree.js";
import { click, enter, modifiersOf, press, strokeOf } from "./events.js";
import * as history from "./history.js";
import { hasTarget, lookFor } from "./target.js";

/** @typedef {{ type: string } & Record<string, any>} Step as steps.mjs has checked it */

const LEAVING_MS = 1500;
const documentId = Math.random();

/** @type {Records} */
let records;
let acting = false;
let leavingSince = -Infinity;
let roundsSinceAction = 0;
/** @type {string | undefined} the step that checks the latest action, once the page has settled */
let confirmation;

/**
 * One of the steps of action.js.
 * @param {Element} element
 * @param {string} step
 * @returns {Record<string, any>}
 */
const attempt = (element, step, more = {}) => actOn(element, { step, ...more });

/**
 * Brings the target into view, or the focus to it.
 * @param {Element} element
 * @param {Step} step
 */
function approach(element, step) {
  if (step.type === "click")
    return attempt(element, "aim", { enabled: true, clicks: true, at: step.at });
  return hasTarget(step) ? attempt(element, "focus") : {};
}

/**
 * What is typed into a password field is never told.
 * @param {Element} element
 * @param {Step} step
 */
function nameAction(element, { type, key, at }) {
  const place = at ? ` at ${at.x},${at.y}` : "";
  if (type !== "press") return `${type} ${describe(element)}${place}`;
  const secret = isPasswordField(element) && [...strokeOf(key).key].length === 1;
  return `press ${secret ? MASK : key}`;
}

/**
 * Resolves with the step of action.js that checks the outcome, if there is one.
 * @param {Element} element
 * @param {Step} step
 */
async function perform(element, step) {
  const focused = () => focusedElement() ?? document.body;
  /** @param {Record<string, any>} found */
  function checked(found) {
    const problem = found.refusal ?? found.obstacle;
    if (problem) throw new Error(`${describe(element)} ${problem}`);
    return found;
  }
  const { type, value } = step;
  if (type === "press") return void press(focused(), strokeOf(step.key));
  if (type === "click") {
    const { x, y, isOption } = checked(approach(element, step));
    if (!isOption) return void click(element, { x, y }, modifiersOf(step.modifiers));
    checked(attempt(element, "chooseOption"));
    return "readChoice";
  }
  const { done, rich } = checked(attempt(element, "beginFilling", { value }));
  if (!done) enter(focused(), value);
  if (rich) await attempt(element, "pasteIfChanged", { value });
  return "readBack";
}

/** @type {Record<string, (params: any) => unknown>} */
const commands = {
  introduce: () =>
    `${maskedUrl(location.href)} ${quoted(document.title)}${document.hidden ? " (hidden)" : ""}`,

  list: (step) => history.list(records, step),

  /** @param {Step} step */
  read(step) {
    const { reading, problem } = face.read({ reader: step.type, options: step, firstRef: 0 });
    if (problem) throw new Error(problem);
    const isCovered = step.type === "screen" && document.querySelector("vite-error-overlay");
    if (isCovered) return ["Vite's error overlay covers the page: see errors\n", ...reading.parts];
    if (!reading || !["state", "ui"].includes(step.type)) return reading?.parts ?? null;
    return reading.parts.map((/** @type {unknown} */ part) =>
      typeof part === "string" ? history.withoutPasswords(part) : part,
    );
  },

  /** @param {Step} step */
  async screenshot(step) {
    const { element, obstacle } = hasTarget(step)
      ? lookFor(step)
      : { element: document.documentElement };
    if (!element) throw new Error(obstacle);
    const { draw } = await import("./picture.js");
    const base64 = await draw(element, !!step.full);
    if (!base64) throw new Error(`${describe(element)} is empty, or too large to draw`);
    return base64;
  },

  /** @param {Step} step */
  look(step) {
    return { done: !!lookFor(step).visible !== !!step.gone };
  },

  /** @param {Step} step */
  prepare(step) {
    if (step.type === "press") strokeOf(step.key);
    modifiersOf(step.modifiers);
    const usual = step.at ? document.documentElement : (focusedElement() ?? document.body);
    const { element, ...miss } = hasTarget(step) ? lookFor(step) : { element: usual };
    if (!element) return miss;
    const mark = { documentId, serial: records.serial, before: markState() };
    const { refusal, obstacle = refusal } = approach(element, step);
    if (obstacle) return { obstacle: `${describe(element)} ${obstacle}`, hopeless: !!refusal };
    return { done: true, ref: refOf(element), action: nameAction(element, step), mark };
  },

  /** @param {Step} step */
  async act(step) {
    const element = elementOf(step.ref);
    if (!element) throw new Error("the target has just left the page");
    roundsSinceAction = 0;
    acting = true;
    confirmation = undefined;
    try {
      confirmation = await perform(element, step);
    } finally {
      acting = false;
    }
  },

  /** @param {Step} step */
  confirm: ({ value }) =>
    confirmation ? attempt(document.documentElement, confirmation, { value }) : {},

  /** @param {{ documentId: number, serial: number, before: Mark }} mark */
  async settle(mark) {
    const serial = mark.documentId === documentId ? mark.serial : 0;
    const isBusy = () =>
      document.readyState !== "complete" ||
      performance.now() - leavingSince < LEAVING_MS ||
      history.pendingSince(records, serial).length > 0;
    // A hidden tab's timers take a second. There the server's pause between two rounds serves.
    const wasBusy = isBusy() || (document.hidden && roundsSinceAction++ === 0);
    const { lines } = await face.settle({ before: mark.before, fully: !document.hidden });
    const troubles = history.troublesSince(records, serial);
    return { done: !wasBusy && !isBusy(), lines: [...lines, ...troubles] };
  },
};

/**
 * The server notes its own actions.
 * @param {Send} send
 */
function reportOthersActions(send) {
  let ours = false;
  watchActions(({ action, trusted, effects }) => {
    if (effects === undefined) ours = acting;
    if (!ours) send({ kind: "deed", by: trusted ? "person" : "page", action, effects });
  });
}

/**
 * Returns the function that carries out a request of the server's.
 * @param {Records} recorded
 * @param {Send} send
 */
export function start(recorded, send) {
  records = recorded;
  records.freeze = history.freeze;
  for (const message of new Set([...records.console, ...records.errors])) {
    message.values = message.values.map(history.freeze);
  }
  history.watchPasswords();
  watchValidation();
  reportOthersActions(send);
  addEventListener("beforeunload", () => void (leavingSince = performance.now()));

  return async (/** @type {Record<string, any>} */ { command, params, firstRef }) => {
    continueRefs(firstRef);
    try {
      return { value: await commands[command](params), nextRef: continueRefs(0) };
    } catch (error) {
      const problem = error instanceof Error ? error.message : String(error);
      return { problem, nextRef: continueRefs(0) };
    }
  };
}
