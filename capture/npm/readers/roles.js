// What an element is, what it is called, and what state it is in, by ARIA's rules.
import { isPasswordField, MASK } from "./secrets.js";
import { childrenOf, isRendered, isWithdrawn, nearest, oneLine, quoted } from "./tree.js";

/** @param {string} list */
export const words = (list) => new Set(list.trim().split(/\s+/));

/**
 * @param {Record<string, string>} keysByRole
 * @returns {Map<string, string>}
 */
function rolesByKey(keysByRole) {
  return new Map(
    Object.entries(keysByRole).flatMap(([role, keys]) => [...words(keys)].map((k) => [k, role])),
  );
}

const TAG_ROLES = rolesByKey({
  article: "article",
  blockquote: "blockquote",
  button: "button summary",
  canvas: "canvas",
  cell: "td",
  complementary: "aside",
  dialog: "dialog",
  figure: "figure",
  form: "form",
  group: "fieldset details optgroup",
  heading: "h1 h2 h3 h4 h5 h6",
  iframe: "iframe frame",
  list: "ul ol menu",
  listitem: "li",
  main: "main",
  meter: "meter",
  navigation: "nav",
  option: "option",
  progressbar: "progress",
  row: "tr",
  search: "search",
  separator: "hr",
  status: "output",
  table: "table",
  textbox: "textarea",
  video: "video",
});

const INPUT_ROLES = rolesByKey({
  button: "button submit reset image file",
  checkbox: "checkbox",
  radio: "radio",
  searchbox: "search",
  slider: "range",
  spinbutton: "number",
});

export const CONTROL_ROLES = words(`button checkbox combobox link listbox menuitem menuitemcheckbox
  menuitemradio option radio searchbox slider spinbutton switch tab textbox treeitem`);
export const NAMED_BY_CONTENT = words(`button checkbox link menuitem menuitemcheckbox menuitemradio
  option radio switch tab treeitem`);
const NO_ROLE = words("none presentation generic");
const FIELD_TAGS = words("input select textarea");
const ARIA_STATES = ["checked", "pressed", "selected", "expanded", "current", "invalid", "busy"];

/** @param {Element} element */
function isEditor(element) {
  return element.hasAttribute("contenteditable") && Reflect.get(element, "isContentEditable");
}

/**
 * "" for an element that means nothing by itself.
 * @param {Element} element
 * @returns {string}
 */
export function roleOf(element) {
  const given = element.getAttribute("role")?.match(/[a-z-]+/)?.[0];
  if (given) return NO_ROLE.has(given) ? "" : given;
  const tag = element.localName;
  if (element instanceof HTMLInputElement) return INPUT_ROLES.get(element.type) ?? "textbox";
  if (element instanceof HTMLSelectElement) return element.multiple ? "listbox" : "combobox";
  if (isEditor(element) || Reflect.get(element, "editContext")) return "textbox";
  switch (tag) {
    case "a":
      return element.hasAttribute("href") ? "link" : "";
    case "img":
      return element.getAttribute("alt") === "" ? "" : "img";
    case "svg":
      return authoredName(element) ? "img" : "";
    case "th":
      return element.getAttribute("scope") === "row" ? "rowheader" : "columnheader";
    case "section":
      return authoredName(element) ? "region" : "";
    case "header":
    case "footer":
      if (element.closest("article, aside, main, nav, section, dialog")) return "";
      return tag === "header" ? "banner" : "contentinfo";
    default:
      return TAG_ROLES.get(tag) ?? "";
  }
}

/** @param {Element} element */
export const isControl = (element) => CONTROL_ROLES.has(roleOf(element));

/**
 * The field that a click on this part of a label goes to. A link or a button in it keeps the click.
 * @param {Element} element
 */
export function labelledField(element) {
  const owner = nearest(element, (above) => above instanceof HTMLLabelElement || isControl(above));
  return owner instanceof HTMLLabelElement ? (owner.control ?? undefined) : undefined;
}

/** @type {Map<Node, Map<Element | null, Element[]>> | undefined} */
let labelsByRoot;

/**
 * The browser's `labels` searches the whole document for each field. This does so once a task.
 * @param {Element} field
 */
function labelsOf(field) {
  if (!labelsByRoot) queueMicrotask(() => (labelsByRoot = undefined));
  labelsByRoot ??= new Map();
  const root = /** @type {Document} */ (field.getRootNode());
  let labels = labelsByRoot.get(root);
  if (!labels) {
    labels = Map.groupBy(root.querySelectorAll("label"), (label) => label.control);
    labelsByRoot.set(root, labels);
  }
  return labels.get(field) ?? [];
}

/**
 * The text that a person reads in an element, without the values of its fields.
 * @param {Element} element
 * @returns {string}
 */
export function contentOf(element) {
  let text = "";
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += child.data;
    if (!(child instanceof Element) || FIELD_TAGS.has(child.localName)) continue;
    if (isWithdrawn(child) || !isRendered(child)) continue;
    const own = child.getAttribute("aria-label") || nativeName(child);
    const gap = own || child.localName === "br" || !isInline(getComputedStyle(child)) ? " " : "";
    text += gap + (own || contentOf(child)) + gap;
  }
  return text;
}

/** @param {CSSStyleDeclaration} style */
export function isInline({ display }) {
  return display === "inline" || display === "contents";
}

/** @param {Element} element */
function nativeName(element) {
  switch (element.localName) {
    case "img":
      return element.getAttribute("alt");
    case "svg":
      return element.querySelector(":scope > title")?.textContent;
    case "option":
    case "optgroup":
      return /** @type {HTMLOptionElement} */ (element).label;
    case "input": {
      const { type, value, alt } = /** @type {HTMLInputElement} */ (element);
      if (type === "image") return alt;
      if (type === "submit" || type === "reset") return value || type;
      return type === "button" ? value : "";
    }
    default:
      return "";
  }
}

/** @param {Element} element */
function authoredName(element) {
  const root = /** @type {Document} */ (element.getRootNode());
  const labelled = element
    .getAttribute("aria-labelledby")
    ?.split(/\s+/)
    .map((id) => root.getElementById?.(id))
    .map((label) => (label ? label.getAttribute("aria-label") || contentOf(label) : ""))
    .join(" ");
  return labelled?.trim() || element.getAttribute("aria-label")?.trim() || nativeName(element);
}

/**
 * @param {Element} element
 * @param {boolean} byContent whether its own text may name it
 */
export function nameOf(element, byContent) {
  return oneLine(
    authoredName(element) ||
      ("labels" in element && labelsOf(element).map(contentOf).join(" ").trim()) ||
      (byContent && contentOf(element).trim()) ||
      element.getAttribute("title") ||
      element.getAttribute("placeholder") ||
      element.getAttribute("aria-placeholder") ||
      "",
  );
}

/** @param {Element} element */
function fieldValue(element) {
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return [...(element.files ?? [])].map((f) => f.name).join(", ");
    if (/^(checkbox|radio|button|submit|reset|image)$/.test(element.type)) return "";
    return isPasswordField(element) ? element.value && MASK : element.value;
  }
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return element.hasAttribute("value") ? `${element.value} of ${element.max}` : "";
  }
  if (isEditor(element)) return /** @type {HTMLElement} */ (element).innerText.trim();
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? "";
}

/**
 * Such as ` [checked] [value="3"]`.
 * @param {Element} element
 */
export function statesOf(element) {
  let states = "";
  if (element instanceof HTMLInputElement) {
    if (element.indeterminate) states += " [checked=mixed]";
    else if (element.checked) states += " [checked]";
    if (element.readOnly) states += " [readonly]";
  }
  if (element instanceof HTMLOptionElement && element.selected) states += " [selected]";
  if (element.localName === "summary" && element.parentElement?.hasAttribute("open")) {
    states += " [expanded]";
  }
  for (const name of element.hasAttributes() ? ARIA_STATES : []) {
    const value = element.getAttribute(`aria-${name}`);
    if (value === "false" && name === "expanded") states += " [collapsed]";
    if (!value || value === "false" || states.includes(`[${name}`)) continue;
    states += value === "mixed" ? ` [${name}=mixed]` : ` [${name}]`;
  }
  if (element.matches(':disabled, [aria-disabled="true"]')) states += " [disabled]";
  const value = fieldValue(element);
  return value ? `${states} [value=${quoted(value, 200)}]` : states;
}

/**
 * Such as `button "Sign in"`.
 * @param {Element} element
 */
export function describe(element) {
  const role = roleOf(element);
  const field = FIELD_TAGS.has(element.localName) || role === "textbox";
  const name = nameOf(element, !field && element.childElementCount < 10);
  const kind = role || element.localName + (element.id && `#${CSS.escape(element.id)}`);
  return name ? `${kind} ${quoted(name, 60)}` : kind;
}
