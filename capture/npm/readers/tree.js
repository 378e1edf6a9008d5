// The DOM as it is rendered: through open shadow roots and slots.

/**
 * What a reader gives: text, in parts. A `frame` part stands for the lines of the frame with that
 * ref, indented by `depth`. A `url` part is a place in a served script, which whoever has the source
 * maps turns into " @File.tsx:line".
 * @typedef {{ url: string, line: number, column: number }} ServedPlace
 * @typedef {string | { frame: string, depth: number } | ServedPlace} Part
 * @typedef {{ parts: Part[], data?: object }} Reading
 */

/**
 * @param {Element} element
 * @returns {Node[]}
 */
export function childrenOf(element) {
  const children = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (children.length > 0) return children;
  for (let node = (element.shadowRoot ?? element).firstChild; node; node = node.nextSibling) {
    children.push(node);
  }
  return children;
}

/**
 * @param {Element} element
 * @returns {Element | null}
 */
export function parentOf(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/**
 * The element itself or its nearest ancestor that passes the test.
 * @param {Element | null} element
 * @param {(element: Element) => boolean} test
 */
export function nearest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** The document and every open shadow root in it. */
export function allRoots() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    while (walker.nextNode()) {
      const { shadowRoot } = /** @type {Element} */ (walker.currentNode);
      if (shadowRoot) roots.push(shadowRoot);
    }
  }
  return roots;
}

/** @param {string} path */
function queryByXPath(path) {
  const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at));
  return nodes.filter((node) => node instanceof Element);
}

/** @param {string} selector CSS, or an XPath, which starts with a slash */
export function queryAll(selector) {
  if (/^\(*\//.test(selector)) return queryByXPath(selector);
  try {
    document.createDocumentFragment().querySelector(selector);
  } catch {
    throw new Error(`${quoted(selector)} is not a CSS selector`);
  }
  return allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/**
 * Those that lie in none of the others.
 * @param {Element[]} elements
 */
export function outermost(elements) {
  const all = new Set(elements);
  return [...all].filter((element) => !nearest(parentOf(element), (above) => all.has(above)));
}

/**
 * Whether it is laid out, or leaves that to its children.
 * @param {Element} element
 */
export function isRendered(element) {
  return element.checkVisibility() || getComputedStyle(element).display === "contents";
}

/**
 * A transparent element counts: styled checkboxes are made of them.
 * @param {Element} element
 * @returns {boolean}
 */
export function isVisible(element) {
  const { display, visibility } = getComputedStyle(element);
  if (visibility !== "visible") return false;
  if (display !== "contents") return element.checkVisibility();
  const parent = parentOf(element);
  return !parent || isVisible(parent);
}

/** @param {Element} element */
export function isWithdrawn(element) {
  return element.getAttribute("aria-hidden") === "true" || element.hasAttribute("inert");
}

export function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element === document.body ? null : element;
}

/** @param {string} text */
export function oneLine(text) {
  return text.replace(/\s+/g, " ").trim();
}

/**
 * @param {string} text
 * @param {number} limit
 */
export function shortened(text, limit) {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit).toWellFormed()}… (${text.length - limit} more)`;
}

/**
 * Text from the page, which cannot pass for a line or a ref of ours.
 * @param {string} text
 */
export function quoted(text, limit = 100) {
  return JSON.stringify(shortened(text, limit));
}

/** @param {number} depth */
export function indent(depth) {
  return "  ".repeat(depth);
}
