// Which fields hold a secret: a password, a one-time code, a card's number or its security code.
import { kindOfName, wordsOfName } from "./secret_names.js";
import { SECRET_POLICY } from "./secret_policy.js";

const TEXT_TYPES = ["text", "tel", "number", "search", "textarea"];
const SECRET_PURPOSE = /-password|one-time-code|cc-number|cc-csc/;
const OTHER_PURPOSE = /name|email|postal|address|country|organization|bday|url|cc-exp/;
const DOTS_FONT = /text-security|password|\bdots/i;
const LONGEST_LABEL = 200;
/** How far up the boxes of one code, a digit in each, have a common parent. */
const BOX_GROUP_DEPTH = 3;
const MOST_BOXES = 12;

const FIELD_PHRASE = new RegExp(
  `(?<!\\p{L})(?:${SECRET_POLICY.fieldPhrases.join("|")})(?!\\p{L})` +
    `(?! (?:${SECRET_POLICY.fieldExceptions.join("|")}))`,
  "u",
);

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextField */

/**
 * A field stays secret, whatever "show password" does to it. All our scripts in a document share
 * this, as one may have seen what another has not.
 * @type {WeakSet<Element>}
 */
export const secretFields = (() => {
  const key = Symbol.for("tabcap.secretFields");
  if (!(key in globalThis)) Object.defineProperty(globalThis, key, { value: new WeakSet() });
  return /** @type {any} */ (globalThis)[key];
})();

/** @param {string | null | undefined} label */
function labelSaysSecret(label) {
  const text = label?.trim().toLowerCase() ?? "";
  if (text.length > LONGEST_LABEL || text.startsWith("search")) return false;
  const isForeignWord = (/** @type {string} */ word) =>
    word !== "password" &&
    text.includes(word) &&
    !new RegExp(`[a-z]${word}|${word}[a-z]`).test(text);
  return (
    FIELD_PHRASE.test(text.replace(/[^\p{L}]+/gu, " ")) ||
    SECRET_POLICY.passwordWords.some(isForeignWord)
  );
}

/** @param {string} name */
function nameSaysSecret(name) {
  return (
    ["password", "code"].includes(kindOfName(name)) || labelSaysSecret(wordsOfName(name).join(" "))
  );
}

/** @param {Element} element */
function ariaLabelsOf(element) {
  const root = /** @type {Document} */ (element.getRootNode());
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  return [element.ariaLabel, ...ids.map((id) => root.getElementById?.(id)?.textContent)];
}

/** @param {TextField} field */
function labelTextsOf(field) {
  const labels = field.id ? [...(field.labels ?? [])] : [field.closest("label")];
  // A web component has its label outside the shadow root.
  const { host } = /** @type {ShadowRoot} */ (field.getRootNode());
  const before = field.previousElementSibling;
  return [
    ...labels.map((label) => label?.textContent),
    ...ariaLabelsOf(field),
    field.placeholder,
    field.title,
    host?.getAttribute?.("label"),
    before?.matches("label:not([for])") && !before.children.length ? before.textContent : "",
  ];
}

/** @param {TextField} field */
function saysSecret(field) {
  const purpose = field.getAttribute("autocomplete") ?? "";
  if (SECRET_PURPOSE.test(purpose)) return true;
  const names = [field.name, field.id];
  if (names.some(nameSaysSecret)) return !purpose.includes("postal");
  if (OTHER_PURPOSE.test(purpose)) return false;
  const isNumericCode = field.inputMode === "numeric" && names.includes("code");
  return isNumericCode || labelTextsOf(field).some(labelSaysSecret);
}

/**
 * The boxes that take one code between them, or none if the field is not such a box.
 * @param {TextField} field
 */
export function boxesWith(field) {
  let group = field.maxLength === 1 ? field.parentElement : null;
  for (let depth = 0; group && depth < BOX_GROUP_DEPTH; depth++, group = group.parentElement) {
    const boxes = [...group.querySelectorAll("input")].filter(({ maxLength }) => maxLength === 1);
    if (boxes.length > 1) return boxes.length > MOST_BOXES ? [] : boxes;
  }
  return [];
}

/** @param {TextField} field */
function isBoxOfCode(field) {
  const boxes = boxesWith(field);
  const group = boxes.length > 0 ? field.closest("fieldset, [role=group]") : null;
  const labels = group ? [...ariaLabelsOf(group), group.querySelector("legend")?.textContent] : [];
  return boxes.some(saysSecret) || labels.some(labelSaysSecret);
}

/** @param {TextField} field */
function isDrawnAsDots(field) {
  const style = getComputedStyle(field);
  const security = style.getPropertyValue("-webkit-text-security");
  return (security !== "" && security !== "none") || DOTS_FONT.test(style.fontFamily);
}

/**
 * @param {unknown} node
 * @param {{ readsStyle?: boolean }} [options] reading it can make the browser compute all styles
 */
export function isSecretField(node, { readsStyle = true } = {}) {
  const field = /** @type {TextField} */ (node);
  if (field?.localName !== "input" && field?.localName !== "textarea") return false;
  if (secretFields.has(field)) return true;
  const isSecret =
    field.type === "password" ||
    (TEXT_TYPES.includes(field.type) &&
      (saysSecret(field) || isBoxOfCode(field) || (readsStyle && isDrawnAsDots(field))));
  if (isSecret) secretFields.add(field);
  return isSecret;
}
