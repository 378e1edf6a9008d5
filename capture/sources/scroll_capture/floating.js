// Fixed and sticky elements, which would otherwise show in every tile of a picture.
import {
  contains,
  holds,
  insideOf,
  intersection,
  root,
  viewport,
  whileScrolled,
} from "./geometry.js";

/** @typedef {{ element: Element, isFixed: boolean, depth: number, holdsFixed?: boolean }} Floater */

const POPUP = `:popover-open, dialog[open]:not(:modal), [role=menu], [role=listbox], [role=tooltip],
  [role=dialog]:not([aria-modal=true])`;
const POPUP_GAP = 16;
/** An app may fix a bar only once it has scrolled, so the DOM is searched anew until this is spent. */
const SEARCH_BUDGET_MS = 2000;

/**
 * Overrides styles through an animation, which no observer of the DOM sees.
 * @type {(element: Element, style: Keyframe, composite?: CompositeOperation) => Animation}
 */
export const impose = (element, style, composite) =>
  element.animate([style, style], { duration: Infinity, composite });

/** @type {(parent: ParentNode, above: Floater[], found: Floater[]) => Floater[]} */
function findFloaters(parent, above, found) {
  for (let element = parent.firstElementChild; element; element = element.nextElementSibling) {
    const { position, display } = getComputedStyle(element);
    if (display === "none") continue;
    const isFixed = position === "fixed";
    const floater = (isFixed || position === "sticky") && { element, isFixed, depth: above.length };
    if (floater) found.push(floater);
    if (isFixed) for (const outer of above) outer.holdsFixed = true;
    const within = floater ? [...above, floater] : above;
    findFloaters(element, within, found);
    if (element.shadowRoot) findFloaters(element.shadowRoot, within, found);
  }
  return found;
}

/** @type {(element: Element, corner: { x: number, y: number }) => { x: number, y: number }} */
function placeOf(element, corner) {
  const { x, y } = element.getBoundingClientRect();
  return { x: x - corner.x, y: y - corner.y };
}

/** @param {Floater} floater */
const isBackdrop = ({ element, isFixed }) =>
  isFixed && contains(element.getBoundingClientRect(), insideOf(viewport));

/** @param {Floater} floater */
const isPopup = ({ element, isFixed }) =>
  isFixed &&
  (element.matches(POPUP) || !!element.querySelector(POPUP)) &&
  element.getBoundingClientRect().width < innerWidth * 0.9;

/** @type {(floater: Floater, x: number, y: number) => Animation} */
function move({ element, isFixed, holdsFixed }, x, y) {
  if (!holdsFixed) return impose(element, { translate: `${x}px ${y}px` }, "add");
  // Under a transform, the fixed elements inside would be laid out anew.
  if (!isFixed) return impose(element, { position: "relative", inset: 0, isolation: "isolate" });
  return impose(element, { margin: `${y}px ${-x}px ${-y}px ${x}px` }, "add");
}

export class FloatingElements {
  #subject;
  #scrollers;
  #corner;
  #searchedMs = 0;
  /** @type {Floater[]} */
  #all = [];
  /** @type {Animation[]} */
  #overrides = [];
  /** @type {Map<Element, { x: number, y: number }>} */
  #popups = new Map();

  /**
   * Make it before anything is scrolled.
   * @param {Element | null} subject
   * @param {Element[]} scrollers Those that move the subject.
   * @param {() => { x: number, y: number }} corner Where the subject is now.
   */
  constructor(subject, scrollers, corner) {
    this.#subject = subject;
    this.#scrollers = scrollers;
    this.#corner = corner;
    this.#search();
    // An open menu stays beside its button, unless it hangs from a bar, and so goes with that.
    const bars = this.#all
      .filter((floater) => !isPopup(floater) && !isBackdrop(floater))
      .map(({ element }) => element.getBoundingClientRect())
      .filter((bar) => bar.width && bar.height);
    for (const { element } of this.#all.filter(isPopup)) {
      const gaps = bars.map((bar) => intersection(bar, element.getBoundingClientRect()));
      if (!gaps.some(({ width, height }) => Math.min(width, height) > -POPUP_GAP))
        this.#popups.set(element, placeOf(element, corner()));
    }
  }

  #search() {
    const began = performance.now();
    if (this.#searchedMs < SEARCH_BUDGET_MS) this.#all = findFloaters(root, [], []);
    this.#searchedMs += performance.now() - began;
  }

  /** @param {Element} element */
  include(element) {
    return this.#all.some((floater) => holds(floater.element, element));
  }

  /**
   * Puts each where it is when nothing is scrolled, so that it shows once. Those that are no part of
   * an element's picture are hidden. A background stays behind every tile.
   */
  pin() {
    this.#search();
    const subject = this.#subject;
    const own = this.#all.filter((floater) => {
      const { element } = floater;
      if (subject) return element !== subject && holds(subject, element);
      return !(isBackdrop(floater) && Number(getComputedStyle(element).zIndex) < 0);
    });
    const homes = whileScrolled(this.#scrollers, 0, () => {
      const corner = this.#corner();
      return own.map(({ element }) => this.#popups.get(element) ?? placeOf(element, corner));
    });
    // Moving one moves those inside it. Measuring after each would lay the page out as often.
    for (const depth of [...new Set(own.map((floater) => floater.depth))].sort((a, b) => a - b)) {
      const corner = this.#corner();
      const places = own.map((it) => (it.depth === depth ? placeOf(it.element, corner) : null));
      places.forEach((place, index) => {
        if (!place) return;
        const [x, y] = [homes[index].x - place.x, homes[index].y - place.y];
        if (Math.hypot(x, y) > 0.1) this.#overrides.push(move(own[index], x, y));
      });
    }
    if (!subject) return;
    const strangers = this.#all.filter(
      (it) => !holds(subject, it.element) && !holds(it.element, subject) && !isBackdrop(it),
    );
    for (const { element } of strangers) this.#overrides.push(impose(element, { opacity: 0 }));
  }

  unpin() {
    for (const override of this.#overrides.splice(0)) override.cancel();
  }
}
