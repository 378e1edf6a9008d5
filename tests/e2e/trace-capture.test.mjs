// --performance-trace, alone and with every other capture, after runs that end well and badly.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { run, runOk, scratch, serve } from "./support/index.mjs";
import { serveSlowShop, SLOW_SHOP_SCRIPT } from "./support/slow-shop.mjs";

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

test("a gzipped trace has the load, the last interaction and the run's zero", async () => {
  const script = `
    import { mouse } from "tabcap";
    performance.mark("begun");
    const frames = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 100)));
    while (!performance.getEntriesByName("first-contentful-paint").length) await frames();
    await mouse.moveTo(50, 50);
    await mouse.click();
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
  const { schemaVersion, dataLoss, startUs, machineSpeed } = metadata.tabcap;
  assert.deepEqual([schemaVersion, dataLoss], [1, false]);
  assert.ok(machineSpeed > 0, "the page's 150 ms of work were sampled");
  const timeOf = (name) => traceEvents.find((event) => event.name === name).ts;
  assert.ok(timeOf("TracingStartedInBrowser") <= startUs && startUs < timeOf("begun"));

  const figures = await summary("trace", "a.json.gz", cwd);
  assert.ok(Math.abs(figures.fcpMs - Number(json.logs[0].split(" ")[1])) < 20);
  assert.ok(figures.lcpMs > 0 && figures.inpMs >= 149, JSON.stringify(figures));
  assert.ok(figures.longTasks.some((task) => task.file === "app.js" && task.durationMs >= 149));
});

test("--repeat fills a folder with fresh loads, whose traces name the planted causes", async () => {
  const shop = await serveSlowShop();
  const cwd = scratch({ "runs/trace-7.json": "of an earlier build", "runs/notes.txt": "" });
  const captures = ["--capture-load", "--performance-trace", "runs/", "--cpu-profile", "runs"];
  const { json } = await runOk(
    ["--url", shop.url, "--repeat", "2", ...captures, "--json", SLOW_SHOP_SCRIPT],
    { cwd },
  );
  await shop.close();
  assert.equal(json.runs[1].artifacts.performanceTrace.path, "runs/trace-2.json");
  assert.deepEqual(readdirSync(path.join(cwd, "runs")).sort(), [
    ...[
      "notes.txt",
      "profile-1.cpuprofile",
      "profile-2.cpuprofile",
      "trace-1.json",
      "trace-2.json",
    ],
  ]);
  assert.equal(shop.requests.filter((request) => request.path === "/site.css").length, 2);
  assert.ok((await summary("trace", "runs", cwd)).spread.inpMs.min >= 249);

  const { lcp, renderBlocking, layoutShifts, worstInteraction } = await summary(
    "trace",
    "runs/trace-2.json",
    cwd,
  );
  assert.deepEqual([lcp.url, lcp.lazy, lcp.discoverable], [`${shop.url}/hero.png`, true, false]);
  assert.ok(lcp.ttfbMs >= 99 && lcp.loadMs >= 299, JSON.stringify(lcp));
  assert.ok(renderBlocking.some(({ url }) => url === `${shop.url}/theme.css`));
  assert.ok(layoutShifts.some(({ cause }) => /unsized image .*hero\.png/.test(cause)));
  assert.equal(worstInteraction.target, "BUTTON id='buy' class='primary'");
  assert.ok(worstInteraction.functions.some((f) => f.file === "src/shop.js" && f.totalMs > 200));

  // What DevTools' engine needs in order to use a map: the script's frame, and the map's URL.
  const { traceEvents, metadata } = JSON.parse(readFileSync(path.join(cwd, "runs/trace-2.json")));
  const dataOf = (name) => traceEvents.findLast((event) => event.name === name).args.data;
  const [script, owner] = [dataOf("ScriptCatchup"), dataOf("ScriptCompiled")];
  assert.equal(script.sourceMapUrl, metadata.sourceMaps[0].sourceMapUrl);
  assert.deepEqual(
    [owner.isolate, owner.scriptId, owner.frame],
    [script.isolate, script.scriptId, dataOf("TracingStartedInBrowser").frames[0].frame],
  );

  const refused = await run(["--repeat", "2", "--performance-trace", "a.json", "0"], { status: 2 });
  assert.match(refused.stderr, /names a folder/);
});

test("waiting for a text in a large page is in none of its figures", async () => {
  const rows = "<div><span>A row</span> <a href=#>open</a></div>".repeat(3000);
  const cwd = scratch({ "index.html": `<p id=state>busy</p>${rows}` });
  const script = `import { page } from "tabcap";
    setTimeout(() => (state.textContent = "finished"), 1500);
    await page.waitFor({ text: "finished" });
    await page.snapshot();`;
  await runOk(["--performance-trace", "a.json", script], { cwd });
  const { longTasks, tabcapMs, scriptingMs } = await summary("trace", "a.json", cwd);
  assert.deepEqual(
    longTasks.filter((task) => task.function !== null),
    [],
  );
  assert.ok(tabcapMs > scriptingMs && tabcapMs > 10, `${tabcapMs}, ${scriptingMs}`);
});
