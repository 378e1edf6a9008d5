// What recorder.js has noted, as text without secrets.
/** @import { RequestRecord, Message, Records } from "./recorder.js" */
import { isPasswordField, MASK, maskedHeader, secretMasker } from "../../readers/secrets.js";
import { shortened } from "../../readers/tree.js";
import { boundedCopy } from "../../readers/values.js";

const VALUE_BOUNDS = { depth: 4, items: 20, length: 200, values: 100 };
const MAX_TEXT = 4000;
const USUAL_LIMIT = 50;
const MAX_TOLD = 5;
const KEPT_PASSWORDS = 20;
const SHORTEST_SOUGHT = 4;
const OWN_FRAME = /\/@vite\/client:/;

/** @type {{ field: WeakRef<Element>, value: string }[]} */
const passwords = [];

/** A form is often gone by the time that what it logged is read. */
export function watchPasswords() {
  /** @param {Event} event */
  function remember(event) {
    const [field] = event.composedPath();
    if (!(field instanceof HTMLInputElement) || !isPasswordField(field)) return;
    const last = passwords.at(-1);
    const goesOn = last?.field.deref() === field && field.value.startsWith(last.value);
    if (goesOn) passwords.pop();
    if (passwords.push({ field: new WeakRef(field), value: field.value }) > KEPT_PASSWORDS) {
      passwords.shift();
    }
  }
  addEventListener("input", remember, { capture: true, passive: true });
}

/**
 * Masks what has been typed into any password field of this document.
 * @param {string} text
 */
export function withoutPasswords(text) {
  return passwords
    .filter(({ value }) => value.length >= SHORTEST_SOUGHT)
    .flatMap(({ value }) => [
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(value.toWellFormed()),
      String(new URLSearchParams({ "": value })).slice(1),
    ])
    .sort((one, other) => other.length - one.length)
    .reduce((masked, password) => masked.replaceAll(password, MASK), text);
}

/**
 * A logged value as it is now, in a form that keeps nothing of the app's alive.
 * @param {unknown} value
 */
export function freeze(value) {
  try {
    if (typeof value === "string") return shortened(value, MAX_TEXT);
    if (!(value instanceof Error)) return boundedCopy(value, VALUE_BOUNDS);
    // Only V8 begins a stack with the message.
    const frames = (value.stack ?? "").split("\n").filter((line) => /:\d+:\d+\)?$/.test(line));
    const apps = frames.filter((line) => !OWN_FRAME.test(line)).map((line) => line.trim());
    return shortened([String(value), ...apps].join("\n"), MAX_TEXT);
  } catch {
    return "[Unreadable]";
  }
}

/** @typedef {ReturnType<typeof secretMasker>} Mask */

/**
 * @param {Message} message
 * @param {Mask} mask
 */
function messageText({ level, values }, mask) {
  const bounds = { depth: Infinity, items: Infinity, length: Infinity, values: Infinity, mask };
  const [first = "", ...rest] = values.map((value) => {
    const copy = boundedCopy(value, bounds);
    return typeof copy === "string" ? copy : String(JSON.stringify(copy));
  });
  const filled = first.replace(/%[cdfiosO]/g, (slot) => {
    const value = rest.shift();
    return value === undefined ? slot : slot === "%c" ? "" : value;
  });
  return `[${level}] ${[filled, ...rest].join(" ")}`;
}

/** @param {RequestRecord} record */
const hasFailed = ({ failure, status = 0 }) => failure !== undefined || status >= 400;

/** @param {RequestRecord} record */
function requestText({ method, url, status, failure }) {
  const address = shortened(URL.parse(url, document.baseURI)?.href ?? url, 500);
  const outcome = status ?? (failure === undefined ? "pending" : "failed");
  return [String(method).toUpperCase(), outcome, address, failure].join(" ").trimEnd();
}

/**
 * @param {RequestRecord} record
 * @param {boolean} withHeaders
 */
function recordText(record, withHeaders) {
  const { kind, durationMs, sent, received } = record;
  const time = durationMs === undefined ? "" : `, ${Math.round(durationMs)} ms`;
  /** @type {(arrow: string, headers: [string, string][]) => string[]} */
  const told = (arrow, headers) =>
    headers.map(([name, value]) => `${arrow} ${name}: ${maskedHeader(name, value)}`);
  const headers = withHeaders ? [...told(">", sent), ...told("<", received)] : [];
  return [`${requestText(record)} (${kind}${time})`, ...headers].join("\n");
}

/**
 * Further lines are indented, so that none can pass for a record or a heading.
 * @param {string} text
 * @param {Mask} mask
 */
function safe(text, mask) {
  return mask(withoutPasswords(text), "").replaceAll("\n", "\n  ");
}

/**
 * @param {Records} records
 * @param {{ type: "console" | "errors" | "network" } & Record<string, any>} step
 */
export function list(records, { type, level, failed, grep = "", full, clear, ...step }) {
  const mask = secretMasker();
  const texts =
    type === "network"
      ? records.network.filter((r) => !failed || hasFailed(r)).map((r) => recordText(r, full))
      : records[type]
          .filter((r) => r.level.startsWith(level ?? ""))
          .map((r) => messageText(r, mask));
  const lines = texts
    .map((text) => safe(text, mask))
    .filter((line) => line.toLowerCase().includes(grep.toLowerCase()));
  const limit = step.limit ?? (full ? 0 : USUAL_LIMIT);
  const earlier = limit ? lines.splice(0, lines.length - limit).length : 0;
  if (earlier) lines.unshift(`… ${earlier} earlier; ${type}?limit=0 gives all`);
  if (clear) records[type].length = 0;
  const plural = { console: "messages", errors: "errors", network: "requests" }[type];
  return `${lines.join("\n") || `no ${plural}`}\n`;
}

/**
 * @param {Records} records
 * @param {number} serial
 */
export function pendingSince({ network }, serial) {
  return network.filter((r) => r.serial > serial && r.durationMs === undefined);
}

/**
 * A line for each thing that has gone wrong after the record with this serial.
 * @param {Records} records
 * @param {number} serial
 */
export function troublesSince(records, serial) {
  const mask = secretMasker();
  const isNew = (/** @type {{ serial: number }} */ record) => record.serial > serial;
  const headline = (/** @type {Message} */ error) =>
    messageText(error, mask).replace(/^\[.*?\] |\n.*/gs, "");
  const groups = {
    error: records.errors.filter(isNew).map(headline),
    "failed request": records.network.filter(isNew).filter(hasFailed).map(requestText),
    "still loading": pendingSince(records, serial).map(requestText),
  };
  return Object.entries(groups).flatMap(([label, texts]) => {
    const rest = texts.splice(MAX_TOLD).length;
    if (rest) texts.push(`… ${rest} more`);
    return texts.map((text) => `${label}: ${shortened(safe(text, mask), 300)}`);
  });
}
