// Keeps passwords out of what the readers print.
import { queryAll } from "./tree.js";

export const MASK = "***";
const SECRET_NAME = /passw(or)?d|passphrase|^pass$|^pwd$|secret|token$|authorization|api[-_]?key/i;
const SHORTEST_SOUGHT = 4;

/** @type {WeakSet<Element>} */
const passwordFields = new WeakSet();

/**
 * A field stays one after "show password" has changed its type.
 * @param {Element} element
 */
export function isPasswordField(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  const { type, autocomplete, name, id } = element;
  const named = type === "text" && /password/i.test(`${autocomplete} ${name} ${id}`);
  if (type === "password" || named) passwordFields.add(element);
  return passwordFields.has(element);
}

/** Returns a function that masks a named string by its name, or by what is in a password field. */
export function secretMasker() {
  const typed = queryAll("input")
    .filter(isPasswordField)
    .map((field) => /** @type {HTMLInputElement} */ (field).value);
  return (/** @type {string} */ text, /** @type {string} */ name) => {
    if (text && (SECRET_NAME.test(name) || typed.includes(text))) return MASK;
    const sought = typed.filter((password) => password.length >= SHORTEST_SOUGHT);
    return sought.reduce((masked, password) => masked.replaceAll(password, MASK), text);
  };
}

/** @param {string} url */
export function maskedUrl(url) {
  return url.replace(/([?&#])([^=&#?]+)=[^&#]+/g, (whole, mark, name) =>
    SECRET_NAME.test(name) ? `${mark}${name}=${MASK}` : whole,
  );
}
