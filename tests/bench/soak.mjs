// A long recording and many runs in a row. It fails unless memory is level and nothing goes wrong.
// MINUTES (30) and RUNS (200) set their lengths, and PARTS=recording or runs picks one.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { assertPlays, measure, median, Sandbox, scoreVideo, scratch } from "./support/index.mjs";
import { serveClock, start, TABCAP, Table, wanted } from "./support/index.mjs";

const SECONDS = 60 * Number(process.env.MINUTES || 30);
const RUNS = Number(process.env.RUNS || 200);
const MAX_GROWTH = 1.1;

const server = await serveClock();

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

for (const part of [recording, runs]) {
  if (wanted(part.name)) await part();
}
await server.close();
