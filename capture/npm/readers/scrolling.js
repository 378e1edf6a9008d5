// What has scrolled in this document.
/** @import { Point } from "./aim.js" */
import { elementAt } from "./aim.js";
import { nameOf, roleOf } from "./roles.js";
import { allRoots, nearest, parentOf, quoted } from "./tree.js";

const STILL_FRAMES = 4;
const FRAME_LIMIT_MS = 100;
const SCROLL_LIMIT_MS = 1500;

/** @type {{ moved: Set<Element>, wheel?: WheelEvent, stop: AbortController } | undefined} */
let scrollWatch;

const pageScroller = () => document.scrollingElement ?? document.documentElement;

export function watchScrolling() {
  scrollWatch?.stop.abort();
  /** @type {NonNullable<typeof scrollWatch>} */
  const watch = (scrollWatch = { moved: new Set(), stop: new AbortController() });
  const options = { capture: true, passive: true, signal: watch.stop.signal };
  /** @param {Event} event */
  const noteScroll = ({ target }) =>
    watch.moved.add(target instanceof Element ? target : pageScroller());
  for (const root of allRoots()) root.addEventListener("scroll", noteScroll, options);
  addEventListener("wheel", (event) => (watch.wheel = event), options);
}

/** @param {Element} scroller */
function scrollerName(scroller) {
  if (scroller === pageScroller()) return window === top ? "the page" : "a frame";
  const name = nameOf(scroller, false);
  if (name) return `${roleOf(scroller) || scroller.localName} ${quoted(name, 60)}`;
  const [mark, word] = scroller.id ? ["#", scroller.id] : [".", scroller.classList[0]];
  return scroller.localName + (word ? mark + CSS.escape(word) : "");
}

/** @param {Element} scroller */
const scrollPosition = (scroller) => ({
  name: scrollerName(scroller),
  x: scroller.scrollLeft,
  y: scroller.scrollTop,
  maxX: scroller.scrollWidth - scroller.clientWidth,
  maxY: scroller.scrollHeight - scroller.clientHeight,
});

/**
 * The box that the wheel would scroll over this element.
 * @param {Element | null} element
 */
function scrollerAround(element) {
  const scrolls = (/** @type {Element} */ box) =>
    /auto|scroll/.test(getComputedStyle(box).overflow) &&
    (box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth) &&
    // The body's overflow is the page's, unless the root has one of its own.
    (box !== document.body || getComputedStyle(parentOf(box) ?? box).overflow !== "visible");
  return nearest(element, scrolls) ?? pageScroller();
}

/** Whether the page is longer than the window, and does not let a person scroll it. */
function isPageLocked() {
  const styles = [document.documentElement, document.body]
    .filter(Boolean)
    .map((each) => getComputedStyle(each).overflowY);
  const overflow = styles.find((value) => value !== "visible") ?? "";
  return /hidden|clip/.test(overflow) && pageScroller().scrollHeight > innerHeight + 1;
}

/** @param {Set<Element>} moved */
async function awaitStandstill(moved) {
  const end = performance.now() + SCROLL_LIMIT_MS;
  for (let still = 0, last = ""; still < STILL_FRAMES && performance.now() < end;) {
    // A frame that is out of sight gets no animation frames.
    await new Promise((resolve) => {
      requestAnimationFrame(resolve);
      setTimeout(resolve, FRAME_LIMIT_MS);
    });
    const places = [...moved].map((box) => `${box.scrollLeft},${box.scrollTop}`).join();
    still = places === last ? still + 1 : 0;
    last = places;
  }
}

/**
 * Ends the watch. `moved` has the boxes that scrolled, those at the point first. In the target's
 * document, which has the `point`, `around` is the box that was expected to.
 * @param {{ point?: Point }} request
 */
export async function endScrolling({ point }) {
  if (!scrollWatch) return { moved: [] };
  const watch = scrollWatch;
  if (point || watch.moved.size > 0) await awaitStandstill(watch.moved);
  watch.stop.abort();
  scrollWatch = undefined;
  const around = point && scrollerAround(elementAt(point));
  const moved = [...watch.moved].sort((one, other) => +(other === around) - +(one === around));
  return {
    moved: moved.map(scrollPosition),
    around: around && scrollPosition(around),
    locked: around === pageScroller() && isPageLocked(),
    handled: !!watch.wheel?.defaultPrevented,
  };
}
