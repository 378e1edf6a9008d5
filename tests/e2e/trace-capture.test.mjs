// --performance-trace, alone and with every other capture, after runs that end well and badly.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { runOk, serve } from "./support/index.mjs";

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
