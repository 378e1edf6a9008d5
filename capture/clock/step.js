// One step of the virtual clock in a document or worker, and what realms.c calls.
import { installAnimations, runningAnimations } from "./animations.js";
import { installAudioContext, renderSound } from "./audio_context.js";
import { drainTasks, finishBackgroundWork, hasBackgroundWork } from "./background_work.js";
import { installBackgroundWork } from "./background_work.js";
import { hasNativePopup, installChanges, takeMutation } from "./changes.js";
import { installFrameCallbacks, runFrame, runIdleCallbacks } from "./frame_callbacks.js";
import { wantsFrame } from "./frame_callbacks.js";
import { advanceMedia, installMedia, showMedia, updateMediaSound } from "./media.js";
import { placeOfDocument, seedRandom } from "./random.js";
import { isWindow, real, scope } from "./real_time.js";
import { advanceScrolls, installSmoothScrolling } from "./smooth_scroll.js";
import { installTime, moveTime, time } from "./time.js";
import { hasTimerDue, installTimers, runTimers } from "./timers.js";
import { installUnfollowed, takeUnfollowed } from "./unfollowed.js";

// As `enum step_change` in step.h.
const [CHANGE_NONE, CHANGE_UNLIKELY, CHANGE_IN_ONE_FRAME, CHANGE_ANY] = [0, 1, 2, 3];

/**
 * Timers, and what moves by the time alone.
 * @param {number} toMs
 */
async function passTime(toMs) {
  const fromMs = time.nowMs;
  const moveAnimations = isWindow ? runningAnimations() : undefined;
  const timersRan = await runTimers(toMs);
  if (timersRan) await drainTasks();
  moveTime(toMs);
  moveAnimations?.(toMs - fromMs);
  return { timersRan, moves: advanceScrolls() || Boolean(moveAnimations) };
}

/**
 * @param {number} toMs
 * @returns {Promise<{ change: number, drawnAtMs?: number }>}
 */
async function draw(toMs) {
  // Whether the browser may draw some of the step in another frame than the step's own.
  let isScattered = takeMutation();
  if (await showMedia()) isScattered = true;
  let hasDrawnEarly = false;
  if (hasTimerDue(toMs)) real.requestAnimationFrame?.(() => (hasDrawnEarly = true));
  const { timersRan, moves } = await passTime(toMs);
  let hasChanged = takeMutation();
  isScattered ||= hasChanged && hasDrawnEarly;

  let drawnAtMs = 0;
  const needsFrame = isScattered || hasChanged || moves || wantsFrame();
  if (needsFrame) {
    hasChanged ||= moves;
    const isRealFrame = await runFrame(() => {
      hasChanged = takeMutation() || hasChanged;
      drawnAtMs = real.Date.now();
    });
    await drainTasks();
    // Only the window's own frames are the screencast's.
    isScattered ||= hasChanged && !(isRealFrame && isWindow && scope.top === scope);
  }
  const idled = await runIdleCallbacks();
  if (takeMutation() || isScattered) return { change: CHANGE_ANY };
  if (hasChanged) return { change: CHANGE_IN_ONE_FRAME, drawnAtMs };
  return { change: isWindow && (needsFrame || timersRan || idled) ? CHANGE_UNLIKELY : CHANGE_NONE };
}

/**
 * The sound comes last, so that whatever a step starts is heard with the step's picture.
 * @param {number} clockMs the page's clock at the end of the step
 * @param {number} sampleCount
 * @param {boolean} wantsSound
 */
async function step(clockMs, sampleCount, wantsSound) {
  const toMs = clockMs - time.birthMs;
  const elapsedMs = Math.max(0, toMs - time.nowMs);
  const drawing = await draw(toMs);
  await updateMediaSound(elapsedMs);
  const sound = await renderSound(sampleCount, wantsSound);
  await advanceMedia(elapsedMs);
  const hasPopup = isWindow && hasNativePopup();
  return {
    ...drawing,
    ...(hasPopup && { hasPopup, change: CHANGE_ANY }),
    sound,
    isBusy: hasBackgroundWork(),
    unfollowed: takeUnfollowed(),
  };
}

/** @param {number} limitMs of real time */
async function settle(limitMs) {
  const wasBusy = await finishBackgroundWork(limitMs);
  return { wasBusy, hasChanged: takeMutation(), unfollowed: takeUnfollowed() };
}

/** @param {number} epochMs */
function installClock(epochMs) {
  Object.defineProperty(scope, Symbol.for("tabcap.realTime"), { value: real });
  installTime(epochMs);
  installTimers();
  installFrameCallbacks();
  installBackgroundWork();
  installUnfollowed();
  installChanges();
  if (!isWindow) return;
  installAnimations();
  installSmoothScrolling();
  installAudioContext();
  installMedia();
}

/** @param {{ isVirtual: boolean, epochMs: number, seed?: number }} settings */
export function install({ isVirtual, epochMs, seed }) {
  Object.defineProperty(scope, Symbol.for("tabcap.clock"), { value: { step, settle } });
  if (isVirtual) installClock(epochMs);
  if (seed === undefined) return;
  const place = () => (isWindow ? placeOfDocument() : scope[Symbol.for("tabcap.worker")]);
  seedRandom(seed, () => `${time.birthMs} ${place()}`);
}
