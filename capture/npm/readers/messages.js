// What the page is telling its user: alerts, status messages and validation errors.
import { contentOf, describe } from "./roles.js";
import { secretMasker } from "./secrets.js";
import { viewTitle } from "./situation.js";
import {
  isVisible,
  isWithdrawn,
  nearest,
  oneLine,
  outermost,
  queryAll,
  shortened,
} from "./tree.js";

/** @typedef {{ kind: "alert" | "status" | "invalid", text: string, field?: string }} PageMessage */

const ALERTS = '[role="alert"], [aria-live="assertive"]';
const STATUSES = '[role="status"], [role="log"], [aria-live="polite"], output';
const INVALID_FIELDS = '[aria-invalid="true"], :is(input, select, textarea):user-invalid';
// Many apps mark a message only by a class.
const STYLED_MESSAGES = '[class*="error" i], [class*="invalid"], .toast, .alert';
const MESSAGE_CLASS = /(^|[\s_-])(errors?|errorlist|invalid-feedback|toast|alert)($|[\s_-])|Error/;
const MESSAGE_LENGTH = 200;
const MAX_MESSAGE_LINES = 200;

/** @type {WeakMap<Element, number>} */
const serialsByElement = new WeakMap();
// The next document's messages are new ones too.
let lastSerial = Math.floor(Math.random() * 2 ** 40);

/** @param {Element} element */
function serialOf(element) {
  if (!serialsByElement.has(element)) serialsByElement.set(element, ++lastSerial);
  return serialsByElement.get(element);
}

/** The browser shows its bubble at the field that it has focused, each time that it refuses. */
export function watchValidation() {
  /** @param {Event} event */
  function noteRefusal({ target }) {
    const field = /** @type {HTMLInputElement} */ (target);
    const { activeElement } = document;
    if (activeElement === field || activeElement?.matches("button, [type=submit]")) {
      serialsByElement.delete(field);
    }
  }
  addEventListener("invalid", noteRefusal, { capture: true, passive: true });
}

/** @param {Element} element */
const isShown = (element) => isVisible(element) && !nearest(element, isWithdrawn);

/** @param {Element} element */
function isMessageRegion(element) {
  if (element.matches(`${ALERTS}, ${STATUSES}`)) return true;
  return (
    MESSAGE_CLASS.test(element.getAttribute("class") ?? "") &&
    element.textContent.length <= MESSAGE_LENGTH &&
    !element.matches("a, button, input, select, textarea, label, :is(a, button, code, pre) *") &&
    !element.querySelector("input, select, textarea")
  );
}

/**
 * The elements that say what is wrong with a field.
 * @param {Element} field
 */
function explanationsOf(field) {
  const ids = field.getAttribute("aria-errormessage") ?? field.getAttribute("aria-describedby");
  const root = /** @type {Document} */ (field.getRootNode());
  return (ids?.split(/\s+/) ?? []).flatMap((id) => root.getElementById(id) ?? []).filter(isShown);
}

/** @param {Element} region */
function linesIn(region) {
  const drawn =
    region instanceof HTMLElement && !region.shadowRoot && !region.querySelector("slot");
  const lines = (drawn ? region.innerText : contentOf(region)).split("\n");
  return lines.map(oneLine).filter(Boolean).slice(-MAX_MESSAGE_LINES);
}

/**
 * Gives the messages whose keys are not `known`, and the keys of all. The same words have a new key
 * in a new element, or when a form is refused once more.
 * @param {string[]} [known]
 */
export function pageMessages(known = []) {
  const found = queryAll([ALERTS, STATUSES, INVALID_FIELDS, STYLED_MESSAGES].join());
  const old = new Set(known);
  /** @type {Set<string>} */
  const keys = new Set();
  /** @type {PageMessage[]} */
  const messages = [];
  /** @type {(element: Element, line: string) => boolean} */
  function isNew(element, line) {
    let key = `${serialOf(element)} ${line}`;
    while (keys.has(key)) key += "+";
    keys.add(key);
    return !old.has(key);
  }

  const explained = new Set();
  for (const field of found.filter((each) => each.matches(INVALID_FIELDS) && isShown(each))) {
    const explanations = explanationsOf(field);
    for (const element of explanations) explained.add(element);
    const text =
      explanations.flatMap(linesIn).join(" ") || Reflect.get(field, "validationMessage") || "";
    if (isNew(field, text)) messages.push({ kind: "invalid", text, field: describe(field) });
  }

  const regions = outermost(found.filter(isMessageRegion)).filter(isShown);
  // A router announces each view, which is told already.
  const titles = regions.length > 0 ? [viewTitle(), document.title] : [];
  for (const region of regions.filter((each) => !nearest(each, (above) => explained.has(above)))) {
    const lines = linesIn(region).filter((line) => !titles.includes(line) && isNew(region, line));
    const isStatus = region.matches(`:is(${STATUSES}, .toast, .alert):not(${ALERTS})`);
    if (lines.length > 0)
      messages.push({ kind: isStatus ? "status" : "alert", text: lines.join(" ") });
  }

  const mask = messages.length > 0 ? secretMasker() : undefined;
  for (const message of messages) {
    message.text = shortened(mask?.(message.text, "") ?? "", MESSAGE_LENGTH);
  }
  return { messages, keys: [...keys] };
}

/**
 * A line for each of the first few, and a count of the rest.
 * @param {PageMessage[]} messages
 */
export function messageLines(messages, limit = 5) {
  const urgentFirst = messages.toSorted((a, b) => +(a.kind === "status") - +(b.kind === "status"));
  const lineOf = (/** @type {PageMessage} */ { kind, field, text }) =>
    [kind, field, text && JSON.stringify(text)].filter(Boolean).join(": ");
  const lines = [...new Set(urgentFirst.map(lineOf))];
  const rest = lines.splice(limit).length;
  return rest ? [...lines, `… ${rest} more messages`] : lines;
}
