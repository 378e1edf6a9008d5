// Boxes, and the scrollers that move them. All is in CSS pixels from the viewport's corner.

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

export const root = document.documentElement;
export const viewport = document.scrollingElement ?? root;

/** @param {Element} element */
function parentOf(element) {
  const { host } = /** @type {ShadowRoot} */ (element.parentNode ?? {});
  return element.assignedSlot ?? element.parentElement ?? host ?? null;
}

/** @type {(outer: Element, inner: Element | null) => boolean} */
export const holds = (outer, inner) =>
  !!inner && (inner === outer || holds(outer, parentOf(inner)));

/** @type {(a: Box, b: Box) => Box} */
export function intersection(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  return { x, y, width, height: Math.min(a.y + a.height, b.y + b.height) - y };
}

/** @type {(outer: Box, inner: Box) => boolean} */
export function contains(outer, inner) {
  const { width, height } = intersection(outer, inner);
  return width > inner.width - 1 && height > inner.height - 1;
}

/** @param {Element} element */
function scrolls(element) {
  const { overflow, display } = getComputedStyle(element);
  // The body's overflow is the viewport's, unless the root has its own.
  if (element === document.body && getComputedStyle(root).overflow === "visible") return false;
  return /auto|scroll|hidden/.test(overflow) && display !== "inline" && display !== "contents";
}

/**
 * The boxes whose scrolling moves an element, innermost first.
 * @param {Element | null} element
 */
export function scrollersOf(element) {
  const found = [];
  while (element && element !== root) {
    const { position } = getComputedStyle(element);
    const { offsetParent } = /** @type {HTMLElement} */ (element);
    if (position === "fixed" && !offsetParent) return found;
    const isOutOfFlow = position === "fixed" || position === "absolute";
    element = (isOutOfFlow && offsetParent) || parentOf(element);
    if (element && element !== root && scrolls(element)) found.push(element);
  }
  return [...found, viewport];
}

/**
 * What is inside a box's borders and scrollbars, and by how much a transform scales it.
 * @param {Element} element
 */
export function insideOf(element) {
  const { clientLeft, clientTop, clientWidth, clientHeight } = element;
  if (element === viewport)
    return { x: 0, y: 0, width: clientWidth, height: clientHeight, scale: 1 };
  const { x, y, width } = element.getBoundingClientRect();
  const { offsetWidth } = /** @type {HTMLElement} */ (element);
  const scale = offsetWidth && Math.abs(width - offsetWidth) >= 1 ? width / offsetWidth : 1;
  return {
    x: x + clientLeft * scale,
    y: y + clientTop * scale,
    width: clientWidth * scale,
    height: clientHeight * scale,
    scale,
  };
}

/**
 * Where a frame shows its document.
 * @param {Element} frame
 * @returns {Box}
 */
export function contentOf(frame) {
  const { x, y, width, height, scale } = insideOf(frame);
  const style = getComputedStyle(frame);
  const [top, right, bottom, left] = ["top", "right", "bottom", "left"].map(
    (side) => parseFloat(style.getPropertyValue(`padding-${side}`)) * scale,
  );
  return { x: x + left, y: y + top, width: width - left - right, height: height - top - bottom };
}

/** @type {(scroller: Element, left: number, top: number) => void} */
export const jump = (scroller, left, top) => scroller.scrollTo({ left, top, behavior: "instant" });

/**
 * Measures while boxes are scrolled to an offset, which nothing else gets to see.
 * @type {<T>(scrollers: Element[], offset: number, measure: () => T) => T}
 */
export function whileScrolled(scrollers, offset, measure) {
  const places = scrollers.map((scroller) => [scroller.scrollLeft, scroller.scrollTop]);
  for (const scroller of scrollers) jump(scroller, offset, offset);
  const result = measure();
  scrollers.forEach((scroller, index) => jump(scroller, places[index][0], places[index][1]));
  return result;
}

/**
 * All that a box can scroll to.
 * @param {Element} scroller
 * @returns {Box}
 */
export function extentOf(scroller) {
  const { x, y, scale } = insideOf(scroller);
  const style = getComputedStyle(scroller === viewport ? (document.body ?? root) : scroller);
  // Offsets count down from 0 in right-to-left text and in a reversed column.
  const [left, top] = /rtl|reverse|-rl/.test(style.direction + style.flexFlow + style.writingMode)
    ? whileScrolled([scroller], -1e9, () => [scroller.scrollLeft, scroller.scrollTop])
    : [0, 0];
  return {
    x: x + (left - scroller.scrollLeft) * scale,
    y: y + (top - scroller.scrollTop) * scale,
    width: scroller.scrollWidth * scale,
    height: scroller.scrollHeight * scale,
  };
}
