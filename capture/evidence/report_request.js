// A request's details in report.html: its headers, bodies and messages, from its entry in the HAR.
import { bytes, counted, duration, isHung, join, make, makeList } from "./report_data.js";
import { SHOWN_LENGTH } from "./report_data.js";

/** @typedef {import("./report_data.js").Row} Row */

const LONGEST_BODY = 2 << 20;
const MARKUP = /<(script|style)\b[^]*?(<\/\1>|$)|<[^<>]*>/gi;

/** @type {string[] | undefined} */
let entryLines;
/** All of them, once the reader has opened the HAR itself. @type {any[] | undefined} */
let harEntries;

/** @param {Row} row */
function entryOf(row) {
  if (harEntries) return harEntries[row.entry];
  if (document.readyState === "loading") return undefined;
  entryLines ??= document.getElementById("requests")?.textContent.split("\n");
  const line = entryLines?.[row.entry];
  return line ? JSON.parse(line) : undefined;
}

/** Only adds white space: parsing would round long ids, and fail on a body that is cut short. */
function indentJson(/** @type {string} */ text) {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(Math.max(depth, 0), 40))}`;
  return text.replace(/"(?:[^"\\]|\\.)*"?|\{\s*}|\[\s*]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return (depth++, token + newLine());
    if (token === "}" || token === "]") return (depth--, newLine() + token);
    return token === "," ? token + newLine() : token === ":" ? ": " : token.trim();
  });
}

const isJson = (/** @type {string} */ text) => /^\s*(\{\s*["}]|\[\s*["[\]{\d])/.test(text);

/** @type {(title: string, isOpen: boolean, ...content: (Node | string)[]) => HTMLElement} */
const makeFold = (title, open, ...content) =>
  Object.assign(make("details", "", make("summary", "", title), ...content), { open });

/** @param {() => void} redraw */
function makeHarPicker(redraw) {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  const label = make("label", "picker", "open the bundle's HAR file here", input);
  input.addEventListener("change", async () => {
    try {
      harEntries = JSON.parse((await input.files?.[0].text()) ?? "").log.entries;
      redraw();
    } catch {
      label.firstChild?.replaceWith("that was no HAR file: choose another");
    }
  });
  return label;
}

/** @param {any} body */
function formatBody({ text, mimeType = "", encoding, _encoding, _cut }) {
  if (encoding || _encoding) {
    if (_cut || !mimeType.startsWith("image/")) return make("p", "note", "Binary data.");
    const src = `data:${encodeURI(mimeType)};base64,${text}`;
    return Object.assign(make("img", ""), { src, alt: "The picture" });
  }
  const shown = text.slice(0, LONGEST_BODY);
  if (isJson(shown)) return make("pre", "", indentJson(shown));
  if (!mimeType.includes("x-www-form-urlencoded")) return make("pre", "", shown);
  return makeList([...new URLSearchParams(shown)].map(([name, value]) => [name, value || " "]));
}

/** @type {(title: string, body: any, redraw: () => void) => HTMLElement | ""} */
function makeBody(title, body, redraw) {
  if (!body?.text && !body?.comment) return "";
  const facts = [body.mimeType, body.size && bytes(body.size)].filter(Boolean).join(", ");
  return makeFold(
    join(title, facts && `(${facts})`),
    true,
    body.comment ? make("p", "note", body.comment) : "",
    body._cut ? make("p", "note", "This is its start. For the rest, ", makeHarPicker(redraw)) : "",
    body.text?.length > LONGEST_BODY ? make("p", "note", "These are its first 2 MB.") : "",
    body.text ? formatBody(body) : "",
  );
}

/** @type {(title: string, headers?: { name: string, value: string }[]) => HTMLElement | ""} */
function makeHeaders(title, headers = []) {
  const list = makeList(headers.map(({ name, value }) => [name, value || " "]));
  return headers.length > 0 ? makeFold(`${title} (${headers.length})`, true, list) : "";
}

/** @param {any} entry */
function makeMessages(entry) {
  const all = entry._webSocketMessages ?? entry._eventSourceMessages;
  if (!all?.length) return "";
  const shown = all.slice(-1000);
  const earlier = (entry._earlierMessages ?? 0) + all.length - shown.length;
  const pairs = shown.map((/** @type {any} */ { time, type, eventName, data, _cut }) => [
    join(
      type === "send" ? "↑" : "↓",
      `+${duration(time * 1000 - Date.parse(entry.startedDateTime))}`,
      eventName,
    ),
    (data || " ") + (_cut ? "…" : ""),
  ]);
  const note = earlier ? make("p", "note", `The HAR has ${counted(earlier, "earlier one")}.`) : "";
  return makeFold(`Messages (${shown.length + earlier})`, true, note, makeList(pairs));
}

/** @type {(row: Row, entry: any) => string} */
function outcomeOf(row, entry) {
  if (isHung(row)) return `Hung: no response after ${duration(row.durationMs)}, when the run ended`;
  const open = row.unfinished && "(still open when the run ended)";
  return join(row.status, entry?.response.statusText, row.error, open);
}

/** The start of what the server answered, on one line. Of an error page, its words. */
export function quoteBody(/** @type {Row} */ row) {
  const { text = "", mimeType, encoding } = entryOf(row)?.response.content ?? {};
  const words = mimeType === "text/html" ? text.replace(MARKUP, " ") : text;
  return encoding ? "" : words.replace(/\s+/g, " ").trim().slice(0, SHOWN_LENGTH);
}

/** @type {(row: Row, redraw: () => void) => (Node | string)[]} */
export function requestDetails(row, redraw) {
  const entry = entryOf(row);
  const took = !isHung(row) && duration(row.durationMs);
  const size = entry?._fromCache ? "from the cache" : row.transferBytes && bytes(row.transferBytes);
  const head = makeList([
    ["Request", `${row.method} ${row.url}`],
    ["Outcome", [outcomeOf(row, entry), row.type, took, size].filter(Boolean).join(" · ")],
  ]);
  if (!entry && row.entry === undefined) return [head];
  if (!entry)
    return [head, make("p", "note", "For its headers and bodies, ", makeHarPicker(redraw))];
  const { request, response } = entry;
  return [
    head,
    makeBody("Response body", response.content, redraw),
    makeBody("Request body", request.postData, redraw),
    makeMessages(entry),
    makeHeaders("Response headers", response.headers),
    makeHeaders("Request headers", request.headers),
  ];
}
