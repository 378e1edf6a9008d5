// Turns keys and edits into steps. No key that goes into a secret or masked field is named.
import { isSecretField } from "../npm/readers/secret_fields.js";
import { nearest } from "../npm/readers/tree.js";
import { elementHit, isFromScript, isLatest, recorders, sendStep } from "./step_reports.js";
import { targetMembers } from "./step_targets.js";

const MODIFIER_KEYS = ["Control", "Alt", "Meta", "Shift"];
/** These tell nothing of a secret, and may take the page away before they are let go. */
const COMMAND_KEYS = /^(Enter|Tab|Escape)$/;
const NAMED_KEYS = /^(.|Arrow\w+|Backspace|Delete|Insert|Home|End|Page\w+|F\d+|ContextMenu)$/u;
const PICKED_FIELDS = /^(date|time|datetime-local|month|week|color|range)$/;
const LONGEST_TYPED = 4000;
/** A field that takes less has no room for a stand-in. */
const STAND_IN_LENGTH = 16;

/** @type {Map<string, string>} the name under which each key was put down, by its code */
const keysDown = new Map();
/** @type {{ id?: string, field: Element, value: string, times: number[], target: object }=} */
let typing;
/** @type {{ id: string, field: Element }=} */
let filling;
/** @type {string | undefined} the step of the key that the next edit comes from */
let editingStep;
/** @type {Element | undefined} */
let focusedByScript;

/** Those that no earlier step holds. @param {KeyboardEvent | MouseEvent} event */
export const freshModifiers = (event) =>
  MODIFIER_KEYS.filter(
    (key) => event.getModifierState(key) && ![...keysDown.values()].includes(key),
  );

/** @param {Element} element */
function isMaskedElement(element) {
  const selectors = [...recorders.values()].flatMap(({ masks }) => masks);
  return !!nearest(element, (above) => selectors.some((each) => above.matches(each)));
}

/** One that has the focus but cannot take it stands for a field in its closed shadow root. */
const hasClosedField = (/** @type {any} */ element) =>
  element.tabIndex < 0 &&
  !element.hasAttribute("tabindex") &&
  !element.isContentEditable &&
  element.matches(":focus:not(dialog)");

/** A code editor takes keys in a textarea that is out of sight, and does not hold its text. */
const isPlainField = (/** @type {any} */ element) =>
  element.matches("input, textarea") &&
  !element.closest(".CodeMirror, .monaco-editor, .ace_editor");

/** The focus is where earlier steps have put it, unless a script has moved it. */
const keyTarget = (/** @type {Element} */ element) =>
  element === focusedByScript || element.matches("input:read-write") ? targetMembers(element) : {};

/** @type {(field: Element, text: string, event: Event) => string} */
function addTyped(field, text, event) {
  if (typing?.field !== field || !isLatest(typing.id) || typing.value.length > LONGEST_TYPED)
    typing = { field, value: "", times: [], target: keyTarget(field) };
  const { times, target, id } = typing;
  const value = (typing.value += text);
  times.push(event.timeStamp);
  const gaps = times.slice(1).map((time, i) => Math.round(time - times[i]));
  const delay = gaps.sort((a, b) => a - b)[gaps.length >> 1] || undefined;
  return (typing.id = sendStep({ type: "type", ...target, value, delay }, event, { id }));
}

/** @param {KeyboardEvent} event */
function recordKeyDown(event) {
  const { key, code, ctrlKey, metaKey } = event;
  const element = elementHit(event);
  const isHidden = isSecretField(element) || isMaskedElement(element) || hasClosedField(element);
  const isEditing = element.matches(":read-write") || !!element.editContext;
  const isChord = (ctrlKey || metaKey) && !event.getModifierState("AltGraph");
  const isPaste = isChord ? /^v$/i.test(key) : key === "Insert";
  const isNamed = NAMED_KEYS.test(key) && !isHidden && !event.isComposing;
  const chord = [...freshModifiers(event), key].join("+");
  editingStep = undefined;
  // What these do to a field is recorded as its new value.
  if (element.matches("select") || PICKED_FIELDS.test(element.type) || (isEditing && isPaste)) {
    if (key !== "Tab") return;
  }
  if (isEditing && isNamed && [...key].length === 1 && !isChord) {
    editingStep = addTyped(element, key, event);
  } else if (COMMAND_KEYS.test(key) || (isNamed && (isEditing || isChord))) {
    editingStep = sendStep({ type: "press", ...keyTarget(element), key: chord }, event);
  } else if (!isEditing && !isHidden && !event.repeat && (isNamed || MODIFIER_KEYS.includes(key))) {
    const name = /^(Key[A-Z]|Space)$/.test(code) && /^[a-z ]$/i.test(key) ? key.toLowerCase() : key;
    if (element === focusedByScript && !MODIFIER_KEYS.includes(key)) {
      focusedByScript = undefined;
      sendStep({ type: "press", ...targetMembers(element), key: chord }, event);
      return;
    }
    keysDown.set(code, name);
    sendStep({ type: "key-down", key: name }, event);
  }
}

/** @param {KeyboardEvent} event */
function recordKeyUp(event) {
  const key = keysDown.get(event.code);
  keysDown.delete(event.code);
  editingStep = undefined;
  if (key) sendStep({ type: "key-up", key }, event);
}

/** The next document, or window, would not see them go up. @param {Event} event */
function releaseKeys(event) {
  if (event.target !== window && event.type === "blur") return;
  for (const key of keysDown.values()) sendStep({ type: "key-up", key }, event);
  keysDown.clear();
}

/** @param {any} field */
function takesOnlyCodes(field) {
  const isShort = field.maxLength > 0 && field.maxLength < STAND_IN_LENGTH;
  return isShort || field.type === "number" || /numeric|decimal/.test(field.inputMode);
}

/** @type {(field: any, value: string, event: Event, replaced?: string) => void} */
function addFill(field, value, event, replaced) {
  let isSecret = value !== "" && isSecretField(field);
  if (value && (isSecret ? takesOnlyCodes(field) : isMaskedElement(field))) {
    value = takesOnlyCodes(field) ? value.replace(/\w/g, "0") : "[redacted]";
    isSecret = false;
  }
  const id = filling?.field === field && isLatest(filling?.id) ? filling?.id : replaced;
  const step = { type: "fill", ...targetMembers(field), value };
  filling = { field, id: sendStep(step, event, { id, isSecret }) };
}

/** Of a rich-text or code editor. @type {(editor: any, text: string, event: Event) => void} */
function addInserted(editor, text, event) {
  const isWhole = !event.isTrusted || editor.textContent === text;
  if (isWhole || isMaskedElement(editor)) addFill(editor, text, event);
  else addTyped(editor, text, event);
}

/** @param {InputEvent} event */
function recordEdit(event) {
  const field = elementHit(event);
  const keyStep = editingStep;
  editingStep = undefined;
  if (!field.matches(":read-write") || PICKED_FIELDS.test(field.type)) return;
  if (!isPlainField(field)) {
    if (!keyStep && event.data && event.inputType === "insertText")
      addInserted(field, event.data, event);
  } else if (!keyStep) {
    addFill(field, field.value, event);
  } else if (field.value === "" && keyStep !== typing?.id) {
    // What the key deleted may have been selected by a command.
    addFill(field, "", event, keyStep);
  }
}

/** @param {ClipboardEvent | CompositionEvent} event */
function recordInsertion(event) {
  const editor = elementHit(event);
  const text = "data" in event ? event.data : event.clipboardData?.getData("text/plain");
  const isEditor = editor.matches?.(":read-write") || editor.editContext;
  if (text && isEditor && !isPlainField(editor)) addInserted(editor, text, event);
}

/** @param {Event} event */
function recordChoice(event) {
  const field = elementHit(event);
  if (PICKED_FIELDS.test(field.type)) addFill(field, field.value, event);
  if (!field.matches("select") || isSecretField(field) || isMaskedElement(field)) return;
  const value = [...field.selectedOptions].map((option) => option.value);
  if (value.length > 0) sendStep({ type: "select-option", ...targetMembers(field), value }, event);
}

/** @param {Event} event */
function noteFocus(event) {
  focusedByScript = isFromScript() ? elementHit(event) : undefined;
}

/** With whether a script's own, untrusted events count. */
export const KEY_LISTENERS = {
  keydown: [recordKeyDown, false],
  keyup: [recordKeyUp, false],
  blur: [releaseKeys, false],
  pagehide: [releaseKeys, false],
  focusin: [noteFocus, false],
  input: [recordEdit, true],
  change: [recordChoice, true],
  paste: [recordInsertion, true],
  compositionend: [recordInsertion, false],
};
