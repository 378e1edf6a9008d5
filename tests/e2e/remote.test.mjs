// A browser that tabcap did not start, on this host.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertColour, frameAt, probe, run, runOk } from "./support/index.mjs";
import { scratch, serve, start } from "./support/index.mjs";
import { certificate, eventually, relay, startBrowser } from "./support/remote.mjs";
import { openSession } from "./support/session.mjs";

const browser = await startBrowser();
after(() => browser.close());

const ENDPOINT = "--browser-ws-endpoint";
const remote = [ENDPOINT, browser.url];
const FOREVER = "console.log('ready'); await new Promise(() => {})";
const POPUP = `<script>console.log("from the pop-up"); onload = () => opener.postMessage("up")</script>`;
const site = await serve({
  "/": "<title>Home</title><body style='background: #00f'>",
  "/inbox": `<title>Inbox (3)</title><body style="background: #0f0">
    <script>console.log("old news"); onkeydown = (e) => (window.keys += e.key); keys = ""</script>`,
  "/noisy": `<title>Noisy</title>
    <script>setInterval(() => (console.log("foreign"), fetch("/foreign")), 20)</script>`,
  "/popup": POPUP,
});
const OPEN_POPUP = `import { mouse } from "tabcap";
  onclick = () => (window.popup = open("/popup"));
  const up = new Promise((done) => (onmessage = done));
  await mouse.moveTo(20, 20); await mouse.click(); await up; popup.close(); onclick = null;`;

async function listen(server) {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `127.0.0.1:${server.address().port}`;
}

describe("a context of our own", () => {
  test("shares nothing with the browser's tabs, and is all that closes", async (t) => {
    const before = await browser.openTab(`${site.url}/noisy`);
    t.after(before.close);
    await before.evaluate("document.cookie = 'theirs=1'");
    const script = `${OPEN_POPUP}
      console.log("ready", innerWidth, innerHeight, JSON.stringify(document.cookie));
      while (!(await fetch("/go")).ok) await new Promise((done) => setTimeout(done, 50));`;
    let go = false;
    const app = await serve({
      "/": "",
      "/popup": POPUP,
      "/go": () => eventually(() => go).then(() => ""),
    });
    const command = start([...remote, "--url", app.url, "--viewport", "500x400", script]);
    await command.waitForLine(/ready/);
    assert.equal((await browser.contexts()).length, 1);
    // This tab starts while tabcap is told of every new one, and loads only if it is let go.
    const during = await browser.openTab(`${site.url}/noisy`);
    t.after(during.close);
    await during.evaluate("new Promise((done) => setTimeout(done, 100))");
    go = true;
    const { stdout, status, summary } = await command.finished;
    assert.equal(status, 0, summary);
    assert.equal(stdout, 'logs:\n[log] from the pop-up\n[log] ready 500 400 ""\n');
    assert.deepEqual(await browser.contexts(), []);
    assert.equal(await before.evaluate("document.cookie"), "theirs=1");
  });

  test("goes when tabcap is killed", async () => {
    const command = start([...remote, "--url", site.url, FOREVER]);
    await command.waitForLine(/ready/);
    assert.equal((await browser.contexts()).length, 1);
    command.signal("SIGKILL");
    await command.finished;
    await eventually(async () => (await browser.contexts()).length === 0);
  });
});

describe("--attach", () => {
  test("drives a tab and its pop-ups, and leaves it as it was", async (t) => {
    const noisy = await browser.openTab(`${site.url}/noisy`);
    const tab = await browser.openTab(`${site.url}/inbox`, {
      newWindow: true,
      width: 640,
      height: 500,
    });
    t.after(() => Promise.all([noisy.close(), tab.close()]));
    const STATE = "[innerWidth, innerHeight, performance.timeOrigin, location.href]";
    const state = await tab.evaluate(STATE);
    const press = (key) => `import { keyboard } from "tabcap"; await keyboard.press("Key${key}");`;

    const first = await runOk([...remote, "--attach", "INBOX", press("A") + OPEN_POPUP]);
    assert.equal(first.stdout, "logs:\n[log] from the pop-up\n");
    const cwd = scratch({ "again.js": `${press("B")} console.log(keys)` });
    const args = [...remote, "--attach", "Inbox (3)", "again.js", "--record", "a.mp4"];
    assert.equal((await runOk(args, { cwd })).stdout, "logs:\n[log] ab\n");

    const video = path.join(cwd, "a.mp4");
    const { width, height } = (await probe(video)).video;
    assert.deepEqual(
      [width, height],
      [state[0], state[1]].map((side) => side + (side % 2)),
    );
    assertColour((await frameAt(video, 0)).pixel(width - 9, height - 9), [0, 255, 0], 8);
    assert.deepEqual(await tab.evaluate(STATE), state);
  });

  test("leaves dialogs to the person when there is no script", async (t) => {
    const tab = await browser.openTab(`${site.url}/?attended`);
    t.after(tab.close);
    const cwd = scratch();
    const args = [ENDPOINT, browser.url, "--attach=attended", "--duration", "60"];
    const command = start([...args, "--record", "a.mp4", "--no-record-audio"], { cwd });
    const hasFrames = (name) =>
      statSync(path.join(cwd, name), { throwIfNoEntry: false })?.size > 2000;
    await eventually(() => readdirSync(cwd).some(hasFrames));
    const answer = tab.evaluate("confirm('Sure?')");
    assert.equal(await Promise.race([answer, sleep(500, "still open")]), "still open");
    command.signal("SIGINT");
    assert.equal(await answer, false);
    assert.equal((await command.finished).status, 130);
  });

  test("lets the tab's own long task finish when it leaves", async (t) => {
    const tab = await browser.openTab(`${site.url}/?working`);
    t.after(tab.close);
    const session = openSession("tab", { cwd: scratch(), args: [...remote, "--attach=working"] });
    await session.ready();
    await session.logs("1");
    const work = tab.evaluate(`navigator.sendBeacon("/began");
      for (const end = Date.now() + 2500; Date.now() < end; ); "saved"`);
    await eventually(() => site.requests.some((request) => request.path === "/began"));
    await session.close();
    assert.equal(await work, "saved");
  });

  test("lists the tabs when none or several match", async (t) => {
    const tab = await browser.openTab(`${site.url}/inbox?token=hunter2`);
    t.after(tab.close);
    const none = await run([...remote, "--attach=Outbox", "1"], { status: 2 });
    assert.match(none.stderr, /no tab has "Outbox".*"Inbox \(3\)" http:[^ ]*\/inbox$/ms);
    assert.doesNotMatch(none.stderr, /hunter2/);
    const several = await run([...remote, "--attach", "console.log(1)"], { status: 2 });
    assert.match(several.stderr, /2 tabs match/);
  });

  test("tells its text from the script", async () => {
    await eventually(async () => (await browser.tabs()).length === 1);
    const alone = await runOk([...remote, "--attach", "console.log(location.href)"]);
    assert.equal(alone.stdout, "logs:\n[log] about:blank\n");
    for (const words of [
      ["--attach", "Inbox (3)", "--screenshot", "a.png"],
      ["console.log(1)", "--attach", "Inbox (3)"],
      ["--attach", "Inbox (3)", "--", "1"],
    ]) {
      const { stderr } = await run([...remote, ...words], { status: 2 });
      assert.match(stderr, /no tab has "Inbox \(3\)"/);
    }
  });

  test("saves the login of its own site only", async (t) => {
    const other = await browser.openTab(`${site.crossSiteUrl}/`);
    const tab = await browser.openTab(`${site.url}/inbox`);
    t.after(() => Promise.all([other.close(), tab.close()]));
    await other.evaluate("document.cookie = 'bank=1'");
    await tab.evaluate("document.cookie = 'mail=1'; localStorage.token = 't'");
    const { cwd } = await runOk([...remote, "--attach=inbox", "--save-storage-state=s.json", "1"]);
    const { cookies, origins } = JSON.parse(readFileSync(path.join(cwd, "s.json"), "utf8"));
    const names = cookies.map(({ name }) => name);
    assert.ok(names.includes("mail") && !names.includes("bank"), names.join());
    assert.deepEqual(origins, [
      { origin: site.url, localStorage: [{ name: "token", value: "t" }] },
    ]);
  });
});

describe("the endpoint", () => {
  const ours = certificate();
  const trusting = { SSL_CERT_FILE: ours.file };

  test("gets the headers, query and password on both requests, over TLS", async () => {
    const link = await relay(browser.address, { secure: ours });
    const endpoint = `https://me:p%40ss@localhost:${link.port}?token=abc`;
    const args = [ENDPOINT, endpoint, "--browser-header", "X-Key: a:b", "--url", "about:blank"];
    // Large messages go in many pieces, both ways.
    const input = `console.log("${"é".repeat(400_000)}")`;
    const env = { ...trusting, http_proxy: "127.0.0.1:1" };
    const { stdout } = await runOk([...args, "-"], { env, input });
    assert.ok(stdout === `logs:\n[log] ${"é".repeat(400_000)}\n`, stdout.slice(0, 200));
    const targets = link.heads.map((head) => head.split(" ")[1]);
    assert.deepEqual(targets, ["/json/version?token=abc", `${browser.path}?token=abc`]);
    for (const head of link.heads) {
      assert.match(head, /\r\nX-Key: a:b\r\n/);
      assert.ok(head.includes(`\r\nAuthorization: Basic ${btoa("me:p@ss")}\r\n`), head);
    }
  });

  test("is sent nothing unless its certificate is trusted and has its name", async () => {
    const link = await relay(browser.address, { secure: ours });
    for (const scheme of ["wss", "https"]) {
      for (const [host, env] of [["localhost"], ["127.0.0.1", trusting]]) {
        const endpoint = `${scheme}://${host}:${link.port}${browser.path}`;
        const { stderr } = await run([ENDPOINT, endpoint, "1"], { env, status: 3 });
        assert.match(stderr, /certificate/);
      }
    }
    assert.deepEqual(link.heads, []);
  });

  test("fails with the cause, and without its secrets", async () => {
    const elsewhere = await serve({});
    const answering = (status, headers) =>
      listen(createServer((_, response) => response.writeHead(status, headers).end()));
    const closed = createServer();
    const nobody = await listen(closed);
    closed.close();
    const locked = await answering(401);
    const moved = await answering(302, { location: elsewhere.url });
    const silent = await listen(createServer(() => {}));
    for (const [endpoint, status, expected, ...more] of [
      [`ws://${nobody}`, 3, /the browser at 127.0.0.1:\d+ cannot be reached/],
      [`http://${nobody}`, 3, /cannot be reached/],
      [`ws://me:hunter2@${locked}`, 3, /HTTP status 401/],
      [`http://${locked}`, 3, /HTTP status 401/],
      [`ws://${moved}`, 3, /HTTP status 302/],
      [`http://${moved}`, 3, /HTTP status 302/],
      [`ws://${silent}`, 124, /timed out/, "--timeout=0.2"],
      [`http://${silent}`, 124, /timed out/, "--timeout=0.2"],
      [`ftp://${locked}`, 2, /expected a URL/],
      ["ws://me:hunter2/x@localhost", 2, /expected a URL/],
      [`ws://${locked}/${"a".repeat(2000)}`, 2, /up to 2000 bytes/],
      [`ws://${locked}/devtools/page/1`, 2, /--attach/],
      [`ws://${locked}`, 2, /line break/, "--browser-header=A: hunter2\r\nB: c"],
      [`ws://${locked}`, 2, /Name: value/, "--browser-header=Bearer hunter2"],
      [`ws://${locked}`, 2, /as it is/, "--attach", "--viewport=300x300"],
      [`ws://${locked}`, 2, /list of hosts/, "--browser-expose-network=http://a/"],
    ]) {
      const args = [ENDPOINT, `${endpoint}?token=hunter2`, "--browser-header=K: hunter2", ...more];
      const { stdout, stderr } = await run([...args, "1"], { status });
      assert.match(stderr, expected);
      assert.doesNotMatch(stdout + stderr, /hunter2/);
    }
    assert.deepEqual(elsewhere.requests, []);
    assert.match((await run(["--attach=a", "1"], { status: 2 })).stderr, /needs --browser-ws/);
  });

  test("of a Playwright server asks for playwright-core, where the project has none", async () => {
    // What `playwright run-server` answers to a request, and to a message that is not its own.
    const server = createServer((_, response) => response.end("Running"));
    server.on("upgrade", ({ headers }, socket) => {
      const key = `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
      const accept = createHash("sha1").update(key).digest("base64");
      socket.write("HTTP/1.1 101 \r\nUpgrade: websocket\r\nConnection: Upgrade\r\n");
      socket.write(`Sec-WebSocket-Accept: ${accept}\r\n\r\n`);
      const reply = '{"id":1,"error":{"error":{"name":"TargetClosedError"}}}';
      socket.once("data", () =>
        socket.write(Buffer.from([0x81, reply.length, ...Buffer.from(reply)])),
      );
      socket.on("error", () => {}).unref();
    });
    const host = await listen(server);
    for (const scheme of ["ws", "http"]) {
      const { stderr } = await run([ENDPOINT, `${scheme}://${host}`, "1"], { status: 3 });
      assert.match(stderr, /Playwright server.*npm install -D playwright-core/s);
    }
  });
});
