// How soon the report of a large bundle shows, beside that of an empty run.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { atMost, inTurns, runOk, serve, Table } from "./support/index.mjs";

const rows = Array.from({ length: 7000 }, (_, id) => ({ id, name: "some row" }));
const server = await serve({ "/": "<h1>Rows</h1>", "/rows.json": JSON.stringify(rows) });

const BUSY = `for (let i = 0; i < 500; i++) {
  await (await fetch("/rows.json?" + i)).text();
  for (let line = 0; line < 100; line++) console.log("line", i, line);
}`;

const LOOK = `
  await new Promise((done) => setTimeout(done, 500));
  const paintMs = performance.getEntriesByName("first-contentful-paint")[0].startTime;
  const readyMs = performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd;
  const search = document.querySelector("#search");
  const typedMs = performance.now();
  search.value = "line 499";
  search.dispatchEvent(new Event("input"));
  console.log(JSON.stringify({ paintMs, readyMs, filterMs: performance.now() - typedMs }));`;

async function reportOf(script) {
  const options = ["--record-fps", "5", "--evidence-without", "trace", "--evidence", "out"];
  const { cwd } = await runOk(["--url", server.url, ...options, script], { timeoutMs: 300_000 });
  const url = pathToFileURL(path.join(cwd, "out/report.html"));
  return async () => {
    const { json } = await runOk(["--url", url, "--json", LOOK]);
    return JSON.parse(json.logs.at(-1).slice("[log] ".length));
  };
}

const { ours, peer } = await inTurns(3, { ours: await reportOf(BUSY), peer: await reportOf("0") });
const table = new Table("A report of 50,000 events and 100 MB of bodies", "an empty run's");
const both = (field) => ({ ours: ours[field], peer: peer[field], unit: "ms" });
table.add("first paint", both("paintMs"));
table.add("all of it read", { ...both("readyMs"), target: atMost(1000) });
table.add("first filtering", both("filterMs"));
table.print();
await server.close();
