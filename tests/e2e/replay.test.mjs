// tabcap replay: a bundle's steps and storage, the verdict, and what a stranger's bundle cannot do.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, symlinkSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { WebSocketServer } from "ws";
import { leaks, readBundle } from "./support/bundle.mjs";
import { run, runOk, scratch, serve } from "./support/index.mjs";

const PASSWORD = "c0rrect-horse";
const TOKEN = "tok_8fJ2kq91LmZx7Tq0";
const SIGN_IN = `<form><label>Name <input name=user></label>
  <label>Password <input type=password name=password></label>
  <select aria-label=Plan><option>free<option>paid</select><button>Sign in</button></form>
  <script>document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const body = JSON.stringify({ ...Object.fromEntries(new FormData(event.target)), at: Date.now() });
    sessionStorage.plan = event.target[2].value + event.target.user.value;
    sessionStorage.token = (await (await fetch("/api/login", { method: "POST", body })).json()).token;
    location = "/cart.html";
  }</script>`;
const cart = (socketUrl, { total, extra = "", label = "Remove" }) => `<ul></ul><script>
  let price;
  new WebSocket("${socketUrl}").onmessage = ({ data }) => (price = JSON.parse(data));
  fetch("/api/cart?token=" + sessionStorage.token).then((reply) => reply.json()).then((items) => {
    for (const item of ${label ? "items" : "[]"}) {
      const row = document.querySelector("ul").appendChild(document.createElement("li"));
      row.innerHTML = "<button>${label}</button>";
      row.onclick = () => {
        if (!confirm("Sure?")) return;
        ${extra}
        const isOurCase = sessionStorage.plan === "paidAda" && localStorage.unit === "kg";
        if (isOurCase && price.live && matchMedia("(prefers-color-scheme: dark)").matches) ${total};
      };
    }
  });</script>`;

describe("a bug behind a sign-in, with its server gone", () => {
  const cwd = scratch();
  let socketUrl, bundle;
  const app = (parts) => scratch({ "index.html": SIGN_IN, "cart.html": cart(socketUrl, parts) });
  const replay = (status, ...flags) => run(["replay", "bug", "--json", ...flags], { cwd, status });
  before(async () => {
    const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    await once(sockets, "listening");
    sockets._server.unref();
    sockets.on("connection", (socket) => socket.send('{"live":true}'));
    socketUrl = `ws://127.0.0.1:${sockets.address().port}/prices`;
    const site = await serve({
      "/": SIGN_IN,
      "/cart.html": cart(socketUrl, { total: "item.cost.total" }),
      "/api/login": JSON.stringify({ token: TOKEN }),
      "/api/cart": JSON.stringify([{ cost: {} }, { cost: null }]),
    });
    const localStorage = [
      { name: "unit", value: "kg" },
      { name: "refresh_token", value: `old_${TOKEN}` },
    ];
    const state = scratch({
      "a.json": JSON.stringify({ cookies: [], origins: [{ origin: site.url, localStorage }] }),
    });
    const steps = [
      { type: "type", text: "Name", value: "Adx" },
      { type: "press", key: "Backspace" },
      { type: "type", value: "a" },
      { type: "type", text: "Password", value: PASSWORD.slice(0, 4) },
      { type: "select-option", text: "Plan", value: "paid" },
      { type: "type", text: "Password", value: PASSWORD.slice(4) },
      { type: "press", key: "Enter" },
      { type: "answer-dialog", button: "OK" },
      { type: "click", text: "Remove", nth: 1 },
    ];
    await runOk(
      [
        ...["--url", site.url, "--color-scheme", "dark", "--storage-state", `${state}/a.json`],
        ...["--evidence", "bug", "--evidence-without", "video", "--evidence-without", "trace"],
        JSON.stringify(steps),
      ],
      { cwd },
    );
    sockets.close();
    await site.close();
    bundle = readBundle(path.join(cwd, "bug"));
  });

  test("has its steps by role and name, then selector, then position, and no secret", () => {
    const { steps } = bundle.json("steps.json");
    assert.deepEqual(
      steps.map(({ type }) => type).join(" "),
      "goto wait type press type fill select-option fill press answer-dialog click",
    );
    const [half, whole] = steps.filter(({ type }) => type === "fill");
    assert.match(half.value, /^\[redacted(-\d+)?]$/);
    assert.ok(bundle.text("network.har").includes(`\\"password\\":\\"${whole.value}\\"`));
    assert.deepEqual(
      [whole.role, whole.text, whole.or],
      ["textbox", "Password", [{ selector: '[name="password"]' }]],
    );
    const click = steps.at(-1);
    assert.equal(click.selector, "body > ul > li:nth-of-type(2) > button");
    assert.match(click.or[0].at, /^\d+,\d+$/);
    for (const name of ["steps.json", "storage.json"])
      assert.deepEqual(leaks(bundle.text(name), ["c0rr", "horse", TOKEN]), [], name);
  });

  test("comes again", async () => {
    const { json } = await replay(1);
    assert.equal(json.reproduced, true);
    assert.match(json.reproducedError, /^TypeError: .*null \(reading 'total'\)/);
  });

  test("comes again in the app's own files, and not in mended ones", async () => {
    const broken = await replay(1, "--root", app({ total: "item.cost.total" }));
    assert.equal(broken.json.reproduced, true);
    const site = await serve({
      "/": SIGN_IN,
      "/cart.html": cart(socketUrl, { total: "console.log('sum', item.cost?.total ?? 0)" }),
    });
    const { json } = await replay(0, "--url", site.url);
    await site.close();
    assert.equal(json.reproduced, false);
    assert.ok(json.logs.includes("[log] sum 0"), json.logs.join("\n"));
    assert.deepEqual(
      site.requests.filter((request) => request.path.startsWith("/api")),
      [],
    );
  });

  test("names the request at which a replay loses its way", async () => {
    const root = app({ total: "0", extra: "fetch('/api/undo').catch(() => {});" });
    const { json } = await replay(3, "--root", root);
    assert.equal(json.reproduced, false);
    assert.match(json.error, /lost its way: .* no answer to GET http:\S+\/api\/undo/);
  });
});

/** A bundle of one page at https://shop.test/, as anyone could write it. */
function madeUp({ html = "<button>Go</button>", steps, rows = [], manifest, files }) {
  const url = "https://shop.test/";
  const response = { status: 200, content: { mimeType: "text/html", text: html } };
  return scratch({
    "manifest.json": JSON.stringify({ schemaVersion: 1, tool: { name: "tabcap" }, ...manifest }),
    "network.har": JSON.stringify({
      log: { entries: [{ request: { method: "GET", url }, response }] },
    }),
    "timeline.jsonl": [{ atMs: -9, kind: "navigation", url }, ...rows]
      .map((row) => JSON.stringify(row))
      .join("\n"),
    ...(steps && { "steps.json": JSON.stringify({ steps: [{ type: "goto", url }, ...steps] }) }),
    ...files,
  });
}

test("a control that has gone is named, and whatever is in its place is not clicked", async () => {
  const gone = {
    type: "click",
    role: "button",
    text: "Pay",
    or: [{ at: "300,300" }],
    timeout: 0.4,
  };
  const renamed = { ...gone, or: [{ at: "15,15" }] };
  const { stdout, stderr } = await run(["replay", madeUp({ steps: [renamed, gone] })], {
    status: 3,
  });
  assert.match(stderr, /lost its way: step 3 of 3 \(click\): .*"Pay"/);
  assert.match(stdout, /\[step 2] click button "Go"/);
});

test("a page is not called clean after a click that had only its position to go by", async () => {
  const blind = { type: "click", selector: "#card", or: [{ at: "300,300" }], timeout: 0.4 };
  const { stderr } = await run(["replay", madeUp({ steps: [blind] })], { status: 3 });
  assert.match(stderr, /step 2 found its target by neither name nor selector/);
});

test("an expectation that failed is the bug, where the page had no error", async () => {
  const cwd = scratch({ "index.html": "<button onclick='this.after(2 + 3)'>Add</button>" });
  const script = `import { page } from "tabcap";
    document.querySelector("button").click();
    await page.expect({ text: "4", timeout: 0.2 });`;
  await run(["--evidence", "bug.zip", "--evidence-without", "video", script], { cwd, status: 1 });
  const { stdout, stderr } = await run(["replay", "bug.zip"], { cwd, status: 1 });
  assert.match(stdout, /click button "Add"/);
  assert.match(stderr, /reproduced: step 4 of 4 \(expect\)/);
});

test("a bundle with no steps, as those of 0.1.0, is replayed from its timeline", async () => {
  const html = `<input name=q><button onclick="throw Error(innerWidth + document.all.q.value)">Buy</button>`;
  const rows = [
    { atMs: 10, kind: "input", action: "type", target: "input[name=q]", text: "tea" },
    { atMs: 20, kind: "input", action: "click", target: 'button "Buy"', x: 1, y: 1 },
    { atMs: 21, kind: "error", text: "Error: 320tea" },
  ];
  const manifest = { command: ["tabcap", "--viewport", "320x240"] };
  const { stderr } = await run(["replay", madeUp({ html, rows, manifest })], { status: 1 });
  assert.match(stderr, /reproduced: Error: 320tea/);
});

describe("a stranger's bundle", () => {
  const refusal = async (bundle) =>
    (await run(["replay", bundle, "--browser-path", "none"], { status: 2 })).stderr;

  test("has no step that runs code, or names a file or a permission", async () => {
    for (const step of [
      { type: "run", script: "1" },
      { type: "eval", expression: "1" },
      { type: "upload", file: "a.txt", selector: "input" },
      { type: "screenshot", out: "a.png" },
      { type: "chain", steps: [] },
      { type: "route", url: "*", file: "a.txt" },
      { type: "clipboard", action: "read" },
      { type: "answer-dialog", path: "a.txt" },
      { type: "emulate", grant: "clipboard-read" },
      { type: "expect", js: "1" },
      { type: "goto", url: "file:///a.txt" },
      { type: "goto", url: ["https://shop.test/"] },
    ])
      assert.match(await refusal(madeUp({ steps: [step] })), /steps\.json: step 2: a replay/);
  });

  test("is refused if it is none, is too new or too large, or has a link for a file", async () => {
    assert.match(await refusal(scratch()), /not a bundle/);
    assert.match(await refusal(madeUp({ manifest: { schemaVersion: 2 } })), /later release/);
    const files = { "storage.json": Buffer.alloc(16 << 20, " ") };
    assert.match(await refusal(madeUp({ files })), /storage\.json is larger than/);
    const linked = madeUp({});
    symlinkSync(path.join(madeUp({ steps: [] }), "steps.json"), path.join(linked, "steps.json"));
    assert.match(await refusal(linked), /steps\.json is not a plain file/);
  });

  test("gives no flag, starts no program, and reaches no server but the one given", async () => {
    const other = await serve({});
    const cwd = scratch({ "xdg-email": '#!/bin/sh\ntouch "$0.ran"\n' });
    chmodSync(path.join(cwd, "xdg-email"), 0o755);
    const html = `<a href="mailto:a@shop.test">Write</a><img src="${other.url}/a.png"><script>
      new WebSocketStream("${other.url.replace("http", "ws")}").opened.catch(() => {});
      console.log(Notification.permission);</script>`;
    const given = await serve({ "/": html });
    const manifest = {
      command: ["tabcap", "--screenshot", "a.png"],
      conditions: { viewport: "400x300", grant: ["notifications"], screenshot: "a.png" },
    };
    const bundle = madeUp({ html, manifest, steps: [{ type: "click", text: "Write" }] });
    const env = { PATH: `${cwd}:${process.env.PATH}` };
    const { stdout } = await runOk(["replay", bundle, "--url", given.url], { cwd, env });
    await Promise.all([given.close(), other.close()]);
    assert.match(stdout, /\[log] default/);
    assert.deepEqual(other.requests, []);
    assert.ok(!existsSync(path.join(cwd, "a.png")) && !existsSync(path.join(cwd, "xdg-email.ran")));
  });
});
