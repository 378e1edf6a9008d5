// Keeps secrets out of what the readers and the live endpoints print.
import { isSecretField } from "./secret_fields.js";
import { kindOfName, wordsOfName } from "./secret_names.js";
import { SECRET_POLICY } from "./secret_policy.js";
import { queryAll } from "./tree.js";

export const MASK = "***";
export const isPasswordField = (/** @type {Element} */ element) => isSecretField(element);
const SHORTEST_SOUGHT = 4;
const SHORTEST_LINK_TOKEN = 16;

const JWT = /\beyJ[\w-]{8,}\.[\w-]*\.[\w.-]*[\w-]/g;
const PRIVATE_KEY = /(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)(?:(?!--)[\w+/=\s\\:,-]){24,}/g;
const CREDENTIALS = /\b(Bearer|Basic) ([\w.~+/|-]+=*)/gi;
const URL_LOGIN = /(\/\/[^/\s:@]*:)[^/\s]+@/g;
const URL_PARAMETER = /([?&#;])([\w.[\]%-]+)=([^&#;\s"'<>]+)/g;
const URL_PATH = /(?:\/[\w.~=%-]+){2,}/g;
const QUOTED_MEMBER = /(?<![\w-])([\w-]+)(["']? ?[:=] ?)(["'])((?:(?!\3)[^\\\n]|\\.)+)(?=\3)/g;
const CARD_NUMBER = /(?<![\w.-])\d{4}([ -]?)\d{4,6}\1\d{4,5}(?:\1\d{4})?(?![\w-]|\.\d)/g;
const PREFIXED_KEY = new RegExp(
  Object.entries(SECRET_POLICY.keyPrefixes)
    .map(([prefix, least]) => {
      const rest = /[./]$/.test(prefix) ? `[\\w${prefix.at(-1)}-]` : "[\\w-]";
      return `\\b${prefix.replaceAll(".", "\\.")}${rest}{${least},}`;
    })
    .join("|"),
  "g",
);

/**
 * Whether a machine drew it: its letters and digits come in pieces too short to be words.
 * @param {string} value
 */
function looksRandom(value) {
  if (/\s|:\/\/|^\/[a-z]+\/|^\d{4}-\d\d-\d\d/.test(value)) return false;
  return (value.match(/[a-z\d]{8,}/gi) ?? []).some((run) => {
    const pieces = run.match(/\d+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
    const isLong = run.length >= 20 && (pieces.length === 1 || /\d/.test(run));
    const isHex = /^[a-f\d]+$/i.test(run) && pieces.length >= 3;
    return (
      /\D/.test(run) && (isLong || isHex || (pieces.length > 3 && pieces.length * 3 >= run.length))
    );
  });
}

/** @param {string} value */
const isEmptyValue = (value) => !value || SECRET_POLICY.emptyValues.includes(value.toLowerCase());

/** @param {string} value */
function readsAsMessage(value) {
  const words = wordsOfName(value);
  const isSentence = value.includes(" ") && /^\p{Lu}[^\d]*$/u.test(value);
  const hasMessageWord = words.some((word) => SECRET_POLICY.messageWords.includes(word));
  return (
    isSentence ||
    (hasMessageWord && (value.includes(" ") || !/\d/.test(value))) ||
    SECRET_POLICY.passwordWords.includes(value.toLowerCase())
  );
}

/**
 * @param {string} name
 * @param {string} value
 * @param {boolean} isSent the same words are a password in a request, and a message in a store
 */
function isSecretUnder(name, value, isSent) {
  const kind = isEmptyValue(value) ? "plain" : kindOfName(name);
  if (kind === "possible" || (kind === "request" && isSent)) {
    return looksRandom(value) || (name === "code" && /^\d{6,8}$/.test(value));
  }
  if (kind !== "password" && kind !== "code" && kind !== "token") return false;
  if (isSent || looksRandom(value)) return true;
  return !readsAsMessage(value) && (kind !== "code" || /\d/.test(value));
}

/** @param {string} text */
function isCardNumber(text) {
  const digits = text.replace(/\D/g, "");
  const first = Number(digits.slice(0, 4));
  const doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
  const sum = [...digits].reverse().reduce((all, d, i) => all + (i % 2 ? doubled[+d] : +d), 0);
  return (
    sum % 10 === 0 &&
    SECRET_POLICY.cards.some(([from, to, n]) => first >= from && first <= to && n === digits.length)
  );
}

/** @param {string} path */
function maskedPath(path) {
  let isAfterRoute = false;
  const isRouteWord = (/** @type {string} */ word) =>
    SECRET_POLICY.routeWords.includes(word.replace(/s$/, ""));
  const segments = path.split("/").map((segment) => {
    if (segment.length >= SHORTEST_LINK_TOKEN && looksRandom(segment)) {
      return isAfterRoute && !/\.\w{1,5}$/.test(segment) ? MASK : segment;
    }
    const words = wordsOfName(segment);
    const introducesId =
      /[a-z]{4}s$|^(user|static)$/.test(segment) || kindOfName(segment) === "public";
    isAfterRoute = [...words, words.join("")].some(isRouteWord) || (isAfterRoute && !introducesId);
    return segment;
  });
  return segments.join("/");
}

/**
 * Masks what can be told from the text alone: the secrets of its URLs, and those of a known shape.
 * @param {string} url or a text with URLs in it
 * @returns {string}
 */
export function maskedUrl(url) {
  return url
    .replace(URL_LOGIN, `$1${MASK}@`)
    .replace(URL_PARAMETER, (whole, mark, name, value) => {
      const decoded = unescape(value);
      const isSecret =
        isSecretUnder(unescape(name), decoded, true) ||
        (decoded !== value && maskedText(decoded) !== decoded);
      return isSecret ? `${mark}${name}=${MASK}` : whole;
    })
    .replace(URL_PATH, maskedPath)
    .replace(JWT, MASK)
    .replace(PREFIXED_KEY, (key) => (/\d/.test(key) || looksRandom(key) ? MASK : key));
}

/** @param {string} text */
function maskedText(text) {
  return maskedUrl(text.replace(PRIVATE_KEY, `$1${MASK}`))
    .replace(CREDENTIALS, (whole, scheme, token) =>
      looksRandom(token) || (token.length >= 6 && /\d|=$/.test(token) && /\D/.test(token))
        ? `${scheme} ${MASK}`
        : whole,
    )
    .replace(QUOTED_MEMBER, (whole, name, between, quote, value) =>
      isSecretUnder(name, value, false) ? name + between + quote + MASK : whole,
    )
    .replace(CARD_NUMBER, (number) => (isCardNumber(number) ? MASK : number));
}

/**
 * Keeps the names of cookies and the scheme of credentials.
 * @param {string} name
 * @param {string} value
 */
export function maskedHeader(name, value) {
  const [, scheme = "", token] = /^(\w+ )?(.*)/s.exec(value) ?? [];
  if (/authorization$/i.test(name) || /^(basic|bearer) $/i.test(scheme)) {
    return isEmptyValue(token) || /^www-/i.test(name) ? value : scheme + MASK;
  }
  if (/^(set-)?cookie$/i.test(name)) {
    return value.replace(/^set/i.test(name) ? /=[^;]+/ : /=[^;]+/g, `=${MASK}`);
  }
  return isSecretUnder(name, value, true) ? MASK : maskedText(value);
}

/** Returns a function that masks a string by its name, its shape, or what secret fields hold. */
export function secretMasker() {
  const entered = /** @type {HTMLInputElement[]} */ (queryAll("input, textarea"))
    .filter((field) => field.value && isSecretField(field))
    .map((field) => field.value);
  const sought = entered.filter((secret) => secret.length >= SHORTEST_SOUGHT);
  return (/** @type {string} */ text, /** @type {string} */ name) => {
    if ((text.length > 1 && entered.includes(text)) || (name && isSecretUnder(name, text, false))) {
      return /^(basic|bearer) /i.test(text) ? maskedHeader(name, text) : MASK;
    }
    return maskedText(sought.reduce((masked, secret) => masked.replaceAll(secret, MASK), text));
  };
}
