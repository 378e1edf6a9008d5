import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { run, runOk, shared } from "./support/index.mjs";
import {
  event,
  profileOf,
  sampleEvents,
  saved,
  span,
  summaryOf,
  traceOf,
} from "./support/recordings.mjs";

const data = (fields) => ({ args: { frame: "MAIN", data: fields } });
const navigation = (atMs, navigationId) =>
  event(
    "navigationStart",
    "R",
    atMs,
    data({ navigationId, documentLoaderURL: `http://localhost/${navigationId}` }),
  );
const largestPaint = (atMs, navigationId, candidateIndex) =>
  event("largestContentfulPaint::Candidate", "R", atMs, data({ navigationId, candidateIndex }));
const shift = (atMs, score, more) =>
  event("LayoutShift", "I", atMs, data({ weighted_score_delta: score, ...more }));
const click = (atMs, ms, interactionId) => [
  event("EventTiming", "b", atMs, {
    id: "0x7",
    ...data({ interactionId, type: "click", timeStamp: 1, processingStart: 4, processingEnd: 14 }),
  }),
  event("EventTiming", "e", atMs + ms, { id: "0x7" }),
];

const EVENTS = traceOf([
  navigation(10, "one"),
  event("firstContentfulPaint", "R", 50, data({ navigationId: "one" })),
  largestPaint(310, "one", 2),
  largestPaint(50, "one", 1),
  ...click(400, 40, 1),
  ...click(500, 90, 2),
  ...click(700, 900, 0),
  span("RunTask", 100, 50),
  span("RunTask", 200, 120),
  span(
    "FunctionCall",
    210,
    100,
    data({ functionName: "load", url: "http://localhost/a.js", lineNumber: 8 }),
  ),
  span("MinorGC", 220, 5),
  span("Layout", 230, 15),
  span("Layout", 312, 6),
  span("RunTask", 0, 900, { pid: 20 }),
  event("thread_name", "M", 0, { pid: 20, args: { name: "CrRendererMain" } }),
  span("RunTask", 0, 900, { tid: 12 }),
  event("RunTask", "B", 2000),
  event("RunTask", "E", 2060),
]);

test("a task that outlasts the trace lasts until its thread's last work", async () => {
  const events = [
    event("RunTask", "B", 100),
    span("Layout", 150, 250),
    span("RunTask", 0, 900, { tid: 12 }),
  ];
  const { longTasks } = await summaryOf("trace", saved(traceOf(events)));
  assert.deepEqual(
    longTasks.map((task) => [task.durationMs, task.kind]),
    [[300, "rendering"]],
  );
});

test("the figures of a trace", async () => {
  const summary = await summaryOf("trace", saved({ traceEvents: EVENTS }));
  const expected = {
    ...{ fcpMs: 40, lcpMs: 300, cls: 0, inpMs: 90, interactionCount: 2, durationMs: 2060 },
    ...{ longTaskCount: 2, blockingMs: 80, forcedLayoutCount: 1, forcedLayoutMs: 15 },
    ...{
      scriptingMs: 80,
      gcMs: 5,
      renderingMs: 21,
      otherMs: 124,
      cutShort: false,
      dataLoss: false,
    },
    worstInteraction: {
      type: "click",
      target: null,
      functions: [],
      startMs: 500,
      inputDelayMs: 3,
      processingMs: 10,
      presentationMs: 77,
    },
  };
  assert.deepEqual(summary, { ...summary, ...expected });
  assert.deepEqual(
    summary.longTasks.map((task) => [
      task.startMs,
      task.durationMs,
      task.function,
      task.file,
      task.line,
    ]),
    [
      [200, 120, "load", "a.js", 8],
      [2000, 60, null, null, null],
    ],
  );
  const { stdout } = await runOk(["trace", "summary", saved(EVENTS)]);
  assert.match(stdout, /120.0 ms +200.0 ms +scripting +load +a.js:8/);
});

test("a number in quotes counts as that number, also among an event's arguments", async () => {
  const events = [...EVENTS, shift(800, 0.25)];
  const quoted = JSON.stringify(events, (_, value) =>
    typeof value === "number" ? String(value) : value,
  );
  const summary = await summaryOf("trace", saved(JSON.parse(quoted)));
  assert.deepEqual([summary.lcpMs, summary.inpMs, summary.cls], [300, 90, 0.25]);
  assert.deepEqual(summary, await summaryOf("trace", saved(events)));
});

test("layout shifts add up until a gap, five seconds or a navigation", async () => {
  const steady = Array.from({ length: 9 }, (_, i) => shift(i * 900, 1));
  for (const [events, cls] of [
    [[shift(0, 1), shift(1000, 2), shift(2001, 2), shift(2002, 8, { had_recent_input: true })], 3],
    [steady, 6],
    [[shift(0, 1), navigation(5, "next"), shift(10, 2)], 2],
  ]) {
    assert.equal((await summaryOf("trace", saved(traceOf(events)))).cls, cls);
  }
});

test("a long task is blamed on the app's function, and never on tabcap's", async () => {
  const [ours, app] = ["run@tabcap://runtime.js:1", "render@src/App.tsx:12"];
  const library = "diff@node_modules/react/index.js:3";
  const profile = profileOf([
    [[ours, app, library, "now"], 70],
    [[ours, "other@src/other.js:1"], 30],
    [[ours], 99],
    [[ours, app], 1],
    [[library], 100],
    [["(program)"], 100],
  ]);
  const tasks = [0, 100, 200, 300].map((atMs) => span("RunTask", atMs, 100));
  const { longTasks } = await summaryOf(
    "trace",
    saved(traceOf([...tasks, ...sampleEvents(profile)])),
  );
  assert.deepEqual(
    longTasks.map((task) => [task.function, task.line, task.owner, task.functionMs]),
    [
      ["render", 12, "app", 70],
      ["diff", 3, "dependency", 100],
      [null, null, "browser", null],
    ],
  );
});

test("every way to save a trace gives the same summary", async () => {
  const text = JSON.stringify({ traceEvents: EVENTS });
  const expected = await summaryOf("trace", saved(text));
  for (const content of [
    EVENTS,
    EVENTS.toReversed()
      .filter(({ ph }) => !"BE".includes(ph))
      .concat(EVENTS.slice(-2)),
    JSON.stringify(EVENTS).slice(0, -1),
    `${JSON.stringify(EVENTS).slice(0, -1)},\n`,
    `\uFEFF${JSON.stringify({ metadata: null, traceEvents: EVENTS }, null, 2)}`.replaceAll(
      "\n",
      "\r\n",
    ),
    text.replace(/"(ts|dur|pid|tid)":(\d+)/g, '"$1":"$2"'),
    gzipSync(text),
  ]) {
    assert.deepEqual(await summaryOf("trace", saved(content)), expected);
  }
  assert.deepEqual(
    (await runOk(["trace", "summary", "-", "--json"], { input: text })).json,
    expected,
  );
});

test("a trace that is cut short, or that lost data, says so", async () => {
  const text = JSON.stringify({ traceEvents: EVENTS });
  for (const content of [text.slice(0, -20), gzipSync(text, { level: 0 }).subarray(0, -30)]) {
    const { json, stderr } = await runOk(["trace", "summary", saved(content), "--json"]);
    assert.deepEqual([json.cutShort, json.longTaskCount, json.lcpMs], [true, 1, 300]);
    assert.match(stderr, /is cut short/);
  }
  const lossy = saved({ traceEvents: EVENTS, metadata: { tabcap: { dataLoss: true } } });
  const { json, stderr } = await runOk(["trace", "summary", lossy, "--json"]);
  assert.equal(json.dataLoss, true);
  assert.match(stderr, /lost data/);
});

test("a file of another kind is refused with the cause", async () => {
  for (const [content, message] of [
    [profileOf([[["a"], 3]]), /use "tabcap profile summary"/],
    [{ log: { entries: [] } }, /use "tabcap har summary"/],
    [{ snapshot: {}, nodes: [1] }, /use "tabcap heap summary"/],
    ["<!doctype html>", /neither a trace nor a CPU profile/],
    ["", /neither a trace nor a CPU profile/],
    [[1, { a: 2 }], /no trace events/],
    [`${JSON.stringify(EVENTS)} trailing`, /at byte \d+/],
  ]) {
    assert.match((await run(["trace", "summary", saved(content)], { status: 2 })).stderr, message);
  }
});

test("--budget fails on a figure that is over or missing", async () => {
  const withBudgets = (events, status, ...budgets) =>
    run(["trace", "summary", saved(events), "--json", ...budgets.map((b) => `--budget=${b}`)], {
      status,
    });
  await withBudgets(EVENTS, 0, "lcpMs=300", "cls=0.1");
  const over = await withBudgets(EVENTS, 1, "lcpMs=299.5", "inpMs=200");
  assert.match(over.stderr, /lcpMs is 300, over its budget of 299.5\n/);
  assert.deepEqual(
    over.json.budgets.map(({ ok }) => ok),
    [false, true],
  );
  assert.match((await withBudgets(traceOf([]), 1, "lcpMs=1")).stderr, /does not measure it/);
  assert.match((await withBudgets(EVENTS, 2, "lcp=1")).stderr, /no figure "lcp".* lcpMs/);
  assert.match((await withBudgets(EVENTS, 2, "lcpMs=2s")).stderr, /a name and a number/);
});

test("a trace that does not name the main thread has no figures of it", async () => {
  const file = saved(EVENTS.filter(({ name }) => name !== "thread_name"));
  const budget = "--budget=longTaskCount=0";
  const { json } = await run(["trace", "summary", file, "--json", budget], { status: 1 });
  assert.deepEqual([json.longTaskCount, json.blockingMs, json.gcMs], [null, null, null]);
  assert.equal(json.lcpMs, 300);
});

test("diff sets figures side by side", async () => {
  const after = [...EVENTS, largestPaint(810, "one", 3), span("RunTask", 3000, 70)];
  const { figures } = (await runOk(["trace", "diff", saved(EVENTS), saved(after), "--json"])).json;
  assert.deepEqual(figures.lcpMs, { before: 300, after: 800, delta: 500 });
  assert.deepEqual(figures.longTaskCount, { before: 2, after: 3, delta: 1 });
});

const corpus = shared("corpus");
test("public traces give the figures of DevTools", { skip: corpus.skip }, async () => {
  for (const name of readdirSync(path.join(corpus.path, "trace"))) {
    const theirs = JSON.parse(readFileSync(path.join(corpus.path, "expected", `${name}.json`)));
    const ours = await summaryOf("trace", path.join(corpus.path, "trace", name));
    const { lcpMs, cls, inpMs, interactionCount, longTaskCount, frames } = theirs;
    const expected = {
      ...{ lcpMs, cls, inpMs, interactionCount, longTaskCount },
      ...{ frameCount: frames.total, droppedFrameCount: frames.dropped },
      fcpMs: theirs.navigations.at(-1)?.fcpMs ?? null,
    };
    assert.deepEqual(ours, { ...ours, ...expected }, name);
    const longest = theirs.longTasksMs.sort((a, b) => b - a);
    assert.deepEqual(
      ours.longTasks.map(({ durationMs }) => durationMs),
      longest,
      name,
    );
  }
});

test("traces of programs that are not browsers are read", { skip: corpus.skip }, async () => {
  for (const name of [
    "simple",
    "simple-object",
    "simple-partial",
    "simple-partial-trailing-comma",
  ]) {
    const summary = await summaryOf("trace", path.join(corpus.path, "trace-event", `${name}.json`));
    assert.deepEqual([summary.url, summary.lcpMs, summary.cutShort], [null, null, false], name);
  }
});
