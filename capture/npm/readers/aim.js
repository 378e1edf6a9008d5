// Where the pointer has to be to reach an element.
import { describe, isControl, labelledField } from "./roles.js";
import { openModal } from "./situation.js";
import { nearest, oneLine, parentOf } from "./tree.js";

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {Point & { hit: Element, obstacle?: undefined }} Spot
 * @typedef {{ obstacle: string }} Obstacle
 */

const ROLE_HOLDERS = "button, a[href], input, select, textarea, summary, [role]";
// Where in a box to try, as fractions of its sides.
const FRACTIONS = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85].map((x) => [x, y]));
const MAX_TEXTS_TRIED = 50;

/** @param {Element} element */
export function boxesOf(element) {
  if (element === document.documentElement) return [new DOMRect(0, 0, innerWidth, innerHeight)];
  const { display, visibility } = getComputedStyle(element);
  const boxes = (display === "contents" ? rangeOf(element) : element).getClientRects();
  return visibility === "visible" ? [...boxes].filter((box) => box.width && box.height) : [];
}

/** @param {Node} node */
function rangeOf(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return range;
}

/** @param {Element} element */
export function isDisabled(element) {
  const control = labelledField(element) ?? element.closest(ROLE_HOLDERS) ?? element;
  return (
    control.matches(":disabled") || !!element.closest('button:disabled, [aria-disabled="true"]')
  );
}

/** @param {Point} point */
export function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  // Over slotted text the first answer is the host again.
  for (let inner; (inner = hit?.shadowRoot?.elementsFromPoint(x, y));) {
    const deeper = inner.find((each) => each.getRootNode() === hit?.shadowRoot);
    if (!deeper) break;
    hit = deeper;
  }
  return hit;
}

/**
 * @param {Element} hit what is at the point
 * @param {Element} element
 * @param {Point} point
 */
function reaches(hit, element, { x, y }) {
  return (
    !!nearest(hit, (above) => above === element) ||
    /** @type {Document} */ (element.getRootNode()).elementFromPoint(x, y) === element ||
    labelledField(hit) === element ||
    (getComputedStyle(element).pointerEvents === "none" && hit === element.closest(ROLE_HOLDERS))
  );
}

/**
 * Whether a click on `hit` would go to another control inside the element, such as the link in a
 * label or the Delete button of a card. One that shows all of the element's text is no other.
 * @param {Element} hit
 * @param {Element} element
 */
function isOtherControl(hit, element) {
  if (element instanceof HTMLLabelElement && element.control) {
    return hit !== element.control && labelledField(hit) !== element.control;
  }
  const takesClicks = (/** @type {Element} */ each) =>
    each === element || isControl(each) || !!Reflect.get(each, "onclick");
  const inner = nearest(hit, takesClicks);
  if (!inner || inner === element || !element.contains(inner)) return false;
  return oneLine(inner.textContent) !== oneLine(element.textContent);
}

/**
 * The points worth trying, best first: all over its boxes, and then on its text.
 * @param {Element} element
 */
function* pointsOn(element) {
  /** @param {Iterable<DOMRect>} boxes */
  function* pointsIn(boxes, fractions = FRACTIONS) {
    for (const box of boxes) {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const width = Math.min(box.right, innerWidth) - left;
      const height = Math.min(box.bottom, innerHeight) - top;
      if (width <= 0 || height <= 0) continue;
      for (const [across, down] of fractions) {
        yield { x: left + width * across, y: top + height * down };
      }
    }
  }
  yield* pointsIn(boxesOf(element));
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let count = 0; count < MAX_TEXTS_TRIED && texts.nextNode(); count++) {
    yield* pointsIn(rangeOf(texts.currentNode).getClientRects(), FRACTIONS.slice(0, 1));
  }
}

/**
 * @param {Element | null | undefined} cover
 * @returns {Obstacle}
 */
export function coveredBy(cover, modal = openModal()) {
  if (!cover) return { obstacle: "is outside the window" };
  const blame = modal && modal !== cover ? `, while the modal ${describe(modal)} is open` : "";
  return { obstacle: `is covered by ${describe(cover)}${blame}` };
}

/**
 * @param {Element} element
 * @param {Point} [at] from its top left corner: this point and no other
 * @returns {Spot | Obstacle}
 */
export function findSpot(element, at) {
  let cover, onOther;
  for (const point of at ? [pointAt(element, at)] : pointsOn(element)) {
    const hit = elementAt(point);
    if (!hit) continue;
    if (!reaches(hit, element, point)) cover ??= hit;
    else if (at || !isOtherControl(hit, element)) return { ...point, hit };
    else onOther ??= { ...point, hit };
  }
  // A wrapper may have nothing but controls to click on. A label would not reach its field there.
  if (onOther && !(element instanceof HTMLLabelElement)) return onOther;
  return coveredBy(cover ?? onOther?.hit);
}

/**
 * @param {Element} element
 * @param {Point} at
 */
function pointAt(element, { x, y }) {
  if (element === document.documentElement) return { x, y };
  const { left, top } = element.getBoundingClientRect();
  return { x: left + x, y: top + y };
}

/**
 * Scrolls each box around the element until the point is in its middle.
 * @param {Element} element
 * @param {Point} at
 */
function revealPoint(element, at) {
  for (let box = parentOf(element); box; box = parentOf(box)) {
    const [view] = boxesOf(box === document.scrollingElement ? document.documentElement : box);
    if (!view) continue;
    const { x, y } = pointAt(element, at);
    const [left, top] = [x - view.left - view.width / 2, y - view.top - view.height / 2];
    box.scrollBy({ left, top, behavior: "instant" });
  }
}

/**
 * Like findSpot, but scrolls to the element if it has to.
 * @param {Element} element
 * @param {Point} [at]
 * @returns {Spot | Obstacle}
 */
export function bringInReach(element, at) {
  if (!boxesOf(element).length) return { obstacle: "is not visible" };
  let spot = findSpot(element, at);
  if (spot.obstacle && at) {
    revealPoint(element, at);
    return findSpot(element, at);
  }
  // A sticky header or footer covers only some places.
  for (const block of /** @type {const} */ (["center", "start", "end"])) {
    if (!spot.obstacle) break;
    element.scrollIntoView({ block, inline: "center", behavior: "instant" });
    const next = findSpot(element);
    if (!next.obstacle || block === "center") spot = next;
  }
  return spot;
}
