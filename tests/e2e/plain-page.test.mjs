// What a person's browser does for a page: hover, Escape, passwords, certificates and downloads.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import https from "node:https";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { run, runOk, scratch, serve } from "./support/index.mjs";
import { certificate } from "./support/remote.mjs";
import { openSession } from "./support/session.mjs";

const CHALLENGE = { status: 401, headers: { "www-authenticate": 'Basic realm="shop"' } };

describe("in one page", () => {
  const cwd = scratch({ "out.txt": "" });
  let session;
  before(async () => {
    const site = await serve({
      "/": `<style>@media (hover: hover) { #count:hover { color: red } }</style>
        <button id=count onclick="clicks++">Count</button><script>clicks = 0</script>
        <button onclick="document.body.requestPointerLock()">Lock</button>
        <button onclick="showSaveFilePicker().catch(() => {})">Save as</button>
        <a href="/report">Report</a>`,
      "/private": CHALLENGE,
      "/report": {
        headers: { "content-disposition": 'attachment; filename="sales.csv"' },
        body: "a,b",
      },
    });
    session = openSession("page", { cwd, args: ["--url", site.url, "--download-dir", "got"] });
    await session.ready();
  });
  after(() => session.close());

  test("a hover style for devices with a mouse applies", async () => {
    await session.runOk(["hover", "--text", "Count"]);
    assert.deepEqual(await session.logs("console.log(getComputedStyle(count).color)"), [
      "[log] rgb(255, 0, 0)",
    ]);
  });

  test("Escape releases pointer lock", async () => {
    const logs = await session.logs(`import { keyboard, page } from "tabcap";
      for (const act of [() => page.click({ text: "Lock" }), () => keyboard.press("Escape")]) {
        const changed = new Promise((done) => document.addEventListener("pointerlockchange", done));
        await act(); await changed;
        console.log(!!document.pointerLockElement);
      }`);
    assert.deepEqual(logs, ["[log] true", "[log] false"]);
  });

  test("a request for a password gets its 401, and clicks go on", async () => {
    const logs = await session.logs(`import { page } from "tabcap";
      const { status } = await fetch("/private");
      await page.click({ text: "Count" });
      console.log(status, clicks)`);
    assert.equal(logs.at(-1), "[log] 401 1");
  });

  test("a download is told by its action and in the log, and replaces no file", async () => {
    for (const name of ["sales.csv", "sales (2).csv"]) {
      const { downloads } = (await session.runOk(["click", "--text", "Report", "--json"])).json;
      assert.deepEqual(
        downloads.map((download) => download.path),
        [path.join(cwd, "got", name)],
      );
      assert.equal(readFileSync(downloads[0].path, "utf8"), "a,b");
    }
    await session.owner.waitForLine(/^\[download\] .*got\/sales \(2\)\.csv/);
  });

  test("a file picker that cannot be answered is not called accepted", async () => {
    await session.runOk(["answer-dialog", "--path", "out.txt"]);
    const { stdout } = await session.runOk(["click", "--text", "Save as"]);
    assert.match(stdout, /picker/);
    assert.doesNotMatch(stdout, /accepted/);
  });

  test("console formats are applied", async () => {
    const logs = await session.logs(`
      console.log("%cShop%c %s has %d, %o", "color: red", "", "cart", 3.7, { a: 1 }, "more");
      console.log("100%", "of %s"); console.log("%s and %s", "one")`);
    assert.deepEqual(logs, [
      '[log] Shop cart has 3, {"a":1} more',
      "[log] 100% of %s",
      "[log] one and %s",
    ]);
  });
});

test("--http-credentials go to the page's origin, and to no other", async () => {
  const expected = `Basic ${btoa("ada:p:w d")}`;
  const guarded = ({ headers }) => (headers.authorization === expected ? "in" : CHALLENGE);
  const other = await serve({ "/": guarded });
  const site = await serve({ "/": guarded });
  const script = `console.log(document.body.textContent);
    const frame = document.body.appendChild(document.createElement("iframe"));
    await new Promise((onload) => Object.assign(frame, { onload, src: "${other.url}" }))`;
  const { stdout } = await runOk(["--url", site.url, "--http-credentials=ada:p:w d", script]);
  assert.match(stdout, /^\[log\] in$/m);
  assert.deepEqual(
    other.requests.map(({ headers }) => headers.authorization),
    [undefined],
  );
});

test("a certificate that signs itself is accepted on loopback, and elsewhere when asked", async (t) => {
  const server = https.createServer(certificate(), (request, response) => response.end("safe"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const at = (host) => [
    ...["--url", `https://${host}:${server.address().port}`],
    "--browser-arg=--host-resolver-rules=MAP shop.test 127.0.0.1",
    "console.log(document.body.textContent)",
  ];
  assert.match((await runOk(at("localhost"))).stdout, /\[log\] safe/);
  assert.match((await run(at("shop.test"), { status: 3 })).stderr, /--ignore-https-errors/);
  assert.match((await runOk(["--ignore-https-errors", ...at("shop.test")])).stdout, /\[log\] safe/);
});

test("the browser asks for no host that the page does not", async () => {
  const cwd = scratch({ "index.html": "<form><input type=email><input type=password></form>" });
  // Whatever it would ask for is logged, and gets nowhere.
  const flags = [
    "--log-net-log=net.json",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  await runOk([...flags.map((flag) => `--browser-arg=${flag}`), "--duration=2"], { cwd });
  const log = readFileSync(path.join(cwd, "net.json"), "utf8");
  const hosts = [...log.matchAll(/"url":"(?:http|ws)s?:\/\/([^/:"]+)/g)].map((match) => match[1]);
  assert.deepEqual([...new Set(hosts)], ["127.0.0.1"]);
});
