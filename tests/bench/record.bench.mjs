// Recording at 1280x720 and 60 FPS, beside Puppeteer's page.record.
//
// PARTS=pages,clock,rate,load,large,still,memory picks parts, PAGES=table,editor,clock,game those of
// the first, RUNS=N sets how many runs a median is taken of, and LONG=1 adds the five-minute
// recordings to the memory part.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import {
  atLeast,
  atMost,
  frameAt,
  frameTimes,
  inTurns,
  median,
  PAGES,
  ratio,
  readPng,
  ROOT,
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

const routesOf = (folder, prefix) =>
  readdirSync(folder)
    .filter((name) => /\.(html|js)$/.test(name))
    .map((name) => [`${prefix}/${name}`, readFileSync(path.join(folder, name))]);

const server = await serveClock({
  "/still": STILL,
  ...Object.fromEntries(routesOf(PAGES, "")),
  ...Object.fromEntries(routesOf(path.join(ROOT, "samples/game"), "/game")),
});

/** Lets an animated page run while `work` is done, and then brings it to rest for a second. */
const thenRest = (work) => `(async () => {
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  ${work};
  window.requestAnimationFrame = () => 0;
  await sleep(1000);
})()`;

const PLAY = `const send = (type, more) => dispatchEvent(Object.assign(new Event(type), more));
  send("keydown", { code: "Space" });
  for (let turn = 0; turn < 9; turn++) {
    const code = turn % 2 ? "KeyA" : "KeyD";
    send("keydown", { code });
    send("pointermove", { clientX: 200 + turn * 100, clientY: 200, buttons: 1 });
    await sleep(1000);
    send("keyup", { code });
  }`;

// Each ends at rest. The size is the most that ours may have of the peer's.
const KINDS = {
  table: { route: "table.html", expression: "tour()", size: 1.25 },
  editor: { route: "editor.html", expression: "tour()", size: 1.25 },
  clock: { route: "clock.html", expression: thenRest("await sleep(9000)"), size: 0.75 },
  game: { route: "game/index.html", expression: thenRest(PLAY), size: 1 },
};

/** Waits in the page, and yields the frame rate that the page had meanwhile. */
const watchFor = (seconds) => `(async () => {
  const [frames, began] = [frameCount, performance.now()];
  await new Promise((resolve) => setTimeout(resolve, ${seconds * 1000}));
  return ((frameCount - frames) * 1000) / (performance.now() - began);
})()`;

async function record(tool, seconds, query = "", size, fps) {
  const file = path.join(scratch(), "run.mp4");
  const url = `${server.url}/${query}`;
  const job = { url, expression: watchFor(seconds), record: file, size, fps };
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

const brightness = ([r, g, b]) => [0.2126 * r + 0.7152 * g + 0.0722 * b];
const colours = (pixel) => pixel.slice(0, 3);

/** How close a picture, or a part of it, is to a screenshot: the PSNR of its channels, in dB. */
function sharpnessDb(frame, reference, part, channels = brightness) {
  const { left = 0, top = 0, right = frame.width, bottom = frame.height } = part ?? {};
  let [sum, count] = [0, 0];
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const wanted = channels(reference.pixel(x, y));
      for (const [i, value] of channels(frame.pixel(x, y)).entries())
        sum += (value - wanted[i]) ** 2;
      count += wanted.length;
    }
  }
  return 10 * Math.log10((255 ** 2 * count) / sum);
}

async function textSharpnessDb(file, reference) {
  const frames = await Promise.all([3.3, 4.5, 5.7].map((seconds) => frameAt(file, seconds)));
  return median(frames.map((frame) => sharpnessDb(frame, reference, TEXT)));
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

async function pages() {
  for (const name of process.env.PAGES?.split(",") ?? Object.keys(KINDS)) {
    const { route, expression, size } = KINDS[name];
    const take = async (tool) => {
      const [record, view] = ["run.mp4", "view.png"].map((file) => path.join(scratch(), file));
      const figures = await tool({ url: `${server.url}/${route}`, expression, record, view });
      const last = await frameAt(record, (await frameTimes(record)).at(-1) - 0.001);
      const shot = await readPng(view);
      const [restDb, colourDb] = [brightness, colours].map((of) =>
        sharpnessDb(last, shot, null, of),
      );
      return { ...figures, restDb, colourDb, megabytes: statSync(record).size / 1e6 };
    };
    await compare(`Recording the ${name} page`, 3, take, [
      ["at rest, PSNR of brightness", "restDb", "dB", ratio(atLeast(1))],
      ["at rest, PSNR of colours", "colourDb", "dB"],
      ["file size", "megabytes", "MB", ratio(atMost(size))],
      [...CPU, ratio(atMost(0.95))],
      FINISH,
    ]);
  }
}

async function rate() {
  const take = (fps) => async () => {
    const figures = await record(withTabcap, 10, "", undefined, fps);
    return { ...figures, distinctFps: (await scoreVideo(figures.file)).distinctFps };
  };
  const { ours, peer } = await inTurns(3, { ours: take(30), peer: take(60) });
  const table = new Table("Recording the clock page for 10 s at 30 FPS", "at 60");
  const both = (field) => ({ ours: ours[field], peer: peer[field] });
  table.add("distinct frames", { ...both("distinctFps"), unit: "FPS", target: atLeast(29.5) });
  table.add(CPU[0], { ...both("cpuSeconds"), unit: "s", target: ratio(atMost(0.75)) });
  table.print();
}

async function clock() {
  const reference = await referencePicture();
  const take = async (tool) => {
    const figures = await recordAndScore(tool, 10);
    return { ...figures, textDb: await textSharpnessDb(figures.file, reference) };
  };
  await compare("Recording the clock page for 10 s", 3, take, [
    FRAMES,
    ORDER,
    ["colour error", "colourError", "", atMost(4)],
    SYNC,
    ["file size", "megabytes", "MB", ratio(atMost(0.75))],
    ["small text beside motion, PSNR", "textDb", "dB", ratio(atLeast(1))],
    [...FINISH, atMost(1)],
    MEMORY,
    [...CPU, ratio(atMost(0.95))],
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

for (const part of [pages, clock, rate, load, large, still, memory]) {
  if (wanted(part.name)) await part();
}
await server.close();
