// Recording tests/pages/clock.html at 1280x720 and 60 FPS, beside Puppeteer's page.record.
//
// PARTS=quality,load,large,still,memory picks parts, RUNS=N sets how many runs a median is taken of, and LONG=1
// adds the five-minute recordings to the memory part. One run of one part takes under a minute.
import assert from "node:assert/strict";
import path from "node:path";
import {
  atLeast,
  atMost,
  frameAt,
  inTurns,
  median,
  ratio,
  readPng,
  scoreVideo,
  scratch,
  serveClock,
  Table,
  wanted,
  within,
  withPuppeteer,
  withTabcap,
} from "./support/index.mjs";

// Where the page's 16 px text stands still while the frame number before it has three digits.
const TEXT = { left: 120, right: 400, top: 88, bottom: 108 };

// A form in which a clock ticks once a second.
const STILL = `<!doctype html><h1>Orders</h1><time></time>${"<p>A line that never changes.".repeat(20)}
  <script>
    window.frameCount = 0;
    setInterval(() => (document.querySelector("time").textContent = ++frameCount), 1000);
  </script>`;

const server = await serveClock({ "/still": STILL });

/** Waits in the page, and yields the frame rate that the page had meanwhile. */
const watchFor = (seconds) => `(async () => {
  const [frames, began] = [frameCount, performance.now()];
  await new Promise((resolve) => setTimeout(resolve, ${seconds * 1000}));
  return ((frameCount - frames) * 1000) / (performance.now() - began);
})()`;

async function record(tool, seconds, query = "", size) {
  const file = path.join(scratch(), "run.mp4");
  const url = `${server.url}/${query}`;
  const job = { url, expression: watchFor(seconds), record: file, size };
  const { result, ...figures } = await tool(job);
  return { ...figures, file, pageFps: result };
}

async function recordAndScore(tool, seconds, size = [1280, 720]) {
  const figures = await record(tool, seconds, "", size);
  const score = await scoreVideo(figures.file);
  assert.equal(score.size, size.join("x"));
  return {
    ...score,
    ...figures,
    megabytes: score.bytes / 1e6,
    lateMs: score.syncMs?.median ?? NaN,
  };
}

/** How close the small text of a video is to a screenshot's: the PSNR of its brightness, in dB. */
async function textSharpnessDb(file, reference) {
  const luma = ([r, g, b]) => 0.2126 * r + 0.7152 * g + 0.0722 * b;
  const psnr = (frame) => {
    let sum = 0;
    let count = 0;
    for (let y = TEXT.top; y < TEXT.bottom; y++) {
      for (let x = TEXT.left; x < TEXT.right; x++, count++) {
        sum += (luma(frame.pixel(x, y)) - luma(reference.pixel(x, y))) ** 2;
      }
    }
    return 10 * Math.log10(255 ** 2 / (sum / count));
  };
  const frames = await Promise.all([3.3, 4.5, 5.7].map((seconds) => frameAt(file, seconds)));
  return median(frames.map(psnr));
}

async function referencePicture() {
  const screenshot = path.join(scratch(), "reference.png");
  const expression = "new Promise((done) => setInterval(() => frameCount >= 100 && done(0), 50))";
  await withPuppeteer({ url: server.url, expression, screenshot });
  return readPng(screenshot);
}

/** Runs `take` with each tool, and prints rows of `[figure, field, unit, target]`. */
async function compare(title, runs, take, rows) {
  const { ours, peer } = await inTurns(runs, {
    ours: () => take(withTabcap),
    peer: () => take(withPuppeteer),
  });
  const table = new Table(title, "Puppeteer");
  for (const [figure, field, unit, target] of rows) {
    table.add(figure, { ours: ours[field], peer: peer[field], unit, target });
  }
  table.print();
  return ours;
}

const FRAMES = ["distinct frames", "distinctFps", "FPS", atLeast(59)];
const ORDER = ["frames out of order", "backwards", "", atMost(0)];
const SYNC = ["sound late by", "lateMs", "ms", within(-15, 45)];
const MEMORY = ["own memory", "peakRssMb", "MB", atMost(250)];
const FINISH = ["script's end to exit", "finishSeconds", "s"];
const CPU = ["CPU, whole machine", "cpuSeconds", "s"];

async function quality() {
  const reference = await referencePicture();
  const take = async (tool) => {
    const figures = await recordAndScore(tool, 10);
    return { ...figures, textDb: await textSharpnessDb(figures.file, reference) };
  };
  await compare("Recording for 10 s", 3, take, [
    FRAMES,
    ORDER,
    ["colour error", "colourError", "", atMost(4)],
    SYNC,
    ["file size", "megabytes", "MB", ratio(atMost(0.5))],
    ["small text, PSNR", "textDb", "dB", atLeast(35)],
    [...FINISH, atMost(1)],
    MEMORY,
    [...CPU, ratio(atMost(1))],
  ]);
}

async function load() {
  await compare("Recording a busy page for 10 s", 3, (tool) => record(tool, 10, "?load=8"), [
    ["the page's frame rate", "pageFps", "FPS", ratio(atLeast(0.95))],
    FINISH,
    MEMORY,
    CPU,
  ]);
}

async function large() {
  const take = (tool) => recordAndScore(tool, 10, [1920, 1080]);
  await compare("Recording 1920x1080 for 10 s", 3, take, [
    FRAMES.slice(0, 3),
    ORDER,
    SYNC,
    ["file size", "megabytes", "MB"],
    FINISH,
    MEMORY,
    CPU,
  ]);
}

async function still() {
  const take = async (tool) => {
    const { cpuSeconds } = await tool({ url: `${server.url}/still`, expression: watchFor(10) });
    const figures = await record(tool, 10, "still");
    return { ...figures, addedSeconds: figures.cpuSeconds - cpuSeconds };
  };
  await compare("Recording a mostly still page for 10 s", 3, take, [
    CPU,
    ["of which recording adds", "addedSeconds", "s"],
    FINISH,
  ]);
}

async function memory() {
  const table = new Table("Memory against length");
  const short = await record(withTabcap, 30);
  table.add("own memory, 30 s", { ours: short.peakRssMb, unit: "MB", target: atMost(250) });
  if (process.env.LONG) {
    const long = await compare("Recording for 5 minutes", 1, (tool) => recordAndScore(tool, 300), [
      FRAMES,
      ORDER,
      SYNC,
      // A flash is placed only to the nearest frame.
      ["drift of the sound", "driftMs", "ms", within(-17, 17)],
      FINISH,
      MEMORY,
    ]);
    const growth = long.peakRssMb / short.peakRssMb;
    table.add("own memory, 5 minutes / 30 s", { ours: growth, target: atMost(1.1) });
  } else {
    table.skip("memory and drift over 5 minutes", "set LONG=1");
  }
  table.print();
}

for (const part of [quality, load, large, still, memory]) {
  if (wanted(part.name)) await part();
}
await server.close();
