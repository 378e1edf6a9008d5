// Names an element so that a step finds it again after a reload: by role and name, then by a
// selector, then by its position.
import { isControl, nameOf, NAMED_BY_CONTENT, roleOf } from "../npm/readers/roles.js";
import { nearest, queryAll } from "../npm/readers/tree.js";

/** @typedef {{ x: number, y: number }} Spot */

const LONGEST_TARGET_NAME = 80;
const STEADY_ATTRIBUTES = ["data-testid", "data-test", "data-cy", "id", "name"];
/** Ids that a framework counts up or draws by lot. */
const MADE_UP_ID = /\d{3}|[:«]|^_r_|^(radix|mui|headlessui|react-aria|ember)/;

/** @type {(spot: Spot) => string} */
export const spotText = ({ x, y }) => `${Math.max(Math.round(x), 0)},${Math.max(Math.round(y), 0)}`;

/** @param {Element} element */
function uniqueAttribute(element) {
  const root = /** @type {ParentNode} */ (element.getRootNode());
  for (const name of STEADY_ATTRIBUTES) {
    const value = element.getAttribute(name);
    if (!value || (name === "id" && MADE_UP_ID.test(value))) continue;
    const selector = name === "id" ? `#${CSS.escape(value)}` : `[${name}="${CSS.escape(value)}"]`;
    if (root.querySelectorAll(selector).length === 1) return selector;
  }
  return undefined;
}

/** @type {(element: Element) => string} */
function selectorOf(element) {
  const tag = CSS.escape(element.localName);
  const own = element === document.body ? tag : uniqueAttribute(element);
  if (own) return own;
  const kin = [...(element.parentNode?.children ?? [])].filter(
    (each) => each.localName === element.localName,
  );
  const part = kin.length > 1 ? `${tag}:nth-of-type(${kin.indexOf(element) + 1})` : tag;
  return element.parentElement ? `${selectorOf(element.parentElement)} > ${part}` : part;
}

/** @param {Element} element */
function bySelector(element) {
  const selector = selectorOf(element);
  // No selector crosses the edge of a shadow root, so each root may have a match.
  const nth = element.getRootNode() === document ? 0 : queryAll(selector).indexOf(element);
  return nth > 0 ? { selector, nth } : { selector };
}

/** @param {Element} element */
function byName(element) {
  if (!isControl(element)) return undefined;
  const role = roleOf(element);
  const text = nameOf(element, NAMED_BY_CONTENT.has(role));
  if (!text || text.length > LONGEST_TARGET_NAME) return undefined;
  // Working out every name would make the page slow to answer the very click.
  const hasNamesake = [...document.getElementsByTagName(element.localName)].some(
    (other) =>
      other !== element &&
      other.textContent === element.textContent &&
      other.ariaLabel === element.ariaLabel &&
      nameOf(other, NAMED_BY_CONTENT.has(role)) === text,
  );
  return hasNamesake ? undefined : { role, text };
}

/**
 * The members of a step that name the element, or the control that it is part of.
 * @param {Element} hit
 * @param {Spot} [spot] where the pointer is, in the element's frame
 */
export function targetMembers(hit, spot) {
  const control = spot && nearest(hit, isControl);
  const labelled = spot && !control && hit.closest("label")?.control;
  const element = control || labelled || hit;
  const box = spot && !labelled && element.getBoundingClientRect();
  const offset = box && spotText({ x: spot.x - box.left, y: spot.y - box.top });
  const shared = {
    ...(window !== top && { within: "iframe, frame" }),
    ...(offset && { [element.localName === "canvas" ? "at" : "near"]: offset }),
  };
  const [first, ...others] = [byName(element), bySelector(element)]
    .filter(Boolean)
    .map((names) => /** @type {object} */ ({ ...names, ...shared }));
  if (spot && window === top) others.push({ at: spotText(spot) });
  return others.length > 0 ? { ...first, or: others } : first;
}

/**
 * Undefined in another origin's frame, which cannot know where it is.
 * @param {Spot} spot
 */
export function inTopWindow({ x, y }) {
  for (let view = /** @type {Window} */ (window); view !== top; view = view.parent) {
    const frame = view.frameElement;
    if (!frame) return undefined;
    const box = frame.getBoundingClientRect();
    x += box.left + frame.clientLeft;
    y += box.top + frame.clientTop;
  }
  return spotText({ x, y });
}
