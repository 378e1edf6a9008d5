// The accessibility tree, less all that says nothing.
import { CONTROL_ROLES, isInline, NAMED_BY_CONTENT, nameOf, roleOf, words } from "./roles.js";
import { childrenOf, isVisible, isWithdrawn, oneLine } from "./tree.js";

/**
 * A string is text. A `control` can be acted on.
 * @typedef {{ element: Element, role: string, name: string, control: boolean, children: Item[] }} Entry
 * @typedef {Entry | string} Item
 */

const WITHOUT_CONTENT = words("input textarea img iframe frame video canvas progress meter");
const PRESS_EVENTS = ["click", "dblclick", "mousedown", "pointerdown"];

/** @typedef {(element: Element) => Record<string, unknown>} ListenerLookup */
/** @type {ListenerLookup | undefined} */
let listenersOf;

/**
 * A page cannot see which elements have listeners, but a debugger can lend it the means.
 * @param {ListenerLookup | undefined} getEventListeners
 */
export function useListenerLookup(getEventListeners) {
  listenersOf = getEventListeners;
}

/** @param {Element} element */
function takesPresses(element) {
  if (element === document.body || element === document.documentElement) return false;
  const { onclick, ondblclick, tabIndex } = /** @type {HTMLElement} */ (element);
  if (onclick || ondblclick || tabIndex >= 0) return true;
  const listeners = listenersOf?.(element);
  // The root of a React app listens to every event there is.
  return (
    !!listeners && PRESS_EVENTS.some((type) => type in listeners) && !listeners.gotpointercapture
  );
}

/**
 * @param {Item} item
 * @returns {boolean}
 */
function hasControl(item) {
  return typeof item !== "string" && (item.control || item.children.some(hasControl));
}

/**
 * The guards of a focus trap have none.
 * @param {Element} element
 */
function hasArea(element) {
  const { width, height } = element.getBoundingClientRect();
  return width * height > 0 || element.childElementCount > 0;
}

/** Gathers items, and joins the pieces of a line of text. */
class Items {
  /** @type {Item[]} */
  list = [];
  text = "";

  endLine() {
    const line = this.text && oneLine(this.text);
    if (line) this.list.push(line);
    this.text = "";
  }

  /** @param {Item[]} items */
  add(items) {
    this.endLine();
    for (const item of items) this.list.push(item);
  }
}

/**
 * @param {HTMLSelectElement} select
 * @returns {Item[]}
 */
function optionsOf(select) {
  return [...select.options]
    .filter((option) => !option.hidden)
    .map((element) => ({
      element,
      role: "option",
      name: element.label,
      control: false,
      children: [],
    }));
}

/**
 * @param {Element} element
 * @param {Items} items
 * @param {{ pointer: boolean, mute: boolean }} above what it inherits
 * @param {boolean} visible
 */
function addChildren(element, items, above, visible) {
  const closed = element instanceof HTMLDetailsElement && !element.open;
  for (const child of childrenOf(element)) {
    if (child instanceof Element) addElement(child, items, above);
    else if (child instanceof Text && visible && !closed && !above.mute) items.text += child.data;
  }
}

/**
 * A label's text is its field's name already.
 * @param {Element} element
 */
function namesVisibleField(element) {
  const field = element instanceof HTMLLabelElement && element.control;
  return !!field && isVisible(field) && !isWithdrawn(field) && !field.hasAttribute("aria-label");
}

/**
 * @param {Element} element
 * @param {Items} items
 * @param {{ pointer: boolean, mute: boolean }} above
 */
function addElement(element, items, above) {
  const style = getComputedStyle(element);
  if (isWithdrawn(element) || (!element.checkVisibility() && style.display !== "contents")) return;
  const visible = style.visibility === "visible";
  const role = visible ? roleOf(element) : "";
  const label = namesVisibleField(element);
  const own = { pointer: style.cursor === "pointer", mute: label || (above.mute && !role) };
  const known = CONTROL_ROLES.has(role) || role === "iframe";
  const eligible = visible && !known && !label;
  const pointed =
    eligible && ((own.pointer && !above.pointer) || element.matches("[draggable=true]"));
  const pressed = eligible && !pointed && takesPresses(element);

  if (!role && !pointed && !pressed) {
    const breaks = !isInline(style) || element.localName === "br";
    if (breaks) items.endLine();
    addChildren(element, items, own, visible);
    if (breaks) items.endLine();
    return;
  }

  const inner = new Items();
  if (element instanceof HTMLSelectElement) inner.add(optionsOf(element));
  else if (!WITHOUT_CONTENT.has(element.localName) && role !== "textbox") {
    addChildren(element, inner, own, visible);
  }
  inner.endLine();
  // What listens on behalf of the controls in it, or only wraps them, is no control itself.
  const wraps = pressed
    ? inner.list.some(hasControl)
    : inner.list.length > 0 && inner.list.every(hasControl);
  const control = known || ((pointed || pressed) && !wraps && hasArea(element));
  if (!role && !control) return items.add(inner.list);
  items.add([entryFor(element, role || "clickable", control, inner.list)]);
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {boolean} control
 * @param {Item[]} children
 * @returns {Entry}
 */
function entryFor(element, role, control, children) {
  const byContent = NAMED_BY_CONTENT.has(role) || role === "clickable";
  const [first] = children;
  const onlyText = children.length === 1 && typeof first === "string" ? first : "";
  const name = nameOf(element, byContent && !onlyText) || onlyText;
  if (byContent && onlyText && name === element.getAttribute("title")) {
    return { element, role, name: onlyText, control, children: [] };
  }
  if (name === onlyText && name) children = [];
  else if (byContent && name.length <= 100) children = children.filter(hasControl);
  return { element, role, name, control, children };
}

/**
 * @param {Element[]} roots
 * @returns {Item[]}
 */
export function outline(roots) {
  const items = new Items();
  for (const root of roots) {
    addElement(root, items, { pointer: false, mute: false });
    items.endLine();
  }
  return items.list;
}

/**
 * @param {Item[]} items
 * @param {Entry[]} [found]
 */
export function entriesIn(items, found = []) {
  for (const item of items) {
    if (typeof item === "string") continue;
    found.push(item);
    entriesIn(item.children, found);
  }
  return found;
}

/** @param {Item[]} items */
export const controlsIn = (items) => entriesIn(items).filter(({ control }) => control);
