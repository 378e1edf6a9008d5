// What capturing costs: the page, while it logs; and us, while a big trace or HAR is written.
// $PARTS: logs, trace, har.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import path from "node:path";
import {
  atMost,
  browserPath,
  inTurns,
  measure,
  PAGES,
  ratio,
  scratch,
  serve,
  Table,
  TABCAP,
  wanted,
} from "./support/index.mjs";

const megabytes = (file) => statSync(file).size / 1e6;

/** Each frame does some real work and logs 30 lines, half of them with an object. */
const LOGGING_PAGE = `<script type="module">
  function work() {
    let sum = 0;
    for (let i = 1; i < 1e6; i++) sum += Math.sqrt(i);
    return sum;
  }
  const frames = [];
  for (let frame = 0; frame < 150; frame++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    const sum = work();
    const worked = performance.now();
    for (let i = 0; i < 15; i++) {
      console.log("step", frame, i);
      console.log("state", { sum, position: { x: i, y: frame }, tags: ["a", "b"] });
    }
    await null;
    frames.push([performance.now() - start, performance.now() - worked]);
  }
  const mean = (column) => frames.slice(50).reduce((sum, row) => sum + row[column], 0) / 100;
  const body = JSON.stringify({ frameMs: mean(0), lineUs: (mean(1) * 1000) / 30 });
  await fetch("/result", { method: "POST", body });
  window.done = true;
</script>`;

async function logs() {
  let report;
  const server = await serve({
    "/": LOGGING_PAGE,
    "/result": ({ body }) => (report(JSON.parse(body)), "ok"),
  });
  const result = () => new Promise((resolve) => (report = resolve));
  const withFlags = (flags) => async () => {
    const figures = result();
    const script = "while (!window.done) await new Promise((done) => setTimeout(done, 200))";
    await measure(TABCAP, ["--url", server.url, ...flags, script], { discardOutput: true });
    return figures;
  };
  const { bare, plain, profiled } = await inTurns(3, {
    async bare() {
      const flags = ["--headless", "--no-sandbox", "--no-first-run", "--disable-sync"];
      const offline = ["--disable-background-networking", "--disable-component-update"];
      // Without a pipe to wait on, a headless browser may leave when the page has loaded.
      const browser = spawn(
        browserPath(),
        [
          ...flags,
          ...offline,
          "--remote-debugging-pipe",
          `--user-data-dir=${scratch()}`,
          server.url,
        ],
        { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] },
      );
      const figures = await result();
      browser.kill();
      await once(browser, "exit");
      return figures;
    },
    plain: withFlags([]),
    profiled: withFlags(["--cpu-profile", path.join(scratch(), "a.cpuprofile")]),
  });
  const table = new Table("A page that logs 30 lines a frame", "no inspector");
  table.add("a line, in a plain run", { ours: plain.lineUs, peer: bare.lineUs, unit: "µs" });
  table.add("a line, profiled", { ours: profiled.lineUs, peer: bare.lineUs, unit: "µs" });
  table.add("a frame, in a plain run", { ours: plain.frameMs, peer: bare.frameMs, unit: "ms" });
  const frame = { ours: profiled.frameMs, peer: bare.frameMs, unit: "ms" };
  table.add("a frame, profiled", { ...frame, target: ratio(atMost(1.2)) });
  table.print();
  await server.close();
}

async function trace() {
  const file = path.join(scratch(), "a.json");
  const seconds = 15;
  const page = ["--root", PAGES, "--path", "/busy.html", "--duration", seconds];
  const figures = await measure(TABCAP, [...page, "--performance-trace", file]);
  const table = new Table(`A trace of ${seconds} s of a busy page`, "none");
  table.add("size", { ours: megabytes(file), unit: "MB" });
  table.add("launch and handover", { ours: figures.seconds - seconds, unit: "s" });
  table.add("own memory", { ours: figures.peakRssMb, unit: "MB", target: atMost(150) });
  table.print();
}

async function har() {
  const server = await serve({
    "/": "<h1>requests</h1>",
    "/small": "x".repeat(2000),
    "/large": Buffer.alloc(4 << 20, 0xff),
    // The worst case: JSON takes six bytes for each of these.
    "/zeros": Buffer.alloc(8 << 20),
  });
  const script = `
    const get = async (url) => void (await (await fetch(url)).arrayBuffer());
    for (let i = 0; i < 500; i++) await Promise.all([1, 2, 3, 4, 5, 6].map((n) => get("/small?" + n)));
    for (let i = 0; i < 50; i++) await get("/large");
    await get("/zeros");`;
  const file = path.join(scratch(), "a.har");
  const figures = await measure(TABCAP, ["--url", server.url, "--network-trace", file, script]);
  const summary = await measure(TABCAP, ["har", "summary", file, "--json"], { childless: true });
  const { requestCount } = JSON.parse(summary.stdout);
  assert.ok(
    requestCount >= 3052 && megabytes(file) > 330,
    `${requestCount}, ${megabytes(file)} MB`,
  );
  const table = new Table(`A HAR of ${requestCount} requests`, "none");
  table.add("size", { ours: megabytes(file), unit: "MB" });
  table.add("time", { ours: figures.seconds, unit: "s" });
  table.add("own memory", { ours: figures.peakRssMb, unit: "MB", target: atMost(150) });
  table.print();
  await server.close();
}

for (const part of [logs, trace, har]) if (wanted(part.name)) await part();
