// Every file that a release wrote still opens, whole. Each release's files are from one run of its
// index.html, in which a click on "Buy" takes 120 ms in price(), keeps an Order and gets a 404.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { readBundle, unzip } from "./support/bundle.mjs";
import { run, runOk, scratch, shared } from "./support/index.mjs";

const released = shared("released");
const ask = async (...words) => (await runOk([...words, "--json"])).json;

const READERS = {
  async "heap.json.gz"(file) {
    const { classes } = await ask("heap", "summary", file, "--top=0");
    assert.equal(classes.find(({ name }) => name === "Order").count, 1);
    assert.match((await runOk(["heap", "retainers", file, "--class=Order"])).stdout, /orders/);
  },
  async "network.har"(file) {
    const { requestCount, failures } = await ask("har", "summary", file);
    assert.deepEqual([requestCount, failures.map(({ status }) => status)], [2, [404]]);
  },
  async "run.cpuprofile"(file) {
    const [{ name, file: source, line, selfMs }] = (await ask("profile", "summary", file))
      .functions;
    assert.deepEqual([name, source, line], ["price", "index.html", 3]);
    assert.ok(selfMs > 80, `${selfMs} ms`);
  },
  async "trace.json.gz"(file) {
    const { inpMs, worstInteraction, cutShort } = await ask("trace", "summary", file);
    assert.deepEqual([worstInteraction.functions[0].name, cutShort], ["price", false]);
    assert.ok(inpMs > 120, `${inpMs} ms`);
  },
  async "video.mp4"(file) {
    const { width, frames, damagedPackets, chapters } = await ask("video", "info", file);
    assert.deepEqual([width, frames, damagedPackets, chapters.at(-1).name], [320, 15, 0, "buy"]);
  },
  async "bundle.zip"(file) {
    const before = readBundle(unzip(file));
    const cleaned = path.join(scratch(), "bundle");
    await runOk(["redact", file, "-o", cleaned]);
    const after = readBundle(cleaned);
    assert.deepEqual([after.names, after.rows], [before.names, before.rows]);
    await READERS["run.cpuprofile"](after.file("profile.cpuprofile"));
    for (const name of ["heap.json.gz", "network.har", "trace.json.gz", "video.mp4"])
      await READERS[name](after.file(name));
    const { json } = await run(["replay", file, "--json"], { status: 1 });
    assert.equal(json.reproducedError, "GET /missing.json gave 404");
  },
  async "state.json"(file) {
    const script = "console.log(document.cookie, localStorage.cart)";
    assert.deepEqual((await ask("--storage-state", file, script)).logs, ["[log] theme=dark 1"]);
  },
  async "steps.json"(file) {
    const { logs } = await ask("--root", path.dirname(file), file);
    assert.equal(logs.at(-1), "[step 4] eval 1");
  },
};

test("the files of every release open", { skip: released.skip }, async (t) => {
  for (const version of readdirSync(released.path).filter((name) => /^\d/.test(name))) {
    const folder = path.join(released.path, version);
    for (const name of readdirSync(folder).filter((each) => each !== "index.html"))
      await t.test(`${version}: ${name}`, () => READERS[name](path.join(folder, name)));
  }
});
