// The DOM as text, without what is only there for the looks.
/** @import { Part, Reading } from "./tree.js" */
import { componentName, fibersWhere, placeOfElement, rootFibers } from "./fibers.js";
import { refOf } from "./refs.js";
import { CONTROL_ROLES, roleOf, statesOf, words } from "./roles.js";
import { maskedUrl, secretMasker } from "./secrets.js";
import { childrenOf, indent, isRendered, oneLine, outermost, queryAll, quoted } from "./tree.js";

const TOLD_ATTRIBUTES = words("role type name href src alt for placeholder title aria-label open");
const NOISY_DATA = /^data-(insp-|v-|astro-|emotion|styled|reactroot)/;
const WRAPPERS = words("div span slot");
const OPAQUE = words("svg textarea select iframe");

const BARE_UTILITIES = words(`absolute antialiased block border capitalize container contents fixed
  flex grid group grow hidden inline invisible isolate italic lowercase outline peer relative ring
  rounded shadow shrink static sticky transform transition truncate underline uppercase visible`);
const UTILITY_PREFIXES = words(`align animate appearance aspect backdrop basis bg blur border bottom
  break col cols cursor d decoration delay divide duration ease fill flex font from gap grid grow h
  inline inset items justify leading left line m max mb me min ml mr ms mt mx my object opacity order
  origin outline overflow p pb pe pl place pointer pr ps pt px py right ring rotate rounded scale
  self shadow shrink size space sr stroke text to top tracking transition translate via w whitespace
  z`);
// Variants and arbitrary values, then the hashes of CSS-in-JS.
const GENERATED_CLASS = /[:[/!@]|^-|^(css|sc|jsx|svelte|emotion)-|^(select-none|list-none)$/;
const MAX_CLASSES = 4;

/** @param {string} name */
function isSemanticClass(name) {
  if (BARE_UTILITIES.has(name) || GENERATED_CLASS.test(name)) return false;
  const dash = name.indexOf("-");
  return dash < 0 || !UTILITY_PREFIXES.has(name.slice(0, dash));
}

/**
 * All that is told of an element, but for its tag.
 * @param {Element} element
 * @param {ReturnType<typeof secretMasker>} mask
 */
function traitsOf(element, mask) {
  const classes = [...element.classList].filter(isSemanticClass).slice(0, MAX_CLASSES);
  let traits = element.getAttribute("id") ? `#${CSS.escape(element.getAttribute("id") ?? "")}` : "";
  traits += classes.map((name) => `.${CSS.escape(name)}`).join("");
  for (const { name, value } of element.attributes) {
    const data = name.startsWith("data-") && !NOISY_DATA.test(name);
    if (!data && !TOLD_ATTRIBUTES.has(name)) continue;
    const shown = data ? mask(value, name) : maskedUrl(value);
    traits += value ? ` ${name}=${quoted(shown, 60)}` : ` ${name}`;
  }
  const role = roleOf(element);
  const control = CONTROL_ROLES.has(role) || role === "iframe";
  return traits + statesOf(element) + (control ? ` [ref=${refOf(element)}]` : "");
}

/**
 * The rendered children: elements, and runs of text.
 * @param {Element} element
 */
function piecesOf(element) {
  /** @type {(Element | string)[]} */
  const pieces = [];
  for (const child of OPAQUE.has(element.localName) ? [] : childrenOf(element)) {
    if (child instanceof Element && isRendered(child)) pieces.push(child);
    if (!(child instanceof Text)) continue;
    pieces.push((typeof pieces.at(-1) === "string" ? pieces.pop() : "") + child.data);
  }
  return pieces
    .map((piece) => (typeof piece === "string" ? oneLine(piece) : piece))
    .filter(Boolean);
}

/**
 * A component's elements; or else those whose `data-insp-path` has the text in it.
 * @param {string} scope
 * @returns {Element[]}
 */
function elementsOfScope(scope) {
  const components = fibersWhere(rootFibers(), (fiber) => componentName(fiber) === scope);
  if (components.length === 0) return queryAll(`[data-insp-path*="${CSS.escape(scope)}"]`);
  /** @type {Element[]} */
  const elements = [];
  // Every fiber is visited, since a portal's elements lie elsewhere in the document.
  fibersWhere(components, ({ stateNode }) => {
    if (stateNode instanceof Element) elements.push(stateNode);
    return false;
  });
  return elements;
}

/**
 * Reads as null if the scope or the selector matches nothing.
 * @param {{ scope?: string, selector?: string }} options
 * @returns {Reading | null}
 */
export function dom({ scope, selector }) {
  const whole = document.body ?? document.documentElement;
  const roots = outermost(scope ? elementsOfScope(scope) : selector ? queryAll(selector) : [whole]);
  if (roots.length === 0) return null;
  const mask = secretMasker();
  /** @type {Part[]} */
  const parts = [];

  /**
   * @param {Element | string} piece
   * @param {number} depth
   */
  function write(piece, depth) {
    if (typeof piece === "string")
      return void parts.push(`${indent(depth)}${quoted(piece, 200)}\n`);
    const traits = traitsOf(piece, mask) + (isRendered(piece) ? "" : " [hidden]");
    const pieces = piecesOf(piece);
    const text = pieces.length === 1 && typeof pieces[0] === "string" ? pieces.pop() : "";
    const told = depth === 0 || traits || text || !WRAPPERS.has(piece.localName);
    if (told) {
      const line = piece.localName + traits + (text && ` ${quoted(String(text), 200)}`);
      parts.push(indent(depth) + line, placeOfElement(piece) ?? "", "\n");
    }
    if (piece.localName === "iframe") parts.push({ frame: refOf(piece), depth: depth + 1 });
    for (const child of pieces) write(child, told ? depth + 1 : depth);
  }

  for (const root of roots) write(root, 0);
  return { parts };
}
