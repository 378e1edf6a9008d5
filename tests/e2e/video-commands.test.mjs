import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { assertColour, readPng, run, runOk, scratch } from "./support/index.mjs";

const cwd = scratch({
  "notes.mp4": "not a video",
  "empty.mp4": "",
  "list.mp4": "ffconcat version 1.0\nfile scenes.mp4\n",
  "chapters.txt": ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=4\ntitle=\u001b[2Jone\n",
});

// Red; green from 1 s, with a small mark from 2 s; blue from 3 s to 4 s. A tone from 1 s to 2 s.
const SCENES = [
  "color=red:320x180:rate=10:duration=4,format=rgb24",
  "drawbox=c=lime:t=fill:enable='gte(t,1)'",
  "drawbox=10:10:8:12:c=black:t=fill:enable='gte(t,2)'",
  "drawbox=c=blue:t=fill:enable='gte(t,3)'",
].join(",");
const TONE = "aevalsrc='0.5*between(t,1,2)*sin(2*PI*440*t)':s=48000:d=4";

const ffmpeg = (...args) => execFileSync("ffmpeg", ["-nostdin", "-v", "error", ...args], { cwd });
const lavfi = (graph) => ["-f", "lavfi", "-i", graph];
const video = (...args) => runOk(["video", ...args], { cwd });
const seconds = (items) => items.map(({ atMs }) => Math.round(atMs / 100) / 10);

before(() => {
  const both = [...lavfi(SCENES), ...lavfi(TONE)];
  ffmpeg(...both, "-i", "chapters.txt", "-pix_fmt", "yuv420p", "-g", "7", "scenes.mp4");
  ffmpeg(...both, "-pix_fmt", "yuv420p", "-deadline", "realtime", "-crf", "10", "scenes.webm");
  ffmpeg(...lavfi(`${SCENES},split[a][b];[a]palettegen[p];[b][p]paletteuse`), "scenes.gif");
  ffmpeg(...lavfi(TONE), "tone.mp4");
});

for (const file of ["scenes.mp4", "scenes.webm", "scenes.gif"]) {
  test(`info finds the length, the changes and the sound of ${file}`, async () => {
    const { json } = await video("info", file, "--json");
    assert.deepEqual(
      [json.width, json.height, json.frames, json.distinctFrames],
      [320, 180, 40, 4],
    );
    assert.ok(Math.abs(json.durationMs - 4000) < 10, `it lasts ${json.durationMs} ms`);
    assert.deepEqual(seconds(json.freezes), [0, 1, 2, 3]);
    if (file.endsWith(".gif")) return assert.equal(json.audio, null);
    assert.deepEqual(seconds(json.audio.sounds), [1]);
    assert.deepEqual(seconds(json.audio.silences), [0, 2]);
    assert.ok(Math.abs(json.audio.peak - 0.5) < 0.1);
  });

  test(`frame gives the picture that ${file} shows at a time`, async () => {
    const cases = [
      [0, [255, 0, 0]],
      [0.99, [255, 0, 0]],
      [1.05, [0, 255, 0]],
      [4, [0, 0, 255]],
    ];
    for (const [at, colour] of cases) {
      await video("frame", file, "--at", at, "-o", "frame.png");
      const picture = await readPng(path.join(cwd, "frame.png"));
      assert.deepEqual([picture.width, picture.height], [320, 180]);
      assertColour(picture.pixel(160, 90), colour, 8);
    }
  });

  test(`sheet shows each scene of ${file} once`, async () => {
    const { json } = await video("sheet", file, "-o", "sheet.png", "--json");
    assert.deepEqual(seconds(json.moments), [0, 1, 2, 3]);
    const sheet = await readPng(path.join(cwd, "sheet.png"));
    assert.deepEqual([sheet.width, sheet.height], [json.width, json.height]);
    assertColour(sheet.pixel(sheet.width / 8, 120), [255, 0, 0], 8);
    assertColour(sheet.pixel((sheet.width * 7) / 8, 120), [0, 0, 255], 8);
  });
}

test("a sheet of constant motion is spread over the video and fits a model", async () => {
  for (const size of ["640x360", "90x1700"]) {
    ffmpeg(...lavfi(`testsrc2=${size}:rate=5:duration=40`), "-preset", "ultrafast", "-y", "m.mp4");
    const { json } = await video("sheet", "m.mp4", "-o", "m.png", "--count", 20, "--json");
    assert.ok(Math.max(json.width, json.height) <= 1568);
    const times = seconds(json.moments);
    assert.deepEqual([times.length, times[0], times.at(-1)], [20, 0, 39.8]);
    assert.ok(
      times.slice(1).every((time, i) => time - times[i] < 5),
      `${times}`,
    );
  }
});

test("a flash of one frame is on the sheet", async () => {
  const flash = "color=navy:64x64:rate=60:duration=3,drawbox=c=white:t=fill:enable='eq(n,90)'";
  ffmpeg(...lavfi(flash), "flash.mp4");
  const { json } = await video("sheet", "flash.mp4", "-o", "flash.png", "--json");
  assert.deepEqual(seconds(json.moments), [0, 1.5, 1.5]);
});

test("info reads as text, and a chapter's name cannot steer the terminal", async () => {
  const { stdout } = await video("info", "scenes.mp4", "--min-gap", "1.5");
  assert.match(stdout, /^4\.000 s, 320x180, h264/);
  assert.match(stdout, /Chapters\n0\.000 s +\\x1b\[2Jone\n/i);
  assert.doesNotMatch(stdout, /Freezes/);
});

test("a recording that was cut off is read up to there, whatever its name", async () => {
  const fragments = ["-movflags", "+empty_moov", "-frag_duration", "500000"];
  ffmpeg("-i", "scenes.mp4", "-an", "-map_chapters", "-1", "-c", "copy", ...fragments, "whole.mp4");
  const bytes = readFileSync(path.join(cwd, "whole.mp4"));
  writeFileSync(path.join(cwd, "cut:off.part"), bytes.subarray(0, bytes.length * 0.7));
  const { json } = await video("info", "cut:off.part", "--json");
  assert.ok(json.frames >= 10 && json.frames < 40, `it has ${json.frames} frames`);
});

test("bad input is named, and leaves no file", async () => {
  const cases = [
    [["info", "missing.mp4"], /cannot read missing\.mp4: no such file/],
    [["info", "notes.mp4"], /notes\.mp4 is not an MP4, WebM or GIF video/],
    [["info", "empty.mp4"], /empty\.mp4 is not an MP4/],
    [["info", "list.mp4"], /list\.mp4 is not an MP4/],
    [["sheet", "tone.mp4", "-o", "bad.png"], /has no picture track/],
    [["sheet", "scenes.mp4"], /needs -o FILE\.png/],
    [["sheet", "scenes.mp4", "-o", "scenes.mp4"], /must end in \.png/],
    [
      ["frame", "scenes.mp4", "--at", "9", "-o", "bad.png"],
      /no frame at 9\.000 s: it ends at 4\.000/,
    ],
  ];
  const files = readdirSync(cwd);
  for (const [args, message] of cases) {
    const result = await run(["video", ...args], { cwd });
    assert.notEqual(result.status, 0, result.summary);
    assert.match(result.stderr, message);
  }
  assert.deepEqual(readdirSync(cwd), files);
});
