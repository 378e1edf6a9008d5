// Sound and media elements on the virtual clock.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { after, before, test } from "node:test";
import { audioSamples, between, peak, pitchHz, SAMPLE_RATE, scratch } from "./support/index.mjs";
import { videoFrames } from "./support/index.mjs";
import { openSession } from "./support/session.mjs";

const PRELUDE = `
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  const event = (target, type) => new Promise((done) => target.addEventListener(type, done, { once: true }));
  const began = performance.now();
  const steps = () => Math.round((performance.now() - began) * 0.06);
  const say = (value) => console.log(JSON.stringify(value));`;

const cwd = scratch({
  "index.html": '<!doctype html><body style="margin: 0; background: #000">',
  "noise.js": `registerProcessor("level", class extends AudioWorkletProcessor {
    process(_, [[samples]]) {
      samples.forEach((_, i) => (samples[i] = 0.3 * Math.sin((currentFrame + i) * Math.PI / 12)));
      return true;
    }
  });`,
});
const ffmpeg = (...args) => execFileSync("ffmpeg", ["-v", "error", ...args], { cwd });
const lavfi = (source) => ["-f", "lavfi", "-i", source];
const TONE = lavfi("aevalsrc=0.5*sin(2*PI*500*t):d=0.5:s=44100");

let session;
before(async () => {
  session = openSession("v", { cwd, args: ["--clock", "virtual", "--viewport", "160x90"] });
  ffmpeg(...TONE, "tone.wav");
  // 15 frames, each a lighter grey.
  const ramp = lavfi("color=s=160x90:r=30:d=0.5,format=rgb24,geq=r=16*N:g=16*N:b=16*N");
  ffmpeg(...ramp, ...TONE, "-pix_fmt", "yuv420p", "ramp.mp4");
  await session.ready();
});
after(() => session.close());

async function record(script) {
  await session.runOk(["reload", "--session", "v"]);
  const { json } = await session.runOk([
    "run",
    "v",
    PRELUDE + script,
    "--record",
    "a.mp4",
    "--json",
  ]);
  const file = path.join(cwd, "a.mp4");
  const said = json.logs.map((line) => JSON.parse(line.replace(/^\[log\] /, "")));
  return { file, said, unfollowed: json.clock.unfollowed, ...(await audioSamples(file)) };
}

/** The codec smears an edge over a few milliseconds. */
function assertTone(samples, { fromMs, toMs, hz, level }) {
  const isLoud = (sample) => Math.abs(sample) > level / 2;
  const edgesMs = [samples.findIndex(isLoud), samples.findLastIndex(isLoud)].map(
    (index) => (1000 * index) / SAMPLE_RATE,
  );
  const middle = between(samples, fromMs / 1000 + 0.04, toMs / 1000 - 0.04);
  const found = `${edgesMs.join(" to ")} ms, ${pitchHz(middle)} Hz, peak ${peak(middle)}`;
  assert.ok(Math.abs(edgesMs[0] - fromMs) < 6 && Math.abs(edgesMs[1] - toMs) < 6, found);
  assert.ok(Math.abs(pitchHz(middle) / hz - 1) < 0.03, found);
  assert.ok(Math.abs(peak(middle) / level - 1) < 0.15, found);
}

test("two contexts, a panner, a worklet, an analyser and onended keep in step", async () => {
  const { left, right, said } = await record(`
    const [one, two] = [new AudioContext({ sampleRate: 44100 }), new AudioContext()];
    await two.audioWorklet.addModule("/noise.js");
    const tone = new OscillatorNode(one, { frequency: 1000 }), analyser = new AnalyserNode(one);
    tone.connect(new GainNode(one, { gain: 0.4 })).connect(analyser)
      .connect(new StereoPannerNode(one, { pan: -1 })).connect(one.destination);
    tone.start(0.1);
    tone.stop(0.305);
    const ended = event(tone, "ended").then(steps);
    await sleep(210);
    const wave = new Float32Array(256);
    analyser.getFloatTimeDomainData(wave);
    say([one.state, Math.max(...wave).toFixed(1), one.currentTime.toFixed(1), await ended]);
    await sleep(190);
    new AudioWorkletNode(two, "level", { outputChannelCount: [1] })
      .connect(new PannerNode(two, { positionX: 1 })).connect(two.destination);
    await sleep(200);
    await two.suspend();
    await sleep(100);`);
  assert.deepEqual(said, [["running", "0.4", "0.2", 19]]);
  assertTone(left, { fromMs: 100, toMs: 305, hz: 1000, level: 0.4 });
  assertTone(right, { fromMs: 500, toMs: 700, hz: 2000, level: 0.3 });
});

test("an audio element plays at its volume and rate, and through a graph", async () => {
  const { left, right, said, unfollowed } = await record(`
    const audio = Object.assign(new Audio("/tone.wav"), { volume: 0.5, playbackRate: 2 });
    const context = new AudioContext(), panner = new StereoPannerNode(context, { pan: -1 });
    context.createMediaElementSource(audio).connect(panner).connect(context.destination);
    await sleep(110);
    await audio.play();
    await event(audio, "ended");
    say([steps(), audio.currentTime, audio.paused]);
    await sleep(100);`);
  assert.deepEqual([said, unfollowed], [[[21, 0.5, true]], []]);
  assertTone(left, { fromMs: 100, toMs: 350, hz: 500, level: 0.25 });
  assert.ok(peak(right) < 0.01);
});

test("a video shows each of its frames in turn, with its sound", async () => {
  const { file, left, said } = await record(`
    await sleep(110);
    document.body.innerHTML = '<video src="/ramp.mp4" autoplay style="display: block"></video>';
    const video = document.querySelector("video"), heard = [];
    let callbacks = 0;
    video.requestVideoFrameCallback(function count() { callbacks++; video.requestVideoFrameCallback(count); });
    for (const type of ["play", "seeking", "waiting", "pause", "ended"]) video.addEventListener(type, () => heard.push(type));
    await event(video, "ended");
    say([...heard, callbacks >= 15]);
    await sleep(100);`);
  assert.deepEqual(said, [["play", "pause", "ended", true]]);
  const shown = (await videoFrames(file)).map((frame) => Math.round(frame.pixel(16, 9)[1] / 16));
  const expected = Array.from({ length: 30 }, (_, step) => step >> 1);
  assert.deepEqual(shown.slice(7, 37), expected);
  assertTone(left, { fromMs: 117, toMs: 617, hz: 500, level: 0.5 });
});
