// The result of a benchmark: each figure beside its peer's and its target.

const HEADINGS = ["figure", "tabcap", "peer", "ratio", "target", ""];

export const atMost = (limit) => ({ text: `<= ${limit}`, holds: (value) => value <= limit });
export const atLeast = (limit) => ({ text: `>= ${limit}`, holds: (value) => value >= limit });
export const within = (least, most) => ({
  text: `${least} to ${most}`,
  holds: (value) => value >= least && value <= most,
});

/** Applies a target to our figure divided by the peer's, instead of to our figure. */
export const ratio = (target) => ({ ...target, text: `ratio ${target.text}`, ofRatio: true });

function format(value, unit = "") {
  if (!Number.isFinite(value)) return "-";
  const digits = Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3));
  return `${digits} ${unit}`.trim();
}

/** A missed target is a result, not an error: it is printed and does not change the exit status. */
export class Table {
  #rows = [];
  #skipped = [];

  constructor(title, peerName = "peer") {
    this.title = title;
    this.peerName = peerName;
  }

  /** `peer`, `unit` and `target` are optional. */
  add(figure, { ours, peer, unit, target }) {
    const judged = target?.ofRatio ? ours / peer : ours;
    const verdict = Number.isFinite(judged) && target?.holds(judged) ? "met" : "MISSED";
    const figures = [format(ours, unit), format(peer, unit), format(ours / peer)];
    this.#rows.push([figure, ...figures, ...(target ? [target.text, verdict] : ["", ""])]);
  }

  skip(figure, reason) {
    this.#skipped.push(`skipped ${figure}: ${reason}`);
  }

  print() {
    const rows = [HEADINGS.with(2, this.peerName), ...this.#rows];
    const widths = HEADINGS.map((_, i) => Math.max(...rows.map((row) => row[i].length)));
    const pad = (cell, i) => (i >= 1 && i <= 3 ? cell.padStart(widths[i]) : cell.padEnd(widths[i]));
    const lines = this.#rows.length > 0 ? rows.map((row) => row.map(pad).join("  ")) : [];
    const body = [...lines, ...this.#skipped].map((line) => `  ${line.trimEnd()}`);
    console.log(["", this.title, ...body].join("\n"));
  }
}

/** Whether $PARTS, a list with commas, selects a part of a benchmark. Unset, it selects all. */
export function wanted(part) {
  return !process.env.PARTS || process.env.PARTS.split(",").includes(part);
}
