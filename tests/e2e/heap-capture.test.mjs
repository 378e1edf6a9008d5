// --heap-snapshot and --find-leaks, in real Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { build } from "vite";
import { PAGES, reactProject, run, runOk, scratch, serve } from "./support/index.mjs";
import { SLOW } from "./support/slow.mjs";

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

test(
  "--find-leaks names a growing array, a forgotten listener and detached DOM, with their sources",
  SLOW,
  async () => {
    const cwd = reactProject();
    const args = [
      "--path",
      "/leaks",
      "--find-leaks",
      "--leak-repetitions",
      "4",
      "--leak-extra-repetitions=8",
      "--json",
      "leak.ts",
    ];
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
  },
);

test(
  "--find-leaks is silent on a clean mount and unmount, a bounded cache, and our own modules",
  SLOW,
  async () => {
    const { stdout } = await runOk(["--path", "/leaks", "--find-leaks", "no-leak.ts"], {
      cwd: reactProject(),
      timeoutMs: 120_000,
    });
    assert.match(stdout, /no leak in 7 repetitions/i);
  },
);

test("--find-leaks prints its verdict for people", async () => {
  const cwd = scratch({
    "index.html":
      "<script>\nclass Receipt {}\nwindow.receipts = [];\nvar buy = () => receipts.push(new Receipt());</script>",
  });
  const script =
    'import { mouse } from "tabcap"; const own = new Array(9999).fill({}); await mouse.click(); console.log({ own: own.length }); buy(); buy();';
  const { stdout, stderr } = await run(
    ["--find-leaks", "--leak-repetitions", "4", "--leak-extra-repetitions=0", script],
    {
      cwd,
      status: 1,
    },
  );
  assert.match(
    stdout,
    /\nReceipt: \+2, .*\n +kept by +Window\.receipts → .*\n +defined +index\.html:2:/,
  );
  assert.match(stderr, /found 1 leak\n/);
});

test("workers, other sites' frames and collections of numbers are examined, and caches may fill", async () => {
  const server = await serve({
    "/": () => `<iframe src="${server.crossSiteUrl}/ad"></iframe><iframe src="/inner"></iframe><script>
      const samples = Array.from({ length: 20000 }, Math.random), seen = new Map();
      const recent = new Map(), ring = [], sparse = [], worker = new Worker("/jobs.js");
      let id = 0, state = { log: [] };
      class Page {}
      async function act() {
        samples.push(Math.random());
        seen.set(++id, 1);
        state = { ...state, log: [...state.log, id] };
        frames[1].add();

        if (recent.set(id, new Page()).size > 12) recent.delete(id - 12);
        if (ring.push(id) > 9) ring.shift();
        sparse[id * 5000] = 1;
        delete sparse[id * 5000];

        await new Promise((done) => ((worker.onmessage = done), worker.postMessage(0)));
        await new Promise((done) => ((onmessage = done), frames[0].postMessage(0, "*")));
      }</script>`,
    "/inner": "<script>const counts = []; function add() { counts.push(1); }</script>",
    "/ad": `<script>const ads = []; class Advert {}
      onmessage = () => parent.postMessage(ads.push(new Advert()), "*");</script>`,
    "/jobs.js":
      "const jobs = []; class Job {} onmessage = () => postMessage(jobs.push(new Job()));",
  });
  const leaks = ["--find-leaks", "--leak-repetitions=4", "--leak-extra-repetitions=16"];
  const snapshot = ["--heap-snapshot", "heap.json", "--heap-workers"];
  const { json, cwd } = await run(
    ["--url", server.url, ...leaks, ...snapshot, "--json", "await act()"],
    { status: 1 },
  );
  await server.close();
  const brief = (list) =>
    list.map((leak) => `${leak.thread}: ${leak.path.match(/\.(\w+)/)[1]} ${leak.class}`).sort();
  assert.deepEqual(brief(json.leaks), [
    "frame ad: ads Advert",
    ...["main: counts Array", "main: samples Array", "main: seen Map", "main: state Array"],
    "worker jobs.js: jobs Job",
  ]);
  assert.deepEqual(brief(json.caches), ["main: recent Page", "main: ring Array"]);

  const { workers } = json.artifacts.heapSnapshot;
  const file = path.join(cwd, workers.find(({ thread }) => thread === "worker jobs.js").path);
  assert.equal(workers.length, 2);
  assert.equal(
    jq('[.nodes[] | select(.type == "object" and .name == "Job")] | length > 5', file),
    true,
  );
});

test("a leak in a minified build has its original names, also when closing a window renumbers the heap", async () => {
  const cwd = scratch({
    "index.html": '<script type="module" src="/src/main.js"></script>',
    "src/main.js": `import { first, makeAudit } from "./audit.js";
      const record = makeAudit();
      window.act = async () => {
        record();
        addEventListener("resize", first.bind(null, []));
        const popup = open("/empty.html");
        await new Promise((done) => (popup.onload = done));
        popup.close();
      };`,
    "src/audit.js": `class AuditEntry {
        constructor() { this.time = Date.now(); }
      }
      export const first = (items) => items[0];
      export function makeAudit() {
        const auditLog = [];
        return function addEntry() { window.oldest = first(auditLog)?.time; auditLog.push(new AuditEntry()); };
      }`,
    "public/empty.html": "",
  });
  await build({ root: cwd, logLevel: "silent", build: { sourcemap: true } });
  const flags = [
    "--root",
    "dist",
    "--find-leaks",
    "--leak-repetitions=4",
    "--leak-extra-repetitions=0",
  ];
  const { leaks } = (await run([...flags, "--json", "await act()"], { cwd, status: 1 })).json;
  leaks.sort((a, b) => a.class.localeCompare(b.class));
  assert.deepEqual(
    leaks.map((leak) => [leak.class, leak.countPerRepetition, leak.location?.url ?? leak.path]),
    [
      ["AuditEntry", 1, "src/audit.js"],
      ["Function", 1, "src/audit.js"],
    ],
  );
  assert.match(leaks[1].path, /EventListener → \(closure first\)$/);
  assert.match(
    leaks[0].path,
    /\.record → \(closure addEntry\)\.auditLog → Array\[\d\] → AuditEntry$/,
  );
});
