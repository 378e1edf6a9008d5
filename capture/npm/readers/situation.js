// Where the user is: the view, the modal that covers it, and the focus.
import { contentOf, describe, nameOf } from "./roles.js";
import { maskedUrl } from "./secrets.js";
import {
  focusedElement,
  isVisible,
  isWithdrawn,
  nearest,
  oneLine,
  queryAll,
  quoted,
} from "./tree.js";

/** @typedef {{ origin: string, view: string, modal: string | null, focus: string | null }} Situation */

const DIALOGS = 'dialog[open], [aria-modal="true"], [role="dialog"], [role="alertdialog"]';
const MAX_CONTROLS_BESIDE = 3;

/** @param {Element} element */
const isOffered = (element) => isVisible(element) && !nearest(element, isWithdrawn);

/**
 * Whether it lies over the page, by itself or in wrappers that hold nothing else. A colour picker in
 * a side panel may call itself modal, and is not.
 * @param {Element} dialog
 */
function floats(dialog) {
  const isPlaced = (/** @type {Element} */ element) =>
    /fixed|absolute/.test(getComputedStyle(element).position);
  const layer = nearest(dialog, isPlaced);
  if (!layer) return false;
  const beside = [...layer.querySelectorAll("a[href], button, input")].filter(
    (control) => !dialog.contains(control),
  );
  // A lightbox has its Close and Next buttons beside it.
  const { width, height } = layer.getBoundingClientRect();
  const coversPage = width >= innerWidth * 0.9 && height >= innerHeight * 0.9;
  return beside.length === 0 || (coversPage && beside.length <= MAX_CONTROLS_BESIDE);
}

/**
 * Many dialogs do not say that they are modal, and a cookie banner is a dialog too.
 * @param {Element} dialog
 */
function blocksPage(dialog) {
  if (dialog.matches(":modal") || (dialog.ariaModal === "true" && floats(dialog))) return true;
  if (document.body && getComputedStyle(document.body).pointerEvents === "none") return true;
  const isFixed = (/** @type {Element} */ element) =>
    getComputedStyle(element).position === "fixed";
  const backdrop = nearest(document.elementFromPoint(1, 1), isFixed);
  // An app's own frame may be fixed too, but has more to say.
  if (!backdrop || !["", dialog.textContent.trim()].includes(backdrop.textContent.trim()))
    return false;
  const { width, height } = backdrop.getBoundingClientRect();
  return width >= innerWidth * 0.9 && height >= innerHeight * 0.9;
}

/** The topmost one. */
export function openModal() {
  const modals = queryAll(DIALOGS).filter((dialog) => isOffered(dialog) && blocksPage(dialog));
  return nearest(focusedElement(), (element) => modals.includes(element)) ?? modals.at(-1);
}

/** The parts of the document that take input now. A modal's menus often lie outside it. */
export function rootsInReach() {
  const modal = openModal();
  if (!modal) return [document.documentElement];
  if (modal.matches(":modal")) return [modal];
  const follows = (/** @type {Element} */ menu) =>
    modal.compareDocumentPosition(menu) === Node.DOCUMENT_POSITION_FOLLOWING;
  return [modal, ...queryAll('[role="listbox"], [role="menu"]').filter(follows).filter(isOffered)];
}

/** @param {Element} modal */
function modalTitle(modal) {
  return nameOf(modal, false) || oneLine(contentOf(modal.querySelector("h1, h2, h3") ?? modal));
}

/** What the view is called: its heading, or else its title. */
export function viewTitle() {
  const heading = [...document.querySelectorAll("h1")].find(isVisible);
  return oneLine(heading ? contentOf(heading) : "") || document.title;
}

/** @returns {Situation} */
export function situation() {
  const { protocol, origin, href } = location;
  const address = maskedUrl(protocol.startsWith("http") ? href.replace(/^.*?\/\/[^/]*/, "") : href);
  const title = viewTitle();
  const modal = openModal();
  const focus = focusedElement();
  return {
    origin: protocol.startsWith("http") ? origin : "",
    view: address.slice(0, 200) + (title && ` ${quoted(title, 60)}`),
    modal: modal ? quoted(modalTitle(modal), 60) : null,
    focus: focus && describe(focus),
  };
}
