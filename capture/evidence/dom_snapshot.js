// Writes the document as HTML that looks like it and does nothing: styles inline, shadow roots and
// frames of its own origin included, with no script, handler or link. dom_snapshot.c calls it.
import { isSecretField } from "../npm/readers/secret_fields.js";

const MOST_CHARACTERS = 16 << 20;
const LEFT_OUT = "script, noscript, base, meta[http-equiv], meta[charset]";
const VOID_TAGS = /^(area|br|col|embed|hr|img|input|meta|source|track|wbr)$/;
const ACTIVE_ATTRIBUTES = /^(on.*|srcdoc|nonce|ping|autofocus|autoplay)$/i;
/** @type {Record<string, string>} */
const ENTITIES = { "&": "&amp;", "<": "&lt;", '"': "&quot;" };

/** @type {(text: string, special?: RegExp) => string} */
const escaped = (text, special = /[&<]/g) => text.replace(special, (each) => ENTITIES[each]);

/** @type {(sheet: CSSStyleSheet | null) => string} */
function cssOf(sheet) {
  try {
    if (!sheet || sheet.disabled) return "";
    const rules = [...sheet.cssRules].map((rule) =>
      rule instanceof CSSImportRule ? cssOf(rule.styleSheet) : rule.cssText,
    );
    const { mediaText } = sheet.media;
    return mediaText ? `@media ${mediaText} {${rules.join("\n")}}` : rules.join("\n");
  } catch {
    return "/* Another origin's style sheet cannot be read. */";
  }
}

/** @param {CSSStyleSheet | null} sheet */
function styleOf(sheet) {
  // With no script, no custom element is ever defined.
  const css = cssOf(sheet).replaceAll(":not(:defined)", ":not(*)");
  return `<style>${css.replace(/<(?=[/!a-z])/gi, "\\3c ")}</style>`;
}

/** @param {HTMLInputElement} field */
const valueOf = (field) => (field.value && isSecretField(field) ? "[redacted]" : field.value);

/** @param {any} element */
function stateOf(element) {
  const flag = (/** @type {boolean} */ isSet) => (isSet ? "" : null);
  const renamed = (/** @type {string} */ name) => ({
    [`data-${name}`]: element.getAttribute(name),
  });
  switch (element.localName) {
    case "input":
      return { value: valueOf(element) || null, checked: flag(element.checked) };
    case "option":
      return { selected: flag(element.selected) };
    case "a":
    case "area":
      return element.hasAttribute("href") ? { ...renamed("href"), href: "#" } : {};
    case "iframe":
    case "frame":
      return { ...renamed("src"), src: null };
    default:
      return {};
  }
}

/** @param {Element} element */
function greyBox(element) {
  const { width, height } = element.getBoundingClientRect();
  const display = getComputedStyle(element).display.replace(/^inline$/, "inline-block");
  const size = `box-sizing:border-box;width:${width}px;height:${height}px`;
  return {
    class: element.getAttribute("class"),
    style: `display:${display};${size};background:#808080`,
  };
}

/** @type {(masks: string[]) => object} */
export function snapshotDom(masks) {
  let characters = 0;

  /** @type {(parent: Node) => string} */
  const childrenOf = (parent) => Array.from(parent.childNodes, htmlOf).join("");

  /** @type {(root: Document | ShadowRoot) => string} */
  const rootOf = (root) => childrenOf(root) + root.adoptedStyleSheets.map(styleOf).join("");

  /** @type {(element: any) => string} */
  function contentOf(element) {
    if (element.localName === "textarea") return escaped(valueOf(element));
    const { shadowRoot } = element;
    const shadow = shadowRoot && `<template shadowrootmode="open">${rootOf(shadowRoot)}</template>`;
    return (shadow ?? "") + childrenOf(element);
  }

  /** @type {(element: any) => Record<string, string | null | undefined>} */
  function attributesOf(element) {
    const own = Array.from(element.attributes, (/** @type {Attr} */ { name, value }) => [
      name,
      value,
    ]);
    const inner = element.localName === "iframe" && element.contentDocument;
    return {
      ...Object.fromEntries(own.filter(([name]) => !ACTIVE_ATTRIBUTES.test(name))),
      ...stateOf(element),
      ...(inner && { srcdoc: rootOf(inner), sandbox: "" }),
    };
  }

  /** @type {(element: any) => string} */
  function elementOf(element) {
    const tag = element.localName;
    if (element.matches(LEFT_OUT)) return "";
    if (tag === "style" || tag === "link") return element.sheet ? styleOf(element.sheet) : "";
    const isMasked = masks.some((selector) => element.matches(selector));
    const attributes = Object.entries(isMasked ? greyBox(element) : attributesOf(element))
      .map(([name, value]) => (value == null ? "" : ` ${name}="${escaped(value, /[&"]/g)}"`))
      .join("");
    characters += tag.length + attributes.length;
    if (VOID_TAGS.test(tag)) return `<${tag}${attributes}>`;
    return `<${tag}${attributes}>${isMasked ? "" : contentOf(element)}</${tag}>`;
  }

  /** @type {(node: Node) => string} */
  function htmlOf(node) {
    if (characters > MOST_CHARACTERS) return "";
    if (node.nodeType === node.ELEMENT_NODE) return elementOf(node);
    const text = node.nodeType === node.TEXT_NODE ? (node.nodeValue ?? "") : "";
    characters += text.length;
    return escaped(text);
  }

  return {
    html: rootOf(document),
    isQuirky: document.compatMode === "BackCompat",
    isCut: characters > MOST_CHARACTERS,
    width: innerWidth,
    height: innerHeight,
  };
}
