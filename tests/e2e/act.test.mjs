// Actions, chains, dialogs and windows, in one session. Each is judged by what the page saw.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import {
  assertColour,
  audioSamples,
  between,
  frameAt,
  PAGES,
  peak,
  pitchHz,
  scratch,
  serve,
} from "./support/index.mjs";
import { openSession } from "./support/session.mjs";

const FRAME = `<button id=inner onclick="this.textContent = 'Hit ' + event.isTrusted">Inner</button>
  <input id=field oninput="echo.textContent = 'Got ' + value"><p id=echo></p>`;
const tone = (
  hz,
) => `(() => { const sound = new AudioContext(), tone = new OscillatorNode(sound, { frequency: ${hz} });
  tone.connect(new GainNode(sound, { gain: 0.5 })).connect(sound.destination); tone.start(); })()`;

const server = await serve({
  "/": readFileSync(path.join(PAGES, "actions.html")),
  "/popup": `<title>Settings</title><body bgcolor=#0000ff><button onclick="window.close()">Done</button>`,
  "/red": `<title>Red</title><body bgcolor=#ff0000><button onclick="window.open('/popup')">Pop</button>`,
  "/frame": FRAME,
  "/frames": () => `<div style="height: 1500px"></div>
    <iframe src="${server.crossSiteUrl}/frame" style="margin-left: 300px; border: 20px solid"></iframe>`,
});
const cwd = scratch({ "a.txt": "alpha", "b.txt": "beta" });
let session;

const ok = async (...words) => (await session.runOk(words)).stdout;
const value = async (code) => (await session.runOk(["eval", code, "--json"])).json.value;
const seen = () => value("seen.splice(0)");
const chain = (steps, options) =>
  session.run(["chain", JSON.stringify(steps), "--json"], { status: 0, ...options });
async function fails(status, pattern, ...words) {
  const result = await session.run(words, { status });
  assert.match(result.stderr, pattern);
  return result;
}
const refused = (pattern, ...words) => fails(1, pattern, ...words, "--timeout", "100ms");

before(async () => {
  session = openSession("act", { cwd, args: ["--url", server.url, "--viewport", "800x600"] });
  await session.ready();
});
after(async () => {
  await session.close();
  await server.close();
});

test("a click lands on a wrapped link, below the fold, in a shadow root and on a label", async () => {
  assert.equal(await value("wrapped.getClientRects().length"), 2);
  await ok("click", "--text", "and wrap");
  await ok("click", "--sel", "#below");
  await ok("click", "--selector", "#shadowed", "--count", "2");
  await ok("click", "--selector", "#below", "--button", "right");
  assert.deepEqual(await seen(), [
    "click wrapped",
    "click below",
    "click shadowed",
    "click shadowed",
    "dblclick shadowed",
    "contextmenu below",
  ]);
  await ok("click", "--selector", "#check");
  assert.equal(await value("check.checked"), true);
  await seen();
});

test("a click that cannot land fails, says why, and clicks nothing", async () => {
  await refused(/"Covered" is covered by button "Veil"/, "click", "--selector", "#covered");
  await refused(/"Off" is disabled/, "click", "--text", "Off");
  await refused(/is not visible/, "click", "--selector", "#item");
  await refused(/in reach[^]*"Browse"/, "click", "--text", "No such thing");
  await fails(2, /one of --ref, --selector and --text/, "click");
  assert.deepEqual(await seen(), []);
});

test("an action waits until its target can be used, and a hover reveals one", async () => {
  await chain([
    { type: "click", text: "Arm" },
    { type: "click", text: "Off" },
    { type: "hover", sel: "#menu" },
    { type: "click", text: "Item" },
  ]);
  assert.deepEqual(await seen(), ["click arm", "click off", "click item"]);
});

test("fill replaces text, dates and rich text, and never prints a password", async () => {
  const { stdout } = await chain([
    { type: "fill", text: "Name", value: "新 😀" },
    { type: "fill", sel: "#area", value: "" },
    { type: "fill", sel: "#rich", value: "plain" },
    { type: "fill", sel: "#secret", value: "hunter2" },
    { type: "fill", sel: "#date", value: "2031-05-06" },
  ]);
  assert.deepEqual(
    await value("[text.value, area.value, rich.textContent, secret.value, date.value]"),
    ["新 😀", "", "plain", "hunter2", "2031-05-06"],
  );
  assert.deepEqual(await seen(), ["input text", "input area", "input rich", "input secret"]);
  const typed = await ok("type", "--selector", "#secret", "--text", "swordfish");
  assert.doesNotMatch(stdout + typed, /hunter2|swordfish/);
});

test("fill leaves alone what it cannot fill", async () => {
  await refused(/is read-only/, "fill", "--selector", "#fixed", "--value", "x");
  await refused(/is disabled/, "fill", "--selector", "#dead", "--value", "x");
  await refused(/is a date field/, "fill", "--selector", "#date", "--value", "May");
  await refused(/not a field/, "fill", "--selector", "#arm", "--value", "x");
  assert.deepEqual(await value("[fixed.value, dead.value, date.value]"), [
    "fixed",
    "dead",
    "2031-05-06",
  ]);
});

test("type appends every character exactly, and press-key takes chords", async () => {
  const printable = String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i));
  await ok("type", "--selector", "#text", "--text", `${printable}日本🎉`);
  assert.equal(await value("text.value"), `新 😀${printable}日本🎉`);
  await ok("press-key", "--selector", "#text", "--key", "Control+A");
  await ok("type", "--text", ".");
  assert.equal(await value("text.value"), ".");
  await fails(1, /unknown key "Entr"/, "press", "--key", "Entr");
});

test("select-option goes by label or value, and lists the options on a miss", async () => {
  await ok("select-option", "--selector", "#country", "--value", "Canada");
  assert.equal(await value("country.value"), "ca");
  await ok("select-option", "--selector", "#country", "--value", "fr");
  await refused(
    /it has "France", "Canada"/,
    "select-option",
    "--sel",
    "#country",
    "--value",
    "Peru",
  );
  assert.equal(await value("country.value"), "fr");
});

test("drag completes a native drop and moves a slider; scroll turns the wheel", async () => {
  await seen();
  await refused(/Nowhere/, "drag", "--text", "Card", "--to-text", "Nowhere");
  await ok("drag", "--text", "Card", "--to-text", "Zone");
  assert.deepEqual(
    (await seen()).filter((event) => event.startsWith("drop")),
    ["drop zone"],
  );
  await ok("drag", "--selector", "#slider", "--dx", "-100");
  assert.equal(await value("slider.value"), "0");
  assert.match(await ok("scroll", "--selector", "#list", "--dy", "120"), /y 120 of 950/);
  await ok("scroll", "--to", "bottom");
  assert.equal(await value("scrollY + innerHeight - document.documentElement.scrollHeight"), 0);
});

test("upload gives files to an input, and to a button that asks for them", async () => {
  const contents = () => value("Promise.all([...file.files].map((each) => each.text()))");
  await ok("upload", "--selector", "#file", "a.txt", "b.txt");
  assert.deepEqual(await contents(), ["alpha", "beta"]);
  await ok("upload", "--text", "Browse", "b.txt");
  assert.deepEqual(await contents(), ["beta"]);
  await fails(2, /cannot read c.txt/, "upload", "--selector", "#file", "c.txt");
  await ok("answer-dialog", "--path", "a.txt");
  await ok("click", "--text", "Browse");
  assert.deepEqual(await contents(), ["alpha"]);
  await seen();
  assert.match(await ok("click", "--text", "Browse"), /dialog: filechooser.*cancelled/);
  assert.ok((await seen()).includes("cancel file"));
});

test("dialogs take the queued answers in order, and otherwise a safe default", async () => {
  await ok("answer-dialog", "--button", "OK");
  await ok("answer-dialog", "--text", "Ada");
  await ok("answer-dialog", "--cancel");
  await ok("answer-dialog", "--button", "ok");
  assert.match(await ok("click", "--text", "Ask"), /dialog: prompt "Name\?": accepted with "Ada"/);
  await ok("click", "--text", "Ask");
  await ok("click", "--text", "Ask");
  assert.deepEqual(await value("answers"), [true, "Ada", false, "anon", false, null]);
  const { dialogs } = (await session.runOk(["dialogs", "--json"])).json;
  assert.deepEqual(
    dialogs.slice(-3).map(({ type, accepted, byDefault }) => [type, accepted, byDefault]),
    [
      ["prompt", true, false],
      ["confirm", false, true],
      ["prompt", false, true],
    ],
  );
  await fails(2, /--button must be/, "answer-dialog", "--button", "Maybe");
});

test("beforeunload can keep the page; by default it is left", async () => {
  await value("void (onbeforeunload = (event) => event.preventDefault())");
  for (const words of [["reload"], ["goto", "/red"]]) {
    await ok("answer-dialog", "--button", "Stay");
    await fails(1, /beforeunload dialog was cancelled/, ...words);
  }
  assert.equal(await value("answers.length"), 6);
  await ok("reload");
  assert.equal(await value("answers.length"), 0);
});

test("wait-for takes milliseconds or a unit, and fails when time is up", async () => {
  await value("void setTimeout(() => (arm.textContent = 'Saved'), 200)");
  await ok("wait-for", "--text", "Saved", "--timeout", "10s");
  await value("void setTimeout(() => arm.remove(), 200)");
  await ok("wait-for", "--selector", "#arm", "--gone");
  assert.equal(await value("document.getElementById('arm')"), null);
  await fails(124, /after 100 ms/, "wait-for", "--selector", "#item", "--timeout", "100");
  const began = performance.now();
  await ok("wait-for", "--timeout", "300");
  assert.ok(performance.now() - began >= 300);
});

test("a chain is checked whole, and stops at its first failure", async () => {
  const below = { type: "click", sel: "#below" };
  const unchecked = await chain([below, { type: "click", txet: "Pop" }], { status: 2 });
  assert.match(unchecked.json.error, /step 2 of 2: click has no option "txet"/);
  const slip = await session.run(["chain", '[\n{"type": "screen"},\n]'], { status: 2 });
  assert.match(slip.stderr, /the steps: the JSON has a syntax error near line 3/);
  const steps = [below, { type: "click", sel: "#covered", timeout: "50ms" }, below];
  const input = `\uFEFF${JSON.stringify(steps)}\r\n`;
  const { json } = await session.run(["chain", "-", "--json"], { input, status: 1 });
  assert.deepEqual(
    json.steps.map((step) => step.ok),
    [true, false],
  );
  assert.deepEqual(await seen(), ["click below"]);
});

test("an action fails at once while a script has the input", async () => {
  const script = `import { keyboard, page } from "tabcap"; await keyboard.down("Shift");
    console.log("held"); await page.waitFor({ text: "Let go" });`;
  const holder = session.start(["run", "act", script]);
  await holder.waitForLine(/held/);
  const { json } = await session.run(["click", "--text", "Below", "--json"]);
  assert.equal(json.errorKind, "busy");
  await value("void (below.textContent = 'Let go')");
  assert.equal((await holder.finished).status, 0);
});

test("actions reach into a cross-site frame below the fold, unless it is covered", async () => {
  await chain([
    { type: "goto", url: "/frames" },
    { type: "click", text: "Inner" },
    { type: "wait", text: "Hit true", timeout: 5000 },
    { type: "fill", sel: "#field", value: "it" },
    { type: "wait", text: "Got it", timeout: 5000 },
  ]);
  await value(`document.body.insertAdjacentHTML("beforeend",
    '<button style="position: fixed; inset: 0; width: 100%; height: 100%">Wall</button>')`);
  await refused(/covered by button "Wall"/, "click", "--selector", "#inner");
});

test("pop-ups are listed and selected, and a recording's picture and sound follow", async () => {
  await ok("goto", "/red");
  await value(tone(440));
  await ok("record", "start", "both.mp4", "--record-fps", "10");
  assert.match(await ok("click", "--text", "Pop"), /window opened: 1 /);
  await ok("wait-for", "--tab", "1", "--text", "Done");
  await ok("select-window", "--index", "0");
  await ok("wait-for", "--timeout", "500");
  assert.match(await ok("select-window", "--title", "Settings"), /^1 "Settings" .*selected/m);
  await value(tone(1000));
  await ok("wait-for", "--timeout", "1500");
  await ok("record", "stop");
  const video = path.join(cwd, "both.mp4");
  const { left, seconds } = await audioSamples(video);
  assertColour((await frameAt(video, 0)).pixel(400, 400), [255, 0, 0], 12);
  assertColour((await frameAt(video, seconds - 0.4)).pixel(400, 400), [0, 0, 255], 12);
  const last = between(left, seconds - 0.9, seconds - 0.4);
  assert.ok(peak(last) > 0.3 && pitchHz(last) > 700, `${pitchHz(last)} Hz at ${peak(last)}`);

  await refused(/no such window/, "select-window", "--url", "/nowhere");
  await ok("select-window", "--url", "/red");
  assert.equal((await ok("eval", "document.title", "--tab", "1")).includes("Settings"), true);
  assert.equal(await value("document.title"), "Red");
  await ok("select-window", "--index", "1");
  assert.match(await ok("click", "--text", "Done"), /window closed/);
  const { windows } = (await session.runOk(["list-windows", "--json"])).json;
  assert.deepEqual(
    windows.map(({ title, selected }) => [title, selected]),
    [["Red", true]],
  );
});
