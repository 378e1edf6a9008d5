// --network-trace, checked against what the server saw and sent.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { WebSocketServer } from "ws";
import { bytesOf, readHar } from "./support/har.mjs";
import { run, runOk, serve } from "./support/index.mjs";

const bytes = (size) => Buffer.from(Array.from({ length: size }, (_, i) => (i * 7) % 256));
const ODD_TEXT = '\uFEFFnul \0 "quoted" 日本語 😀\r\n';
const LATIN_1 = Buffer.from("café", "latin1");
const typed = (type, body, headers) => ({ headers: { "content-type": type, ...headers }, body });
const redirect = (status, location, cookie) => ({
  status,
  headers: { location, "set-cookie": cookie },
});
const endless = (type, text) => (_, response) =>
  void response.writeHead(200, { "content-type": type }).write(text);

const ROUTES = {
  "/": "<h1>home</h1>",
  "/binary": typed("application/octet-stream", bytes(300_000)),
  "/odd": typed("text/plain; charset=utf-8", ODD_TEXT),
  "/latin": typed("text/plain; charset=iso-8859-1", LATIN_1),
  "/huge": typed("text/plain", "x".repeat(9 << 20)),
  "/post": "taken",
  "/hop1": redirect(302, "/hop2", ["first=secret-one; Path=/; HttpOnly", "extra=secret-x"]),
  "/hop2": redirect(307, "/hop3?a=1+2&b=%C3%A9", "second=secret-two"),
  "/hop3": "arrived",
  "/cached": typed("text/plain", "kept", { "cache-control": "max-age=600" }),
  "/tagged": ({ headers }) =>
    headers["if-none-match"]
      ? { status: 304 }
      : typed("text/plain", "same", { etag: '"1"', "cache-control": "no-cache" }),
  "/broken": (_, response) => void response.destroy(),
  "/forbidden": "no CORS headers",
  "/allowed": typed("text/plain", "yes", {
    "access-control-allow-origin": "*",
    "access-control-allow-headers": "x-kind",
  }),
  "/silent": () => {},
  "/endless": endless("text/plain", "so far"),
  "/events": endless("text/event-stream", "id: 7\nevent: tick\ndata: one\n\n"),
  "/frame": ({ headers }) =>
    `<iframe src="//${headers.host.replace("localhost", "127.0.0.1")}/inner"></iframe>`,
  "/inner": `<script>fetch("/from-frame").then((r) => r.text()).then(() => top.postMessage(1, "*"))</script>`,
  "/from-frame": "for the frame",
  "/worker.js": `fetch("/from-worker").then((r) => r.text()).then(postMessage)`,
  "/from-worker": "for the worker",
  "/sw/worker.js": `oninstall = (event) => event.waitUntil(fetch("/from-sw").then((r) => r.text()))`,
  "/from-sw": "for the service worker",
  "/last": typed("application/octet-stream", bytes(50_000), { "cache-control": "no-store" }),
  "/next": "<h1>next</h1>",
};

const everything = (server, socketUrl) => `
  const get = (url, options) => fetch(url, options).then((r) => r.arrayBuffer(), () => {});
  const event = (target, name) => new Promise((done) => target.addEventListener(name, done));
  const bytes = (size) => Uint8Array.from({ length: size }, (_, i) => i * 7);
  for (const url of "binary odd latin huge hop1 cached cached tagged tagged missing".split(" "))
    await get("/" + url);
  await get("/post?text", { method: "POST", body: "é=1", headers: { authorization: "Bearer secret-3" } });
  await get("/post?small", { method: "PUT", body: bytes(1000) });
  await get("/post?large", { method: "POST", body: bytes(200000) });
  await get("/post?blob", { method: "POST", body: new Blob([bytes(1000)]) });
  await get("${server.crossSiteUrl}/forbidden");
  await get("${server.crossSiteUrl}/allowed", { headers: { "x-kind": "1" } });
  await get("/broken");
  await get("data:text/plain,not traffic");

  document.body.append(Object.assign(document.createElement("iframe"), { src: "${server.crossSiteUrl}/frame" }));
  await event(window, "message");
  const worker = new Worker("/worker.js");
  await event(worker, "message");
  worker.terminate();
  const { installing } = await navigator.serviceWorker.register("/sw/worker.js");
  if (installing?.state === "installing") await event(installing, "statechange");

  const socket = new WebSocket("${socketUrl}");
  await event(socket, "open");
  for (const message of ["héllo", bytes(4)]) {
    socket.send(message);
    await event(socket, "message");
  }
  fetch("/silent");
  await event(new EventSource("/events"), "tick");
  await (await fetch("/endless")).body.getReader().read();
`;

const header = (message, name) =>
  message.headers.filter((each) => each.name.toLowerCase() === name).map((each) => each.value);

function entriesFor(log, ending) {
  const found = log.entries.filter((entry) => entry.request.url.endsWith(ending));
  assert.ok(found.length, `no entry for ${ending}`);
  return found;
}

describe("a page that makes every kind of request", () => {
  let server, sockets, result, log;
  const all = (ending) => entriesFor(log, ending);
  const one = (ending) => all(ending)[0];

  before(async () => {
    server = await serve(ROUTES);
    sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    sockets.on("connection", (socket) =>
      socket.on("message", (data, binary) => socket.send(data, { binary })).on("error", () => {}),
    );
    await once(sockets, "listening");
    const script = everything(server, `ws://127.0.0.1:${sockets.address().port}/socket`);
    result = await runOk(["--url", server.url, "--network-trace", "a.har", "--json", script]);
    log = readHar(path.join(result.cwd, "a.har"));
  });
  after(async () => {
    sockets.close();
    await server.close();
  });

  test("every request that the server saw is there once", () => {
    // The browser itself asks for the icon when it likes, and repeats a request that broke.
    const comparable = (lines) => lines.filter((line) => !/favicon|broken/.test(line)).sort();
    const listed = log.entries
      .filter((entry) => !entry._fromCache && !entry._webSocketMessages)
      .map(({ request }) => `${request.method} ${request.url}`);
    const seen = server.requests.map((r) => `${r.method} http://${r.headers.host}${r.url}`);
    assert.deepEqual(comparable(listed), comparable(seen));
    assert.equal(result.json.artifacts.networkTrace.requestCount, log.entries.length);
    assert.equal(log.pages.length, 1);
    assert.ok(log.pages[0].pageTimings.onLoad > 0);
  });

  test("bodies are exact, also those of frames and workers", () => {
    const names = "binary odd latin inner from-frame worker.js from-worker from-sw";
    for (const name of names.split(" ")) {
      const route = ROUTES[`/${name}`];
      const expected = Buffer.from(route.body ?? route);
      const { content } = log.entries.find(
        (entry) => new URL(entry.request.url).pathname === `/${name}`,
      ).response;
      assert.deepEqual(bytesOf(content), expected, name);
      assert.equal(content.size, expected.length, name);
    }
    assert.match(one("/frame").response.content.text, /iframe/);
    const { text, size, comment } = one("/huge").response.content;
    assert.deepEqual([text, size], [undefined, 9 << 20]);
    assert.match(comment, /larger than 8 MiB/);
  });

  test("post data is what the server got", () => {
    for (const kind of ["text", "small", "large", "blob"]) {
      const { body } = server.requests.find((request) => request.url === `/post?${kind}`);
      const { request } = one(`/post?${kind}`);
      assert.deepEqual(bytesOf(request.postData), body, kind);
      assert.equal(request.bodySize, body.length);
    }
  });

  test("each redirect has its own headers and cookies, and secrets are masked", () => {
    const hops = ["/hop1", "/hop2", "%C3%A9"].map(one);
    const names = (message) => message.cookies.map((cookie) => cookie.name).sort();
    assert.deepEqual(
      hops.map(({ request, response }) => [response.status, names(request), names(response)]),
      [
        [302, [], ["extra", "first"]],
        [307, ["extra", "first"], ["second"]],
        [200, ["extra", "first", "second"], []],
      ],
    );
    assert.equal(hops[0].response.redirectURL, hops[1].request.url);
    assert.deepEqual(hops[2].request.queryString, [
      { name: "a", value: "1 2" },
      { name: "b", value: "é" },
    ]);
    assert.match(header(one("/post?text").request, "authorization")[0], /^\w+ \[redacted-\d+]$/);
    assert.doesNotMatch(readFileSync(path.join(result.cwd, "a.har"), "utf8"), /secret-/);
  });

  test("cache hits and failures are told apart", () => {
    const outcome = ({ _fromCache, response }) => [response.status, Boolean(_fromCache)];
    assert.deepEqual(all("/cached").map(outcome).sort(), [
      [200, false],
      [200, true],
    ]);
    assert.deepEqual(all("/tagged").map(outcome).sort(), [
      [200, false],
      [304, false],
    ]);
    for (const { response } of all("/cached")) assert.equal(response.content.text, "kept");
    assert.equal(one("/missing").response.status, 404);
    assert.equal(one("/broken").response.status, 0);
    assert.match(one("/broken").response._error, /^net::ERR_/);
    assert.match(one("/forbidden").response._error, /MissingAllowOriginHeader/);
  });

  test("what has not ended is marked, with its messages so far", () => {
    for (const ending of ["/silent", "/endless", "/events", "/socket"])
      assert.equal(one(ending)._unfinished, true, ending);
    assert.equal(one("/binary")._unfinished, undefined);
    assert.match(one("/endless").response.content.comment, /had not ended/);
    const [{ time, ...event }] = one("/events")._eventSourceMessages;
    assert.deepEqual(event, { eventName: "tick", eventId: "7", data: "one" });
    assert.ok(Math.abs(time * 1000 - Date.parse(one("/events").startedDateTime)) < 30_000);
    assert.equal(one("/socket").response.status, 101);
    assert.deepEqual(
      one("/socket")._webSocketMessages.map(({ type, opcode, data }) => [type, opcode, data]),
      [
        ["send", 1, "héllo"],
        ["receive", 1, "héllo"],
        ["send", 2, bytes(4).toString("base64")],
        ["receive", 2, bytes(4).toString("base64")],
      ],
    );
  });
});

test("a body outlives an immediate navigation, and --no-redact keeps secrets", async () => {
  const server = await serve(ROUTES);
  const script = `
    await fetch("/hop1", { headers: { authorization: "Bearer secret-3" } });
    await (await fetch("/last")).arrayBuffer();
    location.href = "${server.crossSiteUrl}/next";
    await new Promise(() => {});`;
  const flags = ["--url", server.url, "--network-trace", "a.har", "--no-redact"];
  const { cwd } = await run([...flags, script], { status: 1 });
  await server.close();
  const log = readHar(path.join(cwd, "a.har"));
  assert.deepEqual(bytesOf(entriesFor(log, "/last")[0].response.content), bytes(50_000));
  const [{ request, response }] = entriesFor(log, "/hop1");
  assert.deepEqual(header(request, "authorization"), ["Bearer secret-3"]);
  assert.deepEqual(response.cookies[0], {
    name: "first",
    value: "secret-one",
    path: "/",
    httpOnly: true,
  });
  assert.equal(entriesFor(log, "/next")[0].pageref, log.pages[1].id);
});

test("bodies are still saved after another of our sessions has left the page", async () => {
  const server = await serve(ROUTES);
  // Waiting for an expression attaches a debugger, which leaves with the document.
  const flow = [
    { type: "wait-for", js: "true" },
    { type: "goto", url: "/next" },
    { type: "run", script: `await (await fetch("/hop3")).text()` },
  ];
  const flags = ["--url", server.url, "--network-trace", "a.har"];
  const { cwd } = await runOk([...flags, JSON.stringify(flow)]);
  await server.close();
  const [{ response }] = entriesFor(readHar(path.join(cwd, "a.har")), "/hop3");
  assert.equal(response.content.text, "arrived");
});
