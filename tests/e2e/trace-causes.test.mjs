// The causes in "trace summary", against DevTools' insights. The fixtures are traces of our own
// pages, cut down to the events that matter; tests/bench/support/devtools-causes.mjs gave the answers.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { comparableCauses } from "./support/causes.mjs";
import { ROOT, runOk, shared } from "./support/index.mjs";
import {
  event,
  profileOf,
  sampleEvents,
  saved,
  span,
  summaryOf,
  traceOf,
} from "./support/recordings.mjs";

const FIXTURES = path.join(ROOT, "tests/e2e/fixtures/traces");
const ANSWERS = JSON.parse(readFileSync(path.join(FIXTURES, "devtools-causes.json")));
const data = (fields) => ({ args: { frame: "MAIN", data: fields } });

for (const [name, theirs] of Object.entries(ANSWERS)) {
  const own = path.join(FIXTURES, name);
  const { path: file, skip } = existsSync(own) ? { path: own } : shared(`corpus/trace/${name}`);
  test(`the causes in ${name} are DevTools'`, { skip }, async () => {
    const ours = comparableCauses(await summaryOf("trace", file));
    // DevTools finds no chain in a trace from before 2024.
    assert.deepEqual(ours, { ...theirs, chain: theirs.chain ?? ours.chain });
  });
}

test("the order of a trace's events changes no cause", async () => {
  const { traceEvents } = JSON.parse(
    gunzipSync(readFileSync(path.join(FIXTURES, "redirects.json.gz"))),
  );
  const summary = await summaryOf("trace", saved(traceEvents.toReversed()));
  assert.deepEqual(comparableCauses(summary), ANSWERS["redirects.json.gz"]);
});

test("a module that a script preloads hangs from that script", async () => {
  const { traceEvents } = JSON.parse(gunzipSync(readFileSync(path.join(FIXTURES, "text.json.gz"))));
  const last = ANSWERS["text.json.gz"].chain.urls.at(-1);
  const { data: request } = traceEvents.find(
    ({ name, args }) => name === "ResourceSendRequest" && args.data.url === last,
  ).args;
  request.stackTrace ??= [{ url: request.initiator.url }];
  request.initiator = { type: "script", url: "about:client" };
  const { chain } = comparableCauses(await summaryOf("trace", saved(traceEvents)));
  assert.deepEqual(chain, ANSWERS["text.json.gz"].chain);
});

test("each cause comes with advice", async () => {
  const { stdout } = await runOk(["trace", "summary", path.join(FIXTURES, "lazy-image.json.gz")]);
  for (const line of [
    /the image \/hero\.png: 114\.4 ms to the first byte.*\n +It loads lazily.*\n +The HTML does not name it/,
    /first paint waited for \/site\.css \(225\.0 ms\), \/theme\.css/,
    /4 requests waited .*: \/ → \/site\.css → \/theme\.css → \/brand\.ttf/,
    /DIV id='list' shifted by 0\.077 .* unsized image \/hero\.png\.\n +Give the image a width/,
    /web font \/brand\.ttf/,
    /inserted frame \/ad\.html/,
    /a click on BUTTON id='buy' class='primary', took 258\.8 ms\.\n.* in checkOut app\.js/,
  ]) {
    assert.match(stdout, line);
  }
});

test("an unsized image is blamed also when a sized one is painted before it", async () => {
  const painted = (atMs, nodeId, url) => span("PaintImage", atMs, 1, data({ nodeId, url }));
  const frame = (atMs) => [
    span("PrePaint", atMs, 2),
    event("LayoutShift", "I", atMs + 1, data({ weighted_score_delta: 1 / atMs })),
    painted(atMs + 3, 1, "http://localhost/logo.png"),
    painted(atMs + 5, 2, "http://localhost/photo.png"),
  ];
  const events = [
    event("LayoutImageUnsized", "I", 5, data({ nodeId: 2 })),
    ...frame(10),
    ...frame(50),
  ];
  const { layoutShifts } = await summaryOf("trace", saved(traceOf(events)));
  assert.deepEqual(
    layoutShifts.map(({ cause }) => cause),
    ["unsized image http://localhost/photo.png", null],
  );
});

const OURS = "find@tabcap://readers.js:1";
const [HANDLER, RENDER] = ["onClick@src/App.tsx:3", "render@src/App.tsx:12"];
const LIBRARY = "sortBy@node_modules/lodash/index.js:3";

test("tabcap's work is in none of the page's figures, but the layout that it forces is", async () => {
  const profile = profileOf([
    [[OURS, "getComputedStyle"], 90],
    [["(garbage collector)"], 10],
    [[OURS], 100],
    [[OURS], 30],
    [[OURS, RENDER], 70],
  ]);
  const events = traceOf([
    ...[0, 100, 200].map((atMs) => span("RunTask", atMs, 100)),
    span("MinorGC", 90, 10),
    span("Layout", 120, 60),
    ...sampleEvents(profile),
  ]);
  const trace = await summaryOf("trace", saved(events));
  assert.deepEqual(
    trace.longTasks.map((task) => [task.startMs, task.durationMs, task.kind, task.function]),
    [
      [200, 70, "other", "render"],
      [100, 60, "rendering", null],
    ],
  );
  const { blockingMs, gcMs, renderingMs, otherMs, tabcapMs, forcedLayoutCount } = trace;
  assert.deepEqual(
    [blockingMs, gcMs, renderingMs, otherMs, tabcapMs, forcedLayoutCount],
    [30, 0, 60, 70, 170, 0],
  );
  const samples = await summaryOf("profile", saved(events));
  assert.deepEqual([samples.appMs, samples.browserMs, samples.tabcapMs], [70, 0, 230]);
});

test("the worst interaction has its target and the app's functions, less the wait for tabcap", async () => {
  const profile = profileOf([
    [[OURS], 100],
    [[HANDLER], 5],
    [[HANDLER, RENDER, RENDER, LIBRARY], 55],
    [["(idle)"], 40],
    [[RENDER], 30],
  ]);
  const input = { interactionId: 1, type: "click", nodeId: 7, timeStamp: 10 };
  const traceEvents = traceOf([
    ...[span("RunTask", 0, 100), span("RunTask", 100, 60), span("RunTask", 200, 30)],
    event("EventTiming", "b", 10, {
      id: "1",
      ...data({ ...input, processingStart: 100, processingEnd: 160 }),
    }),
    event("EventTiming", "e", 170, { id: "1" }),
    ...sampleEvents(profile),
  ]);
  const metadata = { tabcap: { nodeNames: { 7: "A id='more'" } } };
  const { inpMs, worstInteraction } = await summaryOf("trace", saved({ traceEvents, metadata }));
  const { target, inputDelayMs, processingMs, functions } = worstInteraction;
  assert.deepEqual([inpMs, target, inputDelayMs, processingMs], [70, "A id='more'", 0, 60]);
  assert.deepEqual(
    functions.map((f) => [f.name, f.line, f.thread, f.functionMs, f.totalMs]),
    [
      ["render", 12, "main", 55, 55],
      ["onClick", 3, "main", 5, 60],
    ],
  );
});

test("each function names its thread, and an inlined one keeps its file", async () => {
  const inWorker = profileOf([
    [[RENDER], 20],
    [[RENDER, HANDLER], 5],
  ]);
  for (const { callFrame } of inWorker.nodes.slice(1)) callFrame.scriptId = 4;
  delete inWorker.nodes[2].callFrame.url;
  const [start, chunk] = sampleEvents(inWorker, { id: "0x2" });
  const events = traceOf([
    ...sampleEvents(profileOf([[[RENDER], 30]])),
    ...[{ ...start, tid: 12 }, chunk],
    event("thread_name", "M", 0, { tid: 12, args: { name: "DedicatedWorker thread" } }),
    event(
      "TracingSessionIdForWorker",
      "I",
      0,
      data({ workerThreadId: 12, url: "http://localhost/sort.js" }),
    ),
  ]);
  const { functions } = await summaryOf("profile", saved(events));
  assert.deepEqual(
    functions.map((f) => [f.name, f.file, f.thread, f.selfMs]),
    [
      ["render", "src/App.tsx", "main", 30],
      ["render", "src/App.tsx", "worker sort.js", 20],
      ["onClick", "src/App.tsx", "worker sort.js", 5],
    ],
  );
});
