// The commands that read a page, on plain pages and in one session.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { assertColour, readPng, run, runOk, Sandbox, scratch, serve } from "./support/index.mjs";

const rows = (count) =>
  Array.from({ length: count }, (_, i) => `<li>Row ${i} <button>Drop ${i}</button></li>`).join("");

const server = await serve({
  "/": `<title>Shop</title><h1>Cart</h1>
    <p>Two <b>fine</b> things</p><p hidden>unseen</p><p aria-hidden="true">unheard</p>
    <label>Email <input value="ada@example.com"></label>
    <label for="p">Password</label><input id="p" type="password" value="hunter22">
    <label><input type="checkbox" checked> Gift</label>
    <select aria-label="Size"><option>S<option selected>M</select>
    <button disabled>Pay</button>
    <div id="plain" class="flex px-4 md:w-1/2 offer" data-kind="sale">Offer</div>
    <div id="host"><span>Slotted</span></div>
    <dialog aria-label="Sure?"><button>Yes</button></dialog>
    <script>
      class Text {}
      plain.addEventListener("click", () => {});
      host.attachShadow({ mode: "open" }).innerHTML = "<button>In <slot></slot></button>";
    </script>`,
  "/rows": `<ul>${rows(600)}</ul><dialog aria-label="Sure?"><button>Yes</button></dialog>`,
  "/frames": () => `<body style="margin:0"><div style="height:2000px"></div>
    <iframe title="Near" srcdoc="<button>Same site</button>"></iframe>
    <iframe title="Far" style="border:9px solid" src="${server.crossSiteUrl}/far"></iframe>`,
  "/far": `<button id="far" style="all:unset;display:block;width:60px;height:40px;color:#00f;background:#00f">
    Far</button>`,
  "/fine": "ok",
  "/slow": () => new Promise((resolve) => setTimeout(resolve, 300, { status: 500 })),
});

const options = { cwd: scratch(), sandbox: new Sandbox() };
const say = async (...words) => (await runOk(words, options)).stdout;
const ask = async (...words) => (await runOk([...words, "--json"], options)).json;
const fail = async (status, ...words) => (await run(words, { ...options, status })).stderr;
const open = (route) => say("goto", server.url + route);
const withoutRefs = (text) => text.replace(/ref=e\d+/g, "ref");
const refIn = (text, name) => text.match(new RegExp(`"${name}"[^,\\n]*ref=(e\\d+)`))[1];

const DEBUGGABLE = "--browser-arg=--remote-debugging-port=0";
before(() => say("open", "see", "--detach", "--url", server.url, "--idle-timeout", 60, DEBUGGABLE));
after(async () => {
  await say("close");
  await options.sandbox.assertClean();
});

test("snapshot tells roles, names and states, and leaves out what is hidden", async () => {
  assert.equal(
    withoutRefs(await say("snapshot")),
    `window "Shop"
  heading "Cart" [level=1]
  text "Two fine things"
  textbox "Email" [value="ada@example.com"] [ref]
  textbox "Password" [value="***"] [ref]
  checkbox "Gift" [checked] [ref]
  combobox "Size" [value="M"] [ref]
    option "S"
    option "M" [selected]
  button "Pay" [disabled] [ref]
  clickable "Offer" [ref]
  button "In Slotted" [ref]
`,
  );
  assert.doesNotMatch(await say("snapshot", "--interactive"), /heading|text "|option/);
  assert.equal((await ask("snapshot", "--selector", "h1")).snapshot, 'heading "Cart" [level=1]\n');
  assert.match(await fail(1, "snapshot", "--selector", "h6"), /nothing matches/);
  assert.match(await fail(2, "snapshot", "--selector", "h1["), /not a CSS selector/);
});

test("dom keeps the classes that mean something, and the places of data-insp-path", async () => {
  await say("eval", "plain.dataset.inspPath = 'src/cart/Offer.tsx:12:3:div'");
  const line = 'div#plain.offer data-kind="sale" "Offer" @Offer.tsx:12\n';
  assert.equal(await say("dom", "--selector", "#plain"), line);
  assert.equal(await say("dom", "--scope", "cart/Offer"), line);
  assert.match(await fail(1, "ui"), /no React root/);
});

test("a password is never printed, also once the page shows it", async () => {
  await say("eval", `p.type = "text"; __TABCAP_STORES__ = { form: { a: p.value, password: "x" } }`);
  for (const reader of ["snapshot", "screen", "dom", "state"]) {
    const text = await say(reader);
    assert.match(text, /\*\*\*/, reader);
    assert.doesNotMatch(text, /hunter22|"x"/, reader);
  }
});

test("state is bounded, and survives cycles and getters that throw", async () => {
  const code = `const loop = { get bad() { throw 1; }, list: [...Array(80).keys()] }; loop.loop = loop;
    __TABCAP_STORES__ = { loop };
    __AIPEEK_STORES__ = { redux: { getState: () => ({ by: new Map([["id", { a: { b: 1 } }]]) }) } }`;
  await say("eval", code);
  const { loop, redux } = (await ask("state", "--depth", "3")).stores;
  assert.deepEqual(redux, { by: { id: { a: "{…}" } } });
  assert.deepEqual(
    [loop.bad, loop.loop, loop.list[50]],
    ["[Unreadable]", "[Circular]", "… 30 more"],
  );
  assert.equal(await say("state", "redux.by.id"), 'redux.by.id: {"a":{"b":1}}\n');
  assert.match(await fail(2, "state", "redux.nope"), /there is: by/);
});

test("a ref stays with its element, holds it weakly, and is never used again", async () => {
  const ref = refIn(await say("snapshot"), "Offer");
  await say("eval", "void document.body.prepend(document.createElement('button'))");
  assert.equal(refIn(await say("snapshot"), "Offer"), ref);
  await say("click", "--ref", ref);
  await say("eval", "gone = new WeakRef(plain); plain.remove()");
  assert.match(await fail(1, "click", "--ref", ref), /is stale[^]*controls in reach[^]*"Email"/);
  // A heap snapshot collects garbage first.
  await say("hover", "--selector", "h1");
  await say("run", "see", "--heap-snapshot", "after.heapsnapshot", "0");
  assert.equal(await say("eval", "gone.deref()"), "undefined\n");

  await open("/");
  assert.doesNotMatch(await say("snapshot"), new RegExp(`ref=${ref}\\]`));
  assert.match(await fail(1, "click", "--ref", ref), /is stale/);
  assert.match(await fail(1, "click", "--ref", "e99999999"), /there is no ref/);
});

test("screen folds rows and keeps to a modal; long output is cut or saved", async () => {
  await open("/rows");
  assert.equal(
    withoutRefs(await say("screen")),
    `view: /rows\nmodal: none\nfocus: none\ncontrols:
  button ×600: "Drop 0" [ref], "Drop 1" [ref], "Drop 2" [ref], … 597 more\n`,
  );
  assert.match(await say("snapshot"), /^(.*\n){400}… 1402 more lines .*\n$/);
  await say("snapshot", "--out", "all.txt");
  const saved = readFileSync(path.join(options.cwd, "all.txt"), "utf8");
  assert.equal(saved, await say("snapshot", "--max-lines", "0"));
  assert.match(saved, /"Drop 599"/);

  await say("eval", "document.querySelector('dialog').showModal()");
  assert.equal(
    withoutRefs(await say("screen")),
    `view: /rows\nmodal: "Sure?"\nfocus: button "Yes"\ncontrols:\n  button "Yes" [ref]\n`,
  );
});

test("frames are read in place, and a screenshot finds an element in one", async () => {
  await open("/frames");
  await say("wait-for", "--selector", "#far");
  const snapshot = await say("snapshot");
  assert.match(
    withoutRefs(snapshot),
    /iframe "Near" \[ref]\n {4}button "Same site" \[ref]\n {2}iframe "Far" \[ref]\n {4}button "Far" \[ref]/,
  );
  assert.match(await say("screen"), /button "Far"/);
  assert.match(await say("dom", "--selector", "#far"), /^button#far/);

  const shoot = async (...words) => {
    await say("screenshot", "--out", "shot.png", ...words);
    return readPng(path.join(options.cwd, "shot.png"));
  };
  const element = await shoot("--ref", snapshot.match(/button "Far" \[ref=(\w+)/)[1]);
  assert.deepEqual([element.width, element.height], [60, 40]);
  assertColour(element.pixel(0, 0), [0, 0, 255]);
  assertColour(element.pixel(59, 39), [0, 0, 255]);
  const small = await shoot("--max-width", "640");
  assert.deepEqual([small.width, small.height], [640, 360]);
  assert.ok((await shoot("--full-page")).height > 2100);
  assert.match(await fail(2, "screenshot"), /needs --out/);
});

test("eval awaits, gives JSON, fails with what is thrown, and ends an endless loop", async () => {
  assert.equal(await say("eval", "await Promise.resolve('a') + '\\ud800\\0b'"), "a\uFFFD\uFFFDb\n");
  assert.equal((await ask("eval", "fetch('/fine').then((reply) => reply.status)")).value, 200);
  const { value } = await ask("eval", "{ set: new Set([1]), big: 2n, no: NaN, at: new Date(0) }");
  assert.deepEqual(value, { set: [1], big: "2", no: "NaN", at: "1970-01-01T00:00:00.000Z" });
  assert.match(await say("eval", "'x'.repeat(1e6)"), /^x{80000}\n… 1 more line/);
  assert.match(await fail(1, "eval", "nothing.here"), /ReferenceError: nothing/);
  assert.match(await fail(1, "eval", "Promise.reject(new Error('no'))"), /: no\n/);
  const endless = await run(["eval", "for (;;);", "--timeout", "300ms"], options);
  assert.match(endless.stderr, /stopped the JavaScript/);
  assert.equal(await say("eval", "1 + 1"), "2\n");
});

test("console, errors and network keep a bounded history, with filters", async () => {
  await open("/");
  for (const reader of ["console", "errors", "network"]) await say(reader, "--clear");
  const code = `console.error("early"); for (let i = 0; i < 1100; i++) console.log("line", i);
    console.warn("careful");
    await (await fetch("/fine?token=abc&page=2")).text();
    await (await fetch("/missing", { method: "POST" })).text()`;
  await say("eval", code);
  assert.equal(
    await say("console", "--limit", "1"),
    "… 102 older ones are no longer kept\n… 999 earlier; --limit 0 gives all\n[warning] careful\n",
  );
  const texts = async (...words) => (await ask("console", ...words)).messages.map((m) => m.text);
  assert.deepEqual(await texts("--level", "warn"), ["careful"]);
  assert.deepEqual(await texts("--grep", "LINE 1099"), ["line 1099"]);
  assert.equal(await say("errors"), "[error] early\n");
  assert.match(
    await say("network", "--method", "get"),
    /^GET 200 \S+\?token=\*\*\*&page=2 \(Fetch.*\n$/,
  );
  assert.match(await say("network", "--failed"), /^POST 404 \S+missing .*\n$/);
  assert.equal(await say("network", "--resource", "image"), "no requests\n");
});

test("an action reports what it changed, and what others did before it", async () => {
  const code = `plain.onclick = () => {
      history.pushState(null, "", "/paid");
      fetch("/slow").then(() => document.querySelector("dialog").showModal());
      throw new Error("broken");
    };
    document.querySelector("dialog button").onclick = (event) => event.target.parentNode.close();`;
  await say("eval", code);
  const [, changed] = (await say("click", "--text", "offer")).split(/--- .* ---\n/);
  assert.equal(
    changed,
    `view: / "Cart" → /paid "Cart"\nmodal: opened "Sure?"\nfocus: button "Yes"
error: broken\nfailed request: GET 500 ${server.url}/slow\n`,
  );
  const script = `import { keyboard } from "tabcap";
    await keyboard.press("Enter");
    await new Promise((resolve) => setTimeout(resolve, 300));`;
  await say("run", "see", script);
  const { recentActions } = await ask("hover", "--selector", "h1");
  const other = recentActions.find(({ action }) => action === 'click button "Yes"');
  assert.equal(other.by, "script");
  assert.match(other.effects, /modal: closed "Sure\?"/);
});

test("an action cuts a long error between characters", async () => {
  await say("eval", `plain.onclick = () => console.error("!" + "語".repeat(200))`);
  assert.match(await say("click", "--text", "offer"), /^error: !語{99}…$/m);
});

test("input that comes from outside the session is a person's", async () => {
  await say("eval", "document.querySelector('dialog').showModal()");
  const { tmp } = options.sandbox;
  const file = readdirSync(tmp, { recursive: true }).find((name) =>
    name.endsWith("DevToolsActivePort"),
  );
  const endpoint = `http://127.0.0.1:${parseInt(readFileSync(path.join(tmp, file), "utf8"))}`;
  const script = `import { keyboard } from "tabcap";
    await keyboard.press("Escape");
    await new Promise((resolve) => setTimeout(resolve, 300));`;
  await runOk(["--browser-ws-endpoint", endpoint, "--attach=127.0.0.1", script]);
  assert.match(await say("hover", "--selector", "h1"), /person: press Escape => modal: closed/);
});

test("a dialog that does not say it is modal is one if it covers the page", async () => {
  const modalWith = async (style) => {
    const html = `<a href="/">Home</a><div style="position:fixed;${style}"><div style="height:100%">
      <div role="dialog"><h2>Cookies</h2></div></div></div>`;
    await say("eval", `document.body.innerHTML = ${JSON.stringify(html)}`);
    return (await ask("screen")).modal;
  };
  assert.equal(await modalWith("inset:0"), '"Cookies"');
  assert.equal(await modalWith("bottom:0"), null);
});
