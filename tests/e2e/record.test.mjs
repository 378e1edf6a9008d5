// --record: what is in the video and its sound. Times are checked against the page's own clock, with
// room for a busy machine; how close they really are is for `make bench` to say.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import {
  assertColour,
  audioSamples,
  between,
  colourError,
  frameAt,
  frameTimes,
  mp4Boxes,
  onsets,
  PAGES,
  peak,
  pitchHz,
  probe,
  readPng,
  runOk,
  scoreVideo,
  scratch,
  serve,
  start,
  videoFrames,
} from "./support/index.mjs";
import { SLOW } from "./support/slow.mjs";

const [RED, GREEN, BLUE] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];
const page = (colour) => `<!doctype html><body style="margin: 0; background: ${colour}">`;
const SLEEP = "const sleep = (ms) => new Promise((done) => setTimeout(done, ms));";
const TONE = `function tone(hz, pan, seconds) {
  const audio = (window.audio ??= new AudioContext());
  const source = new OscillatorNode(audio, { frequency: hz });
  source.connect(new GainNode(audio, { gain: 0.4 })).connect(new StereoPannerNode(audio, { pan })).connect(audio.destination);
  source.start();
  source.stop(audio.currentTime + seconds);
}`;

function assertNear(actual, expected, tolerance, what) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} is ${actual}, not ${expected}`);
}

/** The colours that the middle of a video goes through, each with the time at which it starts. */
async function scenes(file) {
  const changes = [];
  for (const frame of await videoFrames(file)) {
    const colour = frame.pixel(16, 9);
    if (!changes.length || colourError(colour, changes.at(-1).colour) > 16)
      changes.push({ colour, at: frame.seconds });
  }
  return changes;
}

/** One second of a tone, as a WAV file. */
function wave(hz) {
  const samples = Int16Array.from(
    { length: 8000 },
    (_, i) => 12_000 * Math.sin((2 * Math.PI * hz * i) / 8000),
  );
  const header = Buffer.from(
    "RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\x80\x3e\0\0",
    "latin1",
  );
  header.writeUInt32LE(16_036, 4);
  return Buffer.concat([header, Buffer.from(samples.buffer)]);
}

test("an animated page: H.264 and AAC, fast-start, constant rate, true colours, in order", async () => {
  const args = [
    "--root",
    PAGES,
    "--path",
    // A browser that has made no sound yet is the hard case for keeping it in step.
    "/clock.html?late",
    "--record",
    "run.mp4",
    "--duration",
    "3",
    "--json",
  ];
  const { cwd, json, stderr } = await runOk(args);
  const file = path.join(cwd, "run.mp4");
  const { video, audio } = await probe(file);
  assert.deepEqual(
    [video.codec_name, video.pix_fmt, video.color_range, audio.codec_name],
    ["h264", "yuv420p", "tv", "aac"],
  );
  const boxes = await mp4Boxes(file);
  assert.ok(boxes.indexOf("moov") < boxes.indexOf("mdat"));

  const score = await scoreVideo(file);
  assert.deepEqual(
    [score.size, score.frames, score.constantRate, score.backwards],
    ["1280x720", 180, true, 0],
  );
  assert.ok(score.colourError <= 4 && score.beeps >= 1, JSON.stringify(score));
  assertNear(score.syncMs.median, 0, 150, "the sound's delay");

  const { record } = json.artifacts;
  assert.deepEqual([record.path, record.frames], ["run.mp4", 180]);
  assertNear(
    record.frames - record.repeatedFrames,
    score.distinctFps * 3,
    3,
    "the count of new frames",
  );
  assert.ok(record.receivedFrames >= record.frames - record.repeatedFrames + record.droppedFrames);
  assertNear(record.audioPeak, 0.5, 0.15, "the peak");
  assert.match(
    stderr,
    /recorded run\.mp4.* 180 frames at 60 FPS, \d+ received, \d+ repeated, \d+ dropped; sound peaking/,
  );
});

for (const [fps, quality] of [
  [10, "low"],
  [24, "high"],
  [30, "lossless"],
]) {
  test(
    `a page that changes twice, at ${fps} FPS, ${quality} quality and an odd size`,
    fps === 30 ? {} : SLOW,
    async () => {
      const cwd = scratch({ "index.html": page("#f00") });
      const script = `${SLEEP} const began = performance.now();
      for (const colour of ["#0f0", "#00f"]) {
        await sleep(500);
        document.body.style.background = colour;
        console.log((performance.now() - began) / 1000);
      }`;
      const args = [
        "--record",
        "a.mp4",
        "--record-fps",
        fps,
        "--record-quality",
        quality,
        "--no-record-audio",
      ];
      const { json } = await runOk(
        [...args, "--viewport", "375x667", "--duration", "2", "--json", script],
        { cwd },
      );
      const file = path.join(cwd, "a.mp4");
      assert.equal((await frameTimes(file)).length, 2 * fps);
      assert.equal((await probe(file)).audio, undefined);

      const [first, second, third, ...more] = await scenes(file);
      assert.deepEqual(more, []);
      [RED, GREEN, BLUE].forEach((colour, i) =>
        assertColour([first, second, third][i].colour, colour, quality === "low" ? 8 : 4),
      );
      const [greenAt, blueAt] = json.logs.map((line) => Number(line.split(" ")[1]));
      assertNear(second.at, greenAt + 0.15, 0.3, "the first change");
      assertNear(third.at - second.at, blueAt - greenAt, 0.2, "the time between the changes");
      const opening = await frameAt(file, 0);
      assert.ok(opening.width - 375 <= 1 && opening.height - 667 <= 1 && opening.width >= 375);
      assertColour(opening.pixel(opening.width - 1, opening.height - 1), RED);
    },
  );
}

test("sound lands on its picture after silence, stays left and right, and comes from every source", async () => {
  const server = await serve({
    "/": `${page("#f00")}<audio src="/tone.wav" preload="auto"></audio>`,
    "/tone.wav": wave(600),
    "/frame.html": `<script>${TONE} onmessage = () => tone(1500, 0, 1)</script>`,
  });
  const script = `${SLEEP} ${TONE} window.audio = new AudioContext();
    const frame = Object.assign(document.createElement("iframe"), { src: "${server.crossSiteUrl}/frame.html", hidden: true });
    document.body.append(frame);
    await sleep(3000);
    document.body.style.background = "#0f0";
    tone(440, -1, 1);
    tone(880, 1, 1);
    await sleep(1400);
    await document.querySelector("audio").play();
    await sleep(1400);
    frame.contentWindow.postMessage("play", "*");
    await sleep(1300);`;
  const small = ["--viewport", "320x240", "--record", "a.mp4"];
  // A second, silent recording at the same time must hear none of it.
  const other = start([...small, "--duration", "50", "console.log('ready')"]);
  await other.waitForLine(/ready/);
  const { cwd } = await runOk(["--url", server.url, ...small, script]);
  other.signal("SIGTERM");

  const file = path.join(cwd, "a.mp4");
  const { left, right, seconds } = await audioSamples(file);
  const [stereo, element, frame, ...more] = onsets(left);
  assert.deepEqual(more, []);
  assertNear(stereo, (await scenes(file))[1].at, 0.15, "the first sound");
  assertNear(seconds, Number((await probe(file)).video.duration), 0.05, "the length of the sound");
  const pitch = (samples, at) => pitchHz(between(samples, at + 0.2, at + 0.7));
  for (const [samples, at, hz] of [
    [left, stereo, 440],
    [right, stereo, 880],
    [left, element, 600],
    [right, frame, 1500],
  ]) {
    assertNear(pitch(samples, at), hz, hz * 0.08, "a pitch");
  }

  const { status, stderr } = await other.finished;
  assert.equal(status, 130);
  assert.match(stderr, /no sound \(the tab was silent\)/);
  assert.ok(peak((await audioSamples(path.join(other.cwd, "a.mp4"))).left) < 0.001);
});

test("a cross-site navigation and a full-page screenshot leave the video whole", async () => {
  const server = await serve({
    "/": page("#f00"),
    "/next.html": `${page("#00f")}<div style="height: 3000px"></div><script>${TONE} tone(700, 0, 9)</script>`,
  });
  const script = `setTimeout(() => (location.href = "${server.crossSiteUrl}/next.html"), 500)`;
  const args = [
    "--url",
    server.url,
    "--viewport",
    "400x300",
    "--device-scale-factor",
    "2",
    "--duration",
    "3",
  ];
  const { cwd } = await runOk([...args, "--record", "a.mp4", "--screenshot", "a.png", script]);
  const file = path.join(cwd, "a.mp4");
  const last = await frameAt(file, 2.98);
  assert.deepEqual([last.width, last.height, (await frameTimes(file)).length], [400, 300, 180]);
  assertColour((await frameAt(file, 0)).pixel(399, 299), RED);
  assertColour(last.pixel(399, 299), BLUE);
  assertNear(pitchHz(between((await audioSamples(file)).left, 2.4, 2.8)), 700, 50, "the pitch");
  assert.equal((await readPng(path.join(cwd, "a.png"))).height, 6000);
});

test("after the browser's audio process stalls, the sound is in step again", async () => {
  const script = `${SLEEP} ${TONE} tone(500, 0, 0.2); await sleep(500);
    const lag = () => performance.now() / 1000 - audio.currentTime;
    const before = lag();
    console.log("stall");
    while (lag() < before + 0.5) await sleep(50);
    await sleep(1500);
    document.body.style.background = "#0f0";
    tone(500, 0, 0.3);
    await sleep(600);`;
  const command = start(["--viewport", "200x100", "--record", "a.mp4", script]);
  await command.waitForLine(/stall/);
  const { pid } = command.sandbox.processes().find((each) => /AudioService/.test(each.command));
  process.kill(pid, "SIGSTOP");
  await delay(800);
  process.kill(pid, "SIGCONT");
  const { status, stderr, summary } = await command.finished;
  assert.equal(status, 0, summary);
  assert.ok(stderr.match(/too busy to record (\d+) ms of sound/)?.[1] >= 600, summary);
  const file = path.join(command.cwd, "a.mp4");
  const beep = onsets((await audioSamples(file)).left).at(-1);
  assertNear(beep, (await scenes(file)).at(-1).at, 0.2, "the beep after the stall");
});

test("a browser that cannot give sound still gives the picture", async () => {
  // This one is Chromium behind a filter that hides the command, as an older version lacks it.
  const cwd = scratch({
    "index.html": page("#f00"),
    browser: `#!/bin/bash
      exec "$(command -v chromium || command -v google-chrome)" "$@" 3< <(sed -uz s/startScreenRecording/unknown/ <&3 4>&-)`,
  });
  chmodSync(path.join(cwd, "browser"), 0o755);
  const { stderr } = await runOk(
    ["--browser-path", "browser", "--record", "a.mp4", "--duration", "0.5"],
    { cwd },
  );
  assert.match(stderr, /gives no sound, so only the picture was recorded/);
  assertColour((await frameAt(path.join(cwd, "a.mp4"), 0.4)).pixel(9, 9), RED);
});
