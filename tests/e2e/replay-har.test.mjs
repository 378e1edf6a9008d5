// --replay-har, and Playwright's replay of our HAR.
import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { before, describe, test } from "node:test";
import { WebSocketServer } from "ws";
import { openBrowser } from "../../capture/npm/cli.mjs";
import { bytesOf } from "./support/har.mjs";
import { run, runOk, scratch, serve } from "./support/index.mjs";

const ASK = `const ask = (url, options) => fetch(url, options).then((r) => r.text(), () => "failed");`;
const POST_BYTES = `await ask("/echo", { method: "POST", body: Uint8Array.of(255, 0, 7) })`;
const SCRIPT = `${ASK}
  console.log(document.title, await ask("/count"), await ask("/count"), await ask("/moved"));
  console.log(await ask("/echo", { method: "POST", body: "a" }), ${POST_BYTES});
  console.log(await ask("/tagged"), await ask("/tagged"), document.cookie);
  const next = (port) => new Promise((done) => (port.onmessage = (event) => done(event.data)));
  const socket = new WebSocket(socketUrl);
  console.log(await next(socket));
  socket.binaryType = "arraybuffer";
  socket.send("ping");
  console.log([...new Uint8Array(await next(socket))].join());
  console.log(await next(new Worker("/worker.js")));
  console.log(await next(new EventSource("/events")));`;

describe("a HAR of ours, with its server gone", () => {
  const cwd = scratch();
  const har = path.join(cwd, "a.har");
  let site, recorded;
  before(async () => {
    const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    await once(sockets, "listening");
    sockets._server.unref();
    sockets.on("connection", (socket) => {
      socket.on("message", () => socket.send(Buffer.of(1, 200))).send("hello");
    });
    const socketUrl = JSON.stringify(`ws://127.0.0.1:${sockets.address().port}/feed`);
    let count = 0;
    site = await serve({
      "/": {
        headers: { "set-cookie": "theme=dark" },
        body: `<title>Shop</title><script>socketUrl = ${socketUrl}</script>`,
      },
      "/count": () => String(++count),
      "/moved": { status: 302, headers: { location: "/landed" } },
      "/landed": "landed",
      "/echo": ({ body }) => body.toString("hex"),
      "/tagged": ({ headers }) =>
        headers["if-none-match"] ? { status: 304 } : { headers: { etag: "1" }, body: "tagged" },
      "/worker.js": `new WebSocket(${socketUrl}).onmessage = ({ data }) => postMessage(data)`,
      "/events": (_, response) =>
        void response.writeHead(200, { "content-type": "text/event-stream" }).write("data: up\n\n"),
    });
    const flags = ["--url", site.url, "--no-redact", "--network-trace", har, "--json"];
    recorded = (await runOk([...flags, SCRIPT])).json.logs;
    sockets.close();
    await site.close();
  });

  test("gives the page all that it had, in order, streams included", async () => {
    assert.deepEqual(
      recorded.map((line) => line.slice("[log] ".length)),
      ["Shop 1 2 landed", "61 ff0007", "tagged tagged theme=dark", "hello", "1,200", "hello", "up"],
    );
    assert.deepEqual(
      (await runOk(["--replay-har", har, "--timeout", "5", "--json", SCRIPT])).json.logs,
      recorded,
    );
  });

  test("gives an app in --root its API, and nothing else", async () => {
    const root = scratch({ "index.html": "<title>Edited</title>", "level.json": "own" });
    const script = `${ASK} console.log(document.title, await ask("/level.json"), await ask("/count"))`;
    const { json } = await runOk(["--root", root, "--replay-har", har, "--json", script]);
    assert.deepEqual(json.logs, ["[log] Edited own 1"]);
  });

  test("fails and logs what it lacks, and lets nothing out by any way", async () => {
    let contacts = 0;
    const tcp = createServer((socket) => (contacts++, socket.destroy())).listen(0, "127.0.0.1");
    const udp = createSocket("udp4", () => contacts++).bind(0, "127.0.0.1");
    await Promise.all([once(tcp, "listening"), once(udp, "listening")]);
    const [host, udpHost] = [tcp, udp].map((each) => `127.0.0.1:${each.address().port}`);
    const script = `${ASK}
      console.log(await ask("http://${host}/new"), await ask("/echo", { method: "POST", body: "b" }));
      document.head.innerHTML = '<link rel=preconnect href="http://${host}">';
      new WebSocketStream("ws://${host}").opened.catch(() => {});
      new WebTransport("https://${udpHost}").ready.catch(() => {});
      const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:${udpHost}" },
        { urls: "turn:${host}?transport=tcp", username: "a", credential: "b" }] });
      peer.createDataChannel("");
      await peer.setLocalDescription();
      await new Promise((done) => setTimeout(done, 500));`;
    const { stdout } = await runOk(["--replay-har", har, script]).finally(() => {
      tcp.close();
      udp.close();
    });
    assert.ok(stdout.includes(`[not in HAR] GET http://${host}/new`), stdout);
    assert.match(stdout, /\[log\] failed failed/);
    assert.equal(contacts, 0);
  });

  test("is replayed by Playwright, a binary post included", async () => {
    const browser = await openBrowser();
    try {
      const page = await browser.newPage();
      await page.routeFromHAR(har);
      await page.goto(site.url);
      assert.deepEqual(
        await page.evaluate(
          `(async () => { ${ASK} return [document.title, await ask("/moved"), await ask("/tagged"), ${POST_BYTES}] })()`,
        ),
        ["Shop", "landed", "tagged", "ff0007"],
      );
    } finally {
      await browser.close();
    }
  });
});

test("what a warm cache gave the page after a 304 is in the HAR, byte for byte", async () => {
  const bodies = {
    "/unix.js": Buffer.from("é;\n\nb;\n"),
    "/windows.js": Buffer.from("a;\r\nb;"),
    "/module.js": Buffer.from("self.ü = 1;\n"),
    "/picture.png": Buffer.of(137, 0, 255, 10, 13),
  };
  const tagged = (body) => (request) =>
    request.headers["if-none-match"] ? { status: 304 } : { headers: { etag: "1" }, body };
  const routes = Object.entries(bodies).map(([name, body]) => [name, tagged(body)]);
  const site = await serve({
    "/": "<script type=module src=/module.js></script>",
    ...Object.fromEntries(routes),
  });
  const script = `for (const name of ["/unix.js", "/windows.js", "/picture.png"])
    for (const turn of [1, 2]) await (await fetch(name)).bytes();`;
  const { cwd } = await runOk([
    "--url",
    site.url,
    "--network-trace",
    "a.har",
    JSON.stringify([{ type: "reload" }, { type: "run", script }]),
  ]);
  await site.close();
  const { entries } = JSON.parse(readFileSync(path.join(cwd, "a.har"), "utf8")).log;
  const confirmed = entries
    .filter(({ response }) => response.status === 304)
    .map(({ request, response }) => [new URL(request.url).pathname, bytesOf(response.content)]);
  assert.deepEqual(Object.fromEntries(confirmed), bodies);
});

test("another tool's HAR is replayed, with bodies beside it but from no other file", async () => {
  const hashed = `${"ab".repeat(20)}.json`;
  const entry = (name, mimeType, content, headers = []) => ({
    request: { method: "GET", url: `https://shop.test/${name}` },
    response: { status: 200, headers, content: { mimeType, ...content } },
  });
  const entries = [
    entry("", "text/html; charset=iso-8859-1", { text: "<title>Café</title>" }, [
      { name: "Content-Encoding", value: "br" },
      { name: ":status", value: "200" },
      { name: "Set-Cookie", value: "a=1\nb=2" },
    ]),
    entry("beside", "application/json", { _file: hashed }),
    entry("private", "text/plain", { _file: "private.txt" }),
    entry("events", "text/event-stream", { text: "event: x\ndata: 1\n\ndata: 2\ndata: 3\n\n" }),
  ];
  const cwd = scratch({
    "a.har": `\uFEFF${JSON.stringify({ log: { entries } })}`,
    [hashed]: "{}",
    "private.txt": "mine",
  });
  const script = `${ASK}
    const event = await new Promise((done) => (new EventSource("/events").onmessage = done));
    console.log([document.title, document.cookie, await ask("/beside"), await ask("/private"), event.data])`;
  const { stdout } = await runOk(["--replay-har", "a.har", script], { cwd });
  assert.ok(stdout.includes('["Café","a=1; b=2","{}","failed","2\\n3"]'), stdout);
});

test("a file that is no HAR is refused before a browser starts", async () => {
  const cwd = scratch({ "a.har": "[]" });
  const words = ["--replay-har", "a.har", "--browser-path", "none", "1"];
  assert.match((await run(words, { cwd, status: 2 })).stderr, /a\.har: it is not a HAR file/);
});
