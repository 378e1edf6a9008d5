// Flows: steps across documents and windows, in one command.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { run, runOk, scratch, serve } from "./support/index.mjs";
import { openSession } from "./support/session.mjs";

const SHOP = {
  "index.html": `<title>Shop</title><link rel=icon href=data:,>
    <form action=cart.html><label>Name <input name=who></label>
    <label><input type=checkbox name=gift> Gift</label><button>Order</button></form>
    <button id=late onclick="setTimeout(() => this.after('Arrived'), 200)">Later</button>
    <button onclick="console.error('no stock')">Break</button>
    <button onclick="history.pushState(0, '', '#two')">Route</button>
    <button onclick="window.open('help.html')">Help</button>
    <button onclick="navigator.clipboard.writeText('code 7')">Copy</button>
    <ul><li>Tea<li>Tea cake<li hidden>Tea pot</ul><div style="height: 3000px"></div>`,
  "cart.html": `<title>Cart</title><h1></h1><a href=done.html>Pay</a>
    <script>document.querySelector("h1").append("For " + new URLSearchParams(location.search).get("who"))</script>`,
  "done.html": "<title>Done</title><h1>Thank you</h1>",
  "help.html": `<title>Help</title><button onclick="opener.helped = true">Fine</button>`,
  "checks/title.js": "console.log('title', document.title)",
};
const shop = (steps) => scratch({ ...SHOP, "checks/flow.json": JSON.stringify(steps) });

const session = openSession("shop", { cwd: scratch(SHOP) });
after(() => session.close());
const flow = (steps, status = 0) => session.run(["run", "shop", JSON.stringify(steps)], { status });

test("a flow crosses documents and windows, with a line a step, under captures", async () => {
  const steps = [
    { type: "click", text: "Help" },
    { type: "select-window", title: "Help" },
    { type: "click", text: "Fine" },
    { type: "close-window" },
    { type: "expect", js: "window.helped" },
    { type: "fill", text: "Name", value: "Ada" },
    { type: "click", text: "Order" },
    { type: "expect", url: "/cart.html?*", text: "For Ada" },
    { type: "mark", name: "paying" },
    { type: "click", text: "Pay" },
    { type: "back" },
    { type: "run", script: "title.js" },
    { type: "forward" },
    { type: "run", script: "console.log('title', document.title)" },
    { type: "expect", noErrors: true },
  ];
  const { stdout, cwd } = await runOk(["--evidence", "out", "checks/flow.json"], {
    cwd: shop(steps),
  });
  const lines = stdout.split("\n");
  assert.deepEqual(
    lines.filter((line) => line.startsWith("[step")).map((line) => line.match(/\d+\] [\w-]+/)[0]),
    steps.map(({ type }, at) => `${at + 1}] ${type}`),
  );
  assert.deepEqual(
    lines.filter((line) => !line.startsWith("[step")),
    ["logs:", "[log] title Cart", "[log] title Done", ""],
  );
  assert.match(lines[2], /select-window 1 "Help"/);
  assert.match(readFileSync(path.join(cwd, "out/timeline.jsonl"), "utf8"), /"mark".*"paying"/);
});

test("a mistake is refused by name before a browser starts", async () => {
  for (const [steps, message] of [
    [[{ type: "back" }, { type: "clack" }], /flow.json: step 2: .*not "clack"/],
    [[{ type: "run", script: "lost.js" }], /step 1: no script file lost.js/],
    [{ title: "t", steps: [{ type: "customStep", name: "pay" }] }, /customStep "pay"/],
    [[{ type: "click", text: "A", or: [{ value: "B" }] }], /"or" takes targets/],
    [{ name: "package" }, /a flow is a list of steps/],
  ]) {
    const args = ["--browser-path", "/no/browser", "checks/flow.json"];
    assert.match((await run(args, { cwd: shop(steps), status: 2 })).stderr, message);
  }
});

test("expect waits for what it is told", async () => {
  await flow([
    { type: "goto", url: "/" },
    { type: "click", selector: "#late" },
    { type: "expect", text: "Arrived" },
    { type: "expect", selector: "li", count: 2 },
    { type: "expect", text: "Tea", count: ">=2" },
    { type: "expect", selector: "ul", text: "cake" },
    { type: "expect", text: "Tea pot", gone: true },
    { type: "expect", text: "Gift", checked: false },
    { type: "click", text: "No such", or: [{ selector: "//input[@name='gift']" }] },
    { type: "expect", text: "Gift", checked: true },
    { type: "fill", text: "Name", value: "Ada" },
    { type: "expect", text: "Name", value: "Ada" },
    { type: "click", text: "Route" },
    { type: "wait-for", url: "#two", idle: true },
    { type: "back" },
    { type: "wait-for", js: "!location.hash" },
  ]);
});

test("expect fails with status 1, and says what it found", async () => {
  await flow([
    { type: "goto", url: "/" },
    { type: "click", text: "Break" },
  ]);
  for (const [args, found] of [
    [["--selector", "li", "--count", "3"], /2 visible elements fit the selector "li", not 3/],
    [["--text", "Name", "--value", "Bo"], /textbox "Name" holds "", not "Bo"/],
    [["--text", "Gift", "--checked"], /checkbox "Gift" is not checked/],
    [["--text", "Order", "--gone"], /button "Order" is still there/],
    [["--url", "**/cart.html"], /the URL is http:.*, which does not fit/],
    [["--js", "document.title.length - 4"], /length - 4 is 0/],
    [["--js", "no.such"], /throws ReferenceError/],
    [["--no-errors"], /1 error:\n.*no stock/],
  ]) {
    const { stderr } = await session.run(["expect", ...args, "--timeout", "50ms"], { status: 1 });
    assert.match(stderr, found);
  }
});

test("a failure names its step, shows the screen, and stops the flow", async () => {
  const { stdout, stderr } = await flow(
    [
      { type: "goto", url: "/cart.html" },
      { type: "expect", text: "Paid", timeout: "50ms" },
      { type: "click", text: "Pay" },
    ],
    1,
  );
  assert.match(stderr, /step 2 of 3 \(expect\): .*"Paid"\n--- screen ---\n.*link "Pay"/s);
  assert.doesNotMatch(stdout, /step 3/);
  const thrown = await flow([{ type: "run", script: "throw new Error('no')" }], 1);
  assert.match(thrown.stderr, /step 1 of 1 \(run\): Error: no\n/);
  assert.match((await flow([{ type: "forward" }], 1)).stderr, /no page to go forward to/);
});

test("a script that navigates away is told about flows", async () => {
  const script = "location.href = '/done.html'; await new Promise(() => {})";
  assert.match((await session.run(["run", "shop", script], { status: 1 })).stderr, /use a flow/);
});

test("the clipboard is the page's, which gains no permission", async () => {
  await flow([
    { type: "goto", url: "/" },
    { type: "click", text: "Copy" },
  ]);
  assert.equal((await session.runOk(["clipboard", "read"])).stdout, "code 7\n");
  await session.runOk(["clipboard", "write", 'é "x"']);
  await flow([
    { type: "press", text: "Name", key: "Control+V" },
    { type: "expect", text: "Name", value: 'é "x"' },
    {
      type: "expect",
      js: "(await navigator.permissions.query({ name: 'clipboard-read' })).state === 'prompt'",
    },
  ]);
});

test("a game that polls the gamepad sees its buttons, sticks and holds", async () => {
  const logs = await session.logs(`import { gamepad } from "tabcap";
    addEventListener("gamepadconnected", (event) => console.log(event.gamepad.mapping));
    const pad = () => navigator.getGamepads()[0];
    const seen = new Set();
    (function poll() {
      pad()?.buttons.forEach(({ pressed }, at) => pressed && seen.add(at));
      requestAnimationFrame(poll);
    })();
    await gamepad.press("B", { durationMs: 1 });
    await gamepad.down("RT", { value: 0.5 });
    await gamepad.stick("left", -1, 0.25, { releaseAfterMs: 30 });
    console.log(seen.has(1), pad().buttons[1].pressed, pad().buttons[7].value, pad().axes);
    while (pad().axes[0]) await new Promise(requestAnimationFrame);
    await gamepad.down("Z").catch(({ name }) => console.log(name, pad() instanceof Gamepad));`);
  assert.deepEqual(logs.slice(-2), ["[log] true false 0.5 [-1,0.25,0,0]", "[log] TypeError true"]);
  assert.equal(logs[0], "[log] standard");
  const released = "console.log(navigator.getGamepads()[0].buttons[7].value)";
  assert.deepEqual(await session.logs(released), ["[log] 0"]);
});

test("a recording of DevTools' Recorder runs where it was made, or in the app given", async () => {
  const site = await serve({ "/": SHOP["index.html"], "/cart.html": SHOP["cart.html"] });
  const main = { target: "main" };
  const steps = [
    { type: "setViewport", width: 700, height: 500, deviceScaleFactor: 1, hasTouch: false },
    { type: "navigate", url: `${site.url}/`, assertedEvents: [{ type: "navigation" }] },
    { type: "scroll", ...main, x: 0, y: 400 },
    { type: "waitForExpression", expression: "innerWidth === 700 && scrollY === 400" },
    { type: "waitForElement", selectors: [["li"]], operator: "==", count: 2 },
    { type: "waitForElement", selectors: ["#late"], attributes: { id: "late" } },
    { type: "click", ...main, selectors: [["aria/Name"], ["input"]], offsetX: 900, offsetY: 4 },
    { type: "change", ...main, selectors: [["#old"], ["xpath///form//input"]], value: "Bo" },
    { type: "keyDown", ...main, key: "Enter", assertedEvents: [{ type: "navigation" }] },
    { type: "keyUp", ...main, key: "Enter" },
    { type: "waitForElement", selectors: [['aria/For Bo[role="heading"]']] },
    { type: "navigate", url: `${site.url}/cart.html?who=Cy` },
    { type: "expect", text: "For Cy" },
  ];
  const cwd = shop({ title: "Order", steps });
  await runOk(["checks/flow.json"], { cwd });
  const visits = () => site.requests.map(({ url }) => url).filter((url) => !url.includes("ico"));
  assert.deepEqual(visits(), ["/", "/cart.html?who=Bo", "/cart.html?who=Cy"]);
  await runOk(["--root", ".", "checks/flow.json"], { cwd });
  assert.equal(visits().length, 3);
});
