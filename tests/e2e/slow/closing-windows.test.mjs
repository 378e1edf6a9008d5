// Chromium crashes in about one of 25 ends of its recorder that tabcap cannot prepare for.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { audioSamples, onsets, runOk, scratch } from "../support/index.mjs";

const ROUNDS = 20;

test("a pop-up that is closed, or closes itself, keeps its last sound and the browser", async () => {
  const cwd = scratch({
    "index.html": `<button onclick="window.open('sign-in.html')">Open</button>`,
    "sign-in.html": `<title>Sign in</title><a href="beep.html">Go on</a>`,
    "beep.html": `<title>Beep</title><button onclick="beep()">Beep</button><script>
      const audio = new AudioContext();
      function beep() {
        const tone = new OscillatorNode(audio);
        tone.connect(audio.destination);
        tone.start();
        tone.stop(audio.currentTime + 0.1);
      }</script>`,
  });
  const closings = [
    [{ type: "close-window" }],
    [
      { type: "eval", expression: "void setTimeout(close, 50)" },
      { type: "wait-for", timeout: "600ms" },
    ],
  ];
  const round = (_, i) => [
    { type: "click", text: "Open" },
    { type: "select-window", title: "Sign in" },
    { type: "click", text: "Go on", pause: "400ms" },
    { type: "click", text: "Beep", pause: "400ms" },
    ...closings[i % 2],
  ];
  const flow = JSON.stringify(Array.from({ length: ROUNDS }, round).flat());
  await runOk(["--viewport=320x200", "--record=a.mp4", "-"], {
    cwd,
    input: flow,
    timeoutMs: 180_000,
  });
  const beeps = onsets((await audioSamples(path.join(cwd, "a.mp4"))).left);
  assert.ok(beeps.length >= 0.8 * ROUNDS, `${beeps.length} beeps`);
});
