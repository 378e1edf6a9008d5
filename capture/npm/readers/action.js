// The page's half of an action. A step answers with an `obstacle`, which waiting may remove; with a
// `refusal`, which it will not; or with what it found.
/** @import { Point } from "./aim.js" */
import { boxesOf, bringInReach, coveredBy, elementAt, isDisabled } from "./aim.js";
import { deselect, isEditorInput, selectAllIn } from "./editors.js";
import {
  beginFilling,
  compareField,
  fieldOf,
  findOption,
  missingOption,
  pasteIfChanged,
  readBack,
  readChoice,
  selectOptions,
  selectValues,
  takeFocus,
  takeFocusToWrite,
} from "./fields.js";
import { describe, labelledField } from "./roles.js";
import { queryAll } from "./tree.js";

/**
 * The field that the latest fill was for. It is read later, when the target may be gone.
 * @type {WeakRef<any> | undefined}
 */
let filledField;

/**
 * @param {Element} element
 * @param {{ enabled?: boolean, at?: Point }} request
 */
function aimAt(element, { enabled, at }) {
  if (enabled && boxesOf(element).length && isDisabled(element)) return { obstacle: "is disabled" };
  const spot = bringInReach(element, at);
  if (spot.obstacle !== undefined) return spot;
  // In quirks mode a bare :hover matches only links.
  const hovered = spot.hit.matches(":scope:hover");
  return { x: spot.x, y: spot.y, hovered, framed: window !== top, hit: at && describe(spot.hit) };
}

/**
 * @param {Element} element
 * @param {Point} at
 */
function refusalOfPoint(element, { x, y }) {
  const isPage = element === document.documentElement;
  const { width, height } = isPage ? boxesOf(element)[0] : element.getBoundingClientRect();
  if (!width || !height || (x < width && y < height)) return undefined;
  return { refusal: `is ${Math.round(width)}x${Math.round(height)}, so ${x},${y} is outside it` };
}

/**
 * What takes the keys for an element. A button inside an editor's frame takes them itself.
 * @param {any} element
 */
const keyTakerOf = (element) =>
  element.tabIndex >= 0 && boxesOf(element).length ? element : fieldOf(element);

/** @type {Record<string, (element: any, request: any) => object | Promise<object>>} */
const STEPS = {
  aim(element, request) {
    if (request.at) return refusalOfPoint(element, request.at) ?? aimAt(element, request);
    // A select's list is drawn by the browser, where no pointer of ours goes.
    const isListed = element.matches("select option") && !boxesOf(element).length;
    if (isListed && request.clicks) return { isOption: true };
    if (request.near && !refusalOfPoint(element, request.near)) {
      const spot = aimAt(element, { ...request, at: request.near });
      if (!("obstacle" in spot)) return spot;
    }
    // A styled checkbox hides its input, and shows a label.
    const tiny = !boxesOf(element).some((box) => box.width > 1 && box.height > 1);
    const labels = [...(element.labels ?? [])].filter((label) => boxesOf(label).length);
    const [first, ...others] = tiny && labels.length > 0 ? labels : [element, ...labels];
    const spot = aimAt(first, request);
    // What covers a field in plain sight would cover it for a person too.
    const tryOthers =
      "obstacle" in spot && (tiny || element.matches("[type=checkbox], [type=radio]"));
    for (const label of tryOthers ? others : []) {
      const other = aimAt(label, request);
      if (!("obstacle" in other)) return other;
    }
    return spot;
  },

  aimAtOption(_, request) {
    const options = queryAll('[role="option"]').filter((each) => boxesOf(each).length);
    const option = findOption(options, request.value, (each) => each.dataset.value);
    return option ? aimAt(option, request) : missingOption(options, request.value);
  },

  center(element) {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    return {};
  },

  scrollTo(element, { left, top }) {
    const box = element === document.documentElement ? window : element;
    box.scrollTo({ left, top, behavior: "instant" });
    return {};
  },

  compare: compareField,

  checkFrame(_, point) {
    const hit = elementAt(point);
    return hit?.matches("iframe, frame, object, embed") ? {} : coveredBy(hit);
  },

  focus: (element) => takeFocus(keyTakerOf(element)) ?? {},

  beginTyping(element) {
    const field = fieldOf(element);
    const hadFocus = field.getRootNode().activeElement === field;
    const obstacle = takeFocusToWrite(field);
    if (obstacle || hadFocus) return obstacle ?? {};
    if (isEditorInput(field) || field.matches(".cm-content")) {
      selectAllIn(field);
      deselect(field);
    } else {
      getSelection()?.modify("move", "forward", "documentboundary");
    }
    return {};
  },

  beginFilling(element, { value }) {
    const field = fieldOf(element);
    filledField = new WeakRef(field);
    return beginFilling(field, value);
  },

  select(element, { values }) {
    const field = fieldOf(element);
    if (!field.matches("select")) {
      const list = labelledField(element) ?? element;
      return { open: list.ariaExpanded === "true" || list.role === "listbox" };
    }
    return selectValues(field, values);
  },

  chooseOption(option) {
    const select = option.closest("select");
    if (option.matches(":disabled")) return { obstacle: "is disabled" };
    return selectOptions(select, [option]);
  },

  beginUpload(element, { count }) {
    if (!element.matches('input[type="file"]')) return { isInput: false };
    if (count > 1 && !element.multiple) return { refusal: "takes only one file" };
    return isDisabled(element) ? { obstacle: "is disabled" } : { isInput: true };
  },
};

/**
 * @param {Element} element
 * @param {{ step: string } & Record<string, any>} request
 */
export function act(element, request) {
  const { step, value } = request;
  if (step === "readChoice") return readChoice();
  if (step === "readBack") return readBack(filledField?.deref(), value);
  if (step === "pasteIfChanged") return pasteIfChanged(filledField?.deref(), value);
  return element.isConnected ? STEPS[step](element, request) : { obstacle: "has left the page" };
}
