// Reports to event_collector.c where each key and click went. A key that goes into a secret field or a
// masked element is never named, unless it is one of COMMAND_KEYS.
import { isSecretField } from "../npm/readers/secret_fields.js";

const scope = /** @type {any} */ (globalThis);

const LABEL_LENGTH = 40;
const WHEEL_PAUSE_MS = 400;
/** They leave a field or send its form, and tell nothing of what it holds. */
const COMMAND_KEYS = ["Enter", "Tab", "Escape"];
// An app's tests may fake these later.
const wallClock = Date.now;
const pageClock = performance.now.bind(performance);
const { stringify } = JSON;

/** @typedef {{ input: boolean, pointer: boolean, masks: string[] }} Settings */
/** @type {Map<string, Settings>} */
const settingsById = new Map();
/** @type {Map<string, string | undefined>} the name under which each held key was reported */
const heldKeys = new Map();
let lastWheelMs = -Infinity;

/** @type {(topic: keyof Settings, message: object, event?: Event) => void} */
function report(topic, message, event) {
  const wallMs = wallClock() - (event ? pageClock() - event.timeStamp : 0);
  for (const [id, settings] of settingsById) {
    if (settings[topic]) scope[id]?.(stringify({ ...message, wallMs }));
  }
}

/** @param {Event} event */
const targetOf = (event) => /** @type {HTMLElement} */ (event.composedPath()[0]);

/**
 * The text of a label around a textarea or a select would include that field's contents.
 * @param {HTMLElement} target
 */
function fieldLabel(target) {
  if (!target.matches("input, textarea, select")) return "";
  const label = target instanceof HTMLInputElement ? target.labels?.[0]?.textContent : "";
  return target.ariaLabel || label || target.getAttribute("placeholder");
}

/** @param {HTMLElement} target */
function describe(target) {
  if (!(target instanceof Element)) return "document";
  const control = target.closest("button, a, summary, [role=button]");
  const { localName, id, classList } = control ?? target;
  const name = (control ?? target).getAttribute("name");
  const detail = id ? `#${id}` : name ? `[name=${name}]` : classList[0] ? `.${classList[0]}` : "";
  const words = control ? control.textContent : id || name ? "" : fieldLabel(target);
  const label = words?.trim().replace(/\s+/g, " ") ?? "";
  return localName + detail + (label && label.length <= LABEL_LENGTH ? ` "${label}"` : "");
}

/** @param {Event} event */
function isMasked(event) {
  const selectors = [...settingsById.values()].flatMap(({ masks }) => masks);
  return event
    .composedPath()
    .some((node) => node instanceof Element && selectors.some((each) => node.matches(each)));
}

/**
 * An element that has the focus but cannot take it stands for a field in its closed shadow root.
 * @param {HTMLElement} target
 */
function hidesItsField(target) {
  const takesFocus = target.tabIndex >= 0 || target.hasAttribute?.("tabindex");
  return !takesFocus && !target.isContentEditable && target.matches?.(":focus:not(dialog)");
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const target = targetOf(event);
  const hidden = isSecretField(target) || hidesItsField(target) || isMasked(event);
  const editing = hidden || target.matches?.(":read-write");
  if (event.repeat && !editing) return;
  const key = hidden && !COMMAND_KEYS.includes(event.key) ? undefined : event.key;
  const isText = [...event.key].length === 1 && !event.ctrlKey && !event.metaKey;
  heldKeys.set(event.code, key);
  report("input", { kind: "keyDown", key, editing, isText, target: describe(target) }, event);
}

/** @param {KeyboardEvent} event */
function onKeyUp(event) {
  const key = heldKeys.get(event.code);
  const editing = targetOf(event).matches?.(":read-write");
  heldKeys.delete(event.code);
  if (key !== undefined) report("input", { kind: "keyUp", key, editing }, event);
}

/** @type {(action: string, event: Event, more?: object) => void} */
function reportAction(action, event, more) {
  report("input", { kind: "action", action, target: describe(targetOf(event)), ...more }, event);
}

/** @param {PointerEvent} event */
function onPointer(event) {
  const place = { x: Math.round(event.clientX), y: Math.round(event.clientY) };
  const pointer = { kind: "pointer", type: event.type, touch: event.pointerType === "touch" };
  if (window === top) report("pointer", { ...pointer, ...place }, event);
  if (event.type !== "pointerdown") return;
  const click = ["click", "middleClick", "rightClick"][event.button] ?? "click";
  reportAction(event.pointerType === "touch" ? "tap" : click, event, place);
}

/** @param {WheelEvent} event */
function onWheel(event) {
  if (event.timeStamp - lastWheelMs > WHEEL_PAUSE_MS) reportAction("wheel", event);
  lastWheelMs = event.timeStamp;
}

/** @type {(handle: (event: any) => void) => (event: Event) => void} */
const ifTrusted = (handle) => (event) => event.isTrusted && handle(event);

/** @type {[keyof Settings, string, (event: Event) => void][]} */
const listeners = [
  // So that it is known for what it is before "show password" changes it.
  ["input", "focusin", (event) => isSecretField(targetOf(event))],
  ["input", "keydown", ifTrusted(onKeyDown)],
  ["input", "keyup", ifTrusted(onKeyUp)],
  ["input", "pointerdown", ifTrusted(onPointer)],
  ["input", "wheel", ifTrusted(onWheel)],
  ["input", "input", ifTrusted((event) => heldKeys.size || reportAction("edit", event))],
  ["pointer", "pointermove", ifTrusted(onPointer)],
  ["pointer", "pointerup", ifTrusted(onPointer)],
];

/** @type {(id: string, settings: Settings | null) => void} */
function configure(id, settings) {
  if (settings) settingsById.set(id, settings);
  if (!settings) {
    settingsById.delete(id);
    delete scope[id];
  }
  for (const [topic, type, listener] of listeners) {
    const wanted = [...settingsById.values()].some((each) => each[topic]);
    if (wanted) addEventListener(type, listener, { capture: true, passive: true });
    else removeEventListener(type, listener, true);
  }
}

Object.defineProperty(scope, Symbol.for("tabcap.events"), { value: configure });
