// --heap-snapshot and --find-leaks, in real Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { PAGES, reactProject, run, runOk, scratch } from "./support/index.mjs";

const LEAK_PAGE = ["--root", PAGES, "--path", "/leak.html?records=1000", "--json"];
const jq = (filter, file) =>
  JSON.parse(execFileSync("jq", ["-c", filter, file], { encoding: "utf8" }));

test("a raw snapshot is V8's own, and holds the page's objects but none that were only logged", async () => {
  const script = `{
    class OnlyLogged {}
    console.log(new OnlyLogged());
    console.assert(false, new OnlyLogged());
  }`;
  const { cwd, json } = await runOk([...LEAK_PAGE, "--heap-snapshot", "a.heapsnapshot", script]);
  assert.deepEqual(json.artifacts.heapSnapshot, { path: "a.heapsnapshot", format: "raw" });
  const { snapshot, nodes } = JSON.parse(readFileSync(path.join(cwd, "a.heapsnapshot"), "utf8"));
  assert.equal(nodes.length, snapshot.node_count * snapshot.meta.node_fields.length);
  const { classes } = (
    await runOk(["heap", "summary", "a.heapsnapshot", "--json", "--top", "0"], { cwd })
  ).json;
  const count = (name) =>
    Math.max(0, ...classes.filter((row) => row.name === name).map((row) => row.count));
  assert.deepEqual(
    [count("LeakedRecord"), count("Detached <div>"), count("OnlyLogged")],
    [1000, 600, 0],
  );
});

test("a decoded snapshot is ready for jq, whatever its strings hold, also after a failed script", async () => {
  const script = `window.odd = ["half", "\\ud800", "\\0", "quote\\""].join(" "); throw new Error("late")`;
  const { cwd } = await run([...LEAK_PAGE, "--heap-snapshot", "heap.json", script], { status: 1 });
  const filter = `[.summary.detachedDomNodeCount,
    ([.nodes[] | select(.class == "LeakedRecord" and .retainedSize > .selfSize)] | length),
    any(.nodes[]; .name | startswith("half ") and endswith("quote\\""))]`;
  const [detached, records, odd] = jq(filter, path.join(cwd, "heap.json"));
  assert.ok(detached >= 600 && records >= 1000 && odd, `${detached}, ${records}, ${odd}`);
});

test("--heap-min-retained prunes, and is refused for a raw file", async () => {
  const prune = ["--heap-min-retained", "10kB", "--heap-snapshot"];
  const { cwd } = await runOk([...LEAK_PAGE, ...prune, "heap.json"]);
  const least = jq("[.nodes[].retainedSize] | min", path.join(cwd, "heap.json"));
  assert.ok(least >= 10_000 && least < 100_000);
  assert.match(
    (await run([...prune, "a.heapsnapshot"], { status: 2 })).stderr,
    /name of a raw one/,
  );
});

test("--find-leaks names a growing array, a forgotten listener and detached DOM, with their sources", async () => {
  const cwd = reactProject();
  const args = ["--path", "/leaks", "--find-leaks", "--leak-repetitions", "4", "--json", "leak.ts"];
  const { json } = await run(args, { cwd, status: 1, timeoutMs: 120_000 });
  assert.equal(json.errorKind, "check");
  const [array, listener, dom, ...more] = json.leaks;
  assert.deepEqual(more, []);
  const brief = ({ class: name, countPerRepetition, location }) => [
    name,
    countPerRepetition,
    location?.url,
  ];
  assert.deepEqual([array, listener, dom].map(brief), [
    ["AuditEntry", 100, "src/lib/memory.ts"],
    ["Function", 1, "src/lib/memory.ts"],
    ["Detached <div>", 1, undefined],
  ]);
  const source = readFileSync(path.join(cwd, "src/lib/memory.ts"), "utf8").split("\n");
  assert.match(source[array.location.line - 1], /class AuditEntry/);
  assert.match(source[listener.location.line - 1], /addEventListener\("resize"/);
  assert.match(array.path, /auditLog → Array\[\d+\] → AuditEntry$/);
  assert.ok(listener.contents.includes("ResizeWatcher"));
  assert.match(dom.path, /closedToasts → Set → Detached <div>$/);
});

test("--find-leaks is silent on a clean mount and unmount, a bounded cache, and our own modules", async () => {
  const { stdout } = await runOk(["--path", "/leaks", "--find-leaks", "no-leak.ts"], {
    cwd: reactProject(),
    timeoutMs: 120_000,
  });
  assert.match(stdout, /no leak in 7 repetitions/i);
});

test("--find-leaks prints its verdict for people", async () => {
  const cwd = scratch({
    "index.html":
      "<script>\nclass Receipt {}\nwindow.receipts = [];\nvar buy = () => receipts.push(new Receipt());</script>",
  });
  const script =
    'import { mouse } from "tabcap"; const own = new Array(9999).fill({}); await mouse.click(); console.log({ own: own.length }); buy(); buy();';
  const { stdout, stderr } = await run(["--find-leaks", "--leak-repetitions", "4", script], {
    cwd,
    status: 1,
  });
  assert.match(
    stdout,
    /\nReceipt: \+2, .*\n +kept by +Window\.receipts → .*\n +defined +index\.html:2:/,
  );
  assert.match(stderr, /found 1 leak\n/);
});
