// The limits that the manual states for a page, each tried at the limit and just past it. Those of
// files that are read are in ../limits.test.mjs.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { after, describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { bytesOf, readHar } from "../support/har.mjs";
import { readPng, run, runOk, scratch, serve } from "../support/index.mjs";
import { openSession } from "../support/session.mjs";

const MIB = 2 ** 20;
const padded = (text, size) => text.padEnd(size, " ");

test("a HAR has a body of 8 MiB and none that is larger, however it travels", async (t) => {
  const sizeOf = ({ url }) => Number(url.split("?")[1]);
  const text = (request) => "x".repeat(sizeOf(request));
  const typed = (type, more) => ({ "content-type": type, ...more });
  const ways = {
    "/sized": (request) => ({
      headers: typed("text/plain", { "content-length": sizeOf(request) }),
      body: text(request),
    }),
    "/chunked": (request) => ({ headers: typed("text/plain"), body: text(request) }),
    "/gzipped": (request) => ({
      headers: typed("text/plain", { "content-encoding": "gzip" }),
      body: gzipSync(text(request)),
    }),
    "/binary": (request) => ({
      headers: typed("application/octet-stream"),
      body: Buffer.alloc(sizeOf(request), 0xfe),
    }),
  };
  const server = await serve({ "/": "", "/text": "taken", "/blob": "taken", ...ways });
  t.after(() => server.close());
  const script = `for (const size of [${8 * MIB}, ${8 * MIB + 1}, 30e6]) {
    for (const way of ${JSON.stringify(Object.keys(ways))})
      await (await fetch(way + "?" + size)).arrayBuffer();
    await fetch("/text?" + size, { method: "POST", body: "x".repeat(size) });
    await fetch("/blob?" + size, { method: "POST", body: new Blob([new Uint8Array(size).fill(254)]) });
  }`;
  const { cwd } = await runOk(["--url", server.url, "--network-trace", "a.har", script]);
  const { entries } = readHar(path.join(cwd, "a.har"));
  const sized = entries.filter(({ request }) => request.url.includes("?"));
  assert.equal(sized.length, 18);
  for (const { request, response } of sized) {
    const body = request.method === "POST" ? request.postData : response.content;
    if (sizeOf(request) === 8 * MIB) assert.equal(bytesOf(body).length, 8 * MIB, request.url);
    else assert.match(`${body.text ?? ""}${body.comment}`, /^not saved.* 8 MiB/, request.url);
  }
});

test("a script, a flow and an init script may have 16 MiB, and a storage state 64", async () => {
  const files = (more) => ({
    "a.js": padded("console.log(self.early, localStorage.kept)", 16 * MIB + more),
    "flow.json": padded('[{"type": "run", "script": "console.log(1 + 1)"}]', 16 * MIB + more),
    "init.js": padded("self.early = 'early'", 16 * MIB + more),
    "state.json": padded(
      '{"origins": [{"origin": "http://localhost:1", "localStorage": [{"name": "kept", "value": "kept"}]}]}',
      64 * MIB + more,
    ),
  });
  const [cwd, past] = [scratch(files(0)), scratch(files(1))];
  const flags = ["--init-script=init.js", "--storage-state=state.json"];
  assert.match((await runOk([...flags, "a.js"], { cwd })).stdout, /\[log\] early kept/);
  assert.match((await runOk(["flow.json"], { cwd })).stdout, /\[log\] 2/);
  for (const args of [["a.js"], ["flow.json"], ...flags.map((flag) => [flag, "go()"])])
    assert.match((await run(args, { cwd: past, status: 2 })).stderr, /larger than the limit/);
});

test("a video may be 8192 pixels each way, and have 240 frames a second", async () => {
  const record = (status, ...flags) =>
    run(["--record=a.mp4", "--duration=0.5", ...flags], { status });
  for (const size of ["8192x64", "64x8192"]) {
    const { cwd } = await record(0, "--viewport", size, "--record-fps=240");
    const { width, height, frames } = (await runOk(["video", "info", "a.mp4", "--json"], { cwd }))
      .json;
    assert.deepEqual([`${width}x${height}`, frames], [size, 120]);
  }
  assert.match((await record(2, "--viewport=8194x64")).stderr, /8192/);
  assert.match((await record(2, "--record-fps=241")).stderr, /240/);
});

test("a video holds 10,000 chapters, and a note counts the other marks", async () => {
  const script = `import { mark } from "tabcap";
    for (let i = 0; i < 10_005; i++) {
      mark("m" + i);
      for (const until = performance.now() + 1.1; performance.now() < until; );
    }`;
  const { cwd, stderr } = await runOk(["--viewport=64x64", "--record=a.mp4", script]);
  const { chapters } = (await runOk(["video", "info", "a.mp4", "--json"], { cwd })).json;
  assert.equal(chapters.filter(({ name }) => /^m\d+$/.test(name)).length, 10_000);
  assert.match(stderr, /no chapter for 5 of the marks/);
});

test("a screenshot may be 16,384 pixels wide, and far taller", async () => {
  const shoot = (width, height, status) => {
    const page = `<body style="margin:0"><div style="width:${width}px;height:${height}px;background:red">`;
    const cwd = scratch({ "index.html": page });
    return run(["--viewport=640x2000", "--screenshot=a.png", "void 0"], { cwd, status });
  };
  for (const [width, height] of [
    [16_384, 2000],
    [640, 100_000],
  ]) {
    const picture = await readPng(path.join((await shoot(width, height, 0)).cwd, "a.png"));
    assert.deepEqual([picture.width, picture.height], [width, height]);
    assert.deepEqual(picture.pixel(width - 1, height - 1), [255, 0, 0]);
  }
  assert.match((await shoot(16_385, 2000)).stderr, /16,?384/);
  assert.match((await shoot(640, 1_000_001)).stderr, /1,?000,?000/);
});

describe("in a session", () => {
  const cwd = scratch({ "index.html": "<h1>Limits</h1>" });
  const session = openSession("limits", { cwd });
  after(() => session.close());
  const nested = (levels) => `Array(${levels}).fill().reduce((inner) => [inner], "core")`;
  const evaluate = async (code) => (await session.runOk(["eval", code, "--max-lines=0"])).stdout;

  test("a log line has 20,000 values and 64 levels", async () => {
    const [many, tooMany, deep, tooDeep] = await session.logs(`
      for (const count of [19_999, 20_500]) console.log(Array(count).fill(7));
      console.log(${nested(64)});
      console.log(${nested(66)});`);
    assert.equal(JSON.parse(many.slice("[log] ".length)).length, 19_999);
    assert.ok(tooMany.split("7").length < 20_100);
    assert.deepEqual([deep.includes("core"), tooDeep.includes("core")], [true, false]);
  });

  test("eval gives a million values and 64 levels", async () => {
    assert.equal(JSON.parse(await evaluate("Array(999_999).fill(7)")).length, 999_999);
    assert.ok((await evaluate("Array(1_100_000).fill(7)")).split("7").length < 1_001_000);
    assert.match(await evaluate(nested(64)), /core/);
    assert.doesNotMatch(await evaluate(nested(66)), /core/);
  });

  test("a reading is cut after 400 lines or 80 kB", async () => {
    const read = async (code) => (await session.runOk(["eval", code])).stdout;
    const lines = (count) => `Array(${count}).fill("line").join("\\n")`;
    assert.equal(await read(lines(400)), "line\n".repeat(400));
    assert.equal((await read(lines(450))).match(/^line$/gm).length, 400);
    assert.equal(await read('"#".repeat(79_000)'), `${"#".repeat(79_000)}\n`);
    assert.ok((await read('"#".repeat(90_000)')).length < 80_200);
  });

  test("state shows 6 levels, 50 items and 200 characters", async () => {
    await evaluate(`void (__TABCAP_STORES__ = { app: {
      list: Array.from({ length: 60 }, (_, i) => "item" + i), text: "#".repeat(300),
      a: { b: { c: { d: { e: { f: "sixth", g: { h: "seventh" } } } } } } } })`);
    const { stdout } = await session.runOk(["state", "app"]);
    assert.equal(stdout.match(/item\d+/g).length, 50);
    assert.equal(stdout.match(/#+/)[0].length, 200);
    assert.deepEqual([stdout.includes("sixth"), stdout.includes("seventh")], [true, false]);
  });

  test("the latest 1,000 messages and 100 dialogs are kept", async () => {
    await session.logs(`for (let i = 0; i < 110; i++) alert("dialog " + i);
      for (let i = 0; i < 1100; i++) console.log("message " + i);`);
    const numbers = async (args, word) =>
      (await session.runOk([...args, "--json"])).stdout.match(new RegExp(`"${word} \\d+"`, "g"));
    const messages = await numbers(["console", "--limit=1000"], "message");
    assert.deepEqual([messages.length, messages[0]], [1000, '"message 100"']);
    const dialogs = await numbers(["dialogs"], "dialog");
    assert.deepEqual([dialogs.length, dialogs[0]], [100, '"dialog 10"']);
  });

  test("a route's answer may have 64 MiB", async () => {
    writeFileSync(path.join(cwd, "large.bin"), Buffer.alloc(64 * MIB));
    await session.runOk(["route", "/large", "--file=large.bin"]);
    const size = await evaluate("(await (await fetch('/large')).arrayBuffer()).byteLength");
    assert.equal(Number(size), 64 * MIB);
    writeFileSync(path.join(cwd, "large.bin"), Buffer.alloc(64 * MIB + 1));
    const { stderr } = await session.run(["route", "/large", "--file=large.bin"], { status: 2 });
    assert.match(stderr, /larger than the limit/);
  });
});
