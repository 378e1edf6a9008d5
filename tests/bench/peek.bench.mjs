// The Vite plugins on the React sample: how soon `screen` answers, and what they add to a load.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startVite } from "../e2e/support/dev-server.mjs";
import { openChromium } from "../e2e/support/devtools.mjs";
import { installPackage } from "../e2e/support/package.mjs";
import { atMost, inTurns, ratio, reactProject, SAMPLES, Table } from "./support/index.mjs";

const FRAME_MS = 1000 / 60;
/** Long enough for the readers, which load after the page, to be out of the next load's way. */
const REST_MS = 400;
const TIMES = `({
  loadMs: performance.getEntriesByType("navigation")[0].loadEventEnd,
  lastMs: Math.max(...performance.getEntriesByType("resource").map((entry) => entry.responseEnd)),
  heading: document.querySelector("h1")?.textContent,
})`;

const usual = readFileSync(path.join(SAMPLES, "react/vite.config.ts"), "utf8");
const plugged = `import { peek, tabcap } from "tabcap";
  ${usual.replace("plugins: [", "plugins: [tabcap(), peek(), ")}`;
const ours = await startVite(installPackage(reactProject({ "vite.config.ts": plugged })));
const plain = await startVite(reactProject());
const { page, close } = await openChromium();

async function load({ url }) {
  await page.goto("about:blank");
  await page.goto(url);
  await sleep(REST_MS);
  const { heading, ...times } = await page.evaluate(TIMES);
  assert.equal(heading, "To-dos");
  return times;
}

async function request(route, expected) {
  const began = performance.now();
  const text = await (await fetch(ours.url + route)).text();
  const ms = performance.now() - began;
  assert.match(text, expected);
  return { ms };
}

try {
  for (const server of [plain, ours, plain, ours]) await load(server);
  const loads = await inTurns(41, { plain: () => load(plain), ours: () => load(ours) });
  const { screen, module } = await inTurns(301, {
    screen: () => request("/__tabcap/screen", /button "New to-do"/),
    module: () => request("/src/store.ts", /export function addTodo/),
  });

  const table = new Table("The Vite plugins", "plain Vite");
  const both = (field) => ({ ours: loads.ours[field], peer: loads.plain[field], unit: "ms" });
  table.add("screen, against a cached module", {
    ours: screen.ms,
    peer: module.ms,
    unit: "ms",
    target: atMost(Number((2 * module.ms + FRAME_MS).toFixed(1))),
  });
  table.add("load event", { ...both("loadMs"), target: ratio(atMost(1.05)) });
  table.add("last request, readers included", both("lastMs"));
  table.print();
} finally {
  await Promise.all([close(), ours.close(), plain.close()]);
}
