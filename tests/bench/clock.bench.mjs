// --clock virtual at 1280x720 and 60 FPS.
//
// PARTS=speed,scene,heavy,still picks parts, RUNS=N sets how many runs a median is taken of, and
// LONG=1 makes the heavy page's video five minutes long, which takes about half an hour.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { atLeast, atMost, browserPath, inTurns, measure, PAGES } from "./support/index.mjs";
import { peerNode, puppeteerCapture, ratio, ROOT, scoreVideo, scratch } from "./support/index.mjs";
import { serveClock, TABCAP, Table, threePackage, wanted, within } from "./support/index.mjs";

const STEP_MS = 1000 / 60;
const THREE = "/node_modules/three/build";

const library = path.join(threePackage(), THREE);
const server = await serveClock({
  "/scene": readFileSync(path.join(PAGES, "scene.html")),
  "/still": "<!doctype html><h1>Nothing moves</h1>",
  ...Object.fromEntries(
    readdirSync(library).map((name) => [
      `${THREE}/${name}`,
      readFileSync(path.join(library, name)),
    ]),
  ),
});
const video = path.join(scratch(), "clock.mp4");
const RECORDED = ["--clock", "virtual", "--record", video];

async function tabcap(route, ...args) {
  const place = ["--browser-path", browserPath(), "--url", server.url + route];
  const figures = await measure(TABCAP, [...place, ...args, "--json"], { timeoutMs: 7_200_000 });
  return { ...figures, json: JSON.parse(figures.stdout) };
}

async function speed(table) {
  const { skip, ...peer } = puppeteerCapture();
  if (skip) return table.skip("5 s of the clock page", skip);
  const job = JSON.stringify({ ...peer, url: server.url, seconds: 5, record: video });
  const script = path.join(ROOT, "tests/bench/support/puppeteer-capture-job.mjs");
  const { ours, theirs } = await inTurns(3, {
    ours: () => tabcap("/", ...RECORDED, "--duration", "5"),
    theirs: () => measure(peerNode(), [script, job]),
  });
  const both = (name) => ({ ours: ours[name], peer: theirs[name], unit: "s" });
  table.add("5 s of the clock page", { ...both("seconds"), target: ratio(atMost(0.7)) });
  table.add("  CPU", both("cpuSeconds"));
}

async function scene(table) {
  const walk = `import { keyboard } from "tabcap";
    const clock = (globalThis[Symbol.for("tabcap.realTime")] ?? globalThis).performance;
    while (frameCount < 10) await new Promise(requestAnimationFrame);
    const [beganMs, before] = [clock.now(), frameCount];
    await keyboard.press("KeyW", { durationMs: 3000 });
    console.log(JSON.stringify({ walked, fps: (1000 * (frameCount - before)) / (clock.now() - beganMs) }));`;
  const play = async (...args) =>
    JSON.parse((await tabcap("/scene", walk, ...args)).json.logs.at(-1).replace("[log] ", ""));
  const { ours, plain } = await inTurns(3, { ours: () => play(...RECORDED), plain: () => play() });
  const oneStep = (4 * STEP_MS) / 1000;
  table.add("the scene: units walked in 3 s", {
    ours: ours.walked,
    peer: plain.walked,
    target: within(+(12 - oneStep).toFixed(2), +(12 + oneStep).toFixed(2)),
  });
  table.add("  frames a real second", {
    ours: ours.fps,
    peer: plain.fps,
    target: ratio(atLeast(0.75)),
  });
}

async function heavy(table) {
  const seconds = process.env.LONG ? 300 : 5;
  const { peakRssMb } = await tabcap("/?load=30", ...RECORDED, "--duration", seconds);
  const { frames, distinctFps, pageFps, backwards, beeps, syncMs } = await scoreVideo(video);
  const exactly = (ours, value) => ({ ours, target: within(value, value) });
  table.add(`${seconds} s of ?load=30: frames`, exactly(frames, 60 * seconds));
  table.add("  distinct frames a second", exactly(distinctFps, 60));
  table.add("  the page's frames a second", exactly(pageFps, 60));
  table.add("  frames out of order", exactly(backwards, 0));
  table.add("  beeps", { ours: beeps, target: atLeast(seconds - 1) });
  const worstMs = Math.max(-syncMs.min, syncMs.max);
  table.add("  furthest from its flash", { ours: worstMs, unit: "ms", target: atMost(16) });
  table.add("  memory", { ours: peakRssMb, unit: "MB" });
}

async function still(table) {
  const { json } = await tabcap("/still", ...RECORDED, "--duration", "30");
  const stepMs = json.clock.realMs / json.clock.frames;
  table.add("a step that changes nothing", { ours: stepMs, unit: "ms", target: atMost(4) });
}

const table = new Table("The virtual clock, beside puppeteer-capture or the real clock unrecorded");
for (const part of [speed, scene, heavy, still]) if (wanted(part.name)) await part(table);
table.print();
await server.close();
