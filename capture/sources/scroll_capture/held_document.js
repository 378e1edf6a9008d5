// The page's side of scroll_capture.c: scrolls one document so that each part of a subject shows in
// turn, unknown to the app, and then puts it back. It runs in an isolated world.
import { FloatingElements, impose } from "./floating.js";
import {
  contains,
  contentOf,
  extentOf,
  holds,
  insideOf,
  intersection,
  jump,
  root,
  scrollersOf,
  viewport,
} from "./geometry.js";
import { LazyContent, nextFrame } from "./lazy_content.js";

/** @typedef {import("./geometry.js").Box} Box */

const HIDDEN_EVENTS = ["scroll", "scrollend", "scrollsnapchange", "scrollsnapchanging"].concat(
  ["over", "out", "enter", "leave", "move"].flatMap((name) => [`mouse${name}`, `pointer${name}`]),
);
/** If tabcap dies, the page is put back after this long. */
const ABANDONED_MS = 60_000;
/** For the last scroll event, and for the mouse to hover again over what it did. */
const RELEASE_FRAMES = 3;

class HeldDocument {
  #subject;
  #isFrame;
  #scrollers;
  #places;
  #listening = new AbortController();
  #lazy = new LazyContent();
  #abandonment = 0;
  /** @type {Animation[]} */
  #overrides = [];
  /** @type {FloatingElements | undefined} Made when the first scroll is needed. */
  #floating;
  /** @type {{ element: Element, y: number, scrollHeight: number } | undefined} */
  #landmark;
  released = new Promise((done) => this.#listening.signal.addEventListener("abort", done));

  /**
   * @param {Element | null} subject Null for the whole document.
   * @param {boolean} isFrame Whether the subject is a frame that holds what the picture is of.
   */
  constructor(subject, isFrame) {
    this.#subject = subject;
    this.#isFrame = isFrame;
    this.#scrollers = scrollersOf(subject);
    this.#places = this.#scrollers.map((scroller) => [scroller.scrollLeft, scroller.scrollTop]);
    this.#keepAlive();
    dispatchEvent(new Event("tabcap-hold-scroll"));
    const options = { capture: true, signal: this.#listening.signal };
    for (const target of new Set([window, ...this.#scrollers.map((it) => it.getRootNode())])) {
      for (const type of HIDDEN_EVENTS)
        target.addEventListener(type, (event) => event.stopImmediatePropagation(), options);
    }
  }

  #keepAlive() {
    clearTimeout(this.#abandonment);
    this.#abandonment = setTimeout(() => this.release(), ABANDONED_MS);
  }

  /** The subject, as far as scrolling can reach it. */
  #box() {
    const [subject, [nearest]] = [this.#subject, this.#scrollers];
    if (!subject) return extentOf(viewport);
    if (this.#isFrame) return contentOf(subject);
    const reach = nearest ? extentOf(nearest) : insideOf(viewport);
    return intersection(subject.getBoundingClientRect(), reach);
  }

  #prepareToScroll() {
    const [nearest] = this.#scrollers;
    this.#floating = new FloatingElements(this.#subject, this.#scrollers, () => this.#box());
    const { x, y, width, height } = insideOf(nearest);
    const element = document.elementFromPoint(x + width / 2, y + height / 2);
    if (
      nearest.scrollTop &&
      element &&
      holds(nearest, element) &&
      !this.#floating.include(element)
    ) {
      const { scrollHeight } = nearest;
      this.#landmark = { element, y: element.getBoundingClientRect().y, scrollHeight };
    }
    // The mouse stays where it is, and must not hover over what passes beneath.
    if (root.matches(":hover")) this.#overrides.push(impose(root, { pointerEvents: "none" }));
    for (const scroller of this.#scrollers) {
      if (getComputedStyle(scroller).scrollSnapType !== "none")
        this.#overrides.push(impose(scroller, { scrollSnapType: "none" }));
    }
  }

  /** @type {(scroller: Element, box: Box) => void} */
  #scrollTo = (scroller, box) => {
    const inside = insideOf(scroller);
    /** @type {(start: number, size: number, room: number) => number} */
    const distance = (start, size, room) =>
      start > -1 && start + size < room + 1 ? 0 : Math.round(start / inside.scale);
    const left = distance(box.x - inside.x, box.width, inside.width);
    const top = distance(box.y - inside.y, box.height, inside.height);
    if (!left && !top) return;
    if (!this.#floating) this.#prepareToScroll();
    jump(scroller, scroller.scrollLeft + left, scroller.scrollTop + top);
  };

  /**
   * Scrolls a part of the subject into view, and gives as much of it as shows, from its corner.
   * @param {Box} part
   */
  #reveal(part) {
    let { width, height } = part;
    const place = () => {
      const { x, y } = this.#box();
      return { x: x + part.x, y: y + part.y, width, height };
    };
    for (const scroller of this.#scrollers) {
      this.#scrollTo(scroller, place());
      const [box, inside] = [place(), insideOf(scroller)];
      const room = [inside.x + inside.width - box.x, inside.y + inside.height - box.y];
      if (room[0] >= 1 && room[0] <= width - 1) width = room[0];
      if (room[1] >= 1 && room[1] <= height - 1) height = room[1];
    }
    return place();
  }

  /** The subject's size, and whether all of it shows. Edges are rounded, as the browser paints them. */
  measure() {
    const box = this.#box();
    return {
      width: Math.round(box.x + box.width) - Math.round(box.x),
      height: Math.round(box.y + box.height) - Math.round(box.y),
      fits: this.#scrollers.every((scroller) => contains(insideOf(scroller), box)),
    };
  }

  /**
   * @param {Box} part From the subject's corner; for a frame, in fractions of its size.
   * @param {boolean} forPicture Otherwise it is shown only to wake what loads lazily.
   */
  async show(part, forPicture) {
    this.#keepAlive();
    if (this.#isFrame) {
      const { width, height } = this.#box();
      const [x, y] = [part.x * width, part.y * height];
      part = { x, y, width: part.width * width, height: part.height * height };
    }
    this.#floating?.unpin();
    this.#reveal(part);
    await (forPicture ? this.#lazy.settle() : this.#lazy.notice());
    const shown = this.#reveal(part);
    if (forPicture) this.#floating?.pin();
    const page = extentOf(viewport);
    const view = { x: -page.x, y: -page.y, width: innerWidth, height: innerHeight };
    return { shown, view, subject: this.measure() };
  }

  async release() {
    clearTimeout(this.#abandonment);
    if (this.#floating) {
      this.#floating.unpin();
      this.#scrollers.forEach((it, index) =>
        jump(it, this.#places[index][0], this.#places[index][1]),
      );
      const [landmark, [nearest]] = [this.#landmark, this.#scrollers];
      // What has loaded above may have pushed down what was in view.
      if (landmark?.element.isConnected && nearest.scrollHeight !== landmark.scrollHeight) {
        const pushed = landmark.element.getBoundingClientRect().y - landmark.y;
        jump(nearest, nearest.scrollLeft, nearest.scrollTop + pushed);
      }
      for (const override of this.#overrides) override.cancel();
      for (let frames = 0; frames < RELEASE_FRAMES; frames++) await nextFrame();
    }
    dispatchEvent(new Event("tabcap-release-scroll"));
    this.#listening.abort();
  }
}

/** @type {(subject: Element | null, isFrame: boolean) => Promise<HeldDocument>} */
export async function holdDocument(subject, isFrame) {
  const world = /** @type {{ turn?: Promise<unknown> }} */ (globalThis);
  // Two pictures take turns. The event of a scroll that the app has just made is the app's to hear.
  const held = Promise.resolve(world.turn)
    .then(nextFrame)
    .then(() => new HeldDocument(subject, isFrame));
  world.turn = held.then(
    (document) => document.released,
    () => {},
  );
  return held;
}
