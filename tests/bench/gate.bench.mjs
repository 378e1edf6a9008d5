// How often "trace diff --budget" fails a build that is the same, and one that blocks 20% longer.
// Each comparison has runs of its own, taken one side after the other, as CI would. $RUNS sets the
// number of comparisons.
import { rmSync } from "node:fs";
import {
  atLeast,
  atMost,
  measure,
  median,
  PAGES,
  run,
  scratch,
  Table,
  TABCAP,
} from "./support/index.mjs";

const COMPARISONS = Number(process.env.RUNS || 20);
const RUNS_A_SIDE = 9;
const LONG_TASK_MS = 50;
const BLOCKING_MS = 250;
const REGRESSION = 0.2;
const CLICK = 'import { page } from "tabcap"; await page.click({ selector: "button" });';

async function capture(batches, { count = RUNS_A_SIDE, regression = 0 } = {}) {
  const folder = scratch();
  await measure(TABCAP, [
    ...[
      "--root",
      PAGES,
      "--path",
      `/report.html?batches=${Math.round(batches)}&regression=${regression}`,
    ],
    ...["--repeat", count, "--performance-trace", folder, CLICK],
  ]);
  return folder;
}

async function gate(before, after) {
  const budgets = ["--budget", "blockingMs=+10%", "--budget", "inpMs=+10%"];
  const { json, stderr } = await run(["trace", "diff", before, after, "--json", ...budgets]);
  if (!json.budgets) throw new Error(stderr);
  const { delta, before: beforeMs, measuredAfter = beforeMs + delta } = json.figures.blockingMs;
  const [blocking, inp] = json.budgets;
  const percent = (100 * delta) / beforeMs;
  const measuredPercent = 100 * (measuredAfter / beforeMs - 1);
  const fails = !blocking.ok || !inp.ok;
  console.error(
    `${beforeMs} ms, ${percent.toFixed(1)}% (measured ${measuredPercent.toFixed(1)}%): ${fails ? "fails" : "ok"}`,
  );
  return { fails, caught: !blocking.ok, percent, measuredPercent, beforeMs };
}

/** The work that blocks for BLOCKING_MS on this machine. */
async function calibrate(batches = 1000) {
  const { json } = await run(["trace", "summary", await capture(batches, { count: 3 }), "--json"]);
  return (batches * (LONG_TASK_MS + BLOCKING_MS)) / (LONG_TASK_MS + json.blockingMs);
}

const usual = await calibrate();
const [same, regressed] = [[], []];
for (let i = 0; i < COMPARISONS; i++) {
  const folders = [
    await capture(usual),
    await capture(usual),
    await capture(usual, { regression: REGRESSION }),
  ];
  same.push(await gate(folders[0], folders[1]));
  regressed.push(await gate(folders[1], folders[2]));
  for (const folder of folders) rmSync(folder, { recursive: true });
}

const table = new Table(`a gate of +10% on blocking time and INP, ${COMPARISONS} comparisons`);
table.add("blocking time", { ours: median(same.map((each) => each.beforeMs)), unit: "ms" });
const largest = (field) => Math.max(...same.map((each) => Math.abs(each[field])));
table.add("its largest drift", { ours: largest("measuredPercent"), unit: "%" });
table.add("  once the machine's speed is allowed for", { ours: largest("percent"), unit: "%" });
table.add("the same build fails", {
  ours: same.filter((each) => each.fails).length,
  target: atMost(COMPARISONS / 20),
});
table.add("planted regression", { ours: median(regressed.map((each) => each.percent)), unit: "%" });
table.add("it is caught", {
  ours: regressed.filter((each) => each.caught).length,
  target: atLeast((COMPARISONS * 18) / 20),
});
table.print();
