// "trace summary" against DevTools' own trace engine, on a real trace of 150 MB or more.
import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import path from "node:path";
import {
  atLeast,
  atMost,
  inTurns,
  measure,
  oracles,
  PAGES,
  ratio,
  ROOT,
  Table,
  TABCAP,
} from "./support/index.mjs";

const TRACE = path.join(ROOT, "build/bench/busy-trace.json");
const LEAST_MB = 150;
const LONGEST_SECONDS = 300;

const traceMb = () => (existsSync(TRACE) ? statSync(TRACE).size / 1e6 : 0);

/** A slower machine needs longer to fill the trace, so a short one is taken again. */
async function ensureTrace() {
  for (let seconds = 15; traceMb() < LEAST_MB; seconds *= (1.2 * LEAST_MB) / traceMb()) {
    assert.ok(seconds <= LONGEST_SECONDS, `the page filled only ${traceMb()} MB`);
    console.error(`Tracing a busy page for ${Math.ceil(seconds)} s`);
    await measure(TABCAP, [
      ...["--root", PAGES, "--path", "/busy.html"],
      ...["--performance-trace", TRACE, "--duration", Math.ceil(seconds)],
    ]);
  }
}

await ensureTrace();
const devtools = oracles();
const answers = {};
const contender = (name, program, args) => async () => {
  const figures = await measure(program, args, { childless: true });
  answers[name] = JSON.parse(figures.stdout);
  return figures;
};
const { ours, peer } = await inTurns(3, {
  ours: contender("ours", TABCAP, ["trace", "summary", TRACE, "--json"]),
  ...(!devtools.skip && { peer: contender("peer", devtools.node, [devtools.trace, TRACE]) }),
});

const table = new Table("trace summary", "DevTools");
table.add("trace", { ours: traceMb(), unit: "MB", target: atLeast(LEAST_MB) });
const target = (most) => peer && ratio(atMost(most));
table.add("time", { ours: ours.seconds, peer: peer?.seconds, unit: "s", target: target(1 / 10) });
table.add("peak memory", {
  ours: ours.peakRssMb,
  peer: peer?.peakRssMb,
  unit: "MB",
  target: target(1 / 8),
});
if (devtools.skip) table.skip("DevTools", devtools.skip);
table.print();

// Speed counts only with the same answers.
for (const name of peer ? ["lcpMs", "cls", "inpMs", "longTaskCount"] : []) {
  assert.equal(answers.ours[name], answers.peer[name], name);
}
