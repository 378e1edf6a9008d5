// Every capture against every fault. A run ends with the right status and cause, keeps what can be
// kept, and leaves an older file alone where it has no whole one. `finished` checks that no process
// or temporary file stays behind.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { readBundle } from "./support/bundle.mjs";
import { noSmallDisk, smallDisk } from "./support/disk.mjs";
import { readHar } from "./support/har.mjs";
import {
  assertColour,
  assertPlays,
  audioSamples,
  peak,
  probe,
  readPng,
  runOk,
  scratch,
  start,
  videoFrames,
  viteProject,
  writeFiles,
} from "./support/index.mjs";
import { eventually, relay, startBrowser } from "./support/remote.mjs";
import { SLOW } from "./support/slow.mjs";

const [RED, GREEN] = [
  [255, 0, 0],
  [0, 255, 0],
];
const OLDER = "the file of an earlier run";
const SITE = {
  "index.html": `<!doctype html><body style="margin: 0; background: #f00"><script src="app.js"></script>`,
  "app.js": `function spin(ms) { for (let end = Date.now() + ms, i = 0; i % 1e5 || Date.now() < end; ) i++; }
    class Keepsake {}
    window.keepsake = new Keepsake();`,
  "data.json": "[1]",
};
const SLEEP = "const sleep = (ms) => new Promise((done) => setTimeout(done, ms));";
const BEGINNING = `${SLEEP}
  const audio = new AudioContext();
  const tone = new OscillatorNode(audio);
  tone.connect(audio.destination);
  tone.start();
  await (await fetch("/data.json")).text();
  await sleep(200);
  document.body.style.background = "#0f0";
  spin(200);
  await sleep(600);
  console.log("ready");
  await sleep(0);`;
const FOREVER = "for (;;) { await sleep(50); console.log('alive'); }";

const summary = async (kind, file) =>
  (await runOk([kind, "summary", file, "--json", "--top", "0"])).json;

/** Each capture's flag and file, its name in a bundle, and what a good one holds. */
const CAPTURES = {
  video: {
    flag: "--record",
    name: "video.mp4",
    async check(file, { keepsSound }) {
      await assertPlays(file);
      const frames = await videoFrames(file);
      assertColour(frames[0].pixel(4, 4), RED);
      assertColour(frames.at(-1).pixel(4, 4), GREEN);
      if (keepsSound) assert.ok(peak((await audioSamples(file)).left) > 0.2);
    },
  },
  screenshot: {
    flag: "--screenshot",
    name: "screenshot.png",
    check: async (file) => assertColour((await readPng(file)).pixel(40, 40), GREEN),
  },
  profile: {
    flag: "--cpu-profile",
    name: "profile.cpuprofile",
    async check(file) {
      const { functions } = await summary("profile", file);
      assert.ok(functions.find(({ name }) => name === "spin").totalMs > 100);
    },
  },
  trace: {
    flag: "--performance-trace",
    name: "trace.json.gz",
    async check(file) {
      const { longTasks, cutShort } = await summary("trace", file);
      assert.ok(!cutShort && longTasks.some((task) => task.durationMs >= 199));
    },
  },
  har: {
    flag: "--network-trace",
    name: "network.har",
    check(file) {
      const entry = readHar(file).entries.find(({ request }) => request.url.endsWith("/data.json"));
      assert.equal(entry.response.content.text, "[1]");
    },
  },
  heap: {
    flag: "--heap-snapshot",
    name: "heap.heapsnapshot",
    async check(file) {
      const { classes } = await summary("heap", file);
      assert.equal(classes.find(({ name }) => name === "Keepsake").count, 1);
    },
  },
};
const ALL = Object.keys(CAPTURES);
const flags = (kinds) => kinds.flatMap((kind) => [CAPTURES[kind].flag, CAPTURES[kind].name]);
const olderFiles = () => Object.fromEntries(ALL.map((kind) => [CAPTURES[kind].name, OLDER]));

function kill(command, pattern) {
  const victims = command.sandbox.processes().filter(({ command }) => pattern.test(command));
  assert.ok(victims.length > 0, `no process matches ${pattern}`);
  for (const { pid } of victims) process.kill(pid, "SIGKILL");
}

async function remoteBrowser(t) {
  const browser = await startBrowser();
  t.after(browser.close);
  const link = await relay(browser.address);
  const args = ["--browser-ws-endpoint", `ws://127.0.0.1:${link.port}${browser.path}`];
  return { args, act: link.cut };
}

const FAULTS = {
  "a throw": { ending: "throw new Error('boom')", status: 1, cause: /Error: boom/ },
  "a timeout in an endless loop": {
    ending: "for (;;);",
    args: ["--timeout", "5"],
    status: 124,
    cause: /timed out/,
  },
  "Ctrl-C": {
    act: (command) => command.signal("SIGINT", { group: true }),
    status: 130,
    cause: /interrupted/,
  },
  "a killed renderer": {
    act: (command) => kill(command, /--type=renderer/),
    cause: /renderer crashed/,
    kept: ["video", "trace", "har"],
  },
  "a killed browser": {
    act: (command) => kill(command, /^(?!.*--type=).*--remote-debugging-pipe/),
    cause: /the browser exited/,
    kept: ["video", "har"],
    keepsSound: false,
  },
  "a killed Vite": {
    site: viteProject,
    act: (command) => kill(command, /^\S*node /),
    cause: /Vite/,
  },
  "a dropped connection": {
    prepare: remoteBrowser,
    cause: /the connection to it dropped/,
    kept: ["video", "har"],
    keepsSound: false,
  },
  "a closed standard output": {
    act: (command) => command.child.stdout.destroy(),
    cause: /standard output cannot be written: broken pipe/,
  },
};

/** Runs into the fault, with the given captures written to `cwd`. */
async function suffer(t, fault, captures, cwd) {
  const row = { ending: FOREVER, status: 3, args: [], ...fault, ...(await fault.prepare?.(t)) };
  const page = ["--root", (row.site ?? scratch)(SITE), "--viewport", "320x240"];
  const args = [...page, ...captures, ...row.args, `${BEGINNING} ${row.ending}`];
  const command = start(args, { cwd, ...row.options });
  await command.waitForLine(/\[log\] ready/);
  await row.act?.(command);
  const result = await command.finished;
  assert.equal(result.status, row.status, result.summary);
  assert.match(result.stderr, row.cause);
  return result;
}

for (const [name, fault] of Object.entries(FAULTS)) {
  const { kept = ALL, keepsSound = true } = fault;

  test(`${name}: each file is whole, or the older one stays`, async (t) => {
    const cwd = scratch(olderFiles());
    const { stderr } = await suffer(t, fault, flags(ALL), cwd);
    assert.deepEqual(readdirSync(cwd).sort(), Object.keys(olderFiles()).sort());
    for (const [kind, { name, check }] of Object.entries(CAPTURES)) {
      const file = path.join(cwd, name);
      if (kept.includes(kind)) {
        await check(file, { keepsSound });
      } else {
        assert.equal(readFileSync(file, "utf8"), OLDER);
        assert.ok(stderr.includes(`${name} was not saved`), stderr);
      }
    }
  });

  test(
    `${name}: the bundle is whole`,
    /throw|killed renderer|killed browser/.test(name) ? {} : SLOW,
    async (t) => {
      const cwd = scratch();
      await suffer(t, fault, ["--evidence", "bundle"], cwd);
      const bundle = readBundle(path.join(cwd, "bundle"));
      assert.equal(bundle.manifest.outcome.ok, false);
      bundle.find({ kind: "console", text: "ready" });
      for (const kind of ["video", "trace", "har"].filter((kind) => kept.includes(kind)))
        await CAPTURES[kind].check(bundle.file(CAPTURES[kind].name), { keepsSound });
      // Where the page can give none, it is the video's last frame.
      await CAPTURES.screenshot.check(bundle.file("screenshot.png"));
    },
  );
}

const NOISE = `const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.style.margin = "100px";
  const noise = new ImageData(100, 100);
  for (;;) {
    crypto.getRandomValues(noise.data);
    canvas.getContext("2d").putImageData(noise, 0, 0);
    await new Promise(requestAnimationFrame);
  }`;

/** Resolves with the unfinished video once it holds the green part. */
function unfinishedVideo(folder) {
  return eventually(async () => {
    const name = readdirSync(folder).find((each) => /^video\.mp4\..*\.part$/.test(each));
    const file = path.join(folder, name);
    const { video } = await probe(file).catch(() => ({}));
    return Number(video?.duration) >= 1.5 && file;
  });
}

test(
  "a full disk ends the run, and costs only what did not fit",
  { skip: noSmallDisk() },
  async (t) => {
    const disk = await smallDisk(t);
    writeFiles(disk.folder, olderFiles());
    const act = () => unfinishedVideo(disk.folder).then(disk.fill);
    const fault = { ending: NOISE, act, cause: /no space left on device/, options: disk.options };
    const { stderr } = await suffer(t, fault, flags(ALL));
    assert.deepEqual(readdirSync(disk.folder).sort(), Object.keys(olderFiles()).sort());
    for (const [kind, { name, check }] of Object.entries(CAPTURES)) {
      const file = path.join(disk.folder, name);
      // The spool makes some room as it goes, and which files that is enough for varies.
      if (kind !== "video" && stderr.includes(`${name} was not saved`))
        assert.equal(readFileSync(file, "utf8"), OLDER);
      else await check(file, {});
    }
  },
);

test("a bundle that does not fit is left where it was made", { skip: noSmallDisk() }, async (t) => {
  const disk = await smallDisk(t);
  const options = { ...disk.options, checkLeftovers: false };
  const fault = { ending: "", act: disk.fill, cause: /no space left on device/, options };
  const { stderr, sandbox } = await suffer(t, fault, ["--duration", "2", "--evidence", "a.zip"]);
  assert.deepEqual(readdirSync(disk.folder), []);
  const [, folder] = stderr.match(/the bundle is left in (.*)/);
  assert.deepEqual(readdirSync(sandbox.tmp), [path.basename(folder)]);
  await CAPTURES.video.check(readBundle(folder).file("video.mp4"), { keepsSound: true });
  await sandbox.assertNoProcesses();
});

test("after SIGKILL of tabcap, the unfinished video plays and the older one stays", async () => {
  const cwd = scratch({ ...SITE, "video.mp4": OLDER });
  const args = ["--viewport", "320x240", ...flags(["video"]), BEGINNING + FOREVER];
  const command = start(args, { cwd });
  await command.waitForLine(/ready/);
  const file = await unfinishedVideo(cwd);
  command.signal("SIGKILL");
  await command.finished;
  await CAPTURES.video.check(file, {});
  assert.equal(readFileSync(path.join(cwd, "video.mp4"), "utf8"), OLDER);
});
