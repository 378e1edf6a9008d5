// Around the events of report.html: the verdict, its cause, the account of redaction, the files.
import { byId, counted, describe, facts, files, isError, isHung, make } from "./report_data.js";
import { makeButton, pageUrl, rows, seconds, SHOWN_LENGTH, startMs } from "./report_data.js";
import { tint, unindent } from "./report_data.js";
import { quoteBody } from "./report_request.js";

/** By a person who has seen the bug, so that is no cause. */
const wasInterrupted = facts.outcome.errorKind === "interrupted";

/** What ended the run; or else what the page threw, which says more than what it logged. */
function findCause(/** @type {import("./report_data.js").Row[]} */ among) {
  return (
    among.find((row) => row.endedRun && !wasInterrupted) ??
    among.find((row) => row.kind === "error" && !row.endedRun) ??
    among.find((row) => row.failed && isError(row)) ??
    among.find(isError) ??
    among.find(isHung)
  );
}

/** @param {(row: import("./report_data.js").Row) => void} goTo */
function showCause(goTo) {
  const cause = findCause(rows.filter(({ atMs }) => atMs >= startMs)) ?? findCause(rows);
  if (!cause) return;
  const first = rows.find(isError);
  byId("cause").hidden = false;
  // A flow's failure ends with a reading of the screen, for those who cannot see the video.
  const [reason] = describe(cause).split("\n--- screen ---");
  byId("cause-text").textContent = reason.slice(0, SHOWN_LENGTH);
  byId("cause-stack").textContent = unindent(cause.stack ?? cause.error ?? "");
  // The bodies come after this script.
  addEventListener(
    "DOMContentLoaded",
    () => (byId("cause-stack").textContent ||= quoteBody(cause)),
  );
  byId("cause-seek").textContent = `Go to ${seconds(cause.atMs)}`;
  byId("cause-seek").addEventListener("click", () => goTo(cause));
  if (!first || first === cause) return;
  const text = `First error, at ${seconds(first.atMs)}: ${describe(first).slice(0, SHOWN_LENGTH)}`;
  Object.assign(byId("first-error"), { hidden: false, textContent: text });
  byId("first-error").addEventListener("click", () => goTo(first));
}

function verdict() {
  const errorCount = rows.filter(isError).length;
  const hungCount = rows.filter(isHung).length;
  const ending = wasInterrupted ? "Stopped" : "Finished";
  if (!facts.outcome.ok && !wasInterrupted) return ["error", "Failed"];
  if (errorCount) return ["warning", `${ending} with ${counted(errorCount, "error")}`];
  if (hungCount) return ["warning", `${ending} with ${counted(hungCount, "hung request")}`];
  return [wasInterrupted ? "warning" : "good", ending];
}

function showRedaction() {
  if (!facts.redaction) return;
  const { maskedCount, masked, removed, leftCount, left } = facts.redaction;
  /** @type {(caption: string, headings: string[], rows: unknown[][]) => HTMLElement | ""} */
  const table = (caption, headings, lines) => {
    const line = (/** @type {string} */ tag, /** @type {unknown[]} */ cells) =>
      make(
        "tr",
        "",
        ...cells.map((cell, i) =>
          Object.assign(make(tag, "", String(cell)), { title: headings[i] }),
        ),
      );
    const body = [line("th", headings), ...lines.map((cells) => line("td", cells))];
    return lines.length > 0 ? make("table", "", make("caption", "", caption), ...body) : "";
  };
  const removals = [
    removed.sourceMaps && `the original source of ${counted(removed.sourceMaps, "source map")}`,
    removed.commandLines && "the browser's command line",
    removed.homePaths && `the home folder's path in ${counted(removed.homePaths, "place")}`,
  ].filter(Boolean);
  const title = `${counted(maskedCount, "secret")} masked`;
  byId("redaction-body").append(
    make(
      "h2",
      "",
      title,
      makeButton("Close", () => byId("redaction-body").hidePopover()),
    ),
    table(
      "Masked",
      ["Stand-in", "Why", "Name", "Values", "Places"],
      masked.map((/** @type {any} */ { standIns, why, name, valueCount, placeCount }) => {
        const more = valueCount > standIns.length ? " …" : "";
        return [standIns.join(" ") + more, why, name, valueCount, placeCount];
      }),
    ),
    removals.length > 0 ? make("p", "", `Removed: ${removals.join(", ")}.`) : "",
    table(
      `Left in ${counted(leftCount, "place")}, though it looks random`,
      ["File", "First at", "Name", "Places"],
      left.map((/** @type {any} */ each) => [each.file, each.where, each.name, each.placeCount]),
    ),
  );
  const button = byId("redaction-open");
  button.textContent = title + (leftCount ? `, ${leftCount.toLocaleString()} to check` : "");
  button.hidden = false;
}

/** @param {(row: import("./report_data.js").Row) => void} goTo */
export function showHead(goTo) {
  const [colour, words] = verdict();
  document.title = byId("title").textContent = pageUrl ?? "tabcap report";
  tint(byId("verdict"), colour).textContent = words;
  byId("setting").textContent = [
    seconds(facts.durationMs),
    facts.startedAt.replace("T", " ").replace("Z", " UTC"),
    facts.browser.version ?? "no browser",
    ...(facts.redacted ? [] : ["not redacted"]),
  ].join("  ·  ");
  showCause(goTo);
  showRedaction();
  const link = (/** @type {string} */ name) =>
    Object.assign(make("a", "", name), { href: encodeURIComponent(name) });
  byId("files").append(
    `tabcap ${facts.tool.version}`,
    ...[...files, "summary.md", "manifest.json"].map(link),
  );
}
