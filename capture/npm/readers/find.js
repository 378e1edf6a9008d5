// Finds the element that a ref, a selector or some text means.
import { controlsIn, outline } from "./outline.js";
import { elementOf, refOf } from "./refs.js";
import { contentOf, describe } from "./roles.js";
import { rootsInReach } from "./situation.js";
import { allRoots, isRendered, isVisible, nearest, queryAll } from "./tree.js";

/**
 * A match's `flaws` rank it against others, also those of other frames. The best has none.
 * @typedef {{ element: Element, flaws: number }} Match
 */

const NO_CONTROL = 1;
const PARTIAL = 2;
const OUT_OF_REACH = 4;
const HIDDEN = 8;

/**
 * Markup and style decide about spaces and letter case, so neither counts.
 * @param {string | null} text
 */
const squeezed = (text) => (text ?? "").replace(/\s+/g, "").toLowerCase();

/**
 * Adds the innermost elements that show the text.
 * @param {Element | Document | ShadowRoot} parent
 * @param {string} sought
 * @param {Match[]} matches
 */
function addTextMatches(parent, sought, matches) {
  const before = matches.length;
  for (const child of parent.children) {
    if (squeezed(child.textContent).includes(sought) && isRendered(child)) {
      addTextMatches(child, sought, matches);
    }
  }
  const element = parent instanceof ShadowRoot ? parent.host : parent;
  if (matches.length > before || !(element instanceof Element) || !isVisible(element)) return;
  const drawn = element instanceof HTMLElement && !element.shadowRoot;
  const shown = squeezed(drawn ? element.innerText : contentOf(element));
  if (!shown.includes(sought)) return;
  matches.push({ element, flaws: NO_CONTROL + (shown === sought ? 0 : PARTIAL) });
}

/**
 * Whether each word of the text is in the page, shown or not. This takes a small part of the time
 * that naming every control does, and settles most searches for what is not there yet.
 * @param {string} text
 */
function hasEveryWord(text) {
  const attributes = ["aria-label", "alt", "label", "placeholder", "title"];
  const selector = `input, ${attributes.map((name) => `[${name}]`)}`;
  const pieces = [];
  for (const root of allRoots()) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = texts.nextNode());) {
      const tag = node.parentElement?.localName;
      if (tag !== "script" && tag !== "style") pieces.push(node.nodeValue);
    }
    for (const element of root.querySelectorAll(selector)) {
      pieces.push(...attributes.map((name) => element.getAttribute(name)));
      if (element instanceof HTMLInputElement) pieces.push(element.type, element.value);
    }
  }
  const all = squeezed(pieces.join(""));
  return (text.match(/[\p{L}\p{N}]+/gu) ?? []).every((word) => all.includes(squeezed(word)));
}

/**
 * @param {string} text
 * @param {Element[]} reach
 */
function textMatches(text, reach) {
  const sought = squeezed(text);
  if (!sought) throw new Error("the text to look for is empty");
  if (!hasEveryWord(text)) return [];
  /** @type {Match[]} */
  const matches = controlsIn(outline(reach))
    .filter(({ name }) => squeezed(name).includes(sought))
    .map(({ element, name }) => ({ element, flaws: squeezed(name) === sought ? 0 : PARTIAL }));
  if (matches.some(({ flaws }) => flaws === 0)) return matches;
  for (const root of allRoots()) addTextMatches(root, sought, matches);
  return matches;
}

/**
 * @param {{ ref?: string, selector?: string, text?: string }} query
 * @returns {Match | undefined}
 */
export function bestMatch({ ref, selector, text }) {
  if (ref) {
    const element = elementOf(ref);
    return element && { element, flaws: 0 };
  }
  const reach = rootsInReach();
  const matches =
    selector == null
      ? textMatches(text ?? "", reach)
      : queryAll(selector).map((element) => ({ element, flaws: 0 }));
  let best;
  for (const match of matches) {
    if (!isVisible(match.element)) match.flaws += HIDDEN;
    if (!nearest(match.element, (above) => reach.includes(above))) match.flaws += OUT_OF_REACH;
    if (!best || match.flaws < best.flaws) best = match;
    if (best.flaws === 0) break;
  }
  return best;
}

/** @param {Parameters<typeof bestMatch>[0]} query */
export function find(query) {
  const match = bestMatch(query);
  if (!match) return null;
  const { element, flaws } = match;
  return { ref: refOf(element), label: describe(element), visible: isVisible(element), flaws };
}
