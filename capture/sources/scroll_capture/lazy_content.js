// Waits for what scrolling sets going: lazy images and frames, and animations that reveal content.
import { root } from "./geometry.js";

/** @typedef {HTMLImageElement | HTMLIFrameElement} Loadable */

const LOAD_MS = 5000;
const ANIMATION_MS = 1000;
/** A frame of another site is not painted while it is out of view. */
const FRAME_PAINT_MS = 100;
/** For all the waiting of one picture. */
const WAIT_BUDGET_MS = 15_000;
/** A window that is not shown may never paint. */
const PAINT_MS = 1000;

const sleep = (/** @type {number} */ ms) => new Promise((done) => setTimeout(done, ms));
export const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), sleep(PAINT_MS)]);

/** @param {Loadable} element */
function isLoading(element) {
  if (element instanceof HTMLImageElement) return !element.complete;
  return element.src.startsWith("http") && element.contentDocument?.URL === "about:blank";
}

/**
 * Those that the next frame shows.
 * @type {(elements: Loadable[]) => Promise<Loadable[]>}
 */
async function inView(elements) {
  /** @type {IntersectionObserverEntry[]} */
  const entries = await new Promise((done) => {
    const observer = new IntersectionObserver((changes) => {
      observer.disconnect();
      done(changes);
    });
    for (const element of [root, ...elements]) observer.observe(element);
    sleep(PAINT_MS).then(() => done([]));
  });
  const shown = new Set(entries.filter((it) => it.isIntersecting).map((it) => it.target));
  return elements.filter((element) => shown.has(element));
}

/** @param {Set<Animation>} older Those that do not count. */
function animationTimeLeftMs(older) {
  return document
    .getAnimations()
    .filter((animation) => !older.has(animation) && animation.playState === "running")
    .map((it) => Number(it.effect?.getComputedTiming().endTime) - Number(it.currentTime))
    .filter(Number.isFinite)
    .reduce((most, left) => Math.max(most, Math.min(left, ANIMATION_MS)), 0);
}

/** @param {Set<Animation>} older On the virtual clock, the others never get past their start. */
function finishFrozenAnimations(older) {
  for (const animation of document.getAnimations()) {
    const isFrozen = animation.playState === "running" && animation.currentTime === 0;
    const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime);
    if (isFrozen && ends && animation.playbackRate > 0 && !older.has(animation)) animation.finish();
  }
}

export class LazyContent {
  /** @type {Map<Loadable, Promise<unknown>>} */
  #loads = new Map();
  #waitedMs = 0;
  /** @type {Set<Animation>} */
  #olderAnimations = new Set(document.getAnimations());

  /** Lets a frame pass, notes the loads of what is in view, and says whether an iframe is. */
  async notice() {
    const all = /** @type {Loadable[]} */ ([...document.querySelectorAll("img, iframe")]);
    const shown = await inView(
      all.filter((it) => it instanceof HTMLIFrameElement || isLoading(it)),
    );
    for (const element of shown.filter((it) => isLoading(it) && !this.#loads.has(it))) {
      const ends = ["load", "error"].map(
        (type) => new Promise((done) => element.addEventListener(type, done, { once: true })),
      );
      this.#loads.set(element, Promise.race([...ends, sleep(LOAD_MS)]));
    }
    return shown.some((element) => element instanceof HTMLIFrameElement);
  }

  /** Waits until what is in view, or has been, is ready for its picture. */
  async settle() {
    // The app's own observers have their turn in the first frame, and may add images.
    await this.notice();
    const paintMs = (await this.notice()) ? FRAME_PAINT_MS : 0;
    const began = performance.now();
    const ready = Promise.all(this.#loads.values()).then(() =>
      sleep(Math.max(animationTimeLeftMs(this.#olderAnimations), paintMs)),
    );
    await Promise.race([ready, sleep(WAIT_BUDGET_MS - this.#waitedMs)]);
    this.#waitedMs += performance.now() - began;
    finishFrozenAnimations(this.#olderAnimations);
    this.#olderAnimations = new Set(document.getAnimations());
  }
}
