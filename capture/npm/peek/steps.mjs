// What each endpoint takes. A URL's query and a step of a chain pass the same check.
import { BAD_REQUEST, Refusal } from "./refusal.mjs";

/** @typedef {{ type: string } & Record<string, any>} Step */

const MAX_WAIT_MS = 600_000;
const MAX_STEPS = 1000;
const NAMES = ["ref", "selector", "text"];
const FILTERS = ["role", "within", "nth"];
const TARGET = [...NAMES, ...FILTERS];
const LISTING = ["grep", "limit", "clear", "full"];

/** @type {Record<string, string[]>} */
export const READINGS = {
  summary: ["full"],
  screen: ["full"],
  snapshot: ["selector", "interactive", "full"],
  ui: ["scope", "all", "full"],
  dom: ["scope", "selector", "full"],
  state: ["path", "depth", "full"],
  console: ["level", ...LISTING],
  network: ["failed", ...LISTING],
  errors: LISTING,
  screenshot: [...TARGET, "out", "full"],
};

/** @type {Record<string, string[]>} */
export const ACTIONS = {
  click: [...TARGET, "at", "modifiers", "timeout"],
  fill: [...TARGET, "value", "timeout"],
  press: [...TARGET, "key", "timeout"],
  wait: [...TARGET, "gone", "timeout"],
};

const STEPS = new Map(Object.entries({ ...READINGS, ...ACTIONS }));
const FLAGS = ["all", "clear", "failed", "full", "gone", "interactive"];
/** @type {Record<string, number>} the largest of each */
const NUMBERS = { depth: 64, limit: 1000, nth: 9999, timeout: MAX_WAIT_MS };

/** @param {string} message */
const bad = (message) => new Refusal(BAD_REQUEST, message);

/**
 * @param {string} name
 * @param {unknown} given
 */
function valueOf(name, given) {
  const text = String(given);
  const expected = (/** @type {string} */ kind) =>
    bad(`"${name}" must be ${kind}, not ${JSON.stringify(given)}`);
  const isKeyList = name === "modifiers" && Array.isArray(given);
  if (typeof given === "object" && !isKeyList) throw expected("a plain value");
  if (FLAGS.includes(name)) {
    if (!/^(|1|true|0|false)$/.test(text)) throw expected("1 or 0");
    return !/0|false/.test(text);
  }
  if (name === "at") {
    const [, x, y] = /^(\d+(?:\.\d+)?), *(\d+(?:\.\d+)?)$/.exec(text) ?? [];
    if (y === undefined) throw expected("X,Y in pixels");
    return { x: Number(x), y: Number(y) };
  }
  if (!(name in NUMBERS)) return text;
  if (/^\d+$/.test(text) && Number(text) <= NUMBERS[name]) return Number(text);
  throw expected(`a whole number up to ${NUMBERS[name]}`);
}

/** @param {Step} step */
function checkWhole(step) {
  const { type } = step;
  const targets = [...NAMES, "scope"].filter((name) => name in step);
  if (targets.length > 1) throw bad(`give ${type} only one of ${targets.join(" and ")}`);
  if (step[targets[0]]?.trim() === "") throw bad(`"${targets[0]}" is empty`);
  const sleeps = type === "wait" && "timeout" in step;
  const filtered = FILTERS.some((name) => name in step);
  if (filtered && "ref" in step) throw bad("a ref takes no role, within or nth");
  const needsTarget = filtered || (type in ACTIONS && type !== "press" && !sleeps && !step.at);
  if (targets.length === 0 && !step.role && needsTarget) {
    throw bad(`${type} needs a target: sel, text, ref or role`);
  }
  if (type === "fill" && !("value" in step)) throw bad('fill needs a "value"');
  if (type === "press" && !step.key) throw bad('press needs a "key", such as Enter or Control+A');
  if ("out" in step && !/^\w[\w.-]*\.png$/.test(step.out)) {
    throw bad('"out" must be a name such as shot.png, without a folder');
  }
}

/**
 * @param {unknown} type
 * @param {Record<string, unknown>} members
 */
export function readStep(type, members) {
  const taken = STEPS.get(/** @type {string} */ (type));
  if (!taken) throw bad(`"type" must be one of ${[...STEPS.keys()].join(", ")}`);
  /** @type {Step} */
  const step = { type: String(type) };
  for (const [spelling, given] of Object.entries(members)) {
    const name = spelling === "sel" ? "selector" : spelling;
    if (!taken.includes(name)) throw bad(`${type} takes ${taken.join(", ")}; not "${spelling}"`);
    step[name] = valueOf(name, given);
  }
  checkWhole(step);
  return step;
}

/**
 * Nothing if it is not JSON. The parser's message would quote the text, which may hold a password.
 * @param {string} text
 */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} text a query, a form or a JSON object
 * @returns {Record<string, unknown>}
 */
export function readMembers(text) {
  if (!/^\s*{/.test(text)) return Object.fromEntries(new URLSearchParams(text));
  const members = parsed(text);
  if (!members) throw bad("the parameters begin with a brace, but are not valid JSON");
  return members;
}

/**
 * Checks every step before any is run.
 * @param {string} text
 */
export function readChain(text) {
  const list = parsed(text);
  if (!Array.isArray(list) || list.length === 0 || list.length > MAX_STEPS) {
    throw bad(`a chain is a JSON list of 1 to ${MAX_STEPS} steps, as [{"type": "screen"}]`);
  }
  return list.map((item, index) => {
    const { type, ...members } = item ?? {};
    try {
      return readStep(type, members);
    } catch (error) {
      throw bad(`step ${index + 1}: ${/** @type {Error} */ (error).message}`);
    }
  });
}
