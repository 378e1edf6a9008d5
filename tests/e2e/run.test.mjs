// Running a script: where it comes from, what is printed, and how a run ends.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { run, runOk, scratch, serve, start } from "./support/index.mjs";
import { SLOW } from "./support/slow.mjs";

const lines = (text) => text.trimEnd().split("\n");

test("logs stream in vitexec's format, with objects as they were when logged", async () => {
  const cwd = scratch({ "index.html": "<script>console.info('app', { up: true })</script>" });
  const { stdout } = await runOk(
    [
      `const state = { deep: { list: [1, "two", null] } };
      console.log("before", state, 1.5, true, undefined, 10n);
      state.deep.list.length = 0;
      state.self = state;
      console.warn(state, new Map([["k", new Set([1])]]), new Date(0), document.body);
      console.error("half \\ud83d, NUL \\0, escape \\x1b[2J, 漢字 😀");
      alert("hello");
      console.log(confirm("sure?"));
      await fetch("/missing.json");
      const aborter = new AbortController();
      const aborted = fetch("/index.html", { signal: aborter.signal }).catch(() => {});
      aborter.abort();
      await aborted;
      await new Promise((done) => setTimeout(() => { setTimeout(done, 100); throw new Error("late"); }));
      const worker = new Worker(URL.createObjectURL(new Blob(["console.log('worker', { n: [1] }); postMessage(0)"])));
      await new Promise((done) => (worker.onmessage = () => setTimeout(done, 200)));`,
    ],
    { cwd },
  );
  const printed = lines(stdout.replaceAll(/http:\/\/127\.0\.0\.1:\d+/g, ""));
  assert.deepEqual(printed.slice(0, 5), [
    "logs:",
    '[info] app {"up":true}',
    '[log] before {"deep":{"list":[1,"two",null]}} 1.5 true undefined 10n',
    '[warning] {"deep":{"list":[]},"self":"[Circular]"} [["k",[1]]] "1970-01-01T00:00:00.000Z" <body>',
    "[error] half \ufffd, NUL \ufffd, escape \\x1b[2J, 漢字 😀",
  ]);
  for (const line of [
    '[dialog] alert "hello": accepted',
    "[log] false",
    "[http 404] /missing.json",
    "[request failed] /index.html net::ERR_ABORTED",
    "[page error] late",
    '[log] worker {"n":[1]}',
  ]) {
    assert.ok(printed.includes(line), `${line} is not in\n${stdout}`);
  }
});

test("a response that nobody reads is no failure, and one that breaks off is", async () => {
  const site = await serve({
    "/": "",
    "/empty": { status: 204 },
    "/cut": (request, response) => {
      response.writeHead(200, { "content-length": 100 });
      response.write("a start", () => response.socket.end());
    },
  });
  const script = `await fetch("/empty");
    await (await fetch("/cut")).text().catch(() => {});
    await (await fetch("/")).text();`;
  const { stdout } = await runOk(["--url", site.url, script]);
  assert.deepEqual(lines(stdout), [
    "logs:",
    `[request failed] ${site.url}/cut net::ERR_CONTENT_LENGTH_MISMATCH`,
  ]);
});

test("a file under ./vitexec, saved with a BOM and CRLF, shares the app's modules", async () => {
  const cwd = scratch({
    "site/index.html": '<script type="module">import { state } from "./app.js"; state.n++</script>',
    "site/app.js": "export const state = { n: 0 };",
    "site/inside.js": 'export { keyboard as inside } from "tabcap";',
    "vitexec/lib/out side.js": 'import { keyboard } from "vitexec"; export default keyboard;',
    "vitexec/check.js": `\ufeff${[
      'import { state } from "/app.js";',
      'import * as relative from "../site/app.js";',
      'import { inside } from "/inside.js";',
      'import outside from "./lib/out side.js";',
      'console.log(state.n, relative.state === state, inside === outside, this, `from "tabcap"`);',
      'function fail() { throw new RangeError("no"); }',
      "fail();",
    ].join("\r\n")}`,
  });
  const { json } = await run(["--root", "site", "--json", "check.js"], { cwd, status: 1 });
  assert.deepEqual(json, {
    schemaVersion: 1,
    ok: false,
    logs: ['[log] 1 true true undefined from "tabcap"'],
    error: "RangeError: no\n    at fail (vitexec/check.js:6:25)\n    at vitexec/check.js:7:1",
    errorKind: "script",
    artifacts: {},
  });
});

test("flags beat TABCAP_ variables, which beat VITEXEC_ ones; - reads standard input", async () => {
  const env = {
    VITEXEC_VIEWPORT: "nonsense",
    TABCAP_PATH: "/route?from=tabcap",
    VITEXEC_PATH: "/route?from=vitexec",
    VITEXEC_DEVICE_SCALE_FACTOR: "2",
    VITEXEC_TOUCH: "YES",
    VITEXEC_BROWSER_ARGS: '["--user-agent=probe"]',
    TABCAP_RECORD: "",
    TABCAP_URL: "not used, since --root is given",
  };
  const input = `console.log(innerWidth, innerHeight, location.search, devicePixelRatio,
    navigator.maxTouchPoints > 0, navigator.userAgent, document.title)`;
  const cwd = scratch({ "index.html": "<title>fallback</title>" });
  const { stdout } = await runOk(["--root=.", "--viewport=390x844", "--no-gpu", "-"], {
    cwd,
    env,
    input,
  });
  assert.equal(stdout, "logs:\n[log] 390 844 ?from=tabcap 2 true probe fallback\n");
});

test("a strict Content-Security-Policy stops the page's scripts, but not ours", async () => {
  const server = await serve({
    "/": {
      headers: {
        "content-type": "text/html",
        "content-security-policy": "default-src 'none'; script-src 'nonce-x'",
      },
      body: '<script nonce="x" type="module" src="/app.js"></script><script>window.blocked = 1</script><input autofocus>',
    },
    "/app.js": "export default 7; export const name = 'app';",
  });
  const script = `import { keyboard as keys } from "tabcap";
    import seven, * as app from "/app.js";
    export const input = document.querySelector("input");
    input.focus();
    await keys.type("ok");
    console.log(input.value, seven, app.name, window.blocked, typeof import.meta.url, this);
    throw new Error("line 7");`;
  const { stdout, stderr } = await run(["--url", server.url, "--", script], { status: 1 });
  assert.equal(stdout, "logs:\n[log] ok 7 app undefined string undefined\n");
  assert.match(stderr, /Error: line 7\n +at <script>:7:/);
});

test("a service worker that answers everything stops neither the script nor the end", async () => {
  const server = await serve({
    "/": `<script>
      navigator.serviceWorker.register("/worker.js");
      navigator.serviceWorker.oncontrollerchange = () => fetch("/claimed");
    </script><img src="/held">`,
    "/worker.js": `onactivate = () => clients.claim();
      onfetch = (event) => event.respondWith(fetch(event.request));`,
    // The page finishes loading only once the worker is in charge.
    "/held": (request, response) => void (held = response),
    "/claimed": () => (held?.end(), "ok"),
  });
  let held;
  const script = `import { keyboard } from "tabcap";
    await keyboard.press("a");
    console.log("controlled", navigator.serviceWorker.controller !== null);`;
  const { stdout } = await runOk(["--url", server.url, script]);
  assert.match(stdout, /\[log\] controlled true\n/);
});

test("a syntax error names its line", async () => {
  const { stderr } = await run(["console.log(1);\nconst n: number = 1;"], { status: 1 });
  assert.match(stderr, /SyntaxError.*\n +at <script>:2:\d+\n.*plain JavaScript/);
});

test("a script that navigates away is not started again", async () => {
  const script = "console.log('once'); location.href = '/?next'; await new Promise(() => {})";
  const { stdout, stderr } = await run([script], { status: 1 });
  assert.equal(stdout, "logs:\n[log] once\n");
  assert.match(stderr, /navigated while the script was running/);
});

test("a log line of over 100 MB arrives whole", SLOW, async () => {
  const { stdout } = await runOk(["console.log('x'.repeat(110e6) + '!')"]);
  assert.equal(stdout.length, "logs:\n[log] ".length + 110e6 + 2);
  assert.ok(stdout.endsWith("x!\n"));
});

test("the script waits for a lazy route, but not for data, a worker or another origin", async () => {
  const late = (body) => () => new Promise((done) => setTimeout(done, 150, body));
  const server = await serve({
    "/": ({ headers }) => `<!doctype html><script>
      onload = () => {
        new Worker("/never.js?worker");
        fetch("/never.js?data");
        import("//${headers.host.replace("127.0.0.1", "localhost")}/never.js");
        setTimeout(() => {
          for (const end = Date.now() + 400; Date.now() < end; );
          setTimeout(() => import("/layout.js"));
        });
      }</script>`,
    "/layout.js": late('import("/route.js")'),
    "/route.js": late('document.title = "The route"'),
    "/never.js": () => {},
  });
  const { stdout, stderr } = await runOk(["--url", server.url, "console.log(document.title)"]);
  assert.deepEqual([stdout, stderr], ["logs:\n[log] The route\n", ""]);
});

test("an endless response does not keep the script from running", SLOW, async () => {
  const server = await serve({
    "/": "<!doctype html><img src=/endless>",
    "/endless": (request, response) => void response.writeHead(200).write("x"),
  });
  const { stdout, stderr } = await runOk(["--url", server.url, "console.log(document.readyState)"]);
  assert.equal(stdout, "logs:\n[log] interactive\n");
  assert.match(stderr, /still loading/);
});

test("after SIGKILL the browser goes, and the next run removes what was left", async () => {
  const command = start(["console.log('ready'); await new Promise(() => {})"]);
  await command.waitForLine(/ready/);
  command.signal("SIGKILL");
  const { sandbox } = await command.finished;
  assert.equal(readdirSync(sandbox.tmp).length, 1);
  await run(["--browser-path", "/bin/false", "0"], { sandbox, status: 3 });
  await sandbox.assertClean();
});

test("a site that is not there, and a browser that does not start, exit with 3", async () => {
  const server = await serve({});
  await server.close();
  const refused = await run(["--url", server.url, "--timeout", "4", "0"], { status: 3 });
  assert.match(refused.stderr, /opening http:.*ERR_CONNECTION_REFUSED/);

  const cwd = scratch({ browser: "#!/bin/sh\necho 'no display here' >&2\n" });
  chmodSync(path.join(cwd, "browser"), 0o755);
  const broken = await run(["--browser-path", "browser", "--record", "a.mp4", "0"], {
    cwd,
    status: 3,
  });
  assert.match(broken.stderr, /starting the browser: the browser exited\n +no display here/);
  assert.deepEqual(readdirSync(cwd), ["browser"]);
});

test("bad usage exits with 2 and names the cause, before any browser starts", async () => {
  const cwd = scratch({
    browser: "#!/bin/sh\ntouch started\n",
    file: "",
    "utf16.js": Buffer.from("\ufeff1", "utf16le"),
  });
  chmodSync(path.join(cwd, "browser"), 0o755);
  for (const [args, message] of [
    [[], /give a script/],
    [["missing.ts"], /no script file missing\.ts/],
    [["utf16.js"], /UTF-16 text/],
    [["1", "2"], /unexpected argument "2"/],
    [["--recrod", "a.mp4", "0"], /unknown option --recrod/],
    [["0", "--record"], /--record needs a value/],
    [["--top", "3", "0"], /--top belongs to "tabcap \w+/],
    [["--viewport", "wide", "0"], /--viewport must be WIDTHxHEIGHT/],
    [["--record-fps", "0", "0"], /--record-fps must be a whole number from 1 to 240/],
    [["--record-quality", "best", "0"], /one of low, medium, high, lossless/],
    [["--timeout", "-1", "0"], /--timeout must be a positive time/],
    [["--record", "file/a.mp4", "0"], /cannot write file\/a\.mp4: not a directory/],
    [["--screenshot", ".", "0"], /cannot write \.: is a directory/],
    [["--root", "nowhere", "0"], /--root nowhere: no such file/],
    [["--config", "nothing.ts", "0"], /--config nothing\.ts: no such file/],
    [["--url", "http://", "0"], /--url must be an address/],
    [["heap"], /"tabcap heap" needs one of: .*summary/],
  ]) {
    const { stderr, stdout } = await run(["--browser-path", "browser", ...args], {
      cwd,
      status: 2,
    });
    assert.match(stderr, message);
    assert.equal(stdout, "");
  }
  const { json } = await run(["--json", "0"], { cwd, env: { VITEXEC_GPU: "maybe" }, status: 2 });
  assert.match(json.error, /VITEXEC_GPU must be true or false/);
  assert.ok(!existsSync(path.join(cwd, "started")));
});
