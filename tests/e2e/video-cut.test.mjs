import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { assertColour, assertPlays, audioSamples, between, frameAt } from "./support/index.mjs";
import { onsets, pitchHz, probe, readPng, run, runOk, scratch } from "./support/index.mjs";

const chapter = (name, from, to) =>
  `[CHAPTER]\nTIMEBASE=1/1000\nSTART=${from}\nEND=${to}\ntitle=${name}\n`;
const cwd = scratch({
  "chapters.txt": `;FFMETADATA1\n${chapter("red", 0, 4000)}${chapter("green", 4000, 6000)}${chapter("waiting", 6000, 9000)}${chapter("blue", 9000, 12000)}`,
});
const [RED, GREEN, BLUE] = [
  [200, 0, 0],
  [0, 200, 0],
  [0, 0, 200],
];

// Red; green from 4 s, with a caret that blinks; blue from 9 s to 12 s.
// A beep goes with the green, and a tone lasts through all the blue.
const SCENES = [
  "color=0xC80000:320x180:rate=20:duration=12,format=rgb24",
  "drawbox=c=0x00C800:t=fill:enable='gte(t,4)'",
  "drawbox=20:20:1:16:c=black:t=fill:enable='gte(t,4)*lt(mod(t,1),0.5)'",
  "drawbox=c=0x0000C8:t=fill:enable='gte(t,9)'",
  "scale=out_color_matrix=bt709,format=yuv420p",
].join(",");
const TONE = "aevalsrc='0.5*(between(t,4,4.2)+gte(t,9))*sin(2*PI*440*t)':s=44100:d=12";

const at = (name) => path.join(cwd, name);
const ffmpeg = (...args) => execFileSync("ffmpeg", ["-nostdin", "-v", "error", ...args], { cwd });
const lavfi = (graph) => ["-f", "lavfi", "-i", graph];
const video = async (...args) => (await runOk(["video", ...args, "--json"], { cwd })).json;
const near = (actual, expected, within) =>
  assert.ok(Math.abs(actual - expected) <= within, `${actual} is not near ${expected}`);
const chaptersOf = ({ chapters }) =>
  chapters.map(({ name, atMs }) => `${name} ${Math.round(atMs / 100) / 10}`);

async function assertScenes(file, scenes) {
  for (const [seconds, colour] of scenes) {
    await video("frame", file, "--at", seconds, "-o", "frame.png");
    assertColour((await readPng(at("frame.png"))).pixel(160, 90), colour, 6);
  }
}

before(() => {
  const inputs = [...lavfi(SCENES), ...lavfi(TONE), "-i", "chapters.txt"];
  ffmpeg(...inputs, "-colorspace", "bt709", "-g", "30", "scenes.mp4");
  const busy = lavfi("testsrc2=320x180:rate=30:duration=3,noise=alls=30:allf=t");
  ffmpeg(...busy, ...lavfi("anoisesrc=d=3"), "-preset", "ultrafast", "busy.mp4");
});

for (const file of ["short.mp4", "short.webm", "short.gif"]) {
  test(`cut shortens the waits into ${file}, with sound and chapters in step`, async () => {
    const cut = await video("cut", "scenes.mp4", "-o", file, "--max-freeze", "1s");
    assert.deepEqual([cut.shortenedFreezes, cut.fps, cut.qualityLowered], [2, 20, false]);
    assert.equal(cut.sizeBytes, statSync(at(file)).size);
    await assertPlays(at(file));
    const info = await video("info", file);
    // A second of red, the beep, a second of green, and all of the blue, since that has a sound.
    near(info.durationMs, 5200, 60);
    await assertScenes(file, [
      [0.9, RED],
      [1.05, GREEN],
      [2.1, GREEN],
      [2.3, BLUE],
    ]);
    if (file.endsWith(".gif")) return;
    assert.deepEqual(chaptersOf(info), ["red 0", "green 1", "waiting 1.7", "blue 2.2"]);
    const { left } = await audioSamples(at(file));
    const [beep, tone] = onsets(left);
    near(beep, 1, 0.025);
    near(tone, 2.2, 0.04);
    near(pitchHz(between(left, 3, 5)), 440, 2);
  });
}

test("cut trims to the frame, and the chapter that is under way begins it", async () => {
  await video("cut", "scenes.mp4", "-o", "part.mp4", "--from", "3.5", "--to", "4500ms");
  const info = await video("info", "part.mp4");
  assert.deepEqual([info.frames, ...chaptersOf(info)], [20, "red 0", "green 0.5"]);
  await assertScenes("part.mp4", [
    [0.45, RED],
    [0.5, GREEN],
  ]);
  near(onsets((await audioSamples(at("part.mp4"))).left)[0], 0.5, 0.003);

  const whole = await video("cut", "part.mp4", "-o", "again.gif", "--from", "0", "--to", "1h");
  assert.equal(whole.durationMs, 1000);
  await video("cut", "again.gif", "-o", "again.mp4", "--from", "0.6");
  await assertScenes("again.mp4", [[0, GREEN]]);
});

test("cut meets a size in every format, and gives up no more than it must", async () => {
  for (const [file, bytes] of [
    ["fit.mp4", 300_000],
    ["fit.mp4", 60_000],
    ["fit.webm", 100_000],
    ["fit.gif", 500_000],
  ]) {
    const cut = await video("cut", "busy.mp4", "-o", file, "--max-size", bytes);
    const { size } = statSync(at(file));
    assert.ok(cut.qualityLowered && size <= bytes && size > bytes / 4, `${file} has ${size} bytes`);
    near(+(await probe(at(file))).format.duration, 3, 0.11);
  }
});

test("a cut that cannot be made says why, and leaves the files as they were", async () => {
  const original = readFileSync(at("busy.mp4"));
  const files = readdirSync(cwd);
  for (const [args, message] of [
    [["-o", "no.mp4", "--max-size", "2kB"], /3\.0 s of busy\.mp4 do not fit in 2(\.0+)? kB/],
    [["-o", "no.mp4", "--max-size", "0"], /more than 0/],
    [["-o", "no.mp4", "--from", "9"], /nothing from 9\.000 s on: it ends at 3\.000 s/],
    [["-o", "no.mp4", "--from", "2", "--to", "1"], /must end after it begins/],
    [["-o", "no.avi"], /must end in \.mp4, \.webm or \.gif/],
    [["-o", "./busy.mp4"], /it is the video that is being cut/],
    [[], /needs -o FILE/],
  ]) {
    const { status, stderr } = await run(["video", "cut", "busy.mp4", ...args], { cwd });
    assert.notEqual(status, 0);
    assert.match(stderr, message);
  }
  assert.deepEqual([readdirSync(cwd), readFileSync(at("busy.mp4"))], [files, original]);
});

test("the commands show a turned video as a player does", async () => {
  const corners = "color=red:96x64:d=0.2,drawbox=0:0:48:32:lime:fill,drawbox=48:0:48:32:blue:fill";
  ffmpeg(...lavfi(corners), "-pix_fmt", "yuv420p", "flat.mp4");
  for (const degrees of [90, 180, 270]) {
    // The track's matrix, set by hand: FFmpeg's option for it differs between versions.
    const bytes = readFileSync(at("flat.mp4"));
    const [cos, sin] = [Math.cos, Math.sin].map((f) => Math.round(f((degrees * Math.PI) / 180)));
    for (const [index, value] of Object.entries({ 0: cos, 1: sin, 3: -sin, 4: cos })) {
      bytes.writeInt32BE(value * 65536, bytes.indexOf("tkhd") + 44 + 4 * index);
    }
    const file = path.join(scratch({ "turned.mp4": bytes }), "turned.mp4");
    await video("frame", file, "-o", "turned.png");
    await video("cut", file, "-o", "upright.mp4");
    ffmpeg("-y", "-i", file, "-frames:v", "1", "expected.png");
    const expected = await readPng(at("expected.png"));
    assert.equal(expected.width, degrees === 180 ? 96 : 64);
    assert.equal((await video("info", file)).width, expected.width);
    for (const found of [await readPng(at("turned.png")), await frameAt(at("upright.mp4"), 0)]) {
      for (const x of [8, expected.width - 8]) {
        for (const y of [8, expected.height - 8]) {
          assertColour(found.pixel(x, y), expected.pixel(x, y), 8);
        }
      }
    }
  }
});
