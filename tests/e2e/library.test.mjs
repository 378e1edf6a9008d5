// libtabcap as it is installed, used by programs that see only its header.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { assertColour, frameAt, probe, ROOT, runOk, scratch, TABCAP } from "./support/index.mjs";

const prefix = scratch();
const lib = path.join(prefix, "lib");
const env = { ...process.env, PKG_CONFIG_PATH: path.join(lib, "pkgconfig"), MAKEFLAGS: "" };
const tool = (program, ...args) => execFileSync(program, args, { env, encoding: "utf8" }).trim();
const flags = (...args) => tool("pkg-config", ...args, "tabcap").split(/\s+/);

function compile(source, ...more) {
  const program = path.join(scratch(), "program");
  const strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-pthread"];
  tool("cc", ...strict, path.join(ROOT, source), ...flags("--cflags"), ...more, "-o", program);
  return program;
}

before(() => {
  const build = path.relative(ROOT, path.dirname(TABCAP));
  tool("make", "-C", ROOT, "install", `BUILD=${build}`, `PREFIX=${prefix}`);
});

test("the libraries export what the header declares, and nothing else", () => {
  const header = readFileSync(path.join(prefix, "include/tabcap.h"), "utf8");
  const declared = [...header.matchAll(/^(?!typedef)\w.*?\b(tabcap_\w+)\(/gm)].map((m) => m[1]);
  const exported = (...args) => tool("nm", "--defined-only", ...args).match(/(?<= [A-Z] )\S+/g);
  assert.deepEqual(exported("-D", path.join(lib, "libtabcap.so")).sort(), declared.sort());
  assert.deepEqual(exported("-g", path.join(lib, "libtabcap.a")).sort(), declared);
  const version = tool(path.join(prefix, "bin/tabcap"), "--version");
  assert.equal(version, `tabcap ${flags("--modversion")}`);
});

test("the sample runs two scripts at once, cancels one, and records both", async () => {
  const program = compile("samples/library/watch.c", ...flags("--libs"));
  const cwd = scratch({
    "index.html": `<title>Title</title><script>console.log("boot")</script>`,
    "play.js": `document.body.style.background = "#00f";
      await new Promise((done) => setTimeout(done, 1000)); console.log("played")`,
  });
  const options = { program, cwd, env: { LD_LIBRARY_PATH: lib } };
  const { stdout, stderr } = await runOk([".", "play.js", "out.mp4"], options);
  assert.equal(stderr, "");
  assert.match(stdout, /^page +\[log\] boot$/m);
  assert.match(stdout, /^watcher \[log\] 0 s: Title$/m);
  assert.match(stdout, /^player +\[log\] played$/m);
  const video = path.join(cwd, "out.mp4");
  assertColour((await frameAt(video, (await probe(video)).seconds - 0.1)).pixel(9, 9), [0, 0, 255]);
});

test("a statically linked program captures, encodes and reads", async () => {
  const libraries = flags("--static", "--libs").map((f) => f.replace("-ltabcap", "-l:libtabcap.a"));
  const program = compile("tests/e2e/fixtures/library_user.c", ...libraries);
  const cwd = scratch({ "index.html": `<body style="background: #0f0">` });
  const { stdout, stderr } = await runOk([], { program, cwd });
  const found = Object.fromEntries([...stdout.matchAll(/^(\w+) (.*)/gm)].map((m) => m.slice(1)));
  assert.equal(stderr, "");
  assert.match(found.badValue, /record-fps must be a whole number from 1 to 240/);
  assert.match(found.misplaced, /"viewport" belongs to tabcap_open/);
  assert.match(JSON.parse(found.thrown).error, /Error: no\n\s+at <script>:1:7/);
  assert.equal(JSON.parse(found.ran).artifacts.screenshot.width, 64);

  const video = path.join(cwd, "still.mp4");
  assert.equal((await probe(video)).video.nb_frames, "30");
  assertColour((await frameAt(video, 0.4)).pixel(9, 9), [0, 255, 0]);

  const command = async (...args) => (await runOk([...args, "--json"], { cwd })).json;
  const heap = "page.heapsnapshot";
  const summary = JSON.parse(found.summary);
  assert.equal(summary.classes.find(({ name }) => name === "Kept").count, 777);
  assert.equal((await command("heap", "summary", "heap.json")).nodeCount, summary.nodeCount);
  const retainers = await command("heap", "retainers", heap, "--class", "Kept", "--top", 5);
  assert.deepEqual(JSON.parse(found.retainers), retainers);
  assert.deepEqual(JSON.parse(found.diff), await command("heap", "diff", heap, heap, "--top", 5));

  const trace = await command("trace", "summary", "trace.json");
  assert.equal(found.hottest, "spin");
  assert.equal(Number(found.longestMs), trace.longTasks[0].durationMs);
  assert.equal(Number(found.blockingMs), trace.blockingMs);
});
