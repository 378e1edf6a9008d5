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

/**
 * `key` differs for the same words in a new element, or for a form that is refused once more.
 * @typedef {{ kind: "alert" | "status" | "invalid", text: string, field?: string, key: string }} PageMessage
 */

const ALERTS = '[role="alert"], [aria-live="assertive"]';
const STATUSES = '[role="status"], [role="log"], [aria-live="polite"], output';
const INVALID_FIELDS = '[aria-invalid="true"], :is(input, select, textarea):user-invalid';
// Many apps mark a message only by a class.
const STYLED_MESSAGES = '[class*="error" i], [class*="invalid"], [class*="toast"], .alert';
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
function isStyledMessage(element) {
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
 * @returns {PageMessage[]}
 */
export function pageMessages() {
  const found = queryAll([ALERTS, STATUSES, INVALID_FIELDS, STYLED_MESSAGES].join());
  if (found.length === 0) return [];
  // A router announces each view, which is told already.
  const titles = [viewTitle(), document.title];
  const mask = secretMasker();
  const tell = (/** @type {string} */ text) => shortened(mask(text, ""), MESSAGE_LENGTH);
  /** @type {PageMessage[]} */
  const messages = [];
  const told = new Set();
  for (const field of found.filter((each) => each.matches(INVALID_FIELDS) && isShown(each))) {
    const explanations = explanationsOf(field);
    const reason =
      explanations.flatMap(linesIn).join(" ") || Reflect.get(field, "validationMessage");
    const text = tell(reason ?? "");
    messages.push({
      kind: "invalid",
      text,
      field: describe(field),
      key: `${serialOf(field)} ${text}`,
    });
    for (const element of explanations) told.add(element);
  }
  const isRegion = (/** @type {Element} */ each) =>
    each.matches(`${ALERTS}, ${STATUSES}`) ||
    (each.matches(STYLED_MESSAGES) && isStyledMessage(each));
  for (const region of outermost(found.filter(isRegion)).filter(isShown)) {
    if (nearest(region, (above) => told.has(above))) continue;
    const isStatus = region.matches(`:is(${STATUSES}, [class*="toast"], .alert):not(${ALERTS})`);
    const counts = new Map();
    for (const line of linesIn(region).filter((each) => !titles.includes(each))) {
      counts.set(line, (counts.get(line) ?? 0) + 1);
      const text = tell(line);
      const key = `${serialOf(region)} ${counts.get(line)} ${text}`;
      messages.push({ kind: isStatus ? "status" : "alert", text, key });
    }
  }
  return messages;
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
