// Folders of runs: medians, verdicts and budgets on changes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { run, runOk, scratch } from "./support/index.mjs";
import { profileOf, saved, span, summaryOf, traceOf } from "./support/recordings.mjs";

const folderOf = (name, values, make) =>
  scratch(
    Object.fromEntries(
      values.map((value, i) => [name.replace("N", i + 1), JSON.stringify(make(value))]),
    ),
  );
const traceBlocking = (ms) => traceOf([span("RunTask", 0, 50 + ms), span("Layout", 2000, 5)]);
const traces = (blockingMs) => folderOf("trace-N.json", blockingMs, traceBlocking);
const diff = (kind, before, after, status, ...flags) =>
  run([kind, "diff", before, after, "--json", ...flags], { status });

const USUAL = [100, 104, 97, 101, 99, 300, 102, 98, 103];
const usual = traces(USUAL);
const slower = traces(USUAL.map((ms) => ms + 20));

test("a folder's summary has medians and spread, which a budget judges", async () => {
  const summary = await summaryOf("trace", usual, "--budget", "blockingMs=101");
  assert.deepEqual([summary.runCount, summary.blockingMs, summary.lcpMs], [9, 101, null]);
  assert.deepEqual(summary.spread.blockingMs, {
    min: 97,
    q1: 99,
    median: 101,
    q3: 103,
    max: 300,
    runCount: 9,
  });
  const { stdout } = await run(["trace", "summary", usual, "--budget", "blockingMs=100"], {
    status: 1,
  });
  assert.match(stdout, /Blocking time +101.0 ms +99.0 to 103.0 ms +97.0 to 300.0 ms/);
});

test("a folder may hold files of any name, but our numbered ones stand alone", async () => {
  const text = JSON.stringify(traceBlocking(5));
  assert.equal(
    (await summaryOf("trace", scratch({ "a.json": text, "b.json": text, "notes.txt": "" })))
      .runCount,
    2,
  );
  const numbered = scratch({ "trace-10.json": text, "trace-2.json": text, "summary.json": "{}" });
  const { runs } = await summaryOf("trace", numbered);
  assert.deepEqual(runs, [`${numbered}/trace-2.json`, `${numbered}/trace-10.json`]);
  const refusal = async (files) =>
    (await run(["trace", "summary", scratch(files)], { status: 2 })).stderr;
  assert.match(await refusal({}), /holds no \.json file/);
  assert.match(await refusal({ "a.json": text, "b.json": "{}" }), /b\.json: it is neither a trace/);
});

test("a diff tells a shift from noise, whatever one stalled run did", async () => {
  const { figures, note } = (await diff("trace", usual, slower, 0)).json;
  const { before, after, delta, verdict, interval } = figures.blockingMs;
  assert.deepEqual([before, after, delta, verdict, note], [101, 121, 20, "worse", null]);
  assert.ok(interval[0] > 0 && interval[0] <= 20 && interval[1] >= 20, String(interval));
  assert.deepEqual([figures.renderingMs.verdict, figures.lcpMs.verdict], ["same", null]);
  assert.equal((await diff("trace", slower, usual, 0)).json.figures.blockingMs.verdict, "better");
  const noisy = traces([90, 130, 105, 111, 99, 140, 96, 120, 101]);
  assert.equal(
    (await diff("trace", usual, noisy, 0, "--budget=blockingMs=+1%")).json.figures.blockingMs
      .verdict,
    "same",
  );
  assert.match(
    (await runOk(["trace", "diff", usual, slower])).stdout,
    /Blocking time .* \+20.0 ms +\+\d.* ms +worse\n/,
  );
});

test("a budget fails only on a change that is both real and over it", async () => {
  const { json, stderr } = await diff("trace", usual, slower, 1, "--budget=blockingMs=+10%");
  assert.deepEqual(json.budgets, [{ name: "blockingMs", limit: 111.1, value: 121, ok: false }]);
  assert.match(stderr, /blockingMs went from 101 to 121, over its budget of \+10%/);
  for (const [budget, status] of [
    ...[
      ["blockingMs=+25%", 0],
      ["blockingMs=+19", 1],
      ["blockingMs=+20", 0],
    ],
    ...[
      ["blockingMs=120", 1],
      ["blockingMs=121", 0],
      ["lcpMs=+10%", 1],
    ],
    ...[
      ["lcp=+10%", 2],
      ["blockingMs=+%", 2],
    ],
  ]) {
    await diff("trace", usual, slower, status, `--budget=${budget}`);
  }
  await diff("trace", slower, usual, 0, "--budget=blockingMs=+1%");
});

test("a diff allows for the machine's speed in work, and not in a wait", async () => {
  const FAST = [1000, 930, 985, 900, 1010, 960, 880, 990, 940];
  const SLOW = FAST.map((speed) => speed * 0.6);
  const runs = (speeds, taskMs) =>
    folderOf("trace-N.json", speeds, (machineSpeed) => ({
      traceEvents: traceOf([span("RunTask", 0, taskMs(machineSpeed))]),
      metadata: { tabcap: { schemaVersion: 1, machineSpeed } },
    }));
  const work = (amount) => (speed) => (amount * 1000) / speed;
  const gate = (before, after, status, budget = "+10%") =>
    diff("trace", before, after, status, `--budget=blockingMs=${budget}`);

  const [fast, slow] = [runs(FAST, work(480)), runs(SLOW, work(480))];
  const { figures, machineSpeed } = (await gate(fast, slow, 0)).json;
  assert.deepEqual(machineSpeed, { before: 960, after: 576, allowedFor: true });
  const { before, after, measuredAfter } = figures.blockingMs;
  assert.deepEqual([before, Math.round(measuredAfter)], [450, 783]);
  assert.ok(Math.abs(after / before - 1) < 0.02, String(after));
  await gate(fast, slow, 1, "700");
  assert.match(
    (await runOk(["trace", "diff", fast, slow])).stdout,
    /87 to 100% .* 52 to 60% after/,
  );

  await gate(slow, runs(FAST, work(570)), 1);
  const waiting = (speeds, ms) => runs(speeds, () => ms);
  await gate(waiting(SLOW, 300), waiting(FAST, 300), 0);
  await gate(waiting(FAST, 300), waiting(SLOW, 350), 1);
});

test("a diff says when the runs of one side had to wait for a processor", async () => {
  const running = (share) =>
    folderOf("trace-N.json", USUAL, (ms) =>
      traceOf([span("RunTask", 0, ms / share, { tdur: ms * 1000 })]),
    );
  const noteOf = async (share) => (await diff("trace", running(1), running(share), 0)).json.note;
  assert.equal(await noteOf(0.95), null);
  assert.match(await noteOf(0.6), /busy machine/);
});

test("too few runs say that they cannot tell, and make no gate", async () => {
  const single = [saved(traceBlocking(1519)), saved(traceBlocking(325))];
  const { stdout } = await runOk(["trace", "diff", ...single]);
  assert.match(stdout, /cannot tell noise from change/);
  assert.doesNotMatch(stdout, /faster|better/i);
  const { note, figures } = (await diff("trace", traces([1, 2, 3]), traces([70, 80, 90]), 0)).json;
  assert.match(note, /cannot tell noise from change/);
  assert.deepEqual([figures.blockingMs.verdict, figures.blockingMs.interval], [null, null]);
  assert.match(
    (await diff("trace", ...single, 2, "--budget=blockingMs=+10%")).stderr,
    /needs 4 a side/,
  );
});

test("profiles rank by total time and by owner, and only a real change is listed", async () => {
  const profileWith = ([sortMs, drawMs]) =>
    profileOf([
      [
        [
          "rank@src/list.js:4",
          "(anonymous)@src/list.js:5",
          "(anonymous)@src/list.js:6",
          "sortBy@node_modules/lodash/a.js:7",
        ],
        sortMs,
      ],
      [["draw@src/view.js:9"], drawMs],
    ]);
  const DRAWS = [30, 45, 28, 50, 33, 41, 29];
  const profiles = (sortMs, extraDrawMs) =>
    folderOf(
      "profile-N.cpuprofile",
      DRAWS.map((ms, i) => [sortMs + i, ms + extraDrawMs]),
      profileWith,
    );
  const [before, after] = [profiles(40, 0), profiles(80, 3)];
  const flags = ["--sort", "total", "--owner", "app"];
  const names = (functions) => functions.map(({ name }) => name).sort();

  assert.deepEqual(names((await diff("profile", before, after, 0)).json.slower), ["sortBy"]);
  const { slower: callers, faster } = (await diff("profile", before, after, 0, ...flags)).json;
  assert.deepEqual([names(callers), faster], [["(anonymous)", "rank"], []]);
  for (const { deltaMs, verdict } of callers) assert.deepEqual([deltaMs, verdict], [40, "worse"]);

  for (const file of [after, saved(profileWith([83, 33]))]) {
    const { functions } = await summaryOf("profile", file, ...flags);
    assert.deepEqual(
      [functions[0].totalMs, functions[0].owner, functions.at(-1).name],
      [83, "app", "draw"],
    );
  }
});
