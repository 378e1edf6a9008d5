// Launch, load, screenshot and exit, with the page's server already up.
import assert from "node:assert/strict";
import path from "node:path";
import {
  assertColour,
  atMost,
  inTurns,
  ratio,
  readPng,
  scratch,
  serveClock,
  Table,
  withPuppeteer,
  withTabcap,
} from "./support/index.mjs";

const server = await serveClock();

async function takeScreenshot(tool) {
  const screenshot = path.join(scratch(), "page.png");
  const figures = await tool({ url: server.url, expression: "0", screenshot });
  const picture = await readPng(screenshot);
  assert.deepEqual([picture.width, picture.height], [1280, 720]);
  assertColour(picture.pixel(100, 700), [255, 0, 0]);
  return figures;
}

const contenders = {
  ours: () => takeScreenshot(withTabcap),
  peer: () => takeScreenshot(withPuppeteer),
};

// Neither should pay for reading the browser from disk.
for (const warmUp of Object.values(contenders)) await warmUp();
const { ours, peer } = await inTurns(7, contenders);

const table = new Table("Launch, load, screenshot and exit", "Puppeteer");
const both = (field) => ({ ours: ours[field], peer: peer[field] });
table.add("time", { ...both("seconds"), unit: "s", target: ratio(atMost(0.8)) });
table.add("CPU, whole machine", { ...both("cpuSeconds"), unit: "s" });
table.add("own memory", { ...both("peakRssMb"), unit: "MB" });
table.print();
await server.close();
