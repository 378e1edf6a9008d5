// The events of report.html, with their filters and keys. Only the rows in view exist as elements.
import { byId, colourOf, describe, duration, facts, isError, kindOf } from "./report_data.js";
import {
  KINDS,
  make,
  makeButton,
  rows,
  seconds,
  SHOWN_LENGTH,
  startMs,
  tint,
} from "./report_data.js";
import { redrawDetails, showDetails } from "./report_details.js";
import { showHead } from "./report_head.js";
import { setUpStage, showMoment, togglePlaying, video } from "./report_stage.js";

/** @typedef {import("./report_data.js").Row} Row */

/** Each view but the first is of one kind, with a bar for each row. */
const VIEWS = { Timeline: "", Network: "request", "Long tasks": "longTask" };
const SEARCHED_FIELDS = ["stack", "level", "type", "url", "error", "work"];
const SAVE_DELAY_MS = 200;

const search = /** @type {HTMLInputElement} */ (byId("search"));
const list = byId("list");

// Going back to this page, or reloading it, finds it as it was left.
const earlier = history.state ?? {};
/** @type {Set<string>} */
const hiddenKinds = new Set(earlier.hiddenKinds);
/** @type {string} */
let view = earlier.view ?? "";
/** @type {Row | undefined} */
let selected = rows[earlier.selected];
let shown = rows;
/** The time that the bars of the view cover. */
let extent = { fromMs: 0, toMs: 1 };
/** @type {string[] | undefined} */
let searchedTexts;
let saveTimer = 0;

function saveState() {
  const index = selected ? rows.indexOf(selected) : -1;
  history.replaceState(
    { words: search.value, view, hiddenKinds: [...hiddenKinds], selected: index },
    "",
  );
}

// The list

const rowHeight = () => parseFloat(getComputedStyle(list).getPropertyValue("--row"));

/** @type {(row: Row) => HTMLElement} */
function drawBar(row) {
  const percent = (/** @type {number} */ ms) => `${(100 * ms) / (extent.toMs - extent.fromMs)}%`;
  const bar = make("span", "span");
  const fromMs = Math.max(row.atMs, extent.fromMs);
  bar.style.left = percent(fromMs - extent.fromMs);
  bar.style.width = percent(Math.max(0, row.atMs + row.durationMs - fromMs));
  return make("span", "track", bar);
}

/** @type {(row: Row, index: number) => HTMLElement} */
function drawRow(row, index) {
  const colour = colourOf(row);
  const element = make(
    "div",
    colour === "error" || colour === "warning" ? "row alarming" : "row",
    make("span", "time", seconds(row.atMs)),
    view ? "" : make("span", "kind", KINDS[kindOf(row)] ?? row.kind),
    make("span", "text", describe(row).slice(0, SHOWN_LENGTH)),
    row.durationMs >= 0 ? make("span", "figure", duration(row.durationMs)) : "",
    view ? drawBar(row) : "",
  );
  element.style.top = `calc(${index} * var(--row))`;
  return Object.assign(tint(element, colour), {
    id: `row-${index}`,
    role: "option",
    ariaPosInSet: index + 1,
    ariaSetSize: shown.length,
    ariaSelected: row === selected,
  });
}

function drawList() {
  const first = Math.max(0, Math.floor(list.scrollTop / rowHeight()) - 5);
  const inView = shown.slice(first, first + Math.ceil(list.clientHeight / rowHeight()) + 10);
  byId("rows").replaceChildren(...inView.map((row, i) => drawRow(row, first + i)));
  const active = list.querySelector("[aria-selected=true]");
  list.setAttribute("aria-activedescendant", active?.id ?? "");
}

/** @param {Row | undefined} row */
function select(row) {
  selected = row;
  const top = row ? shown.indexOf(row) * rowHeight() : -1;
  if (top >= 0 && (top < list.scrollTop || top + rowHeight() > list.scrollTop + list.clientHeight))
    list.scrollTop = top - (list.clientHeight - rowHeight()) / 2;
  drawList();
  showDetails(row);
  // Browsers limit how often the history may change.
  clearTimeout(saveTimer);
  saveTimer = window.setTimeout(saveState, SAVE_DELAY_MS);
}

/** @param {Row | undefined} row */
function goTo(row) {
  if (!row) return;
  showMoment(row);
  select(row);
}

/** @param {Row} row */
function searchedText(row) {
  const kinds = [KINDS[row.kind], KINDS[kindOf(row)]];
  return [describe(row), ...kinds, ...SEARCHED_FIELDS.map((name) => row[name])]
    .join("\n")
    .toLowerCase();
}

const isOfShownKind = (/** @type {Row} */ row) =>
  view ? row.kind === view : !hiddenKinds.has(kindOf(row));

function applyFilters() {
  const words = search.value.toLowerCase();
  if (words) searchedTexts ??= rows.map(searchedText);
  shown = rows.filter(
    (row, i) => isOfShownKind(row) && (!words || searchedTexts?.[i].includes(words)),
  );
  const toMs = shown.reduce((end, row) => Math.max(end, row.atMs + row.durationMs), -Infinity);
  extent = {
    fromMs: Math.max(shown[0]?.atMs, toMs > startMs ? startMs : -Infinity),
    toMs: toMs + 1,
  };
  byId("rows").style.height = `calc(${shown.length} * var(--row))`;
  byId("kinds").hidden = Boolean(view);
  const lost = facts.quality.timeline?.droppedRows;
  byId("count").textContent =
    `${shown.length.toLocaleString()} of ${rows.length.toLocaleString()} events` +
    (lost ? `; ${lost.toLocaleString()} more did not fit` : "");
  select(selected);
}

// The keyboard

/** The first of `among` after the selected row, which need not be one of them. */
function indexAfterSelected(/** @type {Row[]} */ among) {
  const index = selected ? among.indexOf(selected) : -1;
  if (index >= 0) return index + 1;
  const later = among.findIndex(({ atMs }) => atMs >= (selected?.atMs ?? -Infinity));
  return later < 0 ? among.length : later;
}

/** @param {number} count */
function stepBy(count) {
  const isShown = selected && shown.includes(selected);
  const index = indexAfterSelected(shown) + count - (isShown || count > 0 ? 1 : 0);
  goTo(shown[Math.max(0, Math.min(shown.length - 1, index))]);
}

function goToNextError() {
  const errors = shown.filter(isError);
  goTo(errors[indexAfterSelected(errors)] ?? errors[0]);
}

/** What a key does, unless the element that has the focus has a use for it. */
function actionOf(/** @type {KeyboardEvent} */ { key, target }) {
  const element = /** @type {Element} */ (target);
  if (element === search)
    return ["Enter", "ArrowDown"].includes(key) ? () => list.focus() : undefined;
  if (key === "/") return () => (search.focus(), search.select());
  if (key.toLowerCase() === "e")
    return () => (goToNextError(), list.focus({ preventScroll: true }));
  if (key === "Escape") return element.closest("[popover]") ? undefined : () => select(undefined);
  if (element === video || element.closest("#details, [popover]")) return undefined;
  if (key === " ") return element.closest("button") ? undefined : togglePlaying;
  if (key === "Enter") return element === list ? () => goTo(selected ?? shown[0]) : undefined;
  const page = Math.floor(list.clientHeight / rowHeight());
  /** @type {Record<string, number>} */
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page };
  const step = { ...steps, Home: -Infinity, End: Infinity }[key];
  return step ? () => (stepBy(step), list.focus({ preventScroll: true })) : undefined;
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isTaken = event.ctrlKey || event.metaKey || event.altKey;
  const action = isTaken || document.querySelector(":popover-open") ? undefined : actionOf(event);
  if (action) event.preventDefault();
  action?.();
}

// Setting up

/** @type {(label: string, pressed: boolean, onClick: (button: HTMLElement) => void) => HTMLElement} */
function makeToggle(label, pressed, onClick) {
  const button = makeButton(label, () => {
    onClick(button);
    applyFilters();
  });
  return Object.assign(button, { ariaPressed: String(pressed) });
}

function showControls() {
  const views = Object.entries(VIEWS).map(([label, kind]) =>
    makeToggle(label, kind === view, (button) => {
      view = kind;
      for (const each of views) each.ariaPressed = String(each === button);
    }),
  );
  byId("views").append(...views);
  const kinds = rows.map(kindOf);
  for (const [kind, label] of Object.entries(KINDS)) {
    const count = kinds.filter((each) => each === kind).length;
    const toggle = makeToggle(
      `${label} ${count.toLocaleString()}`,
      !hiddenKinds.has(kind),
      (button) => {
        if (!hiddenKinds.delete(kind)) hiddenKinds.add(kind);
        button.ariaPressed = String(!hiddenKinds.has(kind));
      },
    );
    if (count > 0) byId("kinds").append(tint(toggle, kind));
  }
}

showHead(goTo);
setUpStage((nowMs) => {
  const row = shown.findLast(({ atMs }) => atMs <= nowMs);
  if (row !== selected) select(row);
});
showControls();
search.value = earlier.words ?? "";
applyFilters();
if (selected) showMoment(selected);

search.addEventListener("input", applyFilters);
list.addEventListener("scroll", drawList);
// By its place: while the video plays, a row's element may not last from press to release.
byId("rows").addEventListener("click", (event) => {
  const { top } = byId("rows").getBoundingClientRect();
  const pressed = /** @type {Element} */ (event.target).closest(".row");
  goTo(
    shown[pressed ? Number(pressed.ariaPosInSet) - 1 : Math.floor((event.y - top) / rowHeight())],
  );
});
byId("show-command").addEventListener("click", () => {
  select(undefined);
  byId("details").scrollIntoView({ block: "nearest" });
});
addEventListener("keydown", onKey);
// A link may be followed before the timer has run.
addEventListener("click", saveState);
// The requests' headers and bodies come after this script.
addEventListener("DOMContentLoaded", redrawDetails);
new ResizeObserver(drawList).observe(list);
