// A long recording and many runs in a row. It fails unless memory is level and nothing goes wrong.
// MINUTES (30) and RUNS (200) set their lengths, and PARTS=recording, window, runs or stops picks one.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocketServer } from "ws";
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

// Twice a second it changes, logs, fetches 100 kB and has a socket echo 1 kB.
const DASHBOARD = `${TONE}<h1></h1><script>
  const socket = new WebSocket("ws://127.0.0.1:" + location.search.slice(1));
  let count = 0;
  setInterval(async () => {
    console.log("tick", (document.querySelector("h1").textContent = ++count));
    if (socket.readyState === WebSocket.OPEN) socket.send("a message ".repeat(100));
    await (await fetch("/rows.json?" + count)).json();
    if (count % 10 === 0) console.error("something failed");
  }, 500);
</script>`;

const server = await serveClock({
  "/tone": TONE,
  "/dashboard": DASHBOARD,
  "/rows.json": {
    headers: { "cache-control": "no-store" },
    body: JSON.stringify(Array.from({ length: 3500 }, (_, id) => ({ id, name: "some row" }))),
  },
});

/** Adds the medians of the second and of the last tenth, and returns their ratio. */
function addGrowth(table, samplesMb, what = "own memory") {
  const tenth = Math.ceil(samplesMb.length / 10);
  const [early, late] = [samplesMb.slice(tenth, 2 * tenth), samplesMb.slice(-tenth)].map(median);
  table.add(`${what}, early`, { ours: early, unit: "MB" });
  table.add(`${what}, late`, { ours: late, unit: "MB" });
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

const residentMb = (pid) =>
  readFileSync(`/proc/${pid}/status`, "utf8").match(/^VmRSS:\s*(\d+)/m)[1] / 976.5625;

/** Of the files that a process has open, nameless ones included. */
function openFilesMb(pid) {
  const files = readdirSync(`/proc/${pid}/fd`).map((fd) =>
    statSync(`/proc/${pid}/fd/${fd}`, { throwIfNoEntry: false }),
  );
  return files.reduce((sum, file) => sum + (file?.isFile() ? file.blocks * 512 : 0), 0) / 1e6;
}

async function window() {
  const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  sockets.on("connection", (socket) => socket.on("message", (data) => socket.send(`${data}`)));
  await new Promise((done) => sockets.on("listening", done));
  const url = `${server.url}/dashboard?${sockets.address().port}`;
  const args = ["--url", url, "--keep-last", "60s", "--log-file", "/dev/null"];
  const session = openSession("window", { cwd: scratch(), args, timeoutMs: 2000 * SECONDS });
  await session.ready();
  const { pid } = session.owner;
  const others = () => session.sandbox.processes().filter((each) => each.pid !== pid);
  const ofBrowser = (read) => others().reduce((sum, each) => sum + read(each.pid), 0);
  const readers = {
    "own memory": () => residentMb(pid),
    "own disk": () => openFilesMb(pid),
    "the browser's memory": () => ofBrowser(residentMb),
    "the browser's open files": () => ofBrowser(openFilesMb),
  };
  const samples = [];
  while (samples.length < 100) {
    await sleep(SECONDS * 10);
    samples.push(Object.values(readers).map((read) => read()));
  }
  const saveSeconds = [];
  for (let turn = 0; turn < 3; turn++) {
    const startedMs = performance.now();
    await session.runOk(["evidence", "save", "last.zip"]);
    saveSeconds.push((performance.now() - startedMs) / 1000);
  }
  await session.close();
  sockets.close();

  const table = new Table(`--keep-last 60s for ${SECONDS / 60} minutes`);
  const column = (index) => samples.map((sample) => sample[index]);
  const [memory, disk] = Object.keys(readers).map((what, i) => addGrowth(table, column(i), what));
  table.add("evidence save", { ours: median(saveSeconds), unit: "s" });
  table.print();
  assert.ok(memory <= MAX_GROWTH && disk <= MAX_GROWTH, "memory or disk grew");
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

for (const part of [recording, window, runs, stops]) {
  if (wanted(part.name)) await part();
}
await server.close();
