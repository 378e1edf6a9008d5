// The virtual clock where it has to wait or to own up, and in browsers that it did not start.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { runVitexec } from "../../../capture/npm/cli.mjs";
import { colourError, frameAt, PAGES, run, runOk, scoreVideo } from "../support/index.mjs";
import { scratch, serve, TABCAP } from "../support/index.mjs";
import { startBrowser } from "../support/remote.mjs";

const VIRTUAL = ["--clock", "virtual", "--viewport", "320x180"];
const SLEEP = "const sleep = (ms) => new Promise((done) => setTimeout(done, ms));";

const cwd = scratch();
const animation = ["-f", "lavfi", "-i", "testsrc=s=64x64:r=50:d=1", "-plays", "0", "moving.apng"];
execFileSync("ffmpeg", ["-v", "error", ...animation], { cwd });
const server = await serve({
  "/": "<!doctype html><body>",
  "/clock": readFileSync(path.join(PAGES, "clock.html")),
  "/moving.png": readFileSync(path.join(cwd, "moving.apng")),
  "/endless": () => {},
});
const onBlank = (script, ...more) =>
  runOk([SLEEP + script, "--url", server.url, ...VIRTUAL, "--json", ...more], { cwd });

async function assertEveryFrame(file) {
  const { distinctFps, pageFps, beeps, syncMs } = await scoreVideo(path.join(cwd, file));
  assert.deepEqual([distinctFps, pageFps, beeps], [60, 60, 1]);
  assert.ok(Math.abs(syncMs.median) <= 5);
}

test("on the real clock, a slow page's recording names the virtual one", async () => {
  const record = ["--viewport", "320x180", "--duration", "3", "--record", "a.mp4"];
  const slow = await runOk(["--url", `${server.url}/clock?load=60`, ...record]);
  assert.match(slow.stderr, /recorded .*; the page got only \d+ frames a second, and --clock virt/);
  const occasional = "setInterval(() => requestAnimationFrame(() => document.body.append(1)), 400)";
  const idle = await runOk([occasional, "--url", server.url, ...record]);
  assert.doesNotMatch(idle.stderr, /--clock/);
});

test("an endless request and a blocked worker are waited for once, and named", async () => {
  const { json } = await onBlank(`
    const poll = () => fetch("/endless?n=" + performance.now(), { signal: AbortSignal.timeout(100) }).catch(poll);
    poll();
    await sleep(1000);
    new Worker(URL.createObjectURL(new Blob(["setTimeout(() => { for (;;); }, 100)"])));
    await sleep(1000);`);
  assert.deepEqual(json.clock.unfollowed, [
    `the slow or endless request for ${server.url}/endless`,
    "a worker that is blocked or busy",
  ]);
});

test("an animated image is noticed", async () => {
  const script = `document.body.innerHTML = "<img src=/moving.png>"; await sleep(10000);`;
  const { json } = await onBlank(script, "--record", "image.mp4");
  assert.match(json.clock.unfollowed.join(), /such as an animated image/);
});

test("a profile and a trace say that their times are not the page's", async () => {
  const files = ["--cpu-profile", "a.cpuprofile", "--performance-trace", "a.json"];
  assert.match((await onBlank("await sleep(100)", ...files)).stderr, /are the machine's/);
  for (const words of [
    ["profile", "summary", "a.cpuprofile"],
    ["trace", "summary", "a.json"],
  ]) {
    const { json, stderr } = await runOk([...words, "--json"], { cwd });
    assert.equal(json.virtualClock, true);
    assert.match(stderr, /taken on the virtual clock/);
  }
});

test("--timeout is real time, and the video so far is kept", async () => {
  const args = ["await new Promise(() => {})", "--url", `${server.url}/clock`, ...VIRTUAL];
  await run([...args, "--timeout", "5", "--record", "cut.mp4"], { cwd, status: 124 });
  const { distinctFps, frames } = await scoreVideo(path.join(cwd, "cut.mp4"));
  assert.ok(frames > 1 && distinctFps === 60, `${frames} frames at ${distinctFps}`);
});

test("the open list of a select is in the video, unless there are masks", async () => {
  const script = `import { mouse } from "tabcap";
    document.body.innerHTML = "<select style='width: 200px; height: 30px'><option>One<option>Two<option>Three</select>";
    await mouse.moveTo(20, 20);
    await mouse.click();
    await sleep(400);`;
  const showsList = async (...more) => {
    await onBlank(script, "--record", "list.mp4", ...more);
    const { pixel } = await frameAt(path.join(cwd, "list.mp4"), 0.5);
    return colourError(pixel(150, 48), [255, 255, 255]) > 30;
  };
  assert.deepEqual([await showsList(), await showsList("--mask", "select")], [true, false]);
});

test("a remote browser gives every frame, with sound", async (t) => {
  const browser = await startBrowser();
  t.after(() => browser.close());
  const page = ["--url", `${server.url}/clock`, "--browser-ws-endpoint", browser.url, ...VIRTUAL];
  await runOk([...page, "--duration", "1.2", "--record", "remote.mp4"], { cwd });
  await assertEveryFrame("remote.mp4");
});

test("so does the Node API", async () => {
  process.env.TABCAP_BINARY = TABCAP;
  const page = { root: PAGES, path: "/clock.html", viewport: "320x180", clock: "virtual", seed: 1 };
  const script = `${SLEEP} await sleep(1200); console.log(frameCount);`;
  const lines = [];
  const recordPath = path.join(cwd, "node.mp4");
  for await (const line of runVitexec(script, { ...page, recordPath })) lines.push(line);
  assert.equal(lines[0], "[log] 72");
  await assertEveryFrame("node.mp4");
});
