// The pane of report.html that tells all about the selected row, or else how to repeat the run.
import { byId, command, describe, duration, facts, KINDS, colourOf } from "./report_data.js";
import { make, makeButton, makeList, seconds, tint, unindent } from "./report_data.js";
import { requestDetails } from "./report_request.js";

/** @type {import("./report_data.js").Row | undefined} */
let detailedRow;

function commandDetails() {
  const text = make("pre", "command", command);
  const copy = makeButton("Copy", async (button) => {
    getSelection()?.selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      // A page from a plain http:// server has no clipboard.
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
  });
  const notes = facts.notes.map((/** @type {string} */ note) => make("p", "note", note));
  return [make("h3", "", "To repeat it", copy), text, ...notes];
}

/** @param {import("./report_data.js").Row} row */
function contentOf(row) {
  switch (row.kind) {
    case "request":
      return requestDetails(row, redrawDetails);
    case "input":
      return [
        makeList([
          [
            "Action",
            row.action.replace(
              /[A-Z]/,
              (/** @type {string} */ capital) => ` ${capital.toLowerCase()}`,
            ),
          ],
          ["Key", row.key === " " ? "Space" : row.key],
          ["Text", row.text],
          ["Element", row.target],
          ["Position", row.x !== undefined && `${row.x}, ${row.y}`],
        ]),
      ];
    case "navigation":
      return [
        makeList([
          ["Address", row.url],
          ["How", row.sameDocument ? "within the document" : "a new document"],
        ]),
      ];
    case "longTask":
      return [
        makeList([
          ["Blocked for", duration(row.durationMs)],
          ["Mostly", row.work],
          ["Function", row.function],
          ["Place", row.file && `${row.file}:${row.line}`],
          ["Code", row.code],
        ]),
      ];
    case "dom":
      return [
        make("p", "note", `A copy without scripts or pictures, at ${row.width} × ${row.height}.`),
        row.cutShort ? make("p", "note", "The page was too large to be copied whole.") : "",
      ];
    default:
      return [make("pre", "", describe(row)), make("pre", "stack", unindent(row.stack))];
  }
}

/** @param {import("./report_data.js").Row} row */
function titleOf(row) {
  if (row.kind === "console") return `console.${row.level === "warning" ? "warn" : row.level}`;
  if (row.kind === "error") return row.endedRun ? "The run failed" : "Uncaught error";
  return KINDS[row.kind] ?? row.kind;
}

export function redrawDetails() {
  const row = detailedRow;
  const heading = row && make("h3", "", `${titleOf(row)} at ${seconds(row.atMs)}`);
  const content = heading ? [tint(heading, colourOf(row)), ...contentOf(row)] : commandDetails();
  byId("details").replaceChildren(...content);
}

/** @param {import("./report_data.js").Row | undefined} row */
export function showDetails(row) {
  if (row === detailedRow && byId("details").firstChild) return;
  detailedRow = row;
  redrawDetails();
  byId("details").scrollTop = 0;
}
