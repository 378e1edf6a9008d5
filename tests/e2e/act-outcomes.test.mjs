// An action succeeds only if it did what was asked, and says briefly what came of it.
import assert from "node:assert/strict";
import path from "node:path";
import { after, before, test } from "node:test";
import { assertColour, readPng, run, scratch, serve } from "./support/index.mjs";
import { openSession } from "./support/session.mjs";

// Notes each trusted click by the nearest id, also from a frame.
const WITNESS = `<script>
  var hits = [];
  onmessage = ({ data }) => (top === window ? hits.push(data) : top.postMessage(data, "*"));
  addEventListener("click", (event) => {
    const id = event.composedPath().find((node) => node.id)?.id;
    if (event.isTrusted) onmessage({ data: id });
  }, true);
</script>`;

let pageCount = 0;
const routes = {};
const server = await serve(routes);
const cwd = scratch();
let session;

/** Serves the HTML, and returns its path. */
function publish(html) {
  const route = `/${++pageCount}`;
  routes[route] = `<!doctype html><meta charset=utf-8>${WITNESS}${html}`;
  return route;
}

const ok = async (...words) => (await session.runOk(words)).stdout;
const json = async (...words) => (await session.runOk([...words, "--json"])).json;
const value = async (code, ...words) => (await json("eval", code, ...words)).value;
const show = (html) => ok("goto", publish(html));
const hits = () => value("hits.splice(0)");
const chain = (...steps) => ok("chain", JSON.stringify(steps));
const clicks = (...targets) => chain(...targets.map((target) => ({ type: "click", ...target })));
const withoutRefs = (text) => text.replace(/ \[ref=e\d+]/g, "");
const fails = async (status, ...words) =>
  withoutRefs((await session.run(words, { status })).stderr);
const refused = (...words) => fails(1, ...words, "--timeout", "50ms");

before(async () => {
  session = openSession("outcomes", {
    cwd,
    args: ["--url", server.url + publish(""), "--viewport", "800x600"],
  });
  await session.ready();
});
after(async () => {
  await session.close();
  await server.close();
});

test("text that fits several controls equally is refused, until a filter picks one", async () => {
  const framed = publish("<button id=framed>Sign in</button>");
  await show(`<nav><a id=link href=#>Sign in</a></nav>
    <form onsubmit="return false"><button id=submit>Sign in</button></form>
    <h2>Sign in</h2><button hidden>Sign in</button><iframe id=frame src=${framed}></iframe>
    <table><tr id=ada><td>Ada<td><button id=drop-ada>Delete</button>
    <tr><td>Bob<td><button id=drop-bob>Delete</button></table>`);
  assert.equal(
    await fails(1, "click", "--text", "Sign in"),
    `tabcap: 3 elements fit the text "Sign in" equally; pick one with --nth, --role, --within or --ref:
  --nth 0: link "Sign in" in navigation
  --nth 1: button "Sign in" in form
  --nth 2: button "Sign in" in a frame\n`,
  );
  assert.match(
    await refused("hover", "--text", "Delete"),
    /1: button "Delete" in row "Bob Delete"/,
  );
  assert.match(await refused("click", "--text", "Delete", "--nth", "2"), /from 0: only 2 fit/);
  assert.match(await refused("click", "--text", "Delete", "--role", "tab"), /with the role tab/);
  assert.match(await fails(2, "click", "--text", "Delete", "--nth", "last"), /whole number/);
  assert.match(await fails(2, "press", "--key", "a", "--nth", "1"), /need --text/);
  assert.deepEqual(await hits(), []);

  await clicks(
    { text: "Sign in", role: "link" },
    { text: "Sign in", within: "form" },
    { text: "Sign in", within: "#frame" },
    { text: "Sign in", nth: 2 },
    { text: "Delete", nth: 1 },
    { role: "button", within: "#ada" },
    { selector: "td button", nth: 1 },
    { role: "row", text: "Ada" },
  );
  const expected = "link submit framed framed drop-bob drop-ada drop-bob ada";
  assert.deepEqual(await hits(), expected.split(" "));
  assert.match(await ok("click", "--selector", "td button"), /the first of 2 matches/);
  await ok("wait-for", "--text", "Sign in");
});

test("the control with the very name wins, and a fragment of prose is not clicked", async () => {
  await show(`<p>Please <b>save</b> your work, then publish it.</p>
    <button id=all>Add all</button><button id=add>+ Add</button><button id=book>Book now</button>
    <input id=query placeholder=Search><button id=search>Search</button>
    <button id=lower>a</button><button id=upper>A</button>
    <h2>Export</h2><button>Export all</button>
    <ul><li id=milk>Milk <button id=drop aria-label="Delete Milk">×</button></ul>
    <a href=# id=outer><button id=inner>Go</button></a>
    <label>Confirm email <input id=again></label><label>Email * <input id=email><button>Check</button></label>`);
  for (const text of ["publish", "save"]) {
    assert.match(await refused("click", "--text", text), /only a fragment of:\n {2}[pb] "/);
  }
  assert.match(
    await refused("click", "--text", "OK"),
    /only a fragment of:\n {2}button "Book now"/,
  );
  assert.match(await refused("click", "--text", "Export"), /heading "Export"[^]*"Export all"/);
  await clicks(...["Add", "Search", "A", "a", "book", "Milk", "Go"].map((text) => ({ text })));
  assert.deepEqual(await hits(), ["add", "search", "upper", "lower", "book", "milk", "inner"]);
  await chain(
    { type: "fill", text: "Search", value: "tea" },
    { type: "type", text: "Email", value: "a@b" },
    { type: "hover", text: "publish" },
  );
  assert.deepEqual(await value("[query.value, email.value, again.value]"), ["tea", "a@b", ""]);
});

test("a click avoids the other controls in a label or a card, and chooses an option", async () => {
  await show(`<input type=checkbox id=agree hidden>
    <label for=agree id=label>I <a id=terms href=# style="padding: 0 200px">accept the terms</a></label>
    <label><input type=checkbox id=far aria-label=Far style="position: absolute; left: -999px">News</label>
    <div id=card role=button style="display: grid; place-items: center; width: 200px; height: 60px">
      <span style="position: absolute; left: 10px">Card</span><button id=trash>Trash</button></div>
    <select id=size onchange="hits.push(value)"><option>Small<option>Medium<option disabled>Large</select>
    <select onchange="hits.push(value); selectedIndex = 0"><option>Actions<option>Archive</select>`);
  await clicks({ selector: "#agree" }, { text: "Far" }, { text: "Card" });
  assert.deepEqual(await value("[agree.checked, far.checked]"), [true, true]);
  assert.deepEqual(
    (await hits()).filter((id) => /terms|trash|card/.test(id)),
    ["card"],
  );

  await clicks({ text: "Medium" }, { selector: "#size" }, { text: "Small" });
  assert.deepEqual(await hits(), ["Medium", "size", "Small"]);
  assert.equal(await value("size.matches(':open')"), false);
  assert.match(await refused("click", "--text", "Large"), /"Large" is disabled/);
  assert.match(await ok("click", "--text", "Archive"), /has since set it to "Actions"/);
});

test("only a dialog that lies over the page is a modal, and it is blamed for what it covers", async () => {
  await show(`<label title=Shape><input type=radio id=shape aria-label=Shape></label>
    <aside style="position: absolute; right: 0"><button>Thick</button>
      <div role=dialog aria-modal=true><button>Red</button></div></aside>
    <dialog id=sure aria-label=Sure><button id=yes>Thick</button></dialog>`);
  assert.equal((await json("screen")).modal, null);
  await clicks({ text: "Shape" });
  await value("sure.showModal()");
  await clicks({ text: "Thick" });
  assert.deepEqual(await hits(), ["shape", "yes"]);
  assert.match(await refused("click", "--text", "Shape"), /is covered by .*dialog "Sure"/);
});

test("a click and a screenshot find their element in a scaled, zoomed or turned frame", async () => {
  const leaf =
    publish(`<button id=buy style="all: unset; position: absolute; left: 300px; top: 150px;
    width: 40px; height: 20px; background: #0f0; color: #0f0">Buy</button>`);
  const frame = (url, style) =>
    `<iframe src=${url} width=400 height=200 style="border: 8px solid; ${style}"></iframe>`;
  const half = "transform: scale(.5); transform-origin: 0 0";
  const far = server.crossSiteUrl;
  const pages = [
    [frame(leaf, half), 20],
    [frame(leaf, "zoom: .5"), 20],
    [`<div style="zoom: 1.5">${frame(far + leaf, "")}</div>`, 60],
    [frame(far + publish(frame(leaf, "zoom: .5")), "zoom: 1.5"), 30],
    [frame(publish(frame(far + leaf, half)), "zoom: 1.5"), 30],
    [frame(far + leaf, "rotate: 180deg"), 40],
  ];
  for (const [html, width] of pages) {
    await show(html);
    await chain(
      { type: "click", text: "Buy" },
      { type: "screenshot", text: "Buy", out: "buy.png" },
    );
    assert.deepEqual(await hits(), ["buy"], html);
    const png = await readPng(path.join(cwd, "buy.png"));
    assert.ok(Math.abs(png.width - width) <= 1, `${png.width} pixels wide in ${html}`);
    assertColour(png.pixel(2, 2), [0, 255, 0]);
    assertColour(png.pixel(png.width - 3, png.height - 3), [0, 255, 0]);
  }
});

test("--at and --modifiers reach a point of a canvas with keys held, and let go of them", async () => {
  await show(`<body style="margin: 0"><div style="height: 50px"></div>
    <canvas id=board width=500 height=2000></canvas><script>
    for (const type of ["mousedown", "mouseup"]) board.addEventListener(type, (e) =>
      hits.push([type, e.offsetX, e.offsetY, e.shiftKey && "Shift", e.altKey && "Alt"].filter(Boolean).join(" ")));
    </script>`);
  const presses = async () => (await hits()).filter((hit) => hit !== "board");
  assert.match(await ok("click", "--at", "30,70"), /^click canvas at 30,70\n/);
  await ok("click", "--selector", "canvas", "--at", "10,1500", "--modifiers", "shift+Alt");
  await chain({ type: "drag", role: "canvas", at: "5,5", dx: 40, modifiers: ["Shift"] });
  await ok("click", "--selector", "canvas", "--at", "1,1");
  assert.deepEqual(await presses(), [
    ...["mousedown 30 20", "mouseup 30 20"],
    ...["mousedown 10 1500 Shift Alt", "mouseup 10 1500 Shift Alt"],
    ...["mousedown 5 5 Shift", "mouseup 45 5 Shift", "mousedown 1 1", "mouseup 1 1"],
  ]);
  assert.match(await refused("click", "--sel", "canvas", "--at", "600,1"), /is 500x2000, so 600,1/);
  for (const at of ["10", "1,", "a,b", "-1,5", "nan,1", "1,2,3"]) {
    assert.match(await fails(2, "click", `--at=${at}`), /--at must be X,Y/);
  }
  assert.match(await fails(2, "click", "--at", "1,1", "--modifiers", "Enter"), /not "Enter"/);
});

test("fill fails unless the field holds the value, but allows for a mask", async () => {
  await show(`<input id=short maxlength=4 value=old><input id=digits oninput="value = value.replace(/\\D/g, '')">
    <input id=late oninput="setTimeout(() => (value = 'other'))">
    <input id=slow oninput="const kept = value; value = ''; setTimeout(() => (value = kept), 100)">
    <input id=phone oninput="value = value.replace(/(...)(...)/, '($1) $2-')">
    <input id=code oninput="location.search = value">`);
  const fill = (selector, text) => ["fill", "--selector", selector, "--value", text];
  assert.match(await fails(1, ...fill("#short", "abcdefgh")), /length limit of 4.* has 8/);
  assert.equal(await value("short.value"), "old");
  const lost = await session.run(fill("#digits", "secret12"), { status: 1 });
  assert.match(lost.stderr, /did not keep the value of 8 characters: it holds 2 characters/);
  assert.doesNotMatch(lost.stdout + lost.stderr, /secret/);
  assert.match(await fails(1, ...fill("#late", "mine")), /did not keep/);
  await ok(...fill("#slow", "mine"));
  assert.match(await ok(...fill("#phone", "5551234567")), /reformatted/);
  assert.match(await ok(...fill("#code", "123456")), /view: .*\?123456/);
});

test("fill works through an EditContext or a hidden textarea, or fails", async () => {
  const editor = (
    id,
    script,
  ) => `<div id=${id}><textarea style="opacity: 0; position: absolute"></textarea>
    <pre>old</pre><script>{ const [input, view] = ${id}.children; ${script} }</script></div>`;
  await show(`<div id=modern role=textbox aria-label=Code style="height: 20px"></div>
    <script>modern.editContext = new EditContext({ text: "old" });</script>
    ${editor("appends", "input.oninput = () => (view.textContent += input.value);")}
    ${editor(
      "proper",
      `let all;
      input.onkeydown = (e) => { all = e.ctrlKey && e.key === "a"; return !all; };
      input.onpaste = (e) => {
        view.textContent = (all ? "" : view.textContent) + e.clipboardData.getData("text/plain");
        return false;
      };`,
    )}`);
  await ok("fill", "--text", "Code", "--value", "hello");
  await ok("fill", "--selector", "#proper", "--value", "a(\n  b");
  assert.deepEqual(await value("[modern.editContext.text, proper.children[1].textContent]"), [
    "hello",
    "a(\n  b",
  ]);
  assert.match(
    await fails(1, "fill", "--selector", "#appends textarea", "--value", "new"),
    /did not keep/,
  );
});

test("scroll names what scrolled, also in a frame, and fails on a locked page", async () => {
  const tall = '<div style="height: 1000px"></div>';
  await show(`<div id=grid style="overflow: hidden"><div id=rows style="height: 100px; overflow: auto">${tall}</div></div>
    <iframe src=${server.crossSiteUrl + publish(`<body style="margin: 0">${tall}`)}></iframe>${tall}<p>End`);
  const scrolled = async (...words) => (await ok("scroll", ...words)).split("\n")[1];
  assert.equal(
    await scrolled("--sel", "#grid", "--dy", "200"),
    "scrolled div#rows to x 0 of 0, y 200 of 900",
  );
  assert.equal(
    await scrolled("--sel", "iframe", "--dy", "50"),
    "scrolled a frame to x 0 of 0, y 50 of 850",
  );
  assert.match(await scrolled("--text", "End"), /^scrolled the page to x 0 of 0, y [1-9]/);
  assert.match(await scrolled("--text", "End"), /^nothing scrolled: the page is at/);
  await value("document.body.style.overflow = 'hidden'");
  assert.match(await fails(1, "scroll", "--to", "top"), /nothing scrolled: .*overflow: hidden/);
});

test("new alerts, status messages and validation errors are told once, also from a frame", async () => {
  const framed = publish(
    `<button onclick="say.textContent = 'Card declined'">Pay</button><p id=say role=alert>`,
  );
  await show(`<p role=status>Ready</p><p id=problem role=alert></p><div id=toasts aria-live=polite></div>
    <button onclick="problem.textContent = 'Server error 500'">Load</button>
    <button onclick="toasts.insertAdjacentHTML('beforeend', '<p>Saved')">Save</button>
    <form><input aria-label=Name required><button>Send</button></form>
    <input id=age aria-label=Age aria-describedby=why><p id=why class=field-error></p>
    <button onclick="age.ariaInvalid = true; why.textContent = 'Too young'">Check</button>
    <button onclick="this.insertAdjacentHTML('afterend', '<p class=error>No luck')">Try</button>
    <iframe src=${server.crossSiteUrl + framed}></iframe>`);
  const told = async (text) =>
    (await ok("click", "--text", text))
      .split("\n")
      .slice(2, -1)
      .filter((line) => !/^focus/.test(line))
      .join("\n");
  assert.equal(await told("Load"), 'alert: "Server error 500"');
  for (const time of ["first", "second"]) {
    assert.equal(await told("Save"), 'status: "Saved"', time);
    assert.match(await told("Send"), /^invalid: textbox "Name": "\S.*"$/, time);
  }
  assert.equal(await told("Check"), 'invalid: textbox "Age": "Too young"');
  assert.equal(await told("Try"), 'alert: "No luck"');
  assert.deepEqual((await json("click", "--text", "Pay")).changed.messages, [
    { kind: "alert", text: "Card declined" },
  ]);
  assert.match(await ok("screen"), /^alert: "Server error 500"$/m);
});

test("a result is short: no own earlier actions, and repeats and libraries are folded", async () => {
  routes["/node_modules/lib.js"] = "var call = (f) => inner(f), inner = (f) => f();";
  await show(`<script src=/node_modules/lib.js></script><input aria-label=Name>
    <script>function fail() { console.error(new Error("boom")); }</script>
    <button onclick="for (let i = 0; i < 60; i++) call(fail)">Fail</button>`);
  await ok("errors", "--clear");
  assert.equal(
    await ok("fill", "--text", "Name", "--value", "x"),
    'fill textbox "Name"\n--- changed ---\nfocus: textbox "Name"\n',
  );
  assert.match(await ok("click", "--text", "Fail"), /\nerror: Error: boom \(×60\)\n$/);
  assert.match(
    await ok("errors"),
    /^\[error] Error: boom \(×60\)\n {4}at fail .*\n {4}… 2 frames in node_modules\n {4}at .*onclick.*\n$/,
  );
  assert.equal((await json("errors", "--limit", "0")).errors.length, 60);

  await value("document.querySelector('input').click()");
  assert.match(
    await ok("hover", "--text", "Fail"),
    /--- recent actions ---\n\ds ago, page: click textbox "Name"\n$/,
  );
  assert.doesNotMatch(await ok("hover", "--text", "Fail"), /recent/);

  await ok("network", "--clear");
  for (let i = 0; i < 5; i++) routes[`/m${i}.js`] = "";
  await value("Promise.all([0, 1, 2, 3, 4, 5].map((i) => import(`/m${i}.js`).catch(() => {})))");
  assert.match(await ok("network"), /^… 5 scripts and modules loaded.*\nGET 404 \S+m5.js .*\n$/);
  assert.equal((await ok("network", "--resource", "script")).match(/^GET/gm).length, 6);
});

test("eval takes a block or a return, runs it once, and says when the page has gone", async () => {
  await show("");
  assert.equal(await value(' { document.title = "a"; document.title }\n'), "a");
  assert.deepEqual(await value("{ a: await 1 } // an object"), { a: 1 });
  assert.equal(await value("const n = await 2; if (n) return n * 2; return 0"), 4);
  assert.equal(await value("await 0; (() => { return 5; })()"), 5);
  assert.match(await fails(1, "eval", "{ a: hits.push(1), b: JSON.parse('{') }"), /SyntaxError/);
  assert.deepEqual(await hits(), [1]);
  assert.match(
    await fails(3, "eval", "location.reload(); await new Promise(() => {})"),
    /navigated/,
  );
  assert.match(
    await fails(124, "wait-for", "--text", "Never", "--timeout", "5"),
    /after 5 ms \(for seconds, write --timeout 5s\)/,
  );
});

test("--tab leaves the selected window to everyone else", async () => {
  const popup = publish("<title>Popup</title><button id=here>Here</button>");
  await show(`<title>First</title><button onclick="window.open('${popup}')">Pop</button>`);
  await ok("click", "--text", "Pop");
  await ok("wait-for", "--tab", "1", "--text", "Here");
  const waiting = session.start([
    "eval",
    "--tab",
    "1",
    "document.title = 'Held'; await new Promise((go) => (window.go = go))",
  ]);
  while ((await value("document.title", "--tab", "1")) !== "Held");
  assert.equal(await value("document.title"), "First");
  await ok("chain", "--tab", "1", JSON.stringify([{ type: "click", text: "Here" }]));
  assert.deepEqual(await value("hits", "--tab", "1"), ["here"]);
  await ok("select-window", "--index", "1");
  await value("go()");
  assert.equal((await waiting.finished).status, 0);
  assert.equal(await value("document.title"), "Held");
});

test("a bare word that the page does not define is an unknown command", async () => {
  const options = { cwd: scratch({ "index.html": "<script>var ready = true</script>" }) };
  const refusal = async (...words) => (await run(words, { ...options, status: 2 })).stderr;
  assert.equal(
    await refusal("refresh"),
    'tabcap: unknown command "refresh"; see "tabcap --help"\n',
  );
  assert.match(
    await refusal("clik", "--text", "Save"),
    /unknown command "clik"; did you mean "click"/,
  );
  assert.match(await refusal("navigate", "/about"), /unknown command "navigate"/);
  await run(["ready"], { ...options, status: 0 });
});
