// --performance-trace, alone and with every other capture, after runs that end well and badly.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { readHar } from "./support/har.mjs";
import { runOk, serve, start } from "./support/index.mjs";

const server = await serve({
  "/": `<body style="margin:0"><button style="width:200px;height:100px">A slow button</button>
    <script src="/app.js"></script>`,
  "/app.js": `function spin(ms) { for (const end = Date.now() + ms; Date.now() < end; ); }
    document.querySelector("button").onclick = function slowClick() { spin(150); };`,
  "/data.json": "[1]",
});
after(() => server.close());

const summary = async (kind, file, cwd) =>
  (await runOk([kind, "summary", file, "--json", "--top", "0"], { cwd })).json;

test("a gzipped trace has the load, the interaction and the run's zero", async () => {
  const script = `
    import { mouse } from "tabcap";
    performance.mark("begun");
    const frames = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 100)));
    while (!performance.getEntriesByName("first-contentful-paint").length) await frames();
    await mouse.moveTo(50, 50);
    await mouse.click();
    await frames();
    await frames();
    console.log(performance.getEntriesByName("first-contentful-paint")[0].startTime);`;
  const flags = ["--url", server.url, "--performance-trace", "a.json.gz", "--capture-load"];
  const { cwd, json } = await runOk([...flags, "--json", script]);
  const { traceEvents, metadata } = JSON.parse(
    gunzipSync(readFileSync(path.join(cwd, "a.json.gz"))),
  );
  assert.deepEqual(json.artifacts.performanceTrace, {
    path: json.artifacts.performanceTrace.path,
    eventCount: traceEvents.length,
    dataLoss: false,
  });
  const { schemaVersion, dataLoss, startUs } = metadata.tabcap;
  assert.deepEqual([schemaVersion, dataLoss], [1, false]);
  const timeOf = (name) => traceEvents.find((event) => event.name === name).ts;
  assert.ok(timeOf("TracingStartedInBrowser") <= startUs && startUs < timeOf("begun"));

  const figures = await summary("trace", "a.json.gz", cwd);
  assert.ok(Math.abs(figures.fcpMs - Number(json.logs[0].split(" ")[1])) < 20);
  assert.ok(figures.lcpMs > 0 && figures.inpMs >= 149, JSON.stringify(figures));
  assert.ok(figures.longTasks.some((task) => task.file === "app.js" && task.durationMs >= 149));
});

const killRenderers = (command) => {
  for (const { pid, command: line } of command.sandbox.processes()) {
    if (line.includes("--type=renderer")) process.kill(pid, "SIGKILL");
  }
};

const FOREVER = "await new Promise(() => {})";
const EVERYTHING = ["--record", "a.mp4", "--heap-snapshot", "heap.json"];

for (const { fault, ending = FOREVER, flags = [], act } of [
  { fault: "a throw", ending: "throw 1", flags: EVERYTHING },
  { fault: "an endless loop", ending: "for (;;);", flags: ["--timeout", "6s"] },
  { fault: "Ctrl-C", act: (command) => command.signal("SIGINT", { group: true }) },
  { fault: "a renderer crash", act: killRenderers },
]) {
  test(`the files are whole after ${fault}`, async () => {
    const command = start([
      ...["--url", server.url, ...flags, "--cpu-profile", "a.cpuprofile"],
      ...["--performance-trace", "a.json", "--network-trace", "a.har"],
      `await (await fetch("/data.json")).text();
       spin(200);
       await new Promise((done) => setTimeout(done, 100));
       console.log("ready");
       ${ending}`,
    ]);
    await command.waitForLine(/\[log\] ready/);
    act?.(command);
    const { status, cwd, stderr } = await command.finished;
    assert.notEqual(status, 0);

    const { entries } = readHar(path.join(cwd, "a.har"));
    const data = entries.find((entry) => entry.request.url.endsWith("/data.json"));
    assert.equal(data.response.content.text, "[1]");
    const { longTasks, cutShort } = await summary("trace", "a.json", cwd);
    assert.ok(!cutShort && longTasks.some((task) => task.durationMs >= 199));
    if (act === killRenderers)
      return assert.match(stderr, /a\.cpuprofile was not saved: .*crashed/);
    const { functions } = await summary("profile", "a.cpuprofile", cwd);
    assert.ok(functions.find((each) => each.name === "spin").totalMs > 100);
    if (flags === EVERYTHING) {
      assert.match(stderr, /recorded .*a\.mp4/);
      await summary("heap", "heap.json", cwd);
    }
  });
}
