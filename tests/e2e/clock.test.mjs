// --clock virtual. Nothing here depends on the machine's speed, so times are checked exactly.
import assert from "node:assert/strict";
import path from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { readBundle } from "./support/bundle.mjs";
import { PAGES, readPng, run, runOk, scoreVideo, scratch, serve } from "./support/index.mjs";
import { videoFrames } from "./support/index.mjs";
import { openSession } from "./support/session.mjs";

const VIRTUAL = ["--clock", "virtual", "--viewport", "320x180"];
const PRELUDE = `import { keyboard, mark, mouse, page } from "tabcap";
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  const event = (target, type) => new Promise((done) => target.addEventListener(type, done, { once: true }));
  const began = performance.now();
  const steps = () => Math.round((performance.now() - began) * 0.06);
  const say = (value) => console.log(JSON.stringify(value));`;
const COUNTER = `let frames = 0, ticks = 0;
  requestAnimationFrame(function count() { frames++; requestAnimationFrame(count); });
  setInterval(() => ticks++, 100);`;

const server = await serve({
  "/": '<!doctype html><body style="margin: 0">',
  "/counter": `<script>${COUNTER}
    onmessage = ({ source }) => source.postMessage([frames, ticks, Date.now()], "*");</script>`,
  "/counter.js": `${COUNTER} onmessage = () => postMessage([frames, ticks, Date.now()]);`,
  "/painter.js": `onmessage = ({ data }) => {
    const pen = data.getContext("2d");
    let frame = 0;
    requestAnimationFrame(function draw() {
      pen.fillStyle = "rgb(" + 10 * ++frame + " 0 0)";
      pen.fillRect(0, 0, 320, 180);
      requestAnimationFrame(draw);
    });
    postMessage("ready");
  };`,
  "/dated": "<script>window.firstDate = Date.now()</script>",
  "/slow": () => delay(300, "late"),
  "/events": (_, response) =>
    void response.writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n"),
});

const cwd = scratch();
let session;
before(async () => {
  session = openSession("v", { cwd, args: ["--url", server.url, ...VIRTUAL] });
  await session.ready();
});
after(() => session.close());

const command = (...words) => session.runOk([...words, "--session", "v"]);
const evaluate = async (code) => (await command("eval", code, "--json")).json.value;

/** Runs a script in a new document, and resolves with what it says. */
async function said(script, ...args) {
  await command("goto", server.url);
  const logs = await session.logs(PRELUDE + script, "--timeout", "40", ...args);
  return logs.map((line) => JSON.parse(line.replace(/^\[log\] /, "")));
}

/** The red of each frame's middle. */
async function reds(name) {
  return (await videoFrames(path.join(cwd, name))).map((frame) => frame.pixel(16, 9)[0]);
}

function assertRamp(values, step) {
  const rises = values.slice(1).map((value, i) => value - values[i]);
  assert.ok(
    rises.every((rise) => Math.abs(rise - step) <= 4),
    `not rising by ${step}: ${values}`,
  );
}

test("a slow page is recorded with every frame once, and each beep on its flash", async () => {
  const file = path.join(cwd, "slow.mp4");
  const page = ["--root", PAGES, "--path", "/clock.html?load=3", ...VIRTUAL];
  const { json } = await runOk([...page, "--duration", "2.2", "--record", file, "--json"]);
  const score = await scoreVideo(file);
  assert.deepEqual(
    [score.frames, score.distinctFps, score.pageFps, score.backwards, score.beeps],
    [132, 60, 60, 0, 2],
  );
  assert.ok(score.syncMs.min >= 0 && score.syncMs.max <= 5, JSON.stringify(score.syncMs));
  assert.deepEqual([json.clock.kind, json.clock.unfollowed], ["virtual", []]);
});

test("timers, dates and frames keep to the clock", async () => {
  const script = `
    const order = [], date = Date.now();
    for (const ms of [30, 10, 20]) setTimeout(() => order.push(Math.round(performance.now() - began)), ms);
    requestIdleCallback(() => order.push("idle"));
    requestAnimationFrame(() => order.push("frame"));
    await sleep(5000);
    say([order, Date.now() - date, +new Date() - date, steps()]);`;
  assert.deepEqual(await said(script), [[[10, "frame", "idle", 20, 30], 5000, 5000, 300]]);
});

test("a key is held for its frames exactly, and a locked pointer keeps its deltas", async () => {
  const script = `
    let isHeld = false, heldFrames = 0, moved = 0, stamps = [];
    onkeydown = onkeyup = (e) => { isHeld = e.type === "keydown" && e.isTrusted; stamps.push(e.timeStamp); };
    requestAnimationFrame(function count() { heldFrames += isHeld; requestAnimationFrame(count); });
    await keyboard.press("KeyW", { durationMs: 500 });
    await keyboard.down("KeyW", { releaseAfterMs: 250 });
    await sleep(400);
    say([heldFrames, Math.round(stamps[1] - stamps[0])]);
    onclick = () => document.body.requestPointerLock();
    await mouse.moveTo(50, 50);
    await Promise.all([event(document, "pointerlockchange"), mouse.click()]);
    onmousemove = (e) => (moved += e.movementX);
    const before = steps();
    await mouse.move(400, 0, { durationMs: 500 });
    say([moved, steps() - before]);`;
  assert.deepEqual(await said(script), [
    [45, 500],
    [400, 30],
  ]);
});

test("animations of every kind take their time on the clock, and tell of their end", async () => {
  const script = `
    document.body.innerHTML = \`<style>@keyframes a { to { opacity: 0 } }</style>
      <p id=a style="animation: a 500ms">a</p><p id=b style="transition: color 250ms">b</p>
      <svg><rect id=r><animate id=c attributeName=x from=0 to=60 dur=1s begin=indefinite /></rect></svg>
      <div style="height: 2000px"></div>\`;
    getComputedStyle(b).color;
    b.style.color = "red";
    c.beginElement();
    scrollTo({ top: 900, behavior: "smooth" });
    const halfway = sleep(260).then(() => [scrollY, Math.round(r.x.animVal.value)]);
    const ends = [event(a, "animationend"), event(b, "transitionend"), b.animate({ opacity: 0 }, 100).finished];
    say(await Promise.all([...ends, event(c, "endEvent")].map((end) => end.then(steps))));
    say([await halfway, scrollY]);
    const before = steps();
    await document.startViewTransition(() => a.remove()).finished;
    say(steps() - before);`;
  const [ends, scrolls, transition] = await said(script);
  assert.deepEqual(ends, [30, 15, 6, 60]);
  assert.deepEqual(scrolls, [[450, 15], 900]);
  assert.equal(transition, 15);
});

test("a CSS animation, and a worker's canvas, are in the video frame by frame", async () => {
  const fading = `document.documentElement.animate({ background: ["#000", "#f00"] }, 425);`;
  await said(`${fading} await sleep(300);`, "--record", "css.mp4");
  const css = await reds("css.mp4");
  assert.equal(css.length, 19);
  assertRamp([0, ...css], 10);
  const painting = `
    const canvas = Object.assign(document.body.appendChild(document.createElement("canvas")), { width: 320, height: 180 });
    const worker = new Worker("/painter.js"), surface = canvas.transferControlToOffscreen();
    worker.postMessage(surface, [surface]);
    await event(worker, "message");
    await sleep(300);`;
  await said(painting, "--record", "worker.mp4");
  assertRamp([0, ...(await reds("worker.mp4"))], 10);
});

test("frames of any site and workers keep the page's time", async () => {
  const script = `
    const frames = ["${server.url}", "${server.crossSiteUrl}"].map((site) =>
      document.body.appendChild(Object.assign(document.createElement("iframe"), { src: site + "/counter", width: 50, height: 50 })));
    const workers = [new Worker("/counter.js"), new Worker("/counter.js", { type: "module" })];
    await page.advance("500ms");
    for (const target of [...frames.map((frame) => frame.contentWindow), ...workers]) {
      const isWorker = workers.includes(target);
      target.postMessage(0, isWorker ? [] : "*");
      const [frames, ticks, date] = (await event(isWorker ? target : window, "message")).data;
      say([frames, ticks, date - Date.now()]);
    }`;
  assert.deepEqual(await said(script), Array(4).fill([30, 5, 0]));
});

test("the clock waits for requests and decoding, but not for an event stream", async () => {
  const script = `
    new EventSource("/events");
    say([await (await fetch("/slow")).text(), steps()]);
    await createImageBitmap(new ImageData(2000, 2000));
    await import("/counter.js");
    say(steps());
    await sleep(50);`;
  assert.deepEqual(await said(script), [["late", 0], 0]);
  const { json, stderr } = await session.runOk(["run", "v", "1", "--json"]);
  assert.deepEqual(json.clock.unfollowed, ["server-sent events"]);
  assert.match(stderr, /not on the virtual clock: server-sent events/);
});

test("in a session time passes only when a command needs it, also across documents", async () => {
  await command("goto", `${server.url}/counter`);
  const [frames, date] = await evaluate("[frames, Date.now()]");
  await delay(200);
  await command("screen");
  assert.equal(await evaluate("frames"), frames);
  assert.match((await command("advance", "0.5")).stdout, /^advance 500 ms/);
  assert.deepEqual(await evaluate("[frames, Date.now()]"), [frames + 30, date + 500]);
  await evaluate("new Promise((done) => setTimeout(done, 100))");
  await command("goto", `${server.crossSiteUrl}/dated`);
  assert.equal(await evaluate("firstDate"), date + 600);
  await evaluate("void document.body.append(document.createElement('input'))");
  await command("type", "--selector", "input", "--value", "typed");
  assert.equal(await evaluate("document.querySelector('input').value"), "typed");
  const refused = await session.run(["advance", "soon", "--session", "v"], { status: 2 });
  assert.match(refused.stderr, /TIME must be a positive time/);
});

test("actions and waits go by the page's time", async () => {
  const script = `
    document.body.innerHTML = "<button>Go</button><input>";
    onclick = () => setTimeout(() => document.body.append("Done"), 3000);
    await page.fill({ selector: "input", value: "text" });
    await page.click({ text: "Go" });
    say(await page.waitFor({ text: "Done", timeout: "1s" }).catch((error) => /after 1000 ms/.test(error)));
    await page.advance("1s");
    await page.waitFor({ text: "Done" });
    say(Math.floor((performance.now() - began) / 1000));`;
  assert.deepEqual(await said(script), [true, 3]);
});

test("a bundle's timeline is on the video's clock", async () => {
  const script = `await sleep(2000); mark("two"); await fetch("/slow"); await sleep(1000); say(3);`;
  await said(script, "--evidence", "bundle");
  const { rows, manifest } = readBundle(path.join(cwd, "bundle"));
  const times = ["mark", "request", "console"].map((kind) =>
    Math.round(rows.findLast((row) => row.kind === kind).atMs * 0.06),
  );
  assert.deepEqual(times, [119, 119, 179]);
  assert.equal(Math.round(manifest.durationMs * 0.06), 181);
});

test("a seed gives the same logs and pictures, and another seed others", async () => {
  const script = `${PRELUDE}
    const worker = new Worker(URL.createObjectURL(new Blob(["postMessage(Math.random())"])));
    say([Math.random(), (await event(worker, "message")).data, Date.now()]);
    requestAnimationFrame(function draw() {
      document.body.style.background = "#" + Math.random().toString(16).slice(2, 8);
      requestAnimationFrame(draw);
    });
    await keyboard.press("KeyA", { durationMs: 200 });`;
  const take = async (seed) => {
    const options = ["--url", server.url, ...VIRTUAL, "--seed", seed, "--json"];
    const { json, cwd } = await runOk([
      script,
      ...options,
      "--record",
      "a.mp4",
      "--screenshot",
      "a.png",
    ]);
    const frames = await videoFrames(path.join(cwd, "a.mp4"));
    const last = (await readPng(path.join(cwd, "a.png"))).pixel(9, 9);
    return { logs: json.logs, pictures: [...frames.map((frame) => frame.pixel(9, 9)), last] };
  };
  const first = await take("7");
  assert.deepEqual(await take("7"), first);
  const real = await runOk([
    "console.log(Math.random())",
    "--url",
    server.url,
    "--seed",
    "8",
    "--json",
  ]);
  assert.ok(!first.logs[0].includes(real.json.logs[0].slice(6)));
});

test("an attached tab is refused, since its timers are running", async () => {
  const args = ["1", "--browser-ws-endpoint", server.url, "--attach", "--clock", "virtual"];
  assert.match((await run(args, { status: 2 })).stderr, /needs a page that tabcap loads/);
});
