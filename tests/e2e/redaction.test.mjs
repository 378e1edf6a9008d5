// What a bundle and a lone HAR must not give away, and what --mask covers.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { leaks, readBundle, unnumbered } from "./support/bundle.mjs";
import { colourError, frameAt, readPng, runOk, videoFrames } from "./support/index.mjs";
import { run, Sandbox, scratch, serve, TABCAP } from "./support/index.mjs";

const SECRETS = {
  typed: 'tr0ub "&<dor>/+',
  setByCode: "set-by-code-4417",
  inFrame: "frame-password-93",
  bearer: "bearer-7f3a9c21e8",
  basic: "basic-pass-5521",
  cookie: "cookie-d41d8cd98f",
  scriptCookie: "by-js-7f9Qk2LxW4",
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
console.log({ password: kept[0] }, "tr0u");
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
    assert.ok(
      bundle.json("heap.heapsnapshot").strings.some((text) => /^\[redacted-\d+]$/.test(text)),
    );
    await runOk(["heap", "summary", bundle.file("heap.heapsnapshot")]);
    const copy = readFileSync(path.join(cwd, "raw.heapsnapshot"), "utf8");
    assert.ok(copy === bundle.text("heap.heapsnapshot"));
  });

  test("keeps all that is not secret", () => {
    const { entries } = JSON.parse(unnumbered(bundle.text("network.har"))).log;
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
    bundle.find({ kind: "console", text: /n=1; theme=name.* 1 of 11$/ });
    bundle.find({ kind: "console", text: /^{"password":"\[redacted-\d+]"} tr0u$/ });
    assert.equal(
      session.request.headers.find(({ name }) => /^auth/i.test(name)).value,
      "Bearer [redacted]",
    );
  });

  test("gives a secret one stand-in in all files, and accounts for it", async () => {
    const [standIn] = bundle.find({ kind: "mark", name: /^token / }).name.match(/\[.*]/);
    assert.ok(bundle.text("network.har").includes(`{\\"accessToken\\":\\"${standIn}\\"`));
    const { chapters } = (await runOk(["video", "info", bundle.file("video.mp4"), "--json"])).json;
    assert.ok(chapters.some(({ name }) => name === `token ${standIn}`));
    const { masked } = bundle.manifest.redaction;
    assert.deepEqual(masked.find(({ name }) => name === "accessToken").standIns, [standIn]);
    for (const reason of ["field", "variable", "cookie", "authorization"])
      assert.ok(
        masked.some((group) => group.reason === reason),
        reason,
      );
    assert.deepEqual(bundle.manifest.variables, ["KEY"]);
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

// Not amber, which a pressed key and a click are drawn in.
const isRed = (data, at) =>
  data[at] > 160 && data[at] - data[at + 1] > 60 && data[at + 1] - data[at + 2] < 40;
const hasRed = ({ data }) => data.some((_, at) => at % 3 === 0 && isRed(data, at));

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

// Whatever is secret is drawn in red, and the rest in blue.
const FIELDS = `<!doctype html><meta charset="utf-8">
<style>body { margin: 0 } input, select, p { font: bold 20px monospace; width: 140px; color: red; margin: 0 }
.plain { color: blue } .box { width: 20px } #bare { background: none !important }</style>
<input id="pw" type="password"><input id="named" name="user[password]"><input id="bare" autocomplete="one-time-code">
<input id="card" autocomplete="cc-number"><input id="a" aria-label="Security code">
<input id="b"><label for="b" hidden>Contraseña</label><input id="dots" style="-webkit-text-security: disc">
<span><input class="box" id="box" maxlength="1" autocomplete="one-time-code"><input class="box" id="box2" maxlength="1"></span>
<input id="hint" class="plain" placeholder="Password hint"><span id="late"></span><p id="shown"></p>
<select><option>WWWWW<option>MMMMM</select><script src="/app.js"></script>`;
const ENTERED = {
  pw: "Lamp-7731-post",
  named: "sunshine",
  bare: "739184",
  card: "4000056655665557",
  a: "8641",
  b: "otra-clave",
  dots: "drawn-as-dots",
};

test("what goes into any secret field is in no file or frame, also once it is shown", async () => {
  const site = await serve({
    "/": FIELDS,
    "/app.js": `function spin() { for (const end = Date.now() + 60; Date.now() < end; ); }
//# sourceMappingURL=app.js.map`,
    "/app.js.map": JSON.stringify({
      ...{ version: 3, sources: ["src/price.ts"], names: [], mappings: "AAAA" },
      sourcesContent: ["// unreleased plans"],
    }),
  });
  const home = scratch({
    "state.json": JSON.stringify({
      cookies: [],
      origins: [
        {
          origin: "http://elsewhere.test",
          localStorage: [{ name: "token", value: "St4t3Qk92LxW" }],
        },
      ],
    }),
    "flow.js": `import { keyboard, page } from "tabcap";
      const $ = (id) => document.getElementById(id);
      const entered = { ${Object.entries(ENTERED).map(([id, value]) => `${id}: ${pieces(value)}`)} };
      for (const [id, text] of Object.entries({ ...entered, box: "7", box2: "W", hint: "my dog" })) {
        $(id).focus();
        await keyboard.type(text);
      }
      $("pw").type = "text";
      $("dots").style = "";
      $("shown").textContent = entered.pw;
      $("late").attachShadow({ mode: "closed" }).innerHTML = '<input name="cvc" value="WW1W" style="color: red">';
      sessionStorage.refresh_token = ${pieces("G0ne5oonZk81q")};
      console.log(Object.values(entered).join(" "), sessionStorage.refresh_token, ${pieces("St4t3Qk92LxW")});
      sessionStorage.clear();
      console.log((await page.snapshot()).text);
      spin();
      await page.click({ selector: "select" });
      await new Promise((done) => setTimeout(done, 400));`,
  });
  const options = [
    "--url",
    site.url,
    "--viewport",
    "480x270",
    "--record-fps",
    "20",
    "--mask",
    "select",
  ];
  const paths = ["--storage-state", `${home}/state.json`, "--evidence", "out", `${home}/flow.js`];
  const { stdout } = await runOk([...options, ...paths], { cwd: home, env: { HOME: home } });
  const bundle = readBundle(path.join(home, "out"));

  const hidden = [...Object.values(ENTERED), "G0ne5oonZk81q", "St4t3Qk92LxW", "unreleased", home];
  for (const name of bundle.names.filter((each) => !/\.(mp4|png)$/.test(each))) {
    const asWord = (value) => new RegExp(`(?<![\\w.:])${value}(?!\\w)`).test(bundle.text(name));
    assert.deepEqual([...hidden, "--remote-debugging"].filter(asWord), [], name);
  }
  const typed = bundle.rows.filter(({ action }) => action === "type").map(({ text }) => text);
  assert.deepEqual(typed, [...Array(9).fill("[redacted]"), "my dog"]);
  assert.equal(stdout.match(/value="\*\*\*"/g).length, 9, stdout);
  assert.ok(stdout.includes(ENTERED.pw), "what a script logs is printed as it is");
  assert.deepEqual(bundle.manifest.command.slice(-1), ["./flow.js"]);
  const { sourceMap } = bundle.json("trace.json.gz").metadata.sourceMaps[0];
  assert.deepEqual([sourceMap.sources, sourceMap.sourcesContent], [["src/price.ts"], []]);

  const frames = await videoFrames(bundle.file("video.mp4"), { width: 480, height: 270 });
  const pictures = await Promise.all(
    ["screenshot.png", "sheet.png"].map((name) => readPng(bundle.file(name))),
  );
  assert.deepEqual(
    frames.filter(hasRed).map(({ seconds }) => seconds),
    [],
  );
  assert.deepEqual(pictures.map(hasRed), [false, false]);
  const { data } = pictures[0];
  assert.ok(
    data.some((red, at) => at % 3 === 0 && data[at + 2] - red > 200),
    "the hint is covered",
  );
});

test("a session's bundle knows earlier secrets, covers the open page, and can be repeated", async () => {
  const place = { cwd: scratch(), sandbox: new Sandbox() };
  const tabcap = (...args) => runOk(args, place);
  const signIn = `const field = document.body.appendChild(document.createElement("input"));
    Object.assign(field, { type: "password", value: "${SECRETS.setByCode}" });
    field.remove();
    await fetch("/missing?token=${SECRETS.query}", { headers: { authorization: "Bearer ${SECRETS.bearer}" } });
    globalThis.kept = [field.value, "${SECRETS.bearer}", "${SECRETS.query}"];`;
  await tabcap("open", "s", "--detach", "--url", `${server.url}/masked`, "--viewport", "400x200");
  try {
    await tabcap("run", "s", signIn);
    assert.match((await tabcap("network")).stdout, /missing\?token=\*\*\*/);
    await tabcap("record", "start", "a.mp4", "--evidence", "out", "--mask", ".private");
    await tabcap("run", "s", `console.log(...kept)`);
    await tabcap("record", "stop");
    assert.match((await tabcap("console")).stdout, /\[log] \*\*\* bearer-/);
    await tabcap("run", "s", "--screenshot", "after.png", "0");
  } finally {
    await tabcap("close", "s");
  }
  const bundle = readBundle(path.join(place.cwd, "out"));
  assert.equal(
    unnumbered(bundle.find({ kind: "console" }).text),
    "[redacted] [redacted] [redacted]",
  );
  assert.ok(
    !(await videoFrames(bundle.file("video.mp4"), { width: 200, height: 100 })).some(hasRed),
  );
  assert.ok(!hasRed(await readPng(bundle.file("screenshot.png"))));
  assert.ok(hasRed(await readPng(path.join(place.cwd, "after.png"))));

  const [, command] = bundle.text("summary.md").match(/^ {4}tabcap (--.*)/m);
  await runOk(["-c", `"$0" ${command}`, TABCAP], { ...place, program: "sh" });
  await place.sandbox.assertClean();
});

test("no bundle is written while a known secret is left in it", async () => {
  const args = ["--browser-path", "/bin/false", "--evidence", "out", "--secret-env", "KEY", "0"];
  // These words are the report's own, so they cannot be masked.
  const refused = await run(args, { env: { KEY: "Content-Security-Policy" } });
  assert.match(refused.stderr, /out was not saved: a secret could not be removed from report.html/);
  assert.deepEqual(readdirSync(refused.cwd), []);
  for (const KEY of ["1", "name", "tabcap", "function", new Date().toISOString().slice(0, 10)]) {
    const { cwd } = await run(args, { env: { KEY } });
    assert.equal(readBundle(path.join(cwd, "out")).manifest.tool.name, "tabcap");
  }
});
