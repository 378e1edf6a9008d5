// --keep-last, "evidence save" and --evidence-without.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { leaks, readBundle, unzip } from "./support/bundle.mjs";
import { assertColour, assertPlays, audioSamples, frameAt, onsets } from "./support/index.mjs";
import { probe, run, runOk, scratch, serve, start } from "./support/index.mjs";
import { openSession } from "./support/session.mjs";
import { SLOW } from "./support/slow.mjs";

const PASSWORD = "Lamp-7731-post";
const SMALL = ["--viewport", "320x240", "--record-fps", "10"];

const site = await serve({
  "/": `<body style="background: red"><input type="password"><script src="/app.js"></script>`,
  "/app.js": `
    const sound = new AudioContext();
    fetch("/api/settings");
    fetch("/api/hung");
    async function fail() {
      document.body.style.background = "lime";
      const tone = new OscillatorNode(sound);
      tone.connect(sound.destination);
      tone.start();
      tone.stop(sound.currentTime + 0.2);
      await (await fetch("/api/orders")).text();
      console.log("signed in with", document.querySelector("input").value);
    }`,
  "/other": "<p>Another document",
  "/api/settings": "{}",
  "/api/hung": () => {},
  "/api/orders": { status: 500, body: "out of stock" },
});

const sleep = (ms) => `await new Promise((done) => setTimeout(done, ${ms}));`;
const paths = (bundle) =>
  bundle
    .json("network.har")
    .log.entries.map(({ request }) => new URL(request.url).pathname)
    .filter((name) => name !== "/favicon.ico")
    .sort();

test("a session saves its last seconds, with the document's load, and goes on", async () => {
  const cwd = scratch();
  const args = ["--url", `${site.url}/other`, "--keep-last", "2s", ...SMALL];
  const session = openSession("s", { cwd, args });
  await session.ready();
  try {
    await session.runOk(["goto", site.url]);
    await session.runOk(["fill", "--selector", "input", "--value", PASSWORD]);
    await session.logs(`import { mark } from "tabcap";
      console.error("long ago");
      mark("old");
      ${sleep(3500)}
      mark("new");
      await fail();
      ${sleep(500)}`);
    const { json } = await session.runOk(["evidence", "save", "first", "--json"]);
    assert.equal(json.artifacts.evidence.path, "first");
    const first = readBundle(path.join(cwd, "first"));

    const video = first.file("video.mp4");
    await assertPlays(video);
    const { seconds } = await probe(video);
    assert.ok(seconds >= 2 && seconds < 2.8, `${seconds} s`);
    assert.ok(Math.abs(first.manifest.durationMs - 1000 * seconds) < 150);
    const failedAt = first.find({ kind: "mark", name: "new" }).atMs / 1000;
    assertColour((await frameAt(video, failedAt - 0.3)).pixel(200, 150), [255, 0, 0], 12);
    assertColour((await frameAt(video, failedAt + 0.4)).pixel(200, 150), [0, 255, 0], 12);
    const [beepAt] = onsets((await audioSamples(video)).left);
    assert.ok(Math.abs(beepAt - failedAt) < 0.4, `the beep is at ${beepAt} s, not ${failedAt} s`);

    assert.deepEqual(paths(first), ["/", "/api/hung", "/api/orders", "/api/settings", "/app.js"]);
    assert.ok(first.find({ kind: "navigation", url: `${site.url}/` }).atMs < 0);
    assert.doesNotMatch(first.text("timeline.jsonl"), /long ago|"old"|\/other/);
    assert.match(first.text("summary.md"), /500 GET .*orders\n +out of stock[^]*no response after/);
    assert.match(first.text("dom-error.html"), /lime/);
    assert.match(first.find({ kind: "console" }).text, /^signed in with \[redacted-\d+]$/);
    for (const name of first.names) assert.deepEqual(leaks(first.text(name), [PASSWORD]), [], name);
    assert.ok(first.names.includes("sheet.png") && !first.names.includes("trace.json.gz"));

    await session.logs(`console.log("later")`);
    const without = ["--evidence-without", "video", "--evidence-without", "network.har"];
    await session.runOk(["evidence", "save", "second.zip", ...without]);
    const second = readBundle(unzip(path.join(cwd, "second.zip")));
    second.find({ kind: "console", text: "later" });
    second.find({ kind: "request", url: `${site.url}/api/hung`, unfinished: true });
    assert.doesNotMatch(second.names.join(), /video|sheet|network/);
    assert.doesNotMatch(second.text("report.html"), /User-Agent/i);

    const refused = await session.run(["run", "s", "--record", "a.mp4", "0"]);
    assert.match(refused.stderr, /in use by the session's --keep-last/);
  } finally {
    await session.close();
  }
});

test("a page that has crashed is saved all the same, without the secrets of options", async () => {
  const echo = await serve({ "/": ({ headers }) => `<p>${headers.authorization}` });
  const cwd = scratch();
  const header = ["--header", "Authorization: Bearer lampshade9"];
  const args = ["--url", echo.url, "--keep-last", "5s", ...header, ...SMALL];
  const session = openSession("s", { cwd, args });
  await session.ready();
  try {
    assert.match((await session.runOk(["snapshot"])).stdout, /"Bearer \*\*\*"/);
    await session.run(["goto", "chrome://crash", "--timeout", "2s"]);
    await session.owner.waitForLine(/crashed/);
    await session.runOk(["evidence", "save", "out"]);
  } finally {
    await session.close();
  }
  const bundle = readBundle(path.join(cwd, "out"));
  assert.match(bundle.manifest.notes.join(), /no screenshot: .*crashed.*video's last frame/);
  assert.match(bundle.text("network.har"), /"value":"Bearer \[redacted-1]"/);
  for (const name of bundle.names) assert.deepEqual(leaks(bundle.text(name), ["lampshade9"]), []);
});

test("with no script, --keep-last runs until Ctrl-C and saves then", SLOW, async () => {
  const page = `<script>let n = 0; setInterval(() => console.log("tick", ++n), 250)</script>`;
  const ticker = await serve({ "/": page });
  const command = start(["--url", ticker.url, ...SMALL, "--keep-last", "1s", "--evidence", "out"]);
  await command.waitForLine(/tick 14$/);
  command.signal("SIGINT", { group: true });
  const bundle = readBundle(path.join((await command.finished).cwd, "out"));
  bundle.find({ text: "tick 14" });
  assert.doesNotMatch(bundle.text("timeline.jsonl"), /"tick [1-4]"/);
  const { seconds } = await probe(bundle.file("video.mp4"));
  assert.ok(seconds >= 1 && seconds < 1.8, `${seconds} s`);
  assert.match(bundle.text("summary.md"), /^## The run was stopped after 1\.\d s$/m);
});

test("--evidence-without leaves files out of a bundle, but not where a flag asks for them", async () => {
  const without = ["trace", "dom", "screenshot", "video"].flatMap((name) => [
    "--evidence-without",
    name,
  ]);
  const options = ["--url", site.url, "--screenshot", "own.png", "--evidence", "out", ...without];
  const { cwd } = await runOk([...options, "await fail()"]);
  const bundle = readBundle(path.join(cwd, "out"));
  assert.equal(
    bundle.names.join(" "),
    "manifest.json network.har report.html script.js steps.json summary.md timeline.jsonl",
  );
  bundle.find({ kind: "console", text: /^signed in/ });
  assert.ok(existsSync(path.join(cwd, "own.png")));
});

test("what cannot work is refused before a browser starts", async () => {
  const cases = [
    [["--keep-last", "5s"], /--keep-last needs --evidence/],
    [["--evidence", "out", "--evidence-without", "sound", "0"], /one of trace, .*not "sound"/],
    [["--evidence", "out", "--keep-last", "5s", "--record", "a.webm"], /keeps an \.mp4/],
    [["open", "s", "--mask", "p"], /--mask belongs to .* with --keep-last/],
  ];
  for (const [args, message] of cases)
    assert.match((await run(args, { status: 2 })).stderr, message);
});
