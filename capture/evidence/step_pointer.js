// Turns clicks, drags, hovers and scrolling into steps.
import { freshModifiers } from "./step_keys.js";
import { elementHit, isLatest, sendStep } from "./step_reports.js";
import { inTopWindow, targetMembers } from "./step_targets.js";

const BUTTON_NAMES = [undefined, "middle", "right"];
const DRAG_PIXELS = 6;
const HOLD_MS = 500;
const DRAG_STEP_MS = 25;
/** A pointer that stays this long hovers. A person's moves come faster than the second. */
const REST_MS = 80;
const MOVE_GAP_MS = 30;
/** How long after an input a box's scrolling is put down to it. */
const GLIDE_MS = 1500;

/** @type {{ event: PointerEvent, click: object, isDrag?: boolean, lastMs: number }=} */
let press;
/** @type {{ id: string, step: object }=} */
let lastClick;
/** @type {{ event: PointerEvent, isJump: boolean }=} */
let lastMove;
/** @type {{ id: string, box: unknown, dx: number, dy: number }=} */
let scrolling;
let lastHandMs = -Infinity;
/** @type {unknown} */
let labelledControl;

/** @param {MouseEvent} event */
const spotOf = (event) => ({ x: event.clientX, y: event.clientY });

/** @type {(type: string, event: MouseEvent, button?: number) => void} */
function sendRaw(type, event, button = 0) {
  const at = inTopWindow(spotOf(event));
  if (at) sendStep({ type, at, button: BUTTON_NAMES[button] }, event);
}

/** A move that a press follows at once is part of that. @param {Event} event */
function settleHover(event) {
  const move = lastMove;
  lastMove = undefined;
  if (!move || event.type === "pointerdown") return;
  const hasRested = event.timeStamp - move.event.timeStamp >= REST_MS;
  if (hasRested || move.isJump) sendRaw("mouse-move", move.event);
}

/** @param {PointerEvent} event */
function recordPress(event) {
  const hit = elementHit(event);
  const rest = lastMove && event.timeStamp - lastMove.event.timeStamp;
  if (lastMove && rest && rest >= HOLD_MS) sendRaw("mouse-move", lastMove.event);
  settleHover(event);
  lastHandMs = event.timeStamp;
  press = undefined;
  // The browser draws what these open, and what is chosen there is a step of its own.
  const opensList = hit.closest?.("select, input[type=file], input[type=color]");
  const { clientWidth } = document.documentElement;
  const isOnScrollbar = hit === document.documentElement && event.clientX >= clientWidth;
  if (!hit.closest || opensList || isOnScrollbar || !event.isPrimary || event.button > 2) return;
  const modifiers = freshModifiers(event);
  const click = {
    type: "click",
    ...targetMembers(hit, spotOf(event)),
    button: BUTTON_NAMES[event.button],
    modifiers: modifiers.length > 0 ? modifiers : undefined,
  };
  press = { event, click, lastMs: event.timeStamp };
}

function beginDrag() {
  if (!press || press.isDrag || !inTopWindow(spotOf(press.event))) return;
  press.isDrag = true;
  sendRaw("mouse-down", press.event, press.event.button);
}

/** @param {PointerEvent} event also a dragover, which takes the place of moves */
function recordMove(event) {
  if (document.pointerLockElement) return;
  if (!press) {
    const isJump = !lastMove || event.timeStamp - lastMove.event.timeStamp > MOVE_GAP_MS;
    const { clientX, clientY } = lastMove?.event ?? {};
    if (event.type !== "pointermove" || (clientX === event.clientX && clientY === event.clientY))
      return;
    settleHover(event);
    lastMove = { event, isJump };
    return;
  }
  lastHandMs = event.timeStamp;
  const { clientX, clientY, pointerType } = press.event;
  const distance = Math.hypot(event.clientX - clientX, event.clientY - clientY);
  // A finger that scrolls is cancelled before it has come far.
  if (distance > DRAG_PIXELS * (pointerType === "touch" ? 10 : 1)) beginDrag();
  if (!press.isDrag || event.timeStamp - press.lastMs < DRAG_STEP_MS) return;
  press.lastMs = event.timeStamp;
  sendRaw("mouse-move", event);
}

/** @param {Event} event whatever ends the press, also the page's own end */
function recordRelease(event) {
  if (event.type === "pagehide") settleHover(event);
  if (!press) return;
  if (event.type === "pointerup" && event.timeStamp - press.event.timeStamp > HOLD_MS) beginDrag();
  const { event: down, click, isDrag } = press;
  press = undefined;
  if (isDrag) sendRaw("mouse-up", event instanceof MouseEvent ? event : down, down.button);
  else lastClick = { step: click, id: sendStep(click, down) };
}

/** With a mouse, the browser's own drag and drop begins so. @param {PointerEvent} event */
function recordCancel(event) {
  if (event.pointerType !== "touch") return beginDrag();
  if (press?.isDrag) sendRaw("mouse-up", press.event);
  press = undefined;
  lastHandMs = event.timeStamp;
}

/** The later presses of a double click are part of the first one's step. @param {MouseEvent} event */
function countClicks(event) {
  if (event.detail < 2 || event.detail > 3 || !press || !isLatest(lastClick?.id)) return;
  sendStep({ ...lastClick?.step, count: event.detail }, event, { id: lastClick?.id });
  press = undefined;
}

/** @param {MouseEvent} event */
function recordScriptedClick(event) {
  const element = elementHit(event);
  if (event.isTrusted || element === labelledControl || !element.closest) return;
  labelledControl = element.closest("label")?.control;
  queueMicrotask(() => (labelledControl = undefined));
  sendStep({ type: "click", ...targetMembers(element) }, event);
}

/** Only a wheel that the page takes for itself. Of any other, the scrolling is recorded. */
function recordWheel(/** @type {WheelEvent} */ event) {
  lastHandMs = event.timeStamp;
  const at = inTopWindow(spotOf(event));
  const modifiers = freshModifiers(event);
  setTimeout(() => {
    if (!event.defaultPrevented || !at) return;
    const before = scrolling?.box === at && isLatest(scrolling.id) ? scrolling : undefined;
    const turn = { dx: event.deltaX + (before?.dx ?? 0), dy: event.deltaY + (before?.dy ?? 0) };
    if (!turn.dx && !turn.dy) return;
    const step = { type: "scroll", at, ...turn, modifiers };
    scrolling = { box: at, ...turn, id: sendStep(step, event, { id: before?.id }) };
  });
}

/** @param {Event} event */
function recordScroll(event) {
  const isPage = event.target === document;
  const box = isPage ? document.scrollingElement : elementHit(event);
  const isByHand = event.timeStamp - lastHandMs < GLIDE_MS;
  if (!box || press?.isDrag || !(isByHand || (isPage && window === top))) return;
  const target = isPage && window === top ? {} : targetMembers(box);
  const to = `${Math.max(Math.round(box.scrollLeft), 0)},${Math.max(Math.round(box.scrollTop), 0)}`;
  const id = scrolling?.box === box && isLatest(scrolling?.id) ? scrolling?.id : undefined;
  scrolling = { box, dx: 0, dy: 0, id: sendStep({ type: "scroll", ...target, to }, event, { id }) };
}

/** For a key or the recording's end, before which the pointer has rested. */
export const flushHover = () => settleHover(new Event("rest"));

/** With whether a script's own, untrusted events count. */
export const POINTER_LISTENERS = {
  pointerdown: [recordPress, false],
  pointermove: [recordMove, false],
  dragover: [recordMove, false],
  pointerup: [recordRelease, false],
  dragend: [recordRelease, false],
  contextmenu: [recordRelease, false],
  pagehide: [recordRelease, false],
  pointercancel: [recordCancel, false],
  mousedown: [countClicks, false],
  click: [recordScriptedClick, true],
  keydown: [flushHover, false],
  wheel: [recordWheel, false],
  scroll: [recordScroll, false],
};
