// What a bundle and a lone HAR must not give away, and what --mask covers.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { leaks, readBundle } from "./support/bundle.mjs";
import { colourError, frameAt, readPng, runOk, serve, videoFrames } from "./support/index.mjs";

const SECRETS = {
  typed: 'tr0ub "&<dor>/+',
  setByCode: "set-by-code-4417",
  inFrame: "frame-password-93",
  bearer: "bearer-7f3a9c21e8",
  basic: "basic-pass-5521",
  cookie: "cookie-d41d8cd98f",
  scriptCookie: "written-by-js-77",
  query: "query-key-0b5e11",
  reply: "reply-token-6c0ffee",
  variable: "from-the-env-31337",
};
const VALUES = Object.values(SECRETS);

const LOGIN = `<!doctype html><meta charset="utf-8">
<style>input { position: fixed; top: 0; opacity: 0 }</style>
<input id="user"><input id="pass" type="password"><input id="other" type="password">`;

// The values come in pieces, so that only the browser's own copies can leak.
const pieces = (secret) => `${JSON.stringify([...secret])}.join("")`;
const SIGN_IN = `
import { keyboard, mark } from "tabcap";
const $ = (id) => document.getElementById(id);
const pause = () => new Promise((done) => setTimeout(done, 300));
$("pass").focus();
await keyboard.type(${JSON.stringify(SECRETS.typed)});
await pause();
mark("typed");
await pause();
$("user").focus();
await keyboard.type("Ada Lovelace");
await pause();
mark("named");
$("other").value = ${pieces(SECRETS.setByCode)};
const kept = (globalThis.kept = [$("pass").value, $("other").value, "${SECRETS.variable}"]);
$("other").value = "";
document.cookie = "own=" + ${pieces(SECRETS.scriptCookie)};

const frame = Object.assign(document.createElement("iframe"), { hidden: true });
frame.src = location.origin.replace("127.0.0.1", "localhost") + "/frame";
document.body.append(frame);
kept.push((await new Promise((done) => addEventListener("message", done))).data);

const post = (url, body, headers) => fetch(url, { method: "POST", body, headers });
const reply = await (await post("/session?page=1&api_key=${SECRETS.query}", JSON.stringify({ a: kept[0] }),
  { authorization: "Bearer ${SECRETS.bearer}" })).json();
kept.push(reply.accessToken, document.cookie);
await (await post("/echo", new URLSearchParams({ a: kept[0] }),
  { authorization: "Basic " + btoa("me:${SECRETS.basic}") })).text();
await (await post("/echo", "x" + kept.join())).arrayBuffer();
console.log(kept, btoa("ab" + kept.join()), "1 of 11");
mark("token " + reply.accessToken);
await pause();`;

const server = await serve({
  "/": LOGIN,
  "/frame": `<input type="password"><script>
    const field = document.querySelector("input");
    field.value = ${pieces(SECRETS.inFrame)};
    parent.postMessage(field.value, "*");</script>`,
  "/session": {
    headers: {
      "content-type": "application/json",
      "set-cookie": [`sid=${SECRETS.cookie}`, "n=1", "theme=name"],
    },
    body: JSON.stringify({ accessToken: SECRETS.reply, count: 1 }),
  },
  "/echo": ({ body }) => ({
    headers: { "content-type": "application/octet-stream" },
    body: Buffer.concat([Buffer.from([255, 0]), body, Buffer.from([254])]),
  }),
  "/masked": `<!doctype html><body style="margin: 0; color: red; font: bold 60px serif">
    <p class="private" style="margin: 0; width: 100px; height: 20px">WWW <b>WWW</b></p>
    <div style="position: fixed; inset: 150px 0 0; background: #00f"></div>`,
  "/inner": `<body style="margin: 0"><div class="private" style="height: 100px; background: red">`,
});

const signIn = (...options) =>
  runOk(
    ["--url", server.url, "--viewport", "480x270", "--secret-env", "KEY", ...options, SIGN_IN],
    {
      env: { KEY: SECRETS.variable },
    },
  );

describe("a bundle of a sign-in", () => {
  let bundle, cwd;
  before(async () => {
    const more = ["--heap-snapshot", "raw.heapsnapshot", "--cpu-profile", "out/my.cpuprofile"];
    ({ cwd } = await signIn("--evidence", "out", ...more));
    bundle = readBundle(path.join(cwd, "out"));
  });

  test("has no secret in any file", () => {
    for (const name of bundle.names) {
      const text = bundle.text(name);
      const isMedia = /\.(mp4|png)$/.test(name);
      const found = isMedia ? VALUES.filter((value) => text.includes(value)) : leaks(text, VALUES);
      assert.deepEqual(found, [], name);
    }
  });

  test("takes in the other captures, which stay valid", async () => {
    assert.ok(bundle.json("my.cpuprofile").nodes.length > 0);
    assert.ok(bundle.json("trace.json.gz").traceEvents.length > 0);
    assert.ok(bundle.json("heap.heapsnapshot").strings.includes("[redacted]"));
    await runOk(["heap", "summary", bundle.file("heap.heapsnapshot")]);
    const copy = readFileSync(path.join(cwd, "raw.heapsnapshot"), "utf8");
    assert.ok(copy === bundle.text("heap.heapsnapshot"));
  });

  test("keeps all that is not secret", () => {
    const { entries } = bundle.json("network.har").log;
    const session = entries.find(({ request }) => request.url.includes("/session"));
    assert.equal(session.request.url, `${server.url}/session?page=1&api_key=[redacted]`);
    assert.deepEqual(JSON.parse(session.request.postData.text), { a: "[redacted]" });
    assert.deepEqual(JSON.parse(session.response.content.text), {
      accessToken: "[redacted]",
      count: 1,
    });
    const { content } = entries.findLast(({ request }) => request.url.endsWith("/echo")).response;
    const bytes = Buffer.from(content.text, "base64");
    assert.equal(bytes.length, content.size);
    assert.match(bytes.toString("latin1"), /^\xff\0x\*{15},\*{16},.*\xfe$/);
    bundle.find({ kind: "console", text: /n=\[redacted\].* 1 of 11$/ });
    bundle.find({ kind: "mark", name: "token [redacted]" });
  });

  test("shows the keys of a name, and not those of a password", async () => {
    const typed = bundle.rows.filter(({ kind }) => kind === "input");
    assert.deepEqual(
      typed.map(({ action, target, text }) => [action, target, text]),
      [
        ["type", "input#pass", "[redacted]"],
        ["type", "input#user", "Ada Lovelace"],
      ],
    );
    const isBlank = ({ data }) => data.every((value) => value > 230);
    const frames = await videoFrames(bundle.file("video.mp4"), { width: 240, height: 135 });
    const firstCap = frames.find((frame) => !isBlank(frame));
    assert.ok(firstCap.seconds * 1000 > bundle.find({ name: "typed" }).atMs);
    assert.ok(firstCap.seconds * 1000 < bundle.find({ name: "named" }).atMs);
  });
});

test("a lone HAR is redacted too, unless --no-redact is given", async () => {
  const leaked = async (...options) => {
    const { cwd, json } = await signIn("--network-trace", "a.har", "--json", ...options);
    assert.equal(json.artifacts.networkTrace.path, "a.har");
    const text = readFileSync(path.join(cwd, "a.har"), "utf8");
    assert.ok(JSON.parse(text).log.entries.length >= 5);
    return leaks(text, VALUES);
  };
  assert.deepEqual(await leaked(), []);
  assert.deepEqual(await leaked("--no-redact"), VALUES);
});

test("--mask covers every frame: later elements, shadow roots, frames, a new document", async () => {
  const script = `
    const place = (element, left) => {
      element.style = "position: fixed; border: 0; top: 0; width: 100px; height: 100px; left:" + left + "px";
      return document.body.appendChild(element);
    };
    const red = '<div class="private" style="height: 100px; background: red !important"></div>';
    place(document.createElement("div"), 100).innerHTML = red;
    const root = place(document.createElement("div"), 200).attachShadow({ mode: "closed" });
    root.adoptedStyleSheets = [];
    root.innerHTML = red;
    const frame = place(document.createElement("iframe"), 300);
    frame.src = "${server.crossSiteUrl}/inner";
    await new Promise((done) => (frame.onload = done));
    await new Promise((done) => setTimeout(done, 700));
    console.log("placed");
    setTimeout(() => location.assign("/masked?again"), 100);`;
  const { cwd } = await runOk([
    ...["--url", `${server.url}/masked`, "--viewport", "400x200", "--mask", ".private"],
    ...["--record", "a.mp4", "--screenshot", "a.png", "--duration", "3", script],
  ]);
  const video = path.join(cwd, "a.mp4");
  const isRed = (data, at) => data[at] - data[at + 1] > 60;
  const hasRed = ({ data }) => data.some((_, at) => at % 3 === 0 && isRed(data, at));
  const isGrey = (picture, x, y) => colourError(picture.pixel(x, y), [128, 128, 128]) < 8;
  const frames = await videoFrames(video, { width: 200, height: 100 });
  assert.deepEqual(
    frames.filter(hasRed).map(({ seconds }) => seconds),
    [],
  );
  assert.ok(frames.some((frame) => [25, 75, 125, 175].every((x) => isGrey(frame, x, 5))));

  for (const picture of [await readPng(path.join(cwd, "a.png")), await frameAt(video, 0)]) {
    assert.ok(isGrey(picture, 50, 10) && !hasRed(picture));
    assert.ok(colourError(picture.pixel(200, 180), [0, 0, 255]) < 8);
  }
});
