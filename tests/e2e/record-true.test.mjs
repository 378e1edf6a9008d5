// --record: the video shows what a person at the page would have seen.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { noSmallDisk, smallDisk } from "./support/disk.mjs";
import { assertColour, colourError, frameAt, probe, readPng } from "./support/index.mjs";
import { runOk, scratch, serve } from "./support/index.mjs";
import { eventually, relay, startBrowser } from "./support/remote.mjs";
import { openSession } from "./support/session.mjs";
import { SLOW } from "./support/slow.mjs";

const [WHITE, GREEN] = [
  [255, 255, 255],
  [0, 255, 0],
];
const PRELUDE = `import { keyboard, mark, mouse, page, touch } from "tabcap";
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  const look = async (name) => (await sleep(700), mark(name), await sleep(100));`;

/** The picture at each mark of a video, by its name. */
async function looks(file) {
  const { chapters } = (await runOk(["video", "info", file, "--json"])).json;
  const frames = await Promise.all(chapters.map(({ atMs }) => frameAt(file, atMs / 1000)));
  return Object.fromEntries(chapters.map(({ name }, i) => [name, frames[i]]));
}

async function lastFrame(file) {
  const { duration, nb_frames: count } = (await probe(file)).video;
  return frameAt(file, (duration * (count - 1.5)) / count);
}

/** How many pixels of a box are not of a colour. */
function countOther(picture, colour, [left, top, width, height]) {
  let count = 0;
  for (let y = top; y < top + height; y++) {
    for (let x = left; x < left + width; x++)
      count += colourError(picture.pixel(x, y), colour) > 24;
  }
  return count;
}

test("an open list, a touch, pointer lock and fullscreen show as they were", async () => {
  const list = "<option>Small<option>Medium<option>Large";
  const cwd = scratch({
    "index.html": `<!doctype html><style>
        html { background: #fff } body { margin: 0 } :root:fullscreen { background: #0f0 }
        select { float: left; width: 150px; height: 30px; margin-right: 50px; font-size: 24px }
      </style><select id="size">${list}</select><select id="secret">${list}</select>`,
  });
  const script = `${PRELUDE}
    await mouse.moveTo(20, 5); await mouse.click(); await look("open");
    await keyboard.press("Escape"); await look("closed");
    await mouse.moveTo(220, 5); await mouse.click(); await look("masked");
    await keyboard.press("Escape");
    await touch.tap(200, 150, { durationMs: 20 }); await sleep(150); mark("touch"); await look("lifted");
    await mouse.moveTo(100, 150); await mouse.click();
    await document.body.requestPointerLock(); await mouse.move(100, 0); await look("locked");
    document.exitPointerLock(); await mouse.click();
    await document.documentElement.requestFullscreen(); await look("fullscreen");
    await document.exitFullscreen(); await look("back");`;
  const args = ["--viewport", "400x300", "--touch", "--mask", "#secret", "--record", "a.mp4"];
  await runOk([...args, "--record-cursor", "--no-record-keys", script], { cwd });

  const seen = await looks(path.join(cwd, "a.mp4"));
  const belowControls = [0, 45, 400, 255];
  assert.ok(countOther(seen.open, WHITE, [0, 45, 150, 20]) > 2000, "the list is missing");
  for (const name of ["closed", "masked", "lifted", "locked"]) {
    assert.equal(countOther(seen[name], WHITE, belowControls), 0, name);
  }
  assert.ok(countOther(seen.touch, WHITE, [191, 141, 8, 8]) > 60, "the finger is no dot");
  for (const x of [0, 399]) {
    assertColour(seen.fullscreen.pixel(x, 299), GREEN);
    assertColour(seen.back.pixel(x, 299), WHITE);
  }
  assertColour(seen.fullscreen.pixel(40, 60), GREEN);
  assert.ok(countOther(seen.fullscreen, GREEN, [210, 5, 100, 20]) > 1900, "a corner is blown up");
});

test("a session records at a finer scale, and stays with its window while another is read", async () => {
  // Stripes of half a CSS pixel, which are one grey at the usual scale.
  const cwd = scratch({
    "index.html": `<!doctype html><body style="margin: 0; height: 100vh; background: #fff" onclick="window.at = [event.x, event.y]">
      <canvas width="64" height="64" style="display: block; width: 32px"></canvas><script>
        for (let x = 0; x < 64; x += 2) document.querySelector("canvas").getContext("2d").fillRect(x, 0, 1, 64);
      </script>`,
    "other.html": '<body style="background: #f00">other',
  });
  const session = openSession("fine", { cwd, args: ["--viewport", "195x301"] });
  await session.ready();
  await session.logs('open("/other.html")');
  await session.runOk(["record", "start", "a.mp4", "--record-scale", "2"]);
  await session.runOk(["eval", "--tab", "1", "new Promise((done) => setTimeout(done, 400))"]);
  const click = `${PRELUDE} await mouse.moveTo(100, 200); await mouse.click();
    console.log(at, innerWidth, innerHeight)`;
  assert.match((await session.logs(click))[0], /\[100, ?200\] 195 301$/);
  await session.runOk(["record", "stop"]);
  await session.runOk(["screenshot", "-o", "after.png"]);
  await session.close();

  const file = path.join(cwd, "a.mp4");
  assert.equal((await runOk(["video", "info", file, "--json"])).json.distinctFrames, 1);
  const picture = await frameAt(file, 0);
  assert.deepEqual([picture.width, picture.height], [390, 602]);
  assertColour(picture.pixel(20, 20), [0, 0, 0], 24);
  assertColour(picture.pixel(21, 20), WHITE, 24);
  assertColour(picture.pixel(389, 601), WHITE);
  const after = await readPng(path.join(cwd, "after.png"));
  assert.deepEqual([after.width, after.height], [195, 301]);
});

const BURST = `const paint = (colour) => {
    document.documentElement.style.background = colour;
    return new Promise(requestAnimationFrame);
  };
  const burst = async (frames) => {
    for (let i = 0; i < frames; i++) await paint("rgb(" + (255 - i) + " 0 0)");
    await paint("#0f0");
  };`;

test(
  "a slow link reaches each resting picture, and a browser of another's gets no sound unasked",
  SLOW,
  async (t) => {
    const browser = await startBrowser();
    t.after(() => browser.close());
    const { port } = await relay(browser.address, { delayMs: 100 });
    const site = await serve({ "/": "<body>" });
    const args = ["--browser-ws-endpoint", `http://127.0.0.1:${port}`, "--url", site.url];
    const script = `${PRELUDE} ${BURST} for (const n of [10, 11]) await burst(n), await look(n + "")`;
    const { cwd, stderr } = await runOk([...args, "--viewport=64x64", "--record=a.mp4", script]);
    const seen = await looks(path.join(cwd, "a.mp4"));
    for (const name of ["10", "11"]) assertColour(seen[name].pixel(9, 9), GREEN);
    assert.match(stderr, /no sound track .*sound needs --record-audio/);
  },
);

test(
  "so does an older browser, at a lower rate, and a page that is slow to paint its last",
  SLOW,
  async () => {
    // Chromium behind a filter that hides what older versions lack.
    const cwd = scratch({
      "index.html": "<body>",
      browser: `#!/bin/bash
      exec "$(command -v chromium || command -v google-chrome)" "$@" 3< <(sed -uzE 's/sendLastFrame|maxFramesInFlight/no&/g' <&3 4>&-)`,
    });
    chmodSync(path.join(cwd, "browser"), 0o755);
    const script = `${PRELUDE} ${BURST} for (const n of [60, 61]) await burst(n), await look(n + "");
    requestAnimationFrame(() => {
      for (const end = performance.now() + 800; performance.now() < end; );
      document.documentElement.style.background = "#fff";
    });`;
    const args = ["--browser-path", "browser", "--viewport", "64x64", "--no-record-audio"];
    await runOk([...args, "--record", "a.mp4", "--record-fps", 30, script], { cwd });
    const seen = await looks(path.join(cwd, "a.mp4"));
    for (const name of ["60", "61"]) assertColour(seen[name].pixel(9, 9), GREEN);
    assertColour((await lastFrame(path.join(cwd, "a.mp4"))).pixel(9, 9), WHITE);
  },
);

test("a full disk under `record start` is told at once", { skip: noSmallDisk() }, async (t) => {
  const disk = await smallDisk(t);
  const site = await serve({
    "/": "<body><script>setInterval(() => (document.body.textContent = Date.now()), 20)</script>",
  });
  const args = ["--url", site.url, "--viewport", "200x100"];
  const session = openSession("full", { cwd: scratch(), args, ...disk.options });
  const command = (...words) => session.run(words, disk.options);
  await session.ready();
  await command("record", "start", "a.mp4", "--no-record-audio");
  disk.fill();
  const FULL = /the recording has failed.*no space left/i;
  await eventually(async () => FULL.test((await command("list")).stdout));
  const next = await command("eval", "1");
  assert.equal(next.status, 0);
  assert.match(next.stderr, FULL);
  assert.notEqual((await command("record", "stop")).status, 0);
  await command("close", "full");
  assert.match((await session.owner.finished).stderr, FULL);
});
