// Sessions, from open to close.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import {
  assertColour,
  assertPlays,
  probe,
  readPng,
  run,
  Sandbox,
  scratch,
  signalIfAlive,
  videoFrames,
  writeFiles,
} from "./support/index.mjs";
import { openSession } from "./support/session.mjs";

const APP = {
  "index.html": `<body style="background: #f00"><script>console.log("boot"); n = 0</script>`,
};
const SMALL = ["--viewport", "320x240"];
const FOREVER = `console.log("begun"); await new Promise(() => {})`;
const paint = (colour) => `
  document.body.style.background = "${colour}";
  await new Promise((done) => setTimeout(done, 300));`;

function sockets(sandbox) {
  const folder = path.join(sandbox.runtime, "tabcap");
  return fs.readdirSync(folder).map((name) => path.join(folder, name));
}

describe("one session", () => {
  const name = `a/long name ${"é".repeat(300)}`;
  const cwd = path.join(scratch(), ...Array(8).fill("deep".repeat(20)));
  writeFiles(cwd, APP);
  let session;
  before(() => void (session = openSession(name, { cwd, args: SMALL })));
  after(() => session.sandbox.killProcesses());

  test("a run waits for the page, and later ones share its document", async () => {
    while ((await session.runOk(["list", "--json"])).json.sessions.length === 0);
    const first = await session.runOk(["run", name, "console.log(++n)"]);
    assert.equal(first.stdout, "logs:\n[log] 1\n");
    const second = await session.runOk(["run", name, "-"], { input: "console.log(++n)" });
    assert.equal(second.stdout, "logs:\n[log] 2\n");
    await session.owner.waitForLine(/^\[log\] boot$/);
  });

  test("the name is taken here, and unknown elsewhere", async () => {
    assert.match((await session.run(["open", name], { status: 1 })).stderr, /open here already/);
    const [listed, ...others] = (await session.runOk(["list", "--json"])).json.sessions;
    assert.deepEqual(
      [listed.name, listed.folder, listed.pid, listed.state, others],
      [name, cwd, session.owner.pid, "ready", []],
    );
    const elsewhere = { cwd: scratch() };
    assert.deepEqual((await session.runOk(["list", "--json"], elsewhere)).json.sessions, []);
    assert.match((await session.runOk(["list", "--all"], elsewhere)).stdout, /a\/long name.*ready/);
    const lost = await session.run(["run", name, "1", "--timeout=0.1"], {
      ...elsewhere,
      status: 2,
    });
    assert.match(lost.stderr, /no session is open in/);
  });

  test("it is found whatever XDG_RUNTIME_DIR names", async () => {
    for (const XDG_RUNTIME_DIR of ["", "/no/such/folder", scratch()]) {
      const { json } = await session.runOk(["list", "--json"], { env: { XDG_RUNTIME_DIR } });
      assert.ok(json.sessions.some(({ pid }) => pid === session.owner.pid));
    }
  });

  test("files go where the caller says, and are named as it named them", async () => {
    const args = ["run", name, paint("#00f"), "--json", "--heap-snapshot", "out/heap.json"];
    const { json } = await session.runOk(args, { env: { TABCAP_SCREENSHOT: "out/page.png" } });
    assert.equal(json.artifacts.screenshot.path, "out/page.png");
    assertColour((await readPng(path.join(cwd, "out/page.png"))).pixel(9, 9), [0, 0, 255]);
    assert.ok(JSON.parse(fs.readFileSync(path.join(cwd, "out/heap.json"))).nodes.length > 1000);
    const stream = await session.run(["run", name, "--screenshot", "/dev/stdout"], { status: 2 });
    assert.match(stream.stderr, /cannot reach its caller's \/dev\/stdout/);
  });

  test("a run's bundle is redacted of its caller's variables", async () => {
    const script = `console.log("fruit", atob("${btoa("plum-orchard-4711")}"))`;
    const args = ["run", name, script, "--evidence", "out/bundle", "--secret-env", "FRUIT"];
    const env = { FRUIT: "plum-orchard-4711" };
    const { json } = await session.runOk([...args, "--json"], { env });
    assert.equal(json.artifacts.evidence.path, "out/bundle");
    const bundle = path.join(cwd, "out/bundle");
    const all = fs.readdirSync(bundle).map((file) => fs.readFileSync(path.join(bundle, file)));
    assert.match(all.join(), /fruit \[/);
    assert.doesNotMatch(all.join(), /plum-orchard/);
    assert.match((await session.run(args, { status: 2 })).stderr, /a variable that is set/);
  });

  test("a throw fails its run, with the file and line", async () => {
    writeFiles(cwd, { "bad.js": "\nthrow new Error('no');" });
    const { stderr } = await session.run(["run", name, "bad.js"], { status: 1 });
    assert.match(stderr, /Error: no\n\s+at bad\.js:2:7/);
  });

  test("a run that times out says how it leaves the page, and is not run again", async () => {
    const script = "window.loops = (window.loops ?? 0) + 1; for (;;);";
    const { stderr } = await session.run(["run", name, script, "--timeout", 1], { status: 124 });
    assert.match(stderr, /was stopped[^]*the page stays open/);
    assert.deepEqual(await session.logs("console.log(loops)"), ["[log] 1"]);
  });

  test("Ctrl-C of a client still saves its files", async () => {
    const client = session.start(["run", name, FOREVER, "--screenshot", "stopped.png"]);
    await client.waitForLine(/begun/);
    client.signal("SIGINT");
    assert.equal((await client.finished).status, 130);
    assert.equal((await readPng(path.join(cwd, "stopped.png"))).width, 320);
  });

  test("a recording spans runs, and there is one at a time", async () => {
    assert.match((await session.run(["record", "stop"], { status: 2 })).stderr, /no recording/);
    await session.runOk(["record", "start", "span.mp4", "--record-fps", 20]);
    await session.logs(paint("#0f0"));
    const second = await session.run(["run", name, "1", "--record", "no.mp4"], { status: 1 });
    assert.match(second.stderr, /the recorder is in use by the recording of span\.mp4/);
    await session.logs(paint("#f00"));
    const { json } = await session.runOk(["record", "stop", "--session", name, "--json"]);
    assert.deepEqual([json.artifacts.record.path, json.artifacts.record.fps], ["span.mp4", 20]);

    const strongest = (pixel) => "rgb"[pixel.indexOf(Math.max(...pixel))];
    const frames = await videoFrames(path.join(cwd, "span.mp4"));
    assert.match(frames.map((frame) => strongest(frame.pixel(5, 5))).join(""), /^b+g+r+$/);
    assert.deepEqual(
      fs.readdirSync(cwd).filter((file) => file.startsWith("no.mp4")),
      [],
    );
  });

  test("a request that is malformed, or of another version, harms nothing", async () => {
    const ask = (request) => text(net.connect(sockets(session.sandbox)[0]).end(request));
    assert.doesNotMatch(await ask("not JSON\n"), /result/);
    assert.match(await ask(`{"schemaVersion":2,"command":"run"}\n`), /close it, and open it again/);
    const option = `{"schemaVersion":1,"command":"run","options":{"record-fps":"0"}}\n`;
    assert.match(await ask(option), /record-fps must be a whole number/);
    assert.deepEqual(await session.logs("console.log(n)"), ["[log] 2"]);
  });

  const skip = process.getuid() !== 0 && "only root can be another user";
  test("another user gets no answer, even past the folder's mode", { skip }, async () => {
    const [socket] = sockets(session.sandbox);
    const folders = [path.dirname(socket), session.sandbox.runtime, session.sandbox.folder];
    const client = `
      process.setuid(65534);
      require("net").connect(process.argv[1], () => console.log("connected"))
        .on("error", (error) => error.syscall === "connect" && console.log(error.code))
        .on("data", (data) => console.log(String(data))).write('{"command":"status"}\\n');`;
    const visit = () => session.runOk(["-e", client, socket], { program: process.execPath });
    assert.equal(fs.statSync(folders[0]).mode & 0o777, 0o700);
    assert.equal((await visit()).stdout, "EACCES\n");
    for (const file of [socket, ...folders]) fs.chmodSync(file, 0o777);
    const outcome = await visit();
    const refusal = await session.run(["list"]);
    for (const folder of folders) fs.chmodSync(folder, 0o700);
    assert.equal(outcome.stdout, "connected\n");
    assert.match(refusal.stderr, /must be yours alone/);
  });

  test("close answers during an endless loop and a stalled client, and saves the video", async () => {
    await session.runOk(["record", "start", "last.mp4"]);
    const stalled = net.connect(sockets(session.sandbox)[0]).on("error", () => {});
    const code = `for (let i = 0; i < 50; i++) console.log("x".repeat(1e5)); ${FOREVER}`;
    const request = { schemaVersion: 1, command: "run", operands: [name], timeoutMs: 60_000 };
    stalled.write(`${JSON.stringify({ ...request, script: { code } })}\n`);
    await once(stalled, "readable");
    const client = session.start(["run", name, `console.log("begun"); for (;;);`]);
    await client.waitForLine(/begun/);

    const { closed, ended } = await session.close();
    stalled.destroy();
    assert.equal(closed.stdout, "saved last.mp4\n");
    assert.equal(ended.status, 0, ended.summary);
    const interrupted = await client.finished;
    assert.equal(interrupted.status, 130);
    assert.match(interrupted.stderr, /the page was closed/);
    await assertPlays(path.join(cwd, "last.mp4"));
    assert.equal((await probe(path.join(cwd, "last.mp4"))).video.width, 320);
    assert.deepEqual(sockets(session.sandbox), []);
  });
});

test("an option of the wrong command says where it belongs", async () => {
  for (const [args, message] of [
    [["run", "a", "1", "--touch"], /--touch belongs to "tabcap open", not "tabcap run"/],
    [["open", "a", "--record", "a.mp4"], /--record belongs to "tabcap run", not "tabcap open"/],
    [["record", "start", "a.mp4", "--duration", 1], /--duration belongs to "tabcap run"/],
    [["1", "--detach"], /--detach belongs to "tabcap open"/],
  ]) {
    assert.match((await run(args, { status: 2 })).stderr, message);
  }
});

test("--detach fails as the opening does", async () => {
  const args = ["open", "a", "--detach", "--json", "--browser-path", "absent"];
  const { json, sandbox } = await run(args, { status: 3 });
  assert.deepEqual([json.ok, json.errorKind], [false, "browser"]);
  assert.deepEqual(sockets(sandbox), []);
});

test("a killed owner leaves nothing running; a detached one takes its name, and idles out", async () => {
  const cwd = scratch(APP);
  const session = openSession("a", { cwd, args: SMALL });
  await session.ready();
  const client = session.start(["run", "a", FOREVER]);
  await client.waitForLine(/begun/);
  session.owner.signal("SIGKILL");
  assert.equal((await client.finished).status, 3);
  await session.sandbox.assertNoProcesses();
  assert.deepEqual((await session.runOk(["list", "--json"])).json.sessions, []);

  const args = ["--detach", "--json", "--idle-timeout", 2, "--log-file", "logs/a.log"];
  const { json } = await session.runOk(["open", "a", ...SMALL, ...args, "--network-trace=a.har"]);
  assert.deepEqual([json.name, json.state], ["a", "ready"]);
  const slow = "await new Promise((done) => setTimeout(done, 2300)); console.log(n)";
  assert.deepEqual(await session.logs(slow), ["[log] 0"]);
  await session.sandbox.assertClean({ timeoutMs: 30_000 });
  const log = fs.readFileSync(path.join(cwd, "logs/a.log"), "utf8");
  assert.match(log, /^\[log\] boot\n.*--idle-timeout/);
  const { entries } = JSON.parse(fs.readFileSync(path.join(cwd, "a.har"))).log;
  assert.equal(entries[0].response.content.text, APP["index.html"]);
});

test("a crashed renderer can be closed, and a dead browser ends its owner", async () => {
  const place = { cwd: scratch(APP), sandbox: new Sandbox(), args: SMALL };
  const kill = (pattern) => {
    for (const { pid, command } of place.sandbox.processes()) {
      if (pattern.test(command)) signalIfAlive(pid, "SIGKILL");
    }
  };
  const crashed = openSession("crashed", place);
  await crashed.ready();
  kill(/--type=renderer/);
  await crashed.owner.waitForLine(/renderer crashed/);
  assert.match((await crashed.run(["run", "crashed", "1"], { status: 3 })).stderr, /crashed/);

  const dead = openSession("dead", place);
  while ((await dead.runOk(["list", "--json"])).json.sessions.length < 2);
  assert.match((await dead.run(["close"], { status: 2 })).stderr, /several sessions/);
  await crashed.runOk(["close", "crashed"]);
  assert.equal((await crashed.owner.finished).status, 0);

  await dead.ready();
  kill(/--remote-debugging-pipe/);
  const { status, stderr } = await dead.owner.finished;
  assert.equal(status, 3);
  assert.match(stderr, /the browser exited/);
  await place.sandbox.assertClean();
});
