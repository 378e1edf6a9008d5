// Code and rich-text editors. They keep their own text and selection, and may draw only the lines
// in sight, so they are asked through the events that all of them answer: keys, paste and copy.
import { nearest, oneLine, parentOf } from "./tree.js";

const EVENT_INIT = { bubbles: true, cancelable: true, composed: true };
const HIDDEN_PIXELS = 4;

/**
 * Whether it only takes the keys for an editor that is drawn elsewhere, as in CodeMirror 5, Ace and
 * Monaco.
 * @param {Element} field
 */
export function isEditorInput(field) {
  if (Reflect.get(field, "editContext")) return true;
  if (!(field instanceof HTMLTextAreaElement)) return false;
  const { left, width, height } = field.getBoundingClientRect();
  const wrapper = parentOf(field) ?? field;
  const clip = getComputedStyle(wrapper).overflow === "visible" ? field : wrapper;
  return (
    Math.min(width, height, clip.clientWidth, clip.clientHeight) <= HIDDEN_PIXELS ||
    (left + width < 0 && getComputedStyle(field).position !== "static") ||
    getComputedStyle(field).opacity === "0"
  );
}

/**
 * Returns whether the editor took the key.
 * @param {Element} field
 * @param {KeyboardEventInit} stroke
 */
function sendKey(field, stroke) {
  const init = { ...EVENT_INIT, ...stroke, which: stroke.keyCode };
  const taken = !field.dispatchEvent(new KeyboardEvent("keydown", init));
  field.dispatchEvent(new KeyboardEvent("keyup", init));
  return taken;
}

/** @param {Element} field */
export function selectAllIn(field) {
  const modifier = navigator.platform.startsWith("Mac") ? "metaKey" : "ctrlKey";
  // Some editors select more than themselves if all of their text is selected already.
  if (Reflect.get(field, "isContentEditable")) getSelection()?.collapse(field);
  if (sendKey(field, { key: "a", code: "KeyA", keyCode: 65, [modifier]: true })) return;
  const context = Reflect.get(field, "editContext");
  if (context) context.updateSelection(0, context.text.length);
  else if (field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
}

/**
 * After selectAllIn, leaves the caret at the end.
 * @param {Element} field
 */
export function deselect(field) {
  if (sendKey(field, { key: "ArrowRight", code: "ArrowRight", keyCode: 39 })) return;
  const context = Reflect.get(field, "editContext");
  if (context) context.updateSelection(context.text.length, context.text.length);
  else if (getSelection()?.rangeCount) getSelection()?.collapseToEnd();
}

/**
 * Unlike typed text, pasted text is not indented, and its brackets are not closed. The system's
 * clipboard is left alone. Returns whether the editor took it.
 * @param {Element} field
 * @param {string} text
 */
export function pasteInto(field, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return !field.dispatchEvent(new ClipboardEvent("paste", { ...EVENT_INIT, clipboardData }));
}

/**
 * All of the editor's text, or else what it shows.
 * @param {Element} field
 * @returns {string}
 */
export function wholeTextOf(field) {
  // Version 5 leaves copying to the browser.
  const codeMirror = Reflect.get(field.closest(".CodeMirror") ?? {}, "CodeMirror");
  if (codeMirror) return codeMirror.getValue();
  const clipboardData = new DataTransfer();
  selectAllIn(field);
  field.dispatchEvent(new ClipboardEvent("copy", { ...EVENT_INIT, clipboardData }));
  deselect(field);
  if (clipboardData.types.includes("text/plain")) return clipboardData.getData("text/plain");
  const context = Reflect.get(field, "editContext");
  if (context) return context.text;
  return field instanceof HTMLTextAreaElement ? textAround(field) : shownTextOf(field);
}

/**
 * What an editable element shows, less a placeholder.
 * @param {Element} field
 */
export function shownTextOf(field) {
  const fixed = [...field.querySelectorAll('[contenteditable="false"]')];
  const isEmpty = oneLine(field.textContent) === oneLine(fixed.map((e) => e.textContent).join(""));
  return isEmpty ? "" : /** @type {HTMLElement} */ (field).innerText;
}

/**
 * The text of the editor's box, which is the first one around its input that has a size.
 * @param {Element} field
 */
function textAround(field) {
  const box = nearest(parentOf(field), (each) => each.clientHeight > HIDDEN_PIXELS) ?? field;
  return /** @type {HTMLElement} */ (box).innerText;
}
