import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { run, runOk, scratch, shared } from "./support/index.mjs";
import { profileOf, sampleEvents, saved, summaryOf, traceOf } from "./support/recordings.mjs";

const MAIN = "main@src/main.js?t=17:1";
const WALK = "walk@src/tree.js:20";
const SORT = "sortBy@node_modules/lib/sort.js:7";
const PROFILE = profileOf([
  [["(idle)"], 100],
  [[MAIN, WALK, WALK, WALK], 30],
  [[MAIN, WALK, SORT], 20],
  [["run@tabcap://runtime.js:5", MAIN], 10],
  [["(program)"], 4],
  [["(garbage collector)"], 3],
]);

const rows = ({ functions }) =>
  functions.map((f) => [f.name, f.file, f.line, f.owner, f.selfMs, f.totalMs]);

test("self and total time, with recursion counted once and owners told apart", async () => {
  const summary = await summaryOf("profile", saved(PROFILE));
  assert.deepEqual(rows(summary), [
    ["walk", "src/tree.js", 20, "app", 30, 50],
    ["sortBy", "node_modules/lib/sort.js", 7, "dependency", 20, 20],
    ["main", "src/main.js", 1, "app", 10, 60],
    ["(garbage collector)", null, null, "browser", 3, 3],
    ["run", "tabcap://runtime.js", 5, "tabcap", 0, 10],
  ]);
  assert.equal(summary.functions[1].calledFrom.name, "walk");
  const { durationMs, busyMs, idleMs, programMs, appMs, dependencyMs } = summary;
  assert.deepEqual(
    [durationMs, busyMs, idleMs, programMs, appMs, dependencyMs],
    [167, 67, 100, 4, 40, 20],
  );
});

test("the text report keeps to --top, and a name cannot command the terminal", async () => {
  const { stdout } = await runOk(["profile", "summary", saved(PROFILE), "--top", "2"]);
  assert.match(
    stdout,
    /sortBy +node_modules\/lib\/sort.js:7 \[dependency] +walk src\/tree.js:20\nand 3 more/,
  );
  const hostile = saved(profileOf([[["\x1b[2Jx@a.js:1"], 5]]));
  assert.match((await runOk(["profile", "summary", hostile])).stdout, /\\x1b\[2Jx/i);
});

test("negative intervals are sorted out, and a lone (program) sample is mended", async () => {
  const profile = profileOf([
    [[MAIN], 1],
    [["(program)"], 1],
    [[MAIN], 1],
    [[WALK], 2],
  ]);
  profile.timeDeltas = [0, 1000, 1000, 6000, -4000];
  const { functions, durationMs } = await summaryOf("profile", saved(profile));
  assert.deepEqual([durationMs, ...functions.map((f) => f.selfMs)], [10, 6, 4]);
});

test("a profile with hit counts and no samples shares out its duration", async () => {
  const { nodes } = profileOf([[[MAIN, WALK], 1]]);
  [nodes[1].hitCount, nodes[2].hitCount] = [1, 3];
  const summary = await summaryOf("profile", saved({ nodes, startTime: 0, endTime: 8000 }));
  assert.deepEqual(
    summary.functions.map((f) => f.selfMs),
    [6, 2],
  );
});

test("a trace's own samples are read, and not those of a profile taken meanwhile", async () => {
  const events = traceOf([
    ...sampleEvents(profileOf([[[WALK], 500]]), { id: "0x2", source: "Inspector" }),
    ...sampleEvents(PROFILE, { source: "Internal" }),
  ]);
  assert.deepEqual(
    await summaryOf("profile", saved(events)),
    await summaryOf("profile", saved(PROFILE)),
  );
});

test("a table leaves out pnpm's store, and the JSON has the whole path", async () => {
  const file = "node_modules/.pnpm/lib_1.0.0_react_19.0.0/node_modules/lib/sort.js";
  const profile = saved(profileOf([[[`sortBy@${file}:7`], 20]]));
  const { stdout } = await runOk(["profile", "summary", profile]);
  assert.match(stdout, /sortBy +node_modules\/lib\/sort.js:7 /);
  assert.equal((await summaryOf("profile", profile)).functions[0].file, file);
});

test("a stack 100,000 calls deep needs no deep stack of ours", async () => {
  const profile = profileOf([[Array(100_000).fill(WALK), 5]]);
  profile.nodes.reverse();
  assert.deepEqual(rows(await summaryOf("profile", saved(profile))), [
    ["walk", "src/tree.js", 20, "app", 5, 5],
  ]);
});

test("--folded gives collapsed stacks in microseconds", async () => {
  const file = saved(
    profileOf([
      [["(idle)"], 9],
      [[MAIN], 2],
      [[MAIN, "a;b\nc"], 3],
    ]),
  );
  const { stdout } = await runOk(["profile", "flame", file, "--folded"]);
  assert.equal(stdout, "main src/main.js:1 2000\nmain src/main.js:1;a,b c 3000\n");
});

test("a flame graph that fails leaves no file, and never replaces its input", async () => {
  const cwd = scratch({ "bad.json": "{}", "good.json": JSON.stringify(PROFILE) });
  await run(["profile", "flame", "bad.json", "-o", "out.svg"], { cwd, status: 2 });
  await run(["profile", "flame", "good.json", "-o", "./good.json"], { cwd, status: 2 });
  assert.deepEqual(readdirSync(cwd), ["bad.json", "good.json"]);
  assert.equal(readFileSync(path.join(cwd, "good.json"), "utf8"), JSON.stringify(PROFILE));
});

test("diff follows a function to its new line", async () => {
  const before = saved(
    profileOf([
      [[WALK], 10],
      [[MAIN], 8],
      [[SORT], 5],
    ]),
  );
  const after = saved(
    profileOf([
      [["walk@src/tree.js:31"], 50],
      [[MAIN], 8],
    ]),
  );
  const { json } = await runOk(["profile", "diff", before, after, "--json"]);
  const brief = (list) => list.map((f) => [f.name, f.line, f.beforeMs, f.afterMs, f.deltaMs]);
  assert.deepEqual(brief(json.slower), [["walk", 31, 10, 50, 40]]);
  assert.deepEqual(brief(json.faster), [["sortBy", 7, 5, 0, -5]]);
  assert.deepEqual(json.figures.busyMs, { before: 23, after: 58, delta: 35 });
  const { stdout } = await runOk(["profile", "diff", before, after]);
  assert.match(stdout, /\+40.0 ms +10.0 ms +50.0 ms +walk +src\/tree.js:31/);
});

test("a damaged map is reported, and the served place stands", async () => {
  const folder = scratch({ "tree.js.map": "<!doctype html>" });
  const { json, stderr } = await runOk([
    "profile",
    "summary",
    saved(PROFILE),
    "--json",
    "--source-maps",
    folder,
  ]);
  assert.match(stderr, /source map of .*src\/tree.js: it is not a JSON object/);
  assert.equal(json.functions[0].line, 20);
});

test("files that hold no usable profile are refused with the cause", async () => {
  const cyclic = structuredClone(PROFILE);
  cyclic.nodes[2].parent = 4;
  for (const [content, message] of [
    [cyclic, /its own caller/],
    [JSON.stringify(PROFILE).slice(0, 300), /cut short|ends/],
    [traceOf([]), /no JavaScript samples/],
    [{ ...PROFILE, tabcap: { schemaVersion: 2 } }, /newer tabcap/],
    [{ head: { callFrame: {}, selfSize: 8, id: 1 }, samples: [] }, /neither a trace nor a CPU/],
  ]) {
    assert.match(
      (await run(["profile", "summary", saved(content)], { status: 2 })).stderr,
      message,
    );
  }
});

const corpus = shared("corpus/cpuprofile");
test("profiles of Chrome 65 and Node 10", { skip: corpus.skip }, async () => {
  const totalOf = async (file, name) =>
    (await summaryOf("profile", path.join(corpus.path, file))).functions.find(
      (f) => f.name === name,
    ).totalMs;
  assert.equal(await totalOf("chrome65-simple.cpuprofile", "b"), 17.002);
  // From the timestamp of its first sample to that of the one after its last.
  assert.equal(await totalOf("node10.cpuprofile", "b"), (163140627649 - 163140610861) / 1000);
});
