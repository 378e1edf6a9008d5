// What report.html holds, and the words for it. Text from the page only ever becomes textContent.

/** @typedef {{ atMs: number, kind: string, [field: string]: any }} Row */

export const SHOWN_LENGTH = 300;
/** A request that has waited less may just have begun. */
const HUNG_MS = 1000;

/** @type {Record<string, string>} */
export const KINDS = {
  error: "Error",
  console: "Console",
  request: "Request",
  input: "Input",
  navigation: "Page",
  longTask: "Long task",
  mark: "Mark",
  dom: "DOM",
};

export const byId = (/** @type {string} */ id) =>
  /** @type {HTMLElement} */ (document.getElementById(id));

export const { facts, files, command } = JSON.parse(byId("run").textContent);
/** @type {Row[]} */
export const rows = JSON.parse(`[${byId("timeline").textContent.trim().replaceAll("\n", ",")}]`);

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
export function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @type {(label: string, onClick: (button: HTMLElement) => void) => HTMLElement} */
export function makeButton(label, onClick) {
  const button = make("button", "", label);
  button.addEventListener("click", () => onClick(button));
  return button;
}

/** @type {(element: HTMLElement, colour: string) => HTMLElement} */
export function tint(element, colour) {
  element.style.setProperty("--tint", `var(--${colour})`);
  return element;
}

/** Leaves out the pairs with no value. @param {[string, unknown][]} pairs */
export function makeList(pairs) {
  const list = make("dl", "");
  for (const [name, value] of pairs) {
    if (value) list.append(make("dt", "", name), make("dd", "", String(value)));
  }
  return list;
}

export const seconds = (/** @type {number} */ ms) =>
  `${(ms / 1000).toFixed(ms <= -100_000 || ms >= 1e6 ? 0 : 2)} s`;
export const duration = (/** @type {number} */ ms) =>
  ms < 1000 ? `${Math.round(ms)} ms` : seconds(ms);
export const unindent = (stack = "") => stack.replace(/^ +/gm, "");
export const join = (/** @type {unknown[]} */ ...parts) => parts.filter(Boolean).join(" ");

/** @param {number} count */
export function bytes(count) {
  if (count < 1000) return `${count} B`;
  return count < 1e6 ? `${(count / 1e3).toFixed(1)} kB` : `${(count / 1e6).toFixed(1)} MB`;
}

/** @type {(count: number, thing: string) => string} */
export const counted = (count, thing) =>
  `${count.toLocaleString()} ${thing}${count === 1 ? "" : "s"}`;

/** A connection that is meant to stay open. */
export const isStream = (/** @type {Row} */ row) => ["websocket", "eventsource"].includes(row.type);

/** Where the run begins. With --keep-last, the document's load may be long before that. */
export const startMs = facts.command.includes("--keep-last") ? 0 : -Infinity;

export const isCancelled = (/** @type {Row} */ row) =>
  !row.status && row.error === "net::ERR_ABORTED";
export const isHung = (/** @type {Row} */ row) =>
  Boolean(row.unfinished) && !row.status && row.durationMs >= HUNG_MS;

/** The page gave up on the one, and never asked for the other. summary.c has the same rule. */
const isHarmlessFailure = (/** @type {Row} */ row) =>
  isCancelled(row) || row.url.endsWith("/favicon.ico");

/** @param {Row} row */
export function isError(row) {
  if (row.failed) return !isHarmlessFailure(row);
  return row.kind === "error" || row.level === "error" || row.level === "assert";
}

export const kindOf = (/** @type {Row} */ row) => (isError(row) ? "error" : row.kind);

/** @param {Row} row */
export function colourOf(row) {
  const warns = row.level === "warning" || row.failed || isHung(row);
  return warns && !isError(row) ? "warning" : kindOf(row);
}

/** Also of a page that never loaded. @type {string | undefined} */
export const pageUrl =
  rows.find((row) => row.kind === "navigation" || row.type === "document")?.url ??
  facts.command.find(
    (/** @type {string} */ _, /** @type {number} */ i) => facts.command[i - 1] === "--url",
  );

const pageOrigin = pageUrl?.match(/^\w+:\/\/[^/]+/)?.[0];
const shortUrl = (/** @type {string} */ url) =>
  pageOrigin && url.startsWith(`${pageOrigin}/`) ? url.slice(pageOrigin.length) : url;

/** @param {Row} row */
function statusWord(row) {
  if (row.status) return row.failed && row.status < 400 ? `${row.status} broke off` : row.status;
  if (row.unfinished) return isHung(row) ? "hung" : "pending";
  return isCancelled(row) ? "cancelled" : "failed";
}

export const domLabel = (/** @type {Row} */ row) =>
  row.file === "dom-error.html" ? "DOM at the error" : "DOM at the end";

/** A row in one line. @param {Row} row */
export function describe(row) {
  switch (row.kind) {
    case "request":
      return join(statusWord(row), row.method, shortUrl(row.url), row.mocked && "(mocked)");
    case "input": {
      const what = row.key === " " ? "Space" : (row.key ?? row.text);
      return join(row.action, what, what && row.target && "in", row.target);
    }
    case "longTask":
      return row.file ? join(row.function, `${row.file}:${row.line}`, row.code) : row.work;
    case "dom":
      return domLabel(row);
    default:
      return String(row.text ?? row.name ?? shortUrl(row.url ?? ""));
  }
}
