// CSS animations and transitions, Web Animations, view transitions and SVG animation. The protocol
// has stopped the document's timeline (see realms.c), so each is moved on by hand, and the browser
// sends their events as usual.
import { waitForWork } from "./background_work.js";
import { roots } from "./changes.js";
import { expectNoFrame } from "./frame_callbacks.js";
import { accessorOf, patchAccessor, patchMethod, WeakList } from "./patch.js";
import { Promise, scope } from "./real_time.js";
import { time } from "./time.js";

/** @type {WeakList<Animation>} those of scripts, which may have no element in the document */
const scriptedAnimations = new WeakList();
const SVG_ANIMATIONS = ["animate", "animateMotion", "animateTransform", "set"];
/** @type {HTMLCollectionOf<Element>[]} */
let svgAnimations = [];
/** @type {ViewTransition | undefined} from when it is ready */
let viewTransition;
let hasRewound = false;
const timelineTime = accessorOf(scope.AnimationTimeline?.prototype ?? {}, "currentTime");

/** @param {Animation} animation one that follows the scroll position does not follow time */
const followsTime = (animation) => animation.timeline instanceof DocumentTimeline;

/** @param {Animation} animation */
const isRunning = (animation) => animation.playState === "running" && followsTime(animation);

/** An SVG's time runs from its outermost element. */
function runningSvgs() {
  const found = new Set();
  for (const element of svgAnimations.flatMap((collection) => [...collection])) {
    let svg = /** @type {SVGElement} */ (element).ownerSVGElement;
    while (svg?.ownerSVGElement) svg = svg.ownerSVGElement;
    if (svg && !svg.animationsPaused()) found.add(svg);
  }
  return [...found];
}

/** A new document's timeline runs for a moment, until the protocol's command arrives. */
function rewindEarlyAnimations() {
  if (hasRewound) return;
  hasRewound = true;
  const ranMs = timelineTime.get(document.timeline);
  for (const animation of [...roots].flatMap((root) => root.getAnimations()).filter(isRunning)) {
    if (Number(animation.currentTime) <= ranMs) animation.currentTime = 0;
  }
}

/**
 * Notes what is running when a step begins: what begins during the step starts from its end.
 * @returns {((elapsedMs: number) => void) | undefined} moves them on, if there are any
 */
export function runningAnimations() {
  rewindEarlyAnimations();
  const inDocument = [...roots].flatMap((root) => root.getAnimations());
  const animations = [...new Set([...inDocument, ...scriptedAnimations])].filter(isRunning);
  const svgs = runningSvgs();
  if (animations.length + svgs.length === 0 && !viewTransition) return undefined;
  return (elapsedMs) => {
    // All are read before any is set, since each reading after a change works out styles anew.
    const moves = animations.filter(isRunning).map((animation) => ({
      animation,
      toMs: nextTime(animation, elapsedMs),
    }));
    for (const { animation, toMs } of moves) animation.currentTime = toMs;
    // An SVG rounds its time down to the microsecond.
    for (const svg of svgs) svg.setCurrentTime(svg.getCurrentTime() + elapsedMs / 1000 + 1e-6);
    endViewTransition();
  };
}

/** @type {(animation: Animation, elapsedMs: number) => number} */
function nextTime(animation, elapsedMs) {
  const endMs = Number(animation.effect?.getComputedTiming().endTime ?? 0);
  const toMs = Number(animation.currentTime) + elapsedMs * animation.playbackRate;
  if (animation.playbackRate < 0) return Math.max(toMs, 0);
  // The browser keeps times to the microsecond, and the rounding adds up.
  return toMs > endMs - 0.1 ? endMs : toMs;
}

/** Libraries line animations up by giving them a start time from performance.now(). */
function installTimeline() {
  const startTime = accessorOf(Animation.prototype, "startTime");
  /** @type {(timeline: unknown) => number} */
  const leadMs = (timeline) => time.nowMs - timelineTime.get(timeline);
  /** @type {(animation: Animation, value: unknown, sign: number) => unknown} */
  const shift = (animation, value, sign) =>
    typeof value === "number" && followsTime(animation)
      ? value + sign * leadMs(animation.timeline)
      : value;
  patchAccessor(AnimationTimeline.prototype, "currentTime", {
    get: (self) => (self instanceof DocumentTimeline ? time.nowMs : timelineTime.get(self)),
  });
  patchAccessor(Animation.prototype, "startTime", {
    get: (self) => shift(self, startTime.get(self), 1),
    set: (self, value) => startTime.set(self, shift(self, value, -1)),
  });
}

/** @type {(native: Function, self: Document, values: any[]) => ViewTransition} */
function startViewTransition(native, self, [options]) {
  const update = typeof options === "function" ? options : options?.update;
  /** @type {(value: null) => void} */
  let resolve;
  const captured = new Promise((done) => (resolve = done));
  const pausing = () => {
    resolve(null);
    // The browser draws no frame while the update is awaited, which may need time to pass.
    expectNoFrame();
    return update?.();
  };
  const transition = native.call(self, { types: options?.types, update: pausing });
  const begin = () => (viewTransition = transition);
  const ignore = () => {};
  waitForWork(captured);
  transition.updateCallbackDone.then(
    () => waitForWork(transition.ready.then(begin, ignore)),
    ignore,
  );
  return transition;
}

/** On a timeline that stands, the browser would never end it. */
function endViewTransition() {
  const goesOn = (/** @type {Animation} */ { effect, playState }) =>
    playState !== "finished" &&
    /** @type {KeyframeEffect} */ (effect)?.pseudoElement?.startsWith("::view-transition");
  if (!viewTransition || document.getAnimations().some(goesOn)) return;
  viewTransition.skipTransition();
  viewTransition = undefined;
}

export function installAnimations() {
  installTimeline();
  svgAnimations = SVG_ANIMATIONS.map((name) =>
    document.getElementsByTagNameNS("http://www.w3.org/2000/svg", name),
  );
  patchMethod(scope.Element.prototype, "animate", (native, self, values) => {
    const animation = native.apply(self, values);
    if (!self.isConnected) scriptedAnimations.add(animation);
    return animation;
  });
  patchMethod(Animation.prototype, "play", (native, self) => {
    scriptedAnimations.add(self);
    return native.call(self);
  });
  patchMethod(Document.prototype, "startViewTransition", startViewTransition);
}
