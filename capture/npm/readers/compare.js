// Whether what a field or an editor holds is the value that it was given. Needs no DOM.

const SEPARATORS = /[\s\-–./():,_+'’]/g;
const NOT_ALPHANUMERIC = /[^\p{L}\p{M}\p{N}]/gu;
const PLAIN_NUMBER = /^[-+]?\d+(\.\d+)?$/;
const WITH_CENTS = /^[^\p{L}\p{N}]*\d([\d\s'’]|[.,](?=\d{3}))*[.,]\d{1,2}[^\p{L}\p{N}]*$/u;
const COUNTRY_CODE = /^\+\d{1,3}(?=\D)/;
// A currency or a unit, set apart from the number: "USD 12", "12 kg".
const UNIT = /^\p{L}{1,3}(?=[^\p{L}\p{N}])|(?<=[^\p{L}\p{N}])\p{L}{1,5}$/u;

/**
 * The numbers that a text such as "$1,234.50" or "1.234,50 €" may stand for.
 * @param {string} text
 */
function numbersIn(text) {
  const sign = /^\D*[-−]/.test(text) ? -1 : 1;
  const digits = text.replace(/[^\d.,]/g, "");
  const readings = [digits.replaceAll(",", ""), digits.replaceAll(".", "").replace(",", ".")];
  // What separates thousands has three digits after it.
  const possible = [!/,\d{1,2}$/.test(digits), !/\.\d{1,2}$/.test(digits)];
  return readings.filter((each, i) => each && possible[i]).map((each) => sign * Number(each));
}

/**
 * An input mask may add punctuation, a country code or a unit, and change separators and letter
 * case. It may not lose a character that means something, or turn one amount into another.
 * @param {string} held
 * @param {string} value
 */
export function isFormatted(held, value) {
  const plain = (/** @type {string} */ text) => text.replace(NOT_ALPHANUMERIC, "").toLowerCase();
  // An empty mask may show its pattern.
  if (value === "") return plain(held.replace(COUNTRY_CODE, "").replace(/[DMY]{2,}/gi, "")) === "";
  const isNumber = PLAIN_NUMBER.test(value);
  const bare = isNumber ? held.replace(UNIT, "") : held;
  if (isNumber ? /[-.]/.test(value) || WITH_CENTS.test(bare) : WITH_CENTS.test(value)) {
    const meant = isNumber ? [Number(value)] : numbersIn(value);
    return !/\p{L}/u.test(bare) && numbersIn(bare).some((number) => meant.includes(number));
  }
  const symbols = value.replace(SEPARATORS, "").match(NOT_ALPHANUMERIC) ?? [];
  return (
    plain(value) !== "" &&
    symbols.every((symbol) => held.includes(symbol)) &&
    [bare, bare.replace(COUNTRY_CODE, "")].map(plain).includes(plain(value))
  );
}

/**
 * An editor's text, less what its markup decides: empty lines between paragraphs, spaces that do
 * not break or have no width, and those at the end of a line.
 * @param {string} text
 */
export function editorText(text) {
  const lines = text.replace(/[\u200b\ufeff]/g, "").replaceAll("\u00a0", " ");
  return lines
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join("\n");
}
