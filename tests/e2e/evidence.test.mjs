// --evidence: what a bundle holds, where it may be written, and its report in a real browser.
import assert from "node:assert/strict";
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { readBundle, unzip } from "./support/bundle.mjs";
import { assertColour, assertPlays, frameAt, median, readPng } from "./support/index.mjs";
import { run, runOk, scratch, serve, videoFrames, viteProject } from "./support/index.mjs";
import { SLOW } from "./support/slow.mjs";

const MARKUP = `</script><img src=x onerror="window.injected=1"><!-- \`\`\` & "'`;
const WHOLE = ["manifest.json", "network.har", "report.html", "screenshot.png", "script.js"]
  .concat("sheet.png", "summary.md", "timeline.jsonl", "trace.json.gz", "video.mp4")
  .concat("dom-end.html", "dom-error.html", "steps.json")
  .sort();

const APP = {
  "index.html": `<!doctype html><link rel="icon" href="data:,">
    <body style="margin: 0; height: 100vh; background: #000">
    <button id="go" style="width: 80px; height: 40px">Go</button>
    <script type="module" src="/src/main.ts"></script>`,
  "src/main.ts": `interface Unused {
  takesLines: true;
}
function grind(ms: number): void {
  for (let end = Date.now() + ms, i = 0; i % 1e5 || Date.now() < end; ) i++;
}
function explode(text: string): never {
  throw new Error(text);
}
document.querySelector("#go")!.addEventListener("click", () => {
  grind(200);
  explode(${JSON.stringify(MARKUP)});
});`,
  "play.js": `import { keyboard, mark, mouse } from "tabcap";
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
await pause(500);
for (let i = 0; i < 7; i++) {
  await new Promise(requestAnimationFrame);
  document.body.style.background = "#fff";
  mark("flash " + i);
  console.log("flash");
  await pause(120);
  document.body.style.background = "#000";
  await pause(120);
}
await mouse.moveTo(40, 20);
await mouse.click();
await keyboard.press("Escape");
await mouse.moveTo(200, 60);
history.pushState(null, "", "/next");
await fetch("/missing.json", { method: "POST" });
await pause(600);
mark(${JSON.stringify(MARKUP)});
for (let i = 0; i < 1000; i++) console.debug("line " + i);
throw new Error("gave up");`,
};

describe("the zipped bundle of a failed run", () => {
  let bundle, result;
  before(async () => {
    const options = ["--viewport", "480x270", "--evidence", "bug.zip", "--json", "play.js"];
    result = await run(options, { cwd: viteProject(APP), status: 1 });
    bundle = readBundle(unzip(path.join(result.cwd, "bug.zip")));
  });

  test("is whole, and says how the run went and how to repeat it", async () => {
    const { manifest } = bundle;
    assert.deepEqual(bundle.names, WHOLE);
    assert.deepEqual(result.json.artifacts, { evidence: { path: "bug.zip" } });
    assert.equal(bundle.text("script.js"), APP["play.js"]);
    assert.equal(manifest.schemaVersion, 1);
    assert.match(manifest.browser.version, /^\w+\/\d+/);
    assert.deepEqual(manifest.outcome, {
      ok: false,
      errorKind: "script",
      error: result.json.error,
    });
    assert.equal(
      manifest.command.join(" "),
      "tabcap --viewport 480x270 --evidence bug.zip play.js",
    );
    assert.equal(manifest.quality.record.fps, 60);
    assert.deepEqual(manifest.quality.timeline, { rows: bundle.rows.length, droppedRows: 0 });
    await assertPlays(bundle.file("video.mp4"));
    assertColour((await readPng(bundle.file("screenshot.png"))).pixel(200, 62), [0, 0, 0]);
    assert.ok((await readPng(bundle.file("sheet.png"))).data.includes(255));
  });

  test("has its timeline on the video's clock", async () => {
    const frames = await videoFrames(bundle.file("video.mp4"));
    const isLit = (frame) => frame.pixel(30, 2)[0] > 128;
    const flashesMs = frames
      .filter((frame, i) => i > 0 && isLit(frame) && !isLit(frames[i - 1]))
      .map(({ seconds }) => seconds * 1000);
    const marks = bundle.rows.filter(({ name }) => name?.startsWith("flash"));
    const lines = bundle.rows.filter(({ text }) => text === "flash");
    for (const rows of [marks, lines]) {
      const offsets = rows.map(({ atMs }) =>
        Math.min(...flashesMs.map((ms) => Math.abs(ms - atMs))),
      );
      assert.equal(rows.length, 7);
      assert.ok(median(offsets) <= 2000 / 60, `the flashes are ${offsets} ms from their rows`);
    }
    assert.ok(bundle.rows.every(({ atMs }, i) => i === 0 || atMs >= bundle.rows[i - 1].atMs));
  });

  test("has a row of each kind, with original files and lines", () => {
    const click = bundle.find({ action: "click", target: 'button#go "Go"', x: 40, y: 20 });
    const task = bundle.find({ kind: "longTask", function: "grind", file: "src/main.ts", line: 4 });
    const error = bundle.find({ kind: "error", text: `Error: ${MARKUP}` });
    assert.equal(task.code, "function grind(ms: number): void {");
    assert.match(error.stack, /^ {4}at explode \(src\/main\.ts:8:9\)\n.*src\/main\.ts:12:3/);
    const inOrder = [
      bundle.find({ kind: "navigation", sameDocument: false }),
      click,
      task,
      error,
      bundle.find({ action: "keyDown", key: "Escape" }),
      bundle.find({ kind: "request", method: "POST", status: 404, failed: true }),
      bundle.find({ kind: "console", level: "debug", text: "line 999" }),
      bundle.find({ kind: "error", endedRun: true, text: "Error: gave up", stack: /play\.js:22/ }),
    ].map((row) => bundle.rows.indexOf(row));
    assert.deepEqual(
      inOrder,
      inOrder.toSorted((a, b) => a - b),
    );
    bundle.find({ kind: "navigation", sameDocument: true, url: /\/next$/ });
  });

  test("has each mark as a chapter and in the trace, and the pointer in the video", async () => {
    const { atMs } = bundle.find({ kind: "mark", name: MARKUP });
    const { chapters } = (await runOk(["video", "info", bundle.file("video.mp4"), "--json"])).json;
    assert.ok(Math.abs(chapters.find(({ name }) => name === MARKUP).atMs - atMs) < 20);
    assert.ok(bundle.json("trace.json.gz").traceEvents.some(({ name }) => name === MARKUP));
    const frame = await frameAt(bundle.file("video.mp4"), atMs / 1000 - 0.1);
    const around = Array.from({ length: 144 }, (_, i) => frame.pixel(200 + (i % 12), 60 + i / 12));
    assert.ok(around.some(([red]) => red > 200));
  });

  test("has a short summary, in which the page's text is no markup", () => {
    const summary = bundle.text("summary.md");
    assert.ok(summary.length < 4000);
    for (const part of ["gave up", "src/main.ts:8:9", "404 POST", "grind src/main.ts:4", "play.js"])
      assert.ok(summary.includes(part), `${part} is not in\n${summary}`);
    assert.deepEqual(
      summary.split("\n").filter((line) => /^(?! {4}).*</.test(line)),
      [],
    );
  });

  test("has a report that opens from disk and follows the video", async () => {
    const script = `
      import { keyboard, mouse } from "tabcap";
      const $ = (selector) => document.querySelector(selector);
      const all = (selector) => [...document.querySelectorAll(selector)];
      const until = async (holds) => { while (!holds()) await new Promise(requestAnimationFrame); };
      const click = async (selector, text) => {
        const box = all(selector).find((each) => each.textContent.includes(text)).getBoundingClientRect();
        await mouse.moveTo(box.x + box.width / 2, box.y + box.height / 2);
        await mouse.click();
      };
      const video = $("video");
      const selected = () => $("[aria-selected=true] .text")?.textContent;
      const seen = { cause: $("#cause-text").textContent, firstError: $("#first-error").textContent, elements: all("*").length };
      await until(() => video.readyState >= 2);
      $("#search").focus();
      await keyboard.type("FLASH \\n");
      seen.filtered = all(".row").length;
      await click(".row", "flash 2");
      seen.clickedSeconds = video.currentTime;
      await keyboard.press("ArrowDown");
      seen.stepped = selected();
      await keyboard.press("Space");
      await until(() => selected() === "flash 6");
      await keyboard.press("/");
      await keyboard.press("Backspace");
      await keyboard.press("Enter");
      await keyboard.press("End");
      seen.last = selected();
      await click("#kinds button", "Console");
      seen.withoutConsole = $("#count").textContent;
      await keyboard.press("e");
      seen.error = selected();
      await click("#views button", "Long tasks");
      seen.tasks = all(".row .text").map((each) => each.textContent);
      await click("#views button", "Network");
      seen.barLefts = all(".span").map((bar) => bar.offsetLeft);
      seen.injected = Boolean(window.injected || $("img"));
      console.log(JSON.stringify(seen));`;
    // A page takes seconds to log 50,000 lines, so the report's thousand are multiplied.
    const html = bundle.text("report.html").replace(/^.*"line \d+"}\n/gm, (row) => row.repeat(50));
    writeFileSync(bundle.file("long.html"), html);
    const url = pathToFileURL(bundle.file("long.html"));
    const options = ["--url", url, "--timeout", "30", "--network-trace", "a.har", "--json"];
    const { json, cwd } = await runOk([...options, script]);
    assert.equal(json.logs.length, 1, json.logs.join("\n"));
    const seen = JSON.parse(json.logs[0].slice("[log] ".length));
    const count = (kind) => bundle.rows.filter((row) => row.kind === kind).length;
    const others = bundle.rows.length - count("console");

    assert.equal(seen.cause, "Error: gave up");
    assert.ok(seen.firstError.endsWith(` s: Error: ${MARKUP}`), seen.firstError);
    assert.equal(seen.injected, false);
    assert.ok(seen.elements < 500);
    assert.equal(seen.filtered, 7);
    assert.ok(Math.abs(seen.clickedSeconds * 1000 - bundle.find({ name: "flash 2" }).atMs) < 1);
    assert.deepEqual([seen.stepped, seen.last], ["flash 3", "DOM at the end"]);
    assert.match(seen.withoutConsole, new RegExp(`^${others} of 50,0\\d\\d events$`));
    assert.equal(seen.error, `Error: ${MARKUP}`);
    assert.ok(seen.tasks.some((text) => text.startsWith("grind src/main.ts:4 function grind(")));
    assert.equal(seen.barLefts.length, count("request"));
    assert.ok(seen.barLefts.at(-1) > seen.barLefts[0] + 100);
    const { entries } = JSON.parse(readFileSync(path.join(cwd, "a.har"), "utf8")).log;
    assert.deepEqual(
      entries.filter(({ request }) => /^(http|ws)/.test(request.url)),
      [],
    );
  });
});

test(
  "a run that hangs gives a whole bundle, which only another bundle replaces",
  SLOW,
  async () => {
    const server = await serve({ "/": "<body style='background: #00f'>" });
    const cwd = scratch();
    const folder = path.join(cwd, "out");
    const into = (...more) => run(["--url", server.url, "--evidence", "out", ...more], { cwd });
    const hung = await into(
      "--viewport",
      "320x180",
      "--timeout",
      "6",
      "console.log('in'); for (;;);",
    );
    let bundle = readBundle(folder);
    assert.deepEqual(
      bundle.names,
      WHOLE.filter((name) => name !== "dom-error.html"),
      hung.summary,
    );
    assert.equal(bundle.manifest.outcome.errorKind, "timeout");
    assert.doesNotMatch(hung.stderr + bundle.text("manifest.json"), /\/raw\/|tabcap-\w+\/video/);

    const refused = await into("--mask", "a[", "--mask", "}{", "0");
    assert.match(refused.stderr, /--mask takes a CSS selector/);
    assert.equal(readBundle(folder).manifest.outcome.errorKind, "timeout");

    await into("--browser-path", "/bin/false", "--duration", "1");
    bundle = readBundle(folder);
    assert.deepEqual(bundle.names, [
      "manifest.json",
      "report.html",
      "summary.md",
      "timeline.jsonl",
    ]);
    assert.equal(bundle.manifest.outcome.errorKind, "browser");

    appendFileSync(bundle.file("summary.md"), "My own notes.");
    assert.match((await into("0")).stderr, /out holds summary\.md, which tabcap did not write/);
    assert.match(bundle.text("summary.md"), /My own notes\.$/);
  },
);

test("what is not a bundle is never overwritten, and bad options leave nothing", async () => {
  const files = { "app/manifest.json": "{}", "docs/a.txt": "a", "old.zip": "PK", file: "f" };
  const cwd = scratch(files);
  for (const [options, message] of [
    [["app"], /app holds manifest\.json/],
    [["docs/"], /docs holds a\.txt/],
    [["old.zip"], /old\.zip is not a bundle/],
    [["file"], /cannot write file: not a directory/i],
    [["new", "--record", "a.gif"], /\.mp4 or \.webm/],
    [["new", "--cpu-profile", "new/summary.md"], /two captures cannot both/],
    [["new", "--secret-env", "UNSET_VARIABLE"], /--secret-env takes the name of a variable/],
  ]) {
    assert.match((await run(["--evidence", ...options, "0"], { cwd, status: 2 })).stderr, message);
  }
  for (const name in files) assert.equal(readFileSync(path.join(cwd, name), "utf8"), files[name]);
  assert.equal(readdirSync(cwd).length, 4);
  assert.ok(!existsSync(path.join(cwd, "new")));
});
