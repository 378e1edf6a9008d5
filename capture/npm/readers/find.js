// Finds the elements that a query means, and keeps those that fit it best.
/** @import { TextMatch } from "./text.js" */
import { fieldOf, holdsText } from "./fields.js";
import { entriesIn, outline } from "./outline.js";
import { elementOf, refOf } from "./refs.js";
import { contentOf, describe, nameOf, roleOf, words } from "./roles.js";
import { rootsInReach } from "./situation.js";
import { FIT, SoughtText, textMatches } from "./text.js";
import { isVisible, isWithdrawn, nearest, oneLine, parentOf, queryAll, quoted } from "./tree.js";

/**
 * @typedef {object} Query
 * @property {string} [ref]
 * @property {string} [selector]
 * @property {string} [text]
 * @property {string} [role]
 * @property {string} [within] a selector
 * @property {number} [nth]
 * @property {"point" | "click" | "write" | "choose" | "press" | "wait" | "count" | "read"} [purpose]
 */

// A match's flaws rank it against others, also those of other frames. Each outweighs all before it.
const LOOSE = 1;
const NO_AREA = 2;
const OTHER_KIND = 4;
const PER_FIT = 8;
const NO_FIELD = 64;
const OUT_OF_REACH = 128;
const PROSE = 256;
const HIDDEN = 512;

const FIELDS = "input, select, textarea, [contenteditable], [aria-checked], [aria-pressed]";
const MAX_LISTED = 10;
const PLACES = words(`article banner complementary contentinfo dialog alertdialog form group listbox
  listitem main menu navigation region row search tablist tabpanel toolbar`);

/**
 * A closed select's options are as visible as it is.
 * @param {Element} element
 */
const isOnShow = (element) => isVisible(element.closest("select") ?? element);

/** @param {Element} element */
function lacksArea(element) {
  const { width, height } = element.getBoundingClientRect();
  return width * height <= 1 && !element.matches("input, textarea, option, :has(*)");
}

/**
 * "Search" may name both a field and its button. What is to be done with it decides.
 * @param {TextMatch} match
 * @param {Query} query
 * @param {SoughtText} sought
 */
function flawsOfText({ element, fit, loose }, { purpose, role }, sought) {
  let flaws = fit * PER_FIT + (loose ? LOOSE : 0) + (lacksArea(element) ? NO_AREA : 0);
  if (purpose === "write" && !holdsText(fieldOf(element))) flaws += NO_FIELD;
  if (purpose === "read" && !fieldOf(element).matches(FIELDS)) flaws += NO_FIELD;
  if (purpose === "press" && !holdsText(element)) flaws += OTHER_KIND;
  const lists = 'select, [role="combobox"], [role="listbox"], [aria-haspopup]';
  if (purpose === "choose" && !fieldOf(element).matches(lists)) flaws += OTHER_KIND;
  if (purpose !== "click") return flaws;
  if (holdsText(element)) flaws += OTHER_KIND;
  if (fit === FIT.fragment && !role) flaws += PROSE;
  // Between the heading "Save" and the button "Save all" there is no telling.
  const isButton = fit === FIT.wordsOfControl && sought.isIn(element.textContent);
  if (fit === FIT.wholeText || isButton) flaws = FIT.wholeText * PER_FIT + (flaws & NO_AREA);
  return flaws;
}

/**
 * @param {Query} query
 * @returns {{ element: Element, flaws: number }[]}
 */
function candidates(query) {
  const { selector, text, role } = query;
  if (selector != null) {
    const elements = queryAll(selector).filter((element) => !role || roleOf(element) === role);
    return elements.map((element) => ({ element, flaws: 0 }));
  }
  const sought = text == null ? undefined : new SoughtText(text);
  if (sought && !sought.mayBeInPage()) return [];
  const all = entriesIn(outline([document.documentElement]));
  const entries = all.filter((entry) => (role ? entry.role === role : entry.control));
  if (!sought) return entries.map(({ element }) => ({ element, flaws: 0 }));
  // With a role, text stands for the nearest element around it that has that role.
  const holders = new Set(entries.map(({ element }) => element));
  return textMatches(sought, entries).flatMap((match) => {
    const element = role ? nearest(match.element, (above) => holders.has(above)) : match.element;
    return element ? { element, flaws: flawsOfText({ ...match, element }, query, sought) } : [];
  });
}

/**
 * The best matches in this document, in its order, and the frames that may have others.
 * @param {Query} query
 */
function search(query) {
  const scopes = query.within == null ? undefined : new Set(queryAll(query.within));
  const isInScope = (/** @type {Element} */ element) =>
    !scopes || !!nearest(element, (above) => scopes.has(above));
  /** @type {Element[] | undefined} */
  let reach;
  /** @param {Element} element */
  function flawsOfPlace(element) {
    const roots = (reach ??= rootsInReach());
    const bound = nearest(element, (above) => roots.includes(above) || isWithdrawn(above));
    const inReach =
      bound && (roots.includes(bound) || (query.selector && roots[0].contains(bound)));
    return (isOnShow(element) ? 0 : HIDDEN) + (inReach ? 0 : OUT_OF_REACH);
  }

  const matches = candidates(query).filter(({ element }) => isInScope(element));
  for (const match of matches) match.flaws += flawsOfPlace(match.element);
  // All that show are counted, however well they fit.
  if (query.purpose === "count") for (const match of matches) match.flaws &= HIDDEN;
  const flaws = matches.reduce((least, match) => Math.min(least, match.flaws), Infinity);
  const best = new Set(matches.filter((each) => each.flaws === flaws).map((each) => each.element));
  // A link around a button of the same name is one thing.
  for (const element of query.text == null ? [] : [...best]) {
    const outer = nearest(parentOf(element), (above) => best.has(above));
    if (outer) best.delete(outer);
  }
  const follows = (/** @type {Element} */ one, /** @type {Element} */ other) =>
    one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_PRECEDING ? 1 : -1;
  const frames = queryAll("iframe, frame, object, embed")
    .filter((frame) => query.selector != null || frame.clientWidth * frame.clientHeight > 1)
    .map((frame) => ({ frame, flaws: flawsOfPlace(frame), inScope: isInScope(frame) }));
  if (query.purpose === "count") for (const frame of frames) frame.flaws &= HIDDEN;
  return { elements: query.text == null ? [...best] : [...best].sort(follows), flaws, frames };
}

/**
 * Such as ` in row "Ada 36"`, which tells it from its namesakes.
 * @param {Element} element
 */
function placeAround(element) {
  const place = nearest(parentOf(element), (above) => PLACES.has(roleOf(above)) || !!above.id);
  if (!place) return "";
  const role = roleOf(place);
  const name = nameOf(place, false) || (/^(row|listitem|article)$/.test(role) && contentOf(place));
  const id = place.id && `#${CSS.escape(place.id)}`;
  return ` in ${role || place.localName}${name ? ` ${quoted(oneLine(name), 40)}` : id}`;
}

/**
 * `count` matches have the same `flaws`; the first few are `matches`, and so is the `nth`.
 * `prose` if they are only fragments, which are not to be clicked. `inexact` if a better match may
 * yet appear.
 * @param {Query} query
 */
export function find(query) {
  const held = query.ref && elementOf(query.ref);
  const { elements, flaws, frames } = query.ref
    ? { elements: held ? [held] : [], flaws: 0, frames: [] }
    : search(query);
  const listed = query.text != null || query.role != null ? MAX_LISTED : 1;
  return {
    count: elements.length,
    flaws: elements.length > 0 ? flaws : null,
    prose: !!(flaws & PROSE),
    inexact: flaws >= FIT.wholeText * PER_FIT,
    matches: elements.slice(0, Math.max(listed, (query.nth ?? 0) + 1)).map((element) => ({
      ref: refOf(element),
      label: describe(element),
      place: query.purpose === "wait" ? "" : placeAround(element),
      visible: isOnShow(element),
    })),
    frames: frames.map(({ frame, ...rest }) => ({
      ...rest,
      ref: refOf(frame),
      visible: isVisible(frame),
    })),
  };
}
