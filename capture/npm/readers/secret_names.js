// Reads names by the policy, as capture/redact/policy.c does.
import { SECRET_POLICY } from "./secret_policy.js";

const LONGEST_NAME = 100;
const MOST_JOINED_WORDS = 3;
/** The strongest first. */
const NAME_KINDS = /** @type {const} */ ([
  "password",
  "code",
  "token",
  "possible",
  "request",
  "message",
  "public",
]);
const SECRET_KINDS = ["password", "code", "token", "possible"];

/** @typedef {(typeof NAME_KINDS)[number] | "plain"} NameKind */

/** @type {Map<string, NameKind>} */
const kindByWord = new Map();
for (const kind of NAME_KINDS.toReversed()) {
  for (const word of SECRET_POLICY[`${kind}Names`]) kindByWord.set(word, kind);
}

/**
 * "myAPIKey_2" has "my", "api" and "key".
 * @param {string} name
 */
export function wordsOfName(name) {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
}

/** @type {(words: string[]) => NameKind} */
function kindOfLastWords(words) {
  for (let first = Math.max(0, words.length - MOST_JOINED_WORDS); first < words.length; first++) {
    const joined = words.slice(first).join("");
    const kind = kindByWord.get(joined) ?? kindByWord.get(joined.replace(/(?<=...)s$/, ""));
    const isSwitch = SECRET_POLICY.verbs.includes(words[first - 1]);
    if (kind) return isSwitch && (kind === "password" || kind === "code") ? "possible" : kind;
  }
  const ending = SECRET_POLICY.endings.find((each) => words.at(-1)?.endsWith(each));
  return kindByWord.get(ending ?? "") ?? "plain";
}

/** @type {(name: string) => NameKind} */
export function kindOfName(name) {
  const words = name.length > LONGEST_NAME ? [] : wordsOfName(name);
  while (words.length > 1 && SECRET_POLICY.fillers.includes(words[words.length - 1])) words.pop();
  const kind = kindOfLastWords(words);
  if (kind !== "plain" && kind !== "request") return kind;
  const isSecretUpTo = (/** @type {string} */ _, /** @type {number} */ count) =>
    SECRET_KINDS.includes(kindOfLastWords(words.slice(0, count)));
  return words.some(isSecretUpTo) ? "possible" : kind;
}
