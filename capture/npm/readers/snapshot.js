// The accessibility tree as text, with a ref for each control.
/** @import { Entry, Item } from "./outline.js" */
/** @import { Part, Reading } from "./tree.js" */
import { controlsIn, outline } from "./outline.js";
import { refOf } from "./refs.js";
import { statesOf } from "./roles.js";
import { openModal } from "./situation.js";
import { indent, outermost, queryAll, quoted } from "./tree.js";

const MAX_TEXT = 2000;
const MAX_OPTIONS = 25;

/**
 * An entry's line, less its role.
 * @param {Entry} entry
 */
export function detailsOf({ element, role, name, control }, limit = MAX_TEXT) {
  const level = role === "heading" && Number(element.ariaLevel ?? element.localName[1]);
  return (
    (name && ` ${quoted(name, limit)}`) +
    (level ? ` [level=${level}]` : "") +
    statesOf(element) +
    (control ? ` [ref=${refOf(element)}]` : "")
  );
}

/**
 * @param {Item[]} items
 * @param {number} depth
 * @param {Part[]} parts
 */
function writeItems(items, depth, parts) {
  const margin = indent(depth);
  for (const item of items) {
    if (typeof item === "string") {
      parts.push(`${margin}text ${quoted(item, MAX_TEXT)}\n`);
      continue;
    }
    const { element, role, children } = item;
    parts.push(`${margin}${role}${detailsOf(item)}\n`);
    if (role === "iframe") parts.push({ frame: refOf(element), depth: depth + 1 });
    const rest = element.localName === "select" ? children.splice(MAX_OPTIONS).length : 0;
    writeItems(children, depth + 1, parts);
    if (rest > 0) parts.push(`${margin}  … ${rest} more options\n`);
  }
}

/**
 * Finds no roots, and reads as null, if the selector matches nothing.
 * @param {{ selector?: string, interactive?: boolean, nested?: boolean }} options
 * @returns {Reading | null}
 */
export function snapshot({ selector, interactive, nested }) {
  const modal = openModal();
  const whole = modal?.matches(":modal") ? modal : document.documentElement;
  const roots = selector ? outermost(queryAll(selector)) : [whole];
  if (roots.length === 0) return null;
  let items = outline(roots);
  if (interactive) items = controlsIn(items).map((entry) => ({ ...entry, children: [] }));
  const titled = !selector && !nested;
  /** @type {Part[]} */
  const parts = titled ? [`window ${quoted(document.title)}\n`] : [];
  writeItems(items, titled ? 1 : 0, parts);
  return { parts };
}
