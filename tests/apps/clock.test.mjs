// Three.js, GSAP, Howler and Tone.js on the virtual clock.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { audioSamples, between, onsets, peak, pitchHz, runOk } from "../e2e/support/index.mjs";
import { SAMPLES } from "../e2e/support/index.mjs";
import { colourShares, setUp } from "./support.mjs";

async function record(cwd, script, viewport) {
  const options = ["--clock", "virtual", "--viewport", viewport, "--record", "job.mp4", "--json"];
  const { json } = await runOk([script, ...options], { cwd, timeoutMs: 300_000 });
  assert.deepEqual(json.clock.unfollowed, []);
  const video = path.join(cwd, "job.mp4");
  return { json, video, ...(await audioSamples(video)) };
}

function assertNear(actual, expected, tolerance) {
  const isNear = (value, i) => Math.abs(actual[i] - value) <= tolerance;
  assert.ok(actual.length === expected.length && expected.every(isNear), `${actual}`);
}

test("the Three.js sample is walked in full, and each bell is heard from its side", async () => {
  const cwd = setUp("bells", path.join(SAMPLES, "three"));
  const { json, left, right } = await record(cwd, "play.js", "480x270");
  assert.equal(json.logs.at(-1), "[log] 12.0 m walked, 3 of 3 bells");
  const rings = onsets(left.map((sample, i) => sample + right[i]));
  assertNear([rings[1] - rings[0], rings[2] - rings[1]], [1, 1], 0.02);
  const heard = (samples, at) => between(samples, at + 0.03, at + 0.2);
  assertNear(
    rings.map((at) => pitchHz(heard(left, at))),
    [523, 659, 784],
    15,
  );
  const sides = rings.map((at) =>
    peak(heard(left, at)) > peak(heard(right, at)) ? "left" : "right",
  );
  assert.deepEqual(sides, ["left", "right", "left"]);
});

test("GSAP moves evenly, and Howler and Tone.js are heard on cue", async () => {
  const cwd = setUp("motion");
  const beep = ["-f", "lavfi", "-i", "aevalsrc=0.8*sin(2*PI*1000*t):d=0.15", "beep.wav"];
  execFileSync("ffmpeg", ["-v", "error", ...beep], { cwd });
  const script = 'import { perform } from "/main.js"; await perform();';
  const { video, left } = await record(cwd, script, "320x180");
  const shares = (await colourShares(video, [255, 0, 0])).slice(0, 60);
  assertNear(
    shares,
    shares.map((_, frame) => (frame + 1) / 60),
    0.012,
  );
  // Tone.js starts its transport a tenth of a second ahead.
  const beeps = onsets(left);
  assertNear(beeps, [0.5, 1, 1.5], 0.017);
  assertNear(
    beeps.map((at) => pitchHz(between(left, at + 0.02, at + 0.12))),
    [1000, 1000, 440],
    15,
  );
});
