// The page in a handful of lines: the situation, and the controls in reach.
/** @import { Entry } from "./outline.js" */
/** @import { Part, Reading } from "./tree.js" */
import { messageLines, pageMessages } from "./messages.js";
import { controlsIn, outline } from "./outline.js";
import { refOf } from "./refs.js";
import { rootsInReach, situation } from "./situation.js";
import { detailsOf } from "./snapshot.js";
import { indent, parentOf } from "./tree.js";

const FOLD_FROM = 3;
const SHOWN_OF_ROWS = 3;
const SHOWN_OF_BAR = 10;
const MAX_GROUPS = 40;
const NAME_LENGTH = 50;
const ROWS = 'li, tr, [role="row"], [role="listitem"]';
const BARS = 'nav, [role="navigation"], [role="menu"], [role="tablist"], [role="toolbar"]';

/**
 * Equal for controls that hold the same place in rows that look alike.
 * @param {Entry} entry
 */
function shapeOf({ element, role }) {
  const row = element.closest(ROWS);
  if (role === "iframe" || (!row && /box$|^spinbutton$/.test(role) && role !== "checkbox")) {
    return element;
  }
  let shape = role;
  let inRow = !!row;
  for (let step = /** @type {Element | null} */ (element); step; step = parentOf(step)) {
    inRow &&= step !== row;
    const index = inRow ? Array.prototype.indexOf.call(step.parentNode?.children ?? [], step) : "";
    shape += ` ${step.localName}${index}`;
  }
  return shape;
}

/** @param {Entry[]} group */
function foldedLine(group) {
  const [{ element, role }] = group;
  const distinct = element.closest(BARS) || !element.closest(ROWS);
  const shown = group.slice(0, distinct ? SHOWN_OF_BAR : SHOWN_OF_ROWS);
  const rest = group.length - shown.length;
  const listed = shown.map((entry) => detailsOf(entry, NAME_LENGTH)).join(",");
  return `${role} ×${group.length}:${listed}${rest ? `, … ${rest} more` : ""}`;
}

/**
 * @param {{ nested?: boolean }} options
 * @returns {Reading}
 */
export function controls({ nested }) {
  const depth = nested ? 0 : 1;
  const groups = [...Map.groupBy(controlsIn(outline(rootsInReach())), shapeOf).values()].flatMap(
    (group) => (group.length >= FOLD_FROM ? [group] : group.map((entry) => [entry])),
  );
  const rest = groups.splice(MAX_GROUPS).flat().length;
  /** @type {Part[]} */
  const parts = [];
  for (const group of groups) {
    const [first] = group;
    const line = group.length > 1 ? foldedLine(group) : first.role + detailsOf(first, NAME_LENGTH);
    parts.push(`${indent(depth)}${line}\n`);
    if (first.role === "iframe") parts.push({ frame: refOf(first.element), depth: depth + 1 });
  }
  if (rest) parts.push(`${indent(depth)}… ${rest} more controls\n`);
  if (groups.length === 0 && !nested) parts.push("  none\n");
  return { parts };
}

/**
 * @param {{ nested?: boolean }} options
 * @returns {Reading}
 */
export function screen(options) {
  const { parts } = controls(options);
  const messages = messageLines(pageMessages().messages).map((line) => `${line}\n`);
  if (options.nested) return { parts: [...messages, ...parts] };
  const { view, modal, focus } = situation();
  const head = `view: ${view}\nmodal: ${modal ?? "none"}\nfocus: ${focus ?? "none"}\n`;
  return { parts: [head, ...messages, "controls:\n", ...parts], data: { view, modal, focus } };
}
