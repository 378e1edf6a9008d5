// A long recording and many runs in a row. It fails unless memory is level and nothing goes wrong.
// MINUTES (30) and RUNS (200) set their lengths, and PARTS=recording, runs or stops picks one.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { startBrowser } from "../e2e/support/remote.mjs";
import { openSession } from "../e2e/support/session.mjs";
import { assertPlays, measure, median, Sandbox, scoreVideo, scratch } from "./support/index.mjs";
import { serveClock, start, TABCAP, Table, wanted } from "./support/index.mjs";

const SECONDS = 60 * Number(process.env.MINUTES || 30);
const RUNS = Number(process.env.RUNS || 200);
const MAX_GROWTH = 1.1;

const TONE = `<script>
  const tone = new OscillatorNode(new AudioContext());
  tone.connect(tone.context.destination);
  tone.start();
</script>`;

const server = await serveClock({ "/tone": TONE });

/** Adds the medians of the second and of the last tenth, and returns their ratio. */
function addGrowth(table, samplesMb) {
  const tenth = Math.ceil(samplesMb.length / 10);
  const [early, late] = [samplesMb.slice(tenth, 2 * tenth), samplesMb.slice(-tenth)].map(median);
  table.add("own memory, early", { ours: early, unit: "MB" });
  table.add("own memory, late", { ours: late, unit: "MB" });
  return late / early;
}

async function recording() {
  const args = ["--url", server.url, "--record", "a.mp4", "--duration", SECONDS, "--json"];
  const command = start(args, { timeoutMs: 2000 * SECONDS });
  const samplesMb = [];
  const sampler = setInterval(() => {
    const status = readFileSync(`/proc/${command.pid}/status`, "utf8");
    if (samplesMb.push(status.match(/^VmRSS:\s*(\d+)/m)[1] / 976.5625) === 99)
      clearInterval(sampler);
  }, SECONDS * 10);
  const result = await command.finished.finally(() => clearInterval(sampler));
  assert.equal(result.status, 0, result.summary);
  const { frames, droppedFrames } = result.json.artifacts.record;
  const score = await scoreVideo(path.join(result.cwd, "a.mp4"));

  const table = new Table(`Recording for ${SECONDS / 60} minutes`);
  const growth = addGrowth(table, samplesMb);
  table.add("distinct frames", { ours: score.distinctFps, unit: "FPS" });
  table.add("dropped frames", { ours: droppedFrames });
  table.add("sound late by", { ours: score.syncMs?.median, unit: "ms" });
  table.add("drift of the sound", { ours: score.driftMs, unit: "ms" });
  table.print();
  assert.deepEqual([frames, score.frames, score.backwards], [SECONDS * 60, SECONDS * 60, 0]);
  assert.ok(score.beeps > 0.95 * SECONDS, `only ${score.beeps} beeps were heard`);
  assert.ok(growth <= MAX_GROWTH, "memory grew");
}

async function runs() {
  const [sandbox, cwd] = [new Sandbox(), scratch()];
  const script = `import { keyboard } from "tabcap"; await keyboard.press("KeyW", { durationMs: 200 });`;
  const captures = ["--record", "a.mp4", "--screenshot", "a.png", "--network-trace", "a.har"];
  const results = [];
  while (results.length < RUNS) {
    const args = ["--url", server.url, ...captures, script];
    results.push(await measure(TABCAP, args, { sandbox, cwd, timeoutMs: 60_000 }));
    assert.match(results.at(-1).stderr, /^tabcap: recorded a\.mp4 .* 0 dropped; /m);
    await assertPlays(path.join(cwd, "a.mp4"));
    rmSync(path.join(cwd, "a.mp4"));
  }
  await sandbox.assertClean();

  const table = new Table(`${RUNS} runs in a row`);
  const growth = addGrowth(
    table,
    results.map(({ peakRssMb }) => peakRssMb),
  );
  table.add("slowest run", { ours: Math.max(...results.map(({ seconds }) => seconds)), unit: "s" });
  table.print();
  assert.ok(growth <= MAX_GROWTH, "memory grew");
}

/** Ends recordings while sound is flowing, in one browser that tabcap did not start. */
async function stops() {
  const browser = await startBrowser();
  const args = ["--browser-ws-endpoint", browser.url, "--url", `${server.url}/tone`];
  const session = openSession("stops", { cwd: scratch(), args: [...args, "--viewport=64x64"] });
  let heard = 0;
  try {
    await session.ready();
    for (let stop = 0; stop < RUNS; stop++) {
      const record = ["--record", "a.mp4", "--record-audio", "--json"];
      const script = "await new Promise((done) => setTimeout(done, 150))";
      const { json } = await session.runOk(["run", "stops", ...record, script]);
      heard += json.artifacts.record.audioPeak > 0.5;
    }
    await session.close();
  } finally {
    await browser.close();
  }
  const table = new Table(`${RUNS} recordings with sound in one browser, which survived`);
  table.add("with the tone in them", { ours: heard });
  table.print();
  assert.equal(heard, RUNS);
}

for (const part of [recording, runs, stops]) {
  if (wanted(part.name)) await part();
}
await server.close();
