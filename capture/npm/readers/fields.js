// Puts a value into a field, a select or an editor, and reads it back.
import { boxesOf, findSpot, isDisabled } from "./aim.js";
import { editorText, isFormatted } from "./compare.js";
import {
  deselect,
  isEditorInput,
  pasteInto,
  selectAllIn,
  shownTextOf,
  wholeTextOf,
} from "./editors.js";
import { labelledField } from "./roles.js";
import { isSecretField } from "./secret_fields.js";
import { isPasswordField } from "./secrets.js";
import { childrenOf, isRendered, isWithdrawn, nearest, oneLine, parentOf, quoted } from "./tree.js";

const TYPED_INPUTS = ["text", "email", "password", "search", "tel", "url", "number"];
const PICKED_INPUTS = ["date", "time", "datetime-local", "month", "week", "color", "range"];
const MAX_OPTIONS_LISTED = 20;
// An app may store a value before it shows it.
const READ_BACK_MS = 500;
const READ_AGAIN_MS = 25;

/** @type {WeakRef<HTMLOptionElement>[]} */
let lastChoice = [];

/** @param {any} element */
const isEditable = (element) => !!element?.isContentEditable;

/** @param {any} element */
const isField = (element) =>
  element.matches("input, select, textarea") || isEditable(element) || !!element.editContext;

/** @param {any} element */
export const holdsText = (element) =>
  element.matches("input")
    ? [...TYPED_INPUTS, ...PICKED_INPUTS].includes(element.type)
    : isField(element);

/**
 * @param {Element} element
 * @returns {Element[]}
 */
function fieldsInside(element) {
  return childrenOf(element).flatMap((child) => {
    if (!(child instanceof Element) || isWithdrawn(child) || !isRendered(child)) return [];
    return isField(child) ? [child] : fieldsInside(child);
  });
}

/**
 * The field that an element stands for: its label, its editor's frame or placeholder, or the hidden
 * textarea that an editor has replaced. Failing that, the element itself.
 * @param {Element} element
 * @returns {any}
 */
export function fieldOf(element) {
  const next = element.nextElementSibling;
  if (element.matches("textarea") && !isRendered(element) && next?.matches(".CodeMirror")) {
    return fieldOf(next);
  }
  if (isField(element)) return element;
  const labelled = labelledField(element);
  if (labelled) return labelled.matches("textarea") ? fieldOf(labelled) : labelled;
  const inside = fieldsInside(element);
  const editors = inside.filter((field) => isEditorInput(field) || isEditable(field));
  // An editor may have a search box of its own.
  const [only, another] = element.matches("form, body, html") || !editors[0] ? inside : editors;
  return nearest(element, isEditable) ?? ((!another && only) || element);
}

/** @param {any} element */
function editingHostOf(element) {
  while (isEditable(element) && isEditable(parentOf(element))) element = parentOf(element);
  return element;
}

/**
 * Returns what is in the way, if anything is.
 * @param {Element} element
 */
export function takeFocus(element) {
  const shown = isEditorInput(element) ? isRendered(element) : boxesOf(element).length > 0;
  if (!shown) return { obstacle: "is not visible" };
  if (isDisabled(element)) return { obstacle: "is disabled" };
  const holder = editingHostOf(element);
  holder.focus();
  if (holder.getRootNode().activeElement === holder) return undefined;
  return { obstacle: findSpot(element).obstacle ?? "does not take the focus" };
}

/** @param {any} field */
export function takeFocusToWrite(field) {
  const readOnly = field.readOnly || field.ariaReadOnly === "true";
  return readOnly ? { obstacle: "is read-only" } : takeFocus(field);
}

/** @param {Element} field */
function announceChange(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
  return { done: true };
}

/**
 * By value, or else by label.
 * @type {(options: any[], value: string, valueOf: (option: any) => string) => any}
 */
export const findOption = (options, value, valueOf) =>
  options.find((option) => valueOf(option) === value) ??
  options.find((option) => oneLine(option.label || option.textContent) === oneLine(value));

/**
 * @param {Element[]} options
 * @param {string} value
 */
export function missingOption(options, value) {
  const names = options.map((option) => quoted(oneLine(option.textContent)));
  const rest = names.splice(MAX_OPTIONS_LISTED).length;
  if (rest) names.push(`${rest} more`);
  return { obstacle: `has no option ${quoted(value)}; it has ${names.join(", ") || "none"}` };
}

/**
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} chosen
 */
export function selectOptions(select, chosen) {
  if (chosen.some((option) => option.matches(":disabled")) && !isDisabled(select)) {
    return { obstacle: "has that option disabled" };
  }
  // That closes its list, if a click has opened it.
  if (CSS.supports("selector(:open)") && select.matches(":open")) select.blur();
  const obstacle = takeFocus(select);
  if (obstacle) return obstacle;
  for (const option of select.options) option.selected = chosen.includes(option);
  lastChoice = chosen.map((option) => new WeakRef(option));
  return announceChange(select);
}

/** A select that serves as a menu goes back by design, so that is told but is no failure. */
export function readChoice() {
  const undone = lastChoice.map((each) => each.deref()).find((each) => each && !each.selected);
  const select = undone?.isConnected && undone.closest("select");
  if (!select) return {};
  const labels = [...select.selectedOptions].map(({ label }) => quoted(label));
  return { remark: `the page has since set it to ${labels.join(", ") || "nothing"}` };
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 */
export function selectValues(select, values) {
  if (values.length > 1 && !select.multiple) return { refusal: "takes only one value" };
  const options = [...select.options];
  const chosen = values.map((value) => findOption(options, value, (each) => each.value));
  if (chosen.includes(undefined)) return missingOption(options, values[chosen.indexOf(undefined)]);
  return selectOptions(select, chosen);
}

/**
 * What an input of this type would make of the value; undefined if it does not take it.
 * @param {HTMLInputElement} input
 * @param {string} value
 */
function sanitized(input, value) {
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = value;
  if (input.type === "range")
    return trial.valueAsNumber === Number(value) ? trial.value : undefined;
  if (input.type === "color") return trial.value === value.toLowerCase() ? trial.value : undefined;
  const strict = input.type === "number" || PICKED_INPUTS.includes(input.type);
  return strict && value !== "" && trial.value === "" ? undefined : trial.value;
}

/**
 * Why the field cannot take the value, if that is plain before anything is changed.
 * @param {any} field
 * @param {string} value
 */
function refusalOf(field, value) {
  if (!holdsText(field)) return "is not a field that holds text";
  if (field.matches("input") && sanitized(field, value) === undefined) {
    return `is a ${field.type} field, and does not take that value`;
  }
  const { length } = value.replaceAll("\r\n", "\n");
  const limited = field.maxLength >= 0 && !["number", ...PICKED_INPUTS].includes(field.type);
  if (!limited || length <= field.maxLength) return undefined;
  return `has a length limit of ${field.maxLength}, and the value has ${length} characters`;
}

/**
 * Focuses the field and selects what it holds, for the caller to type over, unless it is `done`.
 * @param {any} field
 * @param {string} value
 */
export function beginFilling(field, value) {
  if (field instanceof HTMLSelectElement) return selectValues(field, [value]);
  const refusal = refusalOf(field, value);
  const hindrance = refusal ? { refusal } : takeFocusToWrite(field);
  if (hindrance) return hindrance;
  if (isEditorInput(field) || field.matches(".cm-content")) {
    selectAllIn(field);
    return { done: value !== "" && pasteInto(field, value) };
  }
  if (isEditable(field)) {
    getSelection()?.selectAllChildren(field);
    return { rich: field === editingHostOf(field) };
  }
  if (!PICKED_INPUTS.includes(field.type)) {
    field.select();
    return {};
  }
  // React watches the element's own setter, and would take this for its own doing.
  Reflect.set(HTMLInputElement.prototype, "value", value, field);
  return announceChange(field);
}

/**
 * @param {any} field
 * @param {string} value
 * @returns {{ held: string, matches: boolean, formatted?: boolean }}
 */
function readField(field, value) {
  if (field instanceof HTMLSelectElement) {
    const matches = !!findOption([...field.selectedOptions], value, (option) => option.value);
    return { held: field.value, matches };
  }
  if (field.matches("input, textarea") && !isEditorInput(field)) {
    const held = field.value;
    const isInput = field.matches("input");
    if (held === (isInput ? sanitized(field, value) : value.replace(/\r\n?/g, "\n"))) {
      return { held, matches: true };
    }
    const masked = isInput && TYPED_INPUTS.includes(field.type) && !isPasswordField(field);
    const formatted = masked ? isFormatted(held, value) : held.trim() === value.trim();
    return { held, matches: formatted && !isPasswordField(field), formatted };
  }
  const wanted = editorText(value);
  const host = editingHostOf(field);
  const shown = isEditorInput(field) ? undefined : editorText(shownTextOf(host));
  if (host !== field) return { held: shown ?? "", matches: !!shown?.includes(wanted) || !wanted };
  const held = shown === wanted ? shown : editorText(wholeTextOf(field));
  return { held, matches: held === wanted };
}

/**
 * A rich-text editor may turn typed text into something else, as "# " into a heading.
 * @param {Element | undefined} field
 * @param {string} value
 */
export async function pasteIfChanged(field, value) {
  await new Promise((resolve) => setTimeout(resolve));
  if (value && field?.isConnected && !readField(field, value).matches) {
    selectAllIn(field);
    if (!pasteInto(field, value)) deselect(field);
  }
  return {};
}

/**
 * The value is never told, since it may be a secret.
 * @param {any} field
 * @param {string} value
 */
export async function readBack(field, value) {
  const end = performance.now() + READ_BACK_MS;
  // An input keeps its value when it leaves the page. An editor cannot be asked any more.
  while (field?.isConnected || field instanceof HTMLInputElement) {
    const { held, matches, formatted } = readField(field, value);
    if (matches) return { remark: formatted ? "the field has reformatted the value" : undefined };
    if (performance.now() >= end) {
      const other = held.length === value.length ? "other text" : `${held.length} characters`;
      const outcome = held ? `holds ${other}` : "is empty";
      return { refusal: `did not keep the value of ${value.length} characters: it ${outcome}` };
    }
    await new Promise((resolve) => setTimeout(resolve, READ_AGAIN_MS));
  }
  return {};
}

/** @param {any} element */
function checkedState(element) {
  const box = element.ariaChecked ? element : fieldOf(element);
  if (box.matches("[type=checkbox], [type=radio]")) return box.checked;
  const state = element.ariaChecked ?? element.ariaPressed;
  return state == null ? undefined : state === "true";
}

/**
 * What `expect` asks of an element. It is `held`, or else there is an `obstacle`.
 * @param {Element} element
 * @param {{ value: string | null, checked: boolean | null }} expected
 */
export function compareField(element, { value, checked }) {
  const held = [];
  if (checked !== null) {
    const state = checkedState(element);
    if (state === undefined) return { obstacle: "is nothing that can be checked" };
    held.push(state ? "is checked" : "is not checked");
    if (state !== checked) return { obstacle: held[0] };
  }
  if (value !== null) {
    const field = fieldOf(element);
    const shown = oneLine(/** @type {HTMLElement} */ (element).innerText ?? element.textContent);
    const found = isField(field)
      ? readField(field, value)
      : { held: shown, matches: shown === oneLine(value) };
    const secret = isSecretField(field);
    held.push(secret ? `holds ${found.held.length} characters` : `holds ${quoted(found.held)}`);
    if (!found.matches || found.formatted) {
      return { obstacle: `${held.at(-1)}, not ${secret ? "that value" : quoted(value)}` };
    }
  }
  return { held: held.join(" and ") };
}
