// Synthetic input. A browser does little of its own for such events, so the rest is done here.
import { isEditorInput } from "../../readers/editors.js";
import { isVisible, isWithdrawn, nearest, parentOf, queryAll } from "../../readers/tree.js";
import { rootsInReach } from "../../readers/situation.js";

/** @typedef {KeyboardEventInit & { key: string }} Stroke */

const USUAL = { bubbles: true, cancelable: true, composed: true, view: window };
const MOUSE = { pointerId: 1, pointerType: "mouse", isPrimary: true };
const PRESSED_BY_KEY = "button, summary, input:is([type=button], [type=submit], [type=reset])";
const SUBMITTERS = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";

/** @type {Record<string, string>} */
const MODIFIERS = {
  Alt: "altKey",
  Cmd: "metaKey",
  Control: "ctrlKey",
  Ctrl: "ctrlKey",
  Meta: "metaKey",
  Shift: "shiftKey",
};

/** @type {Map<string, number>} the legacy codes, which some libraries still read */
// prettier-ignore
const NAMED_KEYS = new Map(Object.entries({
  Backspace: 8, Tab: 9, Enter: 13, Shift: 16, Control: 17, Alt: 18, Escape: 27, PageUp: 33,
  PageDown: 34, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40,
  Insert: 45, Delete: 46, Meta: 91,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`F${i + 1}`, 112 + i])),
}));

/** @param {Element} start */
function moveFocusTo(start) {
  /** @type {Element | null} */
  let element = start;
  for (; element && element !== document.body; element = parentOf(element)) {
    /** @type {HTMLElement} */ (element).focus?.({ preventScroll: true });
    if (Reflect.get(element.getRootNode(), "activeElement") === element) return;
  }
  /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
}

/**
 * @param {Element} element
 * @param {{ x: number, y: number }} spot
 * @param {EventModifierInit} held
 */
export function click(element, { x, y }, held) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const hit = root.elementFromPoint(x, y) ?? element;
  const place = { ...USUAL, ...held, clientX: x, clientY: y };
  /** @type {(type: string, more?: object) => boolean} */
  const pointer = (type, more) =>
    hit.dispatchEvent(new PointerEvent(type, { ...place, ...MOUSE, ...more }));
  /** @type {typeof pointer} */
  const mouse = (type, more) => hit.dispatchEvent(new MouseEvent(type, { ...place, ...more }));

  for (const phase of ["over", "move"]) {
    pointer(`pointer${phase}`);
    mouse(`mouse${phase}`);
  }
  const withMouseEvents = pointer("pointerdown", { buttons: 1, pressure: 0.5 });
  if (withMouseEvents && mouse("mousedown", { buttons: 1, detail: 1 })) moveFocusTo(hit);
  pointer("pointerup");
  if (withMouseEvents) mouse("mouseup", { detail: 1 });
  pointer("click", { detail: 1 });
}

/**
 * Replaces what is selected in the focused field, which is all that it holds.
 * @param {Element} field
 * @param {string} value
 */
export function enter(field, value) {
  const isEditor = isEditorInput(field) || field.matches(".cm-content");
  if (isEditor && !value) return press(field, strokeOf("Delete"));
  if (!field.matches("input, textarea")) {
    document.execCommand(value ? "insertText" : "delete", false, value);
    return;
  }
  // React watches the element's own setter, and would take this for its own doing.
  Reflect.set(Object.getPrototypeOf(field), "value", value, field);
  const change = { ...USUAL, cancelable: false, inputType: "insertText", data: value };
  field.dispatchEvent(new InputEvent("input", change));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * @param {string} [keys] such as "Shift" or "Control+Alt"
 * @returns {EventModifierInit}
 */
export function modifiersOf(keys) {
  const flags = (keys?.split(/[+, ]+/) ?? []).map((name) => {
    const key = Object.keys(MODIFIERS).find((each) => each.toLowerCase() === name.toLowerCase());
    if (!key) throw new Error(`modifiers are Alt, Control, Meta and Shift, not "${name}"`);
    return [MODIFIERS[key], true];
  });
  return Object.fromEntries(flags);
}

/**
 * @param {string} chord such as "Enter", "KeyW", "?" or "Control+A"
 * @returns {Stroke}
 */
export function strokeOf(chord) {
  // A URL's query turns a plus into a space.
  const names = chord.split(/(?<=\w)[+ ](?=.)/);
  const name = String(names.pop());
  const letter = /^(?:Key|Digit)(\w)$/.exec(name)?.[1].toLowerCase();
  const key = letter ?? (name === "Space" ? " " : name);
  const known = [...key].length === 1 || NAMED_KEYS.has(key);
  if (!known || !names.every((held) => Object.hasOwn(MODIFIERS, held))) {
    throw new Error(`"${chord}" is no key; keys are named like a, Enter, ArrowUp and Control+A`);
  }
  const upper = key.toUpperCase();
  const plainCode = /^[A-Z]$/.test(upper) ? `Key${upper}` : /^\d$/.test(key) ? `Digit${key}` : "";
  const code = NAMED_KEYS.has(key) ? key : key === " " ? "Space" : plainCode;
  const keyCode = NAMED_KEYS.get(key) ?? (code ? upper.charCodeAt(0) : 0);
  const held = Object.fromEntries(names.map((each) => [MODIFIERS[each], true]));
  // Without Shift, the letter of a shortcut arrives in lower case.
  const cased = held.shiftKey ? upper : names.length > 0 ? key.toLowerCase() : key;
  return { key: NAMED_KEYS.has(key) ? key : cased, code, keyCode, which: keyCode, ...held };
}

/**
 * @param {Element} from
 * @param {boolean} backwards
 */
function tabAway(from, backwards) {
  const reach = rootsInReach();
  const stops = /** @type {HTMLElement[]} */ (queryAll(":not(:disabled, a:not([href]))"))
    .filter((element) => element.tabIndex >= 0 || element.contentEditable === "true")
    .filter((element) => isVisible(element) && !nearest(element, isWithdrawn))
    .filter((element) => nearest(element, (above) => reach.includes(above)));
  if (backwards) stops.reverse();
  stops[(stops.findIndex((stop) => stop === from) + 1) % stops.length]?.focus();
}

/** @param {HTMLElement} target */
function pressEnter(target) {
  if (target.matches(`${PRESSED_BY_KEY}, a[href]`)) return target.click();
  if (target.matches("textarea")) return document.execCommand("insertLineBreak");
  if (target.isContentEditable) return document.execCommand("insertParagraph");
  const form = target instanceof HTMLInputElement && target.form;
  if (!form) return undefined;
  const submitter = [...form.elements].find((element) => element.matches(SUBMITTERS));
  return submitter instanceof HTMLElement ? submitter.click() : form.requestSubmit();
}

function pressEscape() {
  const popover = queryAll("[popover]:not([popover=manual]):popover-open").at(-1);
  if (popover instanceof HTMLElement) return popover.hidePopover();
  const dialog = rootsInReach()[0];
  if (!(dialog instanceof HTMLDialogElement) || !dialog.matches(":modal")) return;
  if (dialog.dispatchEvent(new Event("cancel", { cancelable: true }))) dialog.close();
}

/**
 * What the browser would do for a key that the page has not prevented.
 * @param {HTMLElement} target
 * @param {Stroke} stroke
 */
function doDefault(target, { key, altKey, ctrlKey, metaKey, shiftKey = false }) {
  if (ctrlKey || metaKey || altKey)
    return !altKey && key === "a" && document.execCommand("selectAll");
  if (key === "Enter") return pressEnter(target);
  if (key === "Escape") return pressEscape();
  if (key === "Tab") return tabAway(target, shiftKey);
  if (key === " " && target.matches(`${PRESSED_BY_KEY}, [type=checkbox], [type=radio]`)) {
    return target.click();
  }
  if (!target.matches(":read-write")) return false;
  if (key === "Backspace") return document.execCommand("delete");
  if (key === "Delete") return document.execCommand("forwardDelete");
  return !NAMED_KEYS.has(key) && document.execCommand("insertText", false, key);
}

/**
 * @param {Element} target
 * @param {Stroke} stroke
 */
export function press(target, stroke) {
  const fire = (/** @type {string} */ type, more = {}) =>
    target.dispatchEvent(new KeyboardEvent(type, { ...USUAL, ...stroke, ...more }));
  const { key, ctrlKey, metaKey } = stroke;
  const types = (key === "Enter" || !NAMED_KEYS.has(key)) && !ctrlKey && !metaKey;
  const charCode = key === "Enter" ? stroke.keyCode : key.codePointAt(0);
  if (fire("keydown") && (!types || fire("keypress", { charCode }))) {
    doDefault(/** @type {HTMLElement} */ (target), stroke);
  }
  fire("keyup");
}
