// Routes: requests that are answered, failed or delayed without the server.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { run, runOk, scratch, serve } from "./support/index.mjs";
import { openSession } from "./support/session.mjs";

const ASK = `(url) => fetch(url).then((reply) => reply.text(), () => "failed")`;
const ANSWERER = `const ask = ${ASK};
  const report = async () => (await ask("/api/who")) + " " + globalThis.seeded;`;
const site = await serve({
  "/": "<title>App</title><script>window.seen = [globalThis.seeded]</script>",
  "/api/who": "server",
  "/api/users": "server",
  "/api/users/7": "server",
  "/cached.js": { headers: { "cache-control": "max-age=600" }, body: "window.from = 'server'" },
  "/with-script": "<script src=/cached.js></script>",
  "/child": `<script>${ANSWERER} report().then((text) => (opener ?? parent).postMessage(text, "*"))</script>`,
  "/worker.js": `${ANSWERER} report().then(postMessage)`,
  "/shared.js": `${ANSWERER} onconnect = async ({ ports }) => ports[0].postMessage(await report())`,
});
after(() => site.close());
const reached = (name) => site.requests.filter((request) => request.path === name).length;

describe("in a session", () => {
  const cwd = scratch({ "data/logo.bin": Buffer.from([0, 255, 128, 10]) });
  const session = openSession("app", { cwd, args: ["--url", site.url] });
  const say = async (...words) => (await session.runOk(words)).stdout;
  const value = async (code) => (await session.runOk(["eval", code, "--json"])).json.value;
  const ask = (url) => value(`(${ASK})(${JSON.stringify(url)})`);
  before(() => session.ready());
  after(() => session.close());

  test("a route answers in the server's place until it is removed, and counts its hits", async () => {
    await say("route", "/api/users", "--status", "503", "--body", '{"a":1}', "--header", "X-A: b");
    const reply = await value(`fetch("/api/users?page=2").then(async (r) =>
      [r.status, r.headers.get("content-type"), r.headers.get("x-a"), await r.text()])`);
    assert.deepEqual(reply, [503, "application/json", "b", '{"a":1}']);
    assert.equal(reached("/api/users"), 0);
    assert.equal(await ask("/api/users/7"), "server");
    assert.equal(await say("routes"), "/api/users -> 503, 7 B: 1 hit\n");
    assert.match(
      await say("network"),
      /503 \S+users\?page=2.*\(mocked\).*\n(?!.*mocked).*users\/7/,
    );
    await say("unroute", "/api/users");
    assert.equal(await ask("/api/users"), "server");
    await session.run(["unroute", "/api/users"], { status: 2 });
  });

  test("the newest route wins, within its method and its number of times", async () => {
    await say("route", "**/api/*", "--body", "old");
    await say("route", "**/api/*", "--abort", "--times", "1");
    await say("route", "**/api/*", "--method", "post", "--file", "data/logo.bin");
    assert.deepEqual([await ask("/api/who"), await ask("/api/who")], ["failed", "old"]);
    const bytes = await value(`fetch("/api/who", { method: "POST" })
      .then((r) => r.bytes()).then((all) => [...all])`);
    assert.deepEqual(bytes, [0, 255, 128, 10]);
    await say("unroute");
  });

  test("a delay holds one request back and not the others", async () => {
    await say("route", "/api/who", "--delay", "400");
    const [text, tookMs] = await value(`(async () => {
      const start = performance.now();
      return [await (${ASK})("/api/who"), performance.now() - start];
    })()`);
    assert.equal(text, "server");
    assert.ok(tookMs >= 400);
    await say("route", "/api/who", "--delay", "10m", "--status", "200");
    assert.equal(await value(`Promise.race(["/api/who", "/api/users"].map(${ASK}))`), "server");
    await say("unroute");
  });

  test("another origin can be stood in for, preflight included", async () => {
    const logs = await session.logs(`
      import { page } from "tabcap";
      await page.route("https://api.shop.test/**", { body: { id: 7 }, header: "X-Total: 3" });
      const reply = await fetch("https://api.shop.test/v1/cart",
        { method: "PUT", credentials: "include", headers: { "X-Token": "t" } });
      console.log(await reply.text(), reply.headers.get("x-total"));
      console.log((await page.routes()).routes[0].hits);
      await page.unroute();`);
    assert.deepEqual(logs, ['[log] {"id":7} 3', "[log] 1"]);
  });

  test("a route has a file that the page has cached, and leaves nothing in the cache", async () => {
    const load = async () => {
      await say("goto", `${site.url}/with-script`);
      return value("window.from");
    };
    assert.equal(await load(), "server");
    await say("route", "*.js", "--body", "window.from = 'route'");
    assert.equal(await load(), "route");
    await say("unroute");
    assert.equal(await load(), "server");
  });

  test("a route that makes no sense is refused", async () => {
    for (const [words, message] of [
      [["/a"], /say what the route does/],
      [["/a", "--abort", "--status", "500"], /--abort gives no answer/],
      [["/a", "--file", "none.json"], /no file at .*none\.json/],
      [["/a", "--header", "A: b\r\nC: d"], /on one line/],
      [["/{a,b", "--abort"], /braces/],
    ])
      assert.match((await session.run(["route", ...words], { status: 2 })).stderr, message);
    assert.equal(await say("routes"), "no routes\n");
  });
});

test("--routes and --init-script hold from the start, in frames, pop-ups and workers", async () => {
  const cwd = scratch({
    "mocks/routes.json": JSON.stringify([
      { url: "/api/who", file: "who.txt" },
      {
        url: "/sw.js",
        body: `${ANSWERER} onmessage = async (e) => e.source.postMessage(await report())`,
      },
    ]),
    "mocks/who.txt": "mock",
    "seed.js": `if (!("ServiceWorkerGlobalScope" in globalThis)) clearTimeout(setTimeout(fetch));
      globalThis.seeded = "seeded";`,
  });
  const script = `
    const next = (port) => new Promise((done) => (port.onmessage = (event) => done(event.data)));
    console.log("page", seen[0], await (${ASK})("/api/who"));
    const frame = Object.assign(document.createElement("iframe"), { src: "${site.crossSiteUrl}/child" });
    document.body.append(frame);
    console.log("frame", await next(window));
    open("/child");
    console.log("pop-up", await next(window));
    console.log("worker", await next(new Worker("/worker.js")));
    console.log("shared", await next(new SharedWorker("/shared.js").port));
    await navigator.serviceWorker.register("/sw.js");
    (await navigator.serviceWorker.ready).active.postMessage("");
    console.log("service", await next(navigator.serviceWorker));`;
  const before = reached("/api/who");
  const flags = ["--routes", "mocks/routes.json", "--init-script", "seed.js", "--json"];
  const { json } = await runOk(["--url", site.url, ...flags, "--network-trace", "a.har", script], {
    cwd,
  });
  const places = ["frame", "pop-up", "worker", "shared", "service"];
  assert.deepEqual(json.logs, [
    "[log] page seeded mock",
    ...places.map((place) => `[log] ${place} mock seeded`),
  ]);
  assert.equal(reached("/api/who"), before);
  const { entries } = JSON.parse(readFileSync(path.join(cwd, "a.har"), "utf8")).log;
  const asked = entries.filter(({ request }) => request.url.endsWith("/api/who"));
  assert.deepEqual(
    asked.map((entry) => entry._mocked),
    Array(6).fill("route"),
  );
  assert.equal(entries[0]._mocked, undefined);
});

test("a faulty --routes file is refused with its place, before a browser starts", async () => {
  for (const [text, message] of [
    ['[{"url": "/a", "abort": true},\n{"url": }]', /line 2/],
    ['[{"url": "/a", "abort": true}, {"url": "/b", "staus": 500}]', /route 2: .*no "staus"/],
    ['{"log": {}}', /use --replay-har/],
  ]) {
    const cwd = scratch({ "r.json": text });
    const { stderr } = await run(["--routes", "r.json", "--browser-path", "none", "1"], {
      cwd,
      status: 2,
    });
    assert.match(stderr, message);
  }
});
