// A browser on another host: network and time namespaces give it its own loopback and its own clock.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import https from "node:https";
import path from "node:path";
import { Readable } from "node:stream";
import { after, before, describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertColour, PAGES, readPng, run, runOk, scoreVideo } from "./support/index.mjs";
import { serve, viteProject, VITE_VERSIONS } from "./support/index.mjs";
import { certificate, noOtherHost, relay, startBrowser } from "./support/remote.mjs";
import { SLOW } from "./support/slow.mjs";

const EXPOSE = "--browser-expose-network";
const LOOPBACK = [EXPOSE, "<loopback>"];
const logs = ({ stdout }) => stdout.split("\n").slice(1, -1);

describe("a browser on another host", { skip: noOtherHost() }, () => {
  let browser, remote;
  const through = async (options) => {
    const { port } = await relay(browser.address, options);
    return ["--browser-ws-endpoint", `http://127.0.0.1:${port}`];
  };
  before(async () => {
    browser = await startBrowser({ otherHost: true });
    remote = await through();
  });
  after(() => browser.close());

  test("cannot reach the app by itself, and the error says what to do", async () => {
    const { stderr } = await run([...remote, "1"], { status: 3 });
    assert.match(stderr, /needs --browser-expose-network '<loopback>'.*CONNECTION_REFUSED/);
  });

  for (const version of VITE_VERSIONS) {
    test(`runs an app of Vite ${version}`, async () => {
      const files = {
        "index.html": '<script type="module" src="/main.ts"></script>',
        "main.ts": "export const state: { n: number } = { n: 1 }; state.n++;",
      };
      const script = `import { state } from "/main.ts"; import { mouse } from "tabcap";
        onclick = () => state.n++; await mouse.click();
        await new Promise((done) => setTimeout(done, 300)); console.log(state.n as number);`;
      const cwd = viteProject(files, { version });
      assert.deepEqual(logs(await runOk([...remote, ...LOOPBACK, script], { cwd })), ["[log] 3"]);
    });
  }

  test("has its requests carried whole, from frames and workers too", async () => {
    const big = randomBytes(3 << 20);
    function* forever(piece) {
      for (;;) yield piece;
    }
    const tell = (who) => `fetch("/who?${who}").then((r) => r.text())`;
    const site = await serve({
      "/": { headers: { "set-cookie": ["a=1", "b=2; HttpOnly"] }, body: "<body>" },
      "/moved": { status: 302, headers: { location: "/echo" } },
      "/echo": ({ body }) => ({ status: 299, headers: { "x-odd": "kept" }, body }),
      "/big": (_, response) => void (response.write(big), response.end()),
      "/cut": (_, response) => void response.write("half", () => response.destroy()),
      "/packed": {
        headers: { "content-encoding": "gzip" },
        body: gzipSync("unpacked ".repeat(99)),
      },
      "/endless": (_, response) => void Readable.from(forever(big)).pipe(response),
      "/who": ({ url }) => url.split("?")[1],
      "/frame": `<script>${tell("frame")}.then((text) => parent.postMessage(text, "*"))</script>`,
      "/worker.js": `${tell("worker")}.then(postMessage)`,
      "/sw.js": `onmessage = (e) => ${tell("service")}.then((text) => e.source.postMessage(text))`,
    });
    const script = `
      const heard = (from) => new Promise((done) => (from.onmessage = (e) => done(e.data)));
      const echo = await fetch("/echo", { method: "PUT", body: new Uint8Array([0, 255, 13]) });
      console.log(echo.status, echo.headers.get("x-odd"), [...(await echo.bytes())].join());
      console.log((await fetch("/moved")).url.endsWith("/echo"));
      const digest = await crypto.subtle.digest("SHA-1", await (await fetch("/big")).bytes());
      console.log(new Uint8Array(digest).toHex());
      const many = Array.from({ length: 80 }, (_, i) => fetch("/who?" + i).then((r) => r.text()));
      console.log((await Promise.all(many)).every((text, i) => text === String(i)));
      document.body.innerHTML = '<iframe src="${site.crossSiteUrl}/frame"></iframe>';
      console.log(await heard(window), await heard(new Worker("/worker.js")));
      await navigator.serviceWorker.register("/sw.js");
      (await navigator.serviceWorker.ready).active.postMessage("");
      console.log(await heard(navigator.serviceWorker));
      await new Promise((done) => (new EventSource("/events").onerror = (e) => done(e.target.close())));
      console.log((await (await fetch("/packed")).text()).length);
      for (const path of ["/cut", "/endless"])
        console.log(await fetch(path).then(() => "passed", () => "failed"));`;
    const result = await runOk([...remote, ...LOOPBACK, "--url", site.url, "--timeout=30", script]);
    assert.deepEqual(
      logs(result).filter((line) => line.startsWith("[log]")),
      [
        "299 kept 0,255,13",
        "true",
        createHash("sha1").update(big).digest("hex"),
        "true",
        "frame worker",
        "service",
        "891",
        "failed",
        "failed",
      ].map((line) => `[log] ${line}`),
    );
    assert.equal(site.requests.find(({ method }) => method === "PUT").headers.cookie, "a=1; b=2");
    assert.match(result.stderr, /an event stream cannot be carried/);
    assert.match(result.stderr, /closed before the answer was whole/);
    assert.match(result.stderr, /larger than 64 MiB/);
  });

  test("reaches an https server through us", async () => {
    const ours = certificate();
    const server = https.createServer(ours, (request, response) => {
      const headers = { "set-cookie": ["a=1", "b=2"], "x-odd": "kept" };
      if (request.url === "/cut") response.write("half", () => response.destroy());
      else if (request.url === "/moved") response.writeHead(302, { location: "/" }).end();
      else request.pipe(response.writeHead(200, { ...headers, "content-type": "text/html" }));
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    const script = `const body = "0123456789".repeat(50_000);
      const echo = await fetch("/?" + "q".repeat(8000), { method: "POST", body });
      console.log((await echo.text()) === body, echo.headers.get("x-odd"), document.cookie,
        (await fetch("/moved")).redirected, await fetch("/cut").then(() => "passed", () => "failed"));`;
    const page = ["--url", `https://localhost:${server.address().port}`, "--timeout=15"];
    const env = { SSL_CERT_FILE: ours.file };
    const result = await runOk([...remote, ...LOOPBACK, ...page, script], { env });
    assert.ok(logs(result).includes("[log] true kept a=1; b=2 true failed"), result.summary);
  });

  test("reaches nothing beyond the rules, and its other tabs nothing at all", async () => {
    const ours = certificate();
    const open = { "access-control-allow-origin": "*" };
    const secure = https.createServer(ours, (_, response) => response.writeHead(200, open).end());
    await once(secure.listen(0, "127.0.0.1").unref(), "listening");
    const hidden = await serve({ "/": { headers: open, body: "" } });
    const site = await serve({
      "/": { headers: open, body: "" },
      "/moved": { status: 302, headers: { location: hidden.url } },
      "/other-tab": async () => {
        const { targetId } = await browser.send("Target.createTarget", { url: "about:blank" });
        const attach = { targetId, flatten: true };
        const { sessionId } = await browser.send("Target.attachToTarget", attach);
        return (await browser.send("Page.navigate", { url: site.url }, sessionId)).errorText ?? "";
      },
    });
    const { port } = secure.address();
    const reached = {
      [`http://app.localhost:${site.port}`]: true,
      [`https://localhost:${port}`]: true,
      [`https://127.0.0.1:${port}`]: true, // The certificate lacks this name, but this is loopback.
      [site.crossSiteUrl]: false,
      [hidden.url]: false,
      [`${hidden.url}/?127.0.0.1:${site.port}`]: false,
      [`${site.url}/moved`]: false,
    };
    const script = `const reached = {};
      for (const url of ${JSON.stringify(Object.keys(reached))})
        reached[url] = await fetch(url).then(() => true, () => false);
      console.log(JSON.stringify([reached, await (await fetch("/other-tab")).text()]));`;
    const rules = `127.0.0.1:${site.port}, *.localhost:${site.port},<loopback>:${port}`;
    const env = { SSL_CERT_FILE: ours.file };
    const result = await runOk([...remote, EXPOSE, rules, "--url", site.url, script], { env });
    const outcome = JSON.parse(
      logs(result)
        .findLast((line) => line.startsWith("[log]"))
        .slice(6),
    );
    assert.deepEqual(outcome, [reached, "net::ERR_CONNECTION_REFUSED"], result.summary);
    assert.deepEqual(hidden.requests, []);
  });

  test("records in sync over a slow link, although its clock is a day ahead", SLOW, async () => {
    const slow = await through({ delayMs: 60 });
    const page = ["--root", PAGES, "--path", "/clock.html", "--viewport", "640x360"];
    const record = ["--record", "a.mp4", "--record-audio", "--record-fps", 30, "--duration", 4];
    const { cwd } = await runOk([...slow, ...LOOPBACK, ...page, ...record]);
    const score = await scoreVideo(path.join(cwd, "a.mp4"));
    const summary = JSON.stringify(score);
    assert.equal(score.frames, 120, summary);
    assert.equal(score.backwards, 0, summary);
    assert.ok(score.flashes >= 2 && score.beeps >= 3, summary);
    assert.ok(Math.abs(score.syncMs.median) <= 100, summary);
  });

  test("gives every other artifact", async () => {
    const site = await serve({
      "/": "<body style='background: #f00; height: 2000px'>",
      "/a": "A!",
    });
    const script = `class Keepsake {}; window.kept = new Keepsake(); performance.mark("here");
      (function spin() { for (const end = Date.now() + 100; Date.now() < end; ); })();
      await (await fetch("/a")).text();`;
    const files = [
      "--screenshot=a.png",
      "--heap-snapshot=a.heapsnapshot",
      "--cpu-profile=a.cpuprofile",
      "--performance-trace=a.json",
      "--network-trace=a.har",
    ];
    const { cwd } = await runOk([...remote, ...LOOPBACK, "--url", site.url, ...files, script]);
    const read = (name) => JSON.parse(readFileSync(path.join(cwd, name), "utf8"));
    assertColour((await readPng(path.join(cwd, "a.png"))).pixel(1275, 1900), [255, 0, 0]);
    assert.ok(read("a.heapsnapshot").strings.includes("Keepsake"));
    assert.ok(
      read("a.cpuprofile").nodes.some(({ callFrame }) => callFrame.functionName === "spin"),
    );
    assert.ok(read("a.json").traceEvents.some(({ name }) => name === "here"));
    const entry = read("a.har").log.entries.find(({ request }) => request.url.endsWith("/a"));
    assert.equal(entry.response.content.text, "A!", JSON.stringify(entry));
  });
});
