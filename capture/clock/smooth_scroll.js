// Smooth scrolling. The browser scrolls at once, which shows where to; the scroll is then taken
// back and played over page time.
import { accessorOf, patchAccessor, patchMethod } from "./patch.js";
import { queueTask, scope } from "./real_time.js";
import { time } from "./time.js";

// As Chromium's own: a sixtieth of a second for each square root of a pixel, up to a limit.
const SCROLL_MS_PER_ROOT_PIXEL = 1000 / 60;
const LONGEST_SCROLL_MS = 700;

/** @typedef {{ left: number, top: number }} Offset */
/** @type {Map<Element, { from: Offset, to: Offset, startMs: number, lengthMs: number }>} */
const smoothScrolls = new Map();
const nativeScroll = scope.Element?.prototype.scrollTo;

/** @type {(element: Element) => Offset} */
const offsetOf = (element) => ({ left: element.scrollLeft, top: element.scrollTop });
/** @type {(element: Element, offset: Offset) => void} */
const jumpTo = (element, offset) => nativeScroll.call(element, { ...offset, behavior: "instant" });
const viewportScroller = () => document.scrollingElement ?? document.documentElement;

/** @type {(element: Element, behavior: unknown) => boolean} */
function isSmooth(element, behavior) {
  if (behavior === "smooth" || behavior === "instant") return behavior === "smooth";
  const styled = element === viewportScroller() ? document.documentElement : element;
  return getComputedStyle(styled).scrollBehavior === "smooth";
}

/**
 * @param {Element[]} elements
 * @param {unknown} [behavior]
 * @returns {() => void} to call once they may have scrolled
 */
function beforeScroll(elements, behavior) {
  for (const element of elements.length === 1 ? elements : []) smoothScrolls.delete(element);
  const smooth = elements.filter((element) => isSmooth(element, behavior));
  const starts = smooth.map((element) => ({ element, from: offsetOf(element) }));
  return () => {
    for (const { element, from } of starts) {
      const to = offsetOf(element);
      const pixels = Math.max(Math.abs(to.left - from.left), Math.abs(to.top - from.top));
      if (pixels === 0) continue;
      const lengthMs = Math.min(Math.sqrt(pixels) * SCROLL_MS_PER_ROOT_PIXEL, LONGEST_SCROLL_MS);
      smoothScrolls.set(element, { from, to, startMs: time.nowMs, lengthMs });
      jumpTo(element, from);
    }
  };
}

/** @param {any} element */
function ancestorsOf(element) {
  const ancestors = [];
  while ((element = element.assignedSlot ?? element.parentElement ?? element.parentNode?.host)) {
    ancestors.push(element);
  }
  return ancestors;
}

/** @returns {boolean} whether anything is scrolling */
export function advanceScrolls() {
  const isScrolling = smoothScrolls.size > 0;
  for (const [element, { from, to, startMs, lengthMs }] of smoothScrolls) {
    const t = Math.min((time.nowMs - startMs) / lengthMs, 1);
    const eased = t * t * (3 - 2 * t);
    jumpTo(element, {
      left: from.left + (to.left - from.left) * eased,
      top: from.top + (to.top - from.top) * eased,
    });
    if (t === 1) smoothScrolls.delete(element);
  }
  return isScrolling;
}

/** @type {(owner: object, name: string, scrolled: (self: any) => Element[]) => void} */
function patchScrollMethod(owner, name, scrolled) {
  patchMethod(owner, name, (native, self, values) => {
    const [first, second] = values;
    const options =
      values.length > 1
        ? { left: first, top: second }
        : first === false
          ? { block: "end" }
          : Object(first);
    const afterScroll = beforeScroll(scrolled(self).filter(Boolean), options.behavior);
    const result = native.call(self, { ...options, behavior: "instant" });
    afterScroll();
    return result;
  });
}

export function installSmoothScrolling() {
  const elements = scope.Element.prototype;
  for (const name of ["scroll", "scrollTo", "scrollBy"]) {
    patchScrollMethod(scope, name, () => [viewportScroller()]);
    patchScrollMethod(elements, name, (self) => [self]);
  }
  patchScrollMethod(elements, "scrollIntoView", ancestorsOf);
  for (const [name, side] of Object.entries({ scrollLeft: "left", scrollTop: "top" })) {
    const native = accessorOf(elements, name);
    patchAccessor(elements, name, {
      set(self, value) {
        if (isSmooth(self, "auto")) return self.scrollTo({ [side]: value });
        smoothScrolls.delete(self);
        native.set(self, value);
      },
    });
  }
  scope.navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (event.hashChange) queueTask(beforeScroll([viewportScroller()]));
  });
  /** @param {any} event */
  const hideEarlyEnd = (event) => {
    const element = event.target === document ? viewportScroller() : event.target;
    if (smoothScrolls.has(element)) event.stopImmediatePropagation();
  };
  addEventListener("scrollend", hideEarlyEnd, true);
}
