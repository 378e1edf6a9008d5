// Finds the elements that some text means, and says how well each one fits.
/** @import { Entry } from "./outline.js" */
import { isControl, isInline, labelledField, NAMED_BY_CONTENT, contentOf } from "./roles.js";
import { allRoots, childrenOf, isRendered, isVisible, nearest, oneLine, parentOf } from "./tree.js";

/**
 * `loose` if it fits only without regard to letter case, spaces, and symbols around it.
 * @typedef {{ element: Element, fit: number, loose?: boolean }} TextMatch
 */

// How an element fits, best first.
export const FIT = {
  name: 0,
  wholeTextOfControl: 1,
  wholeText: 2,
  wordsOfControl: 3,
  fragment: 4,
};

// Something clickable that says more than this is a passage, not a button.
const LONGEST_CLICKABLE_NAME = 120;

/**
 * Markup and style decide about spaces and letter case, so neither counts.
 * @param {string | null | undefined} text
 */
const squeezed = (text) => (text ?? "").replace(/\s+/g, "").toLowerCase();

/** The text to look for. */
export class SoughtText {
  /** @param {string} text */
  constructor(text) {
    this.text = oneLine(text);
    this.squeezed = squeezed(text);
    if (!this.squeezed) throw new Error("the text to look for is empty");
  }

  /** @param {string | null} text */
  isIn(text) {
    return squeezed(text).includes(this.squeezed);
  }

  /**
   * "Email" is all of "EMAIL *" too.
   * @param {string} text
   */
  isAllOf(text) {
    const all = squeezed(text);
    return all.includes(this.squeezed) && !/[\p{L}\p{N}]/u.test(all.replace(this.squeezed, ""));
  }

  /**
   * "OK" is in "OK, go", but not in "Book". Scripts without letter case have no such bounds.
   * @param {string} text
   */
  isWordsOf(text) {
    const letters = [...this.squeezed].map(
      (letter) => `\\u{${letter.codePointAt(0)?.toString(16)}}`,
    );
    const bound = "(?:(?<!\\p{Cased})|(?!\\p{Cased}))(?:(?<!\\d)|(?!\\d))";
    return new RegExp(bound + letters.join("\\s*") + bound, "u").test(text.toLowerCase());
  }

  /**
   * Whether each word is in the page, shown or not. This takes a small part of the time that naming
   * every control does, and settles most searches for what is not there yet.
   */
  mayBeInPage() {
    const attributes = ["aria-label", "aria-placeholder", "alt", "label", "placeholder", "title"];
    const selector = `input, ${attributes.map((name) => `[${name}]`)}`;
    const pieces = [];
    for (const root of allRoots()) {
      pieces.push((root instanceof ShadowRoot ? root : root.documentElement)?.textContent);
      for (const element of root.querySelectorAll(selector)) {
        pieces.push(...attributes.map((name) => element.getAttribute(name)));
        if (element instanceof HTMLInputElement) pieces.push(element.type, element.value);
      }
    }
    const all = squeezed(pieces.join(""));
    return (this.text.match(/[\p{L}\p{N}]+/gu) ?? []).every((word) => all.includes(squeezed(word)));
  }
}

/** @param {Element} element */
const directTextOf = (element) =>
  childrenOf(element)
    .map((child) => (child instanceof Text ? child.data : " "))
    .join("");

/**
 * An element's own line of text, without the controls and the blocks in it.
 * @param {Element} element
 * @returns {string}
 */
function ownTextOf(element) {
  const pieces = childrenOf(element).map((child) => {
    if (!(child instanceof Element)) return child instanceof Text ? child.data : "";
    const belongs = isRendered(child) && !isControl(child) && isInline(getComputedStyle(child));
    return belongs ? ownTextOf(child) : " ";
  });
  return pieces.join("");
}

/**
 * Whether it only marks some words of a sentence, as <b> does.
 * @param {Element} element
 * @returns {boolean}
 */
function isInSentence(element) {
  const parent = parentOf(element);
  if (!parent || isControl(element) || !isInline(getComputedStyle(element))) return false;
  return /\p{L}/u.test(directTextOf(parent)) || isInSentence(parent);
}

/**
 * Adds the innermost elements that show the text.
 * @param {Element | Document | ShadowRoot} parent
 * @param {SoughtText} sought
 * @param {{ element: Element, shown: string }[]} found
 */
function addShowing(parent, sought, found) {
  if (parent instanceof HTMLSelectElement) {
    const options = isVisible(parent) ? [...parent.options].filter((each) => !each.hidden) : [];
    for (const element of options) {
      if (sought.isIn(element.label)) found.push({ element, shown: element.label });
    }
    return;
  }
  const before = found.length;
  for (const child of parent.children) {
    if (sought.isIn(child.textContent) && isRendered(child)) addShowing(child, sought, found);
  }
  const element = parent instanceof ShadowRoot ? parent.host : parent;
  if (!(element instanceof Element) || !isVisible(element)) return;
  if (found.length > before && !sought.isIn(directTextOf(element))) return;
  const drawn = element instanceof HTMLElement && !element.shadowRoot;
  const shown = drawn ? element.innerText : contentOf(element);
  if (sought.isIn(shown)) found.splice(before, 0, { element, shown });
}

/**
 * @param {{ element: Element, shown: string }} showing
 * @param {SoughtText} sought
 * @param {Map<Element, Entry>} controls
 * @returns {TextMatch}
 */
function matchOfShown({ element, shown }, sought, controls) {
  const all = isInSentence(element)
    ? undefined
    : [shown, ownTextOf(element)].find((text) => sought.isAllOf(text));
  const loose = all !== undefined && oneLine(all) !== sought.text;
  const field = labelledField(element);
  const entry = controls.get(nearest(element, (above) => controls.has(above)) ?? element);
  const named = entry && NAMED_BY_CONTENT.has(entry.role) ? entry.element : undefined;
  const control =
    (element instanceof HTMLOptionElement && element) ||
    (field && (controls.has(field) ? field : element.closest("label"))) ||
    named;
  if (all !== undefined) {
    const fit = control || entry?.role === "clickable" ? FIT.wholeTextOfControl : FIT.wholeText;
    return { element: control ?? element, fit, loose };
  }
  const isPart = control && sought.isWordsOf(shown);
  return isPart ? { element: control, fit: FIT.wordsOfControl } : { element, fit: FIT.fragment };
}

/**
 * @param {Entry} entry
 * @param {SoughtText} sought
 * @returns {TextMatch}
 */
function matchOfName({ element, role, name }, sought) {
  if (sought.isAllOf(name)) return { element, fit: FIT.name, loose: name !== sought.text };
  const isPassage = role === "clickable" && name.length > LONGEST_CLICKABLE_NAME;
  return { element, fit: !isPassage && sought.isWordsOf(name) ? FIT.wordsOfControl : FIT.fragment };
}

/**
 * An element may be there more than once.
 * @param {SoughtText} sought
 * @param {Entry[]} entries those that count by their names
 */
export function textMatches(sought, entries) {
  const controls = new Map(entries.filter((e) => e.control).map((e) => [e.element, e]));
  /** @type {Parameters<typeof addShowing>[2]} */
  const showing = [];
  for (const root of allRoots()) addShowing(root, sought, showing);
  return [
    ...entries.filter(({ name }) => sought.isIn(name)).map((entry) => matchOfName(entry, sought)),
    ...showing.map((each) => matchOfShown(each, sought, controls)),
  ];
}
