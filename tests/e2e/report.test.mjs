// What a maintainer learns from a bundle: its summary, its DOM, and its report in a real browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { readBundle } from "./support/bundle.mjs";
import { ORDER, PASSWORD, serveFailingShop } from "./support/failing-shop.mjs";
import { run, runOk, Sandbox, scratch, serve } from "./support/index.mjs";
import { SLOW } from "./support/slow.mjs";

const shop = await serveFailingShop();
let bundle;
before(async () => {
  const options = ["--url", shop.url, "--viewport", "640x360", "--record-fps", "10"];
  const { cwd } = await runOk([...options, "--mask", ".private", "--evidence", "out", ORDER]);
  bundle = readBundle(path.join(cwd, "out"));
});

const HELPERS = `
  import { keyboard, mouse } from "tabcap";
  const $ = (selector) => document.querySelector(selector);
  const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent);
  const until = async (holds) => { while (!holds()) await new Promise(requestAnimationFrame); };
  const selected = () => $("[aria-selected=true] .text")?.textContent;
  const seen = {};`;
const withHelpers = (script) => `${HELPERS}\n${script}\nconsole.log(JSON.stringify(seen));`;
const parseSeen = ({ json }) => JSON.parse(json.logs.at(-1).slice("[log] ".length));

test("the summary quotes a failed request, and tells of a hung one and an assertion", async () => {
  const summary = bundle.text("summary.md");
  assert.match(summary, /^## The run ended after [\d.]+ s, with 2 errors$/m);
  assert.match(summary, /500 POST .*\/api\/orders.*\n +{"error":"stock service timed out"/);
  assert.match(
    summary,
    /### Requests that hung\n\n.*no response after [1-9][\d.]+ s: GET .*prices/,
  );
  assert.match(summary, /### Errors\n\n.*Assertion failed: the total is off/);
  const har = ["har", "summary", bundle.file("network.har")];
  assert.match((await runOk(har)).stdout, /No response by the end\n.*\n.* hung +GET .*prices/);
  assert.ok((await runOk([...har, "--json"])).json.hung[0].durationMs >= 1000);
});

test("the summary quotes the words of an error page, and not its markup", async () => {
  const without = ["--evidence-without", "video", "--evidence-without", "trace"];
  const options = ["--url", shop.url, "--evidence", "out", ...without];
  const { cwd } = await runOk([...options, `await fetch("/error-page")`]);
  const summary = readBundle(path.join(cwd, "out")).text("summary.md");
  assert.match(summary, /502 GET .*error-page\n +Bad Gateway No upstream\n/);
});

test("a failed flow's steps name their fields, and its banner has the reason alone", async () => {
  const cwd = scratch({
    "index.html": `<label>Email <input></label> <input placeholder="City">
      <script>oninput = () => history.replaceState(Math.random(), "")</script>`,
  });
  const flow = JSON.stringify([
    { type: "fill", text: "Email", value: "ada@example.com" },
    { type: "fill", text: "City", value: "London" },
    { type: "expect", text: "Saved", timeout: 0.1 },
  ]);
  const without = ["trace", "video"].map((name) => `--evidence-without=${name}`);
  await run(["--evidence=out", ...without, flow], { cwd, status: 1 });
  const steps = readBundle(path.join(cwd, "out")).text("summary.md").split("### Steps")[1];
  assert.deepEqual(steps.match(/(?<= s {2})(navigation|edit .*)/g), [
    "navigation",
    'edit input "Email"',
    'edit input "City"',
  ]);
  const banner = 'console.log(document.querySelector("#cause-text").textContent)';
  const { stdout } = await runOk(["--root=out", "--path=/report.html", banner], { cwd });
  assert.match(stdout, /step 3 of 3 \(expect\)/);
  assert.doesNotMatch(stdout, /--- screen ---/);
});

test("the DOM is saved at the first error and at the end, and runs and fetches nothing", async () => {
  assert.match(bundle.text("dom-error.html"), /<p id="state">Paying</);
  const html = bundle.text("dom-end.html");
  assert.match(html, /<p id="state">Refused</);
  assert.match(html, /srcdoc="[^"]*<i>In a frame/);
  assert.doesNotMatch(html, new RegExp(`<script|onclick|onload|refresh|address|${PASSWORD}`));

  // Markup that a page has slipped past us must do nothing either.
  const smuggled = `<script>document.title = "ran"</script><img src="/beacon">`;
  const site = await serve({ "/": html + smuggled });
  const script = withHelpers(`
    seen.values = [...document.querySelectorAll("input")].map(({ value }) => value);
    seen.colours = [$("h1"), $("#host").shadowRoot.querySelector("b")].map((each) => getComputedStyle(each).color);
    seen.title = document.title;
    seen.link = $("a").getAttribute("href");`);
  const place = { cwd: scratch(), sandbox: new Sandbox() };
  await runOk(["open", "s", "--detach", "--url", site.url], place);
  try {
    const code = `{ ${script.replace(/import.*|console.log.*/g, "")} return JSON.stringify(seen); }`;
    const { stdout } = await runOk(["eval", code], place);
    assert.match(stdout, /Ada.*\[redacted].*rgb\(0, 0, 255\).*rgb\(0, 128, 0\).*title\W+link\W+#/);
  } finally {
    await runOk(["close", "s"], place);
  }
  assert.deepEqual(
    site.requests.map(({ url }) => url).filter((url) => url !== "/favicon.ico"),
    ["/"],
  );
});

test("the report shows the cause, takes keys at once, filters, and survives Back", async () => {
  const place = { cwd: scratch(), sandbox: new Sandbox() };
  const look = async (script) =>
    parseSeen(await runOk(["run", "s", "--json", "--timeout", "20", withHelpers(script)], place));
  const url = pathToFileURL(bundle.file("report.html"));
  await runOk(["open", "s", "--detach", "--url", url], place);
  try {
    const seen = await look(`
      seen.head = texts("#verdict, #cause-text, #title");
      seen.why = $("#cause-stack").textContent;
      seen.command = $(".command").textContent;
      await keyboard.press("ArrowDown");
      seen.stepped = selected();
      await keyboard.press("e");
      seen.request = $("#details").innerText;
      const filter = async (words) => {
        await keyboard.press("/");
        await keyboard.type(words + "\\n");
        return texts(".row .text");
      };
      seen.found = [await filter("checkTotal"), await filter("warning"), await filter("stylesheet")];
      seen.kept = $("#details").innerText === seen.request;
      seen.byHost = await filter("${shop.port}/api");
      seen.stillSelected = selected();
      [...$("#pictures").children].at(-1).click();
      seen.frame = [$("iframe").getAttribute("src"), $("iframe").getAttribute("sandbox")];`);
    const refused = "500 POST /api/orders?with=a-rather-long-query&and=more-of-it";
    assert.deepEqual(seen.head, ["Finished with 2 errors", `${shop.url}/`, refused]);
    assert.match(seen.why, /^{"error":"stock service timed out"/);
    const words = execFileSync("sh", ["-c", `printf '%s\\0' ${seen.command}`]).toString();
    assert.deepEqual(words.split("\0").slice(0, -1), bundle.manifest.command);
    assert.equal(seen.stepped, "200 GET /");
    assert.match(seen.request, /{\n {2}"error": "stock.*\n {2}"orderId": 12345678901234567890,/);
    assert.match(seen.request, /"count": 2\n[^]*"password": "\[redacted-\d+]"/);
    assert.match(seen.request, /x-request-id\s+req-77[^]*x-shop\s+north/);
    assert.deepEqual(seen.found, [
      ["Assertion failed: the total is off"],
      ["an early warning"],
      ["200 GET /shop.css"],
    ]);
    assert.deepEqual([seen.kept, seen.stillSelected], [true, refused]);
    assert.deepEqual(seen.byHost, ["hung GET /api/prices", refused]);
    assert.deepEqual(seen.frame, ["dom-end.html", ""]);

    await runOk(["click", "--text", "screenshot.png"], place);
    await runOk(["eval", "history.back()"], place);
    await runOk(["wait", "--selector", ".row"], place);
    const back = await look(`seen.state = [$("#search").value, selected(), texts(".row").length]`);
    assert.deepEqual(back.state, [`${shop.port}/api`, refused, 2]);
  } finally {
    await runOk(["close", "s"], place);
  }
});

test("at 390 px, from a server without ranges, a tapped row shows its picture", async () => {
  const routes = bundle.names.map((name) => [`/${name}`, readFileSync(bundle.file(name))]);
  const site = await serve(Object.fromEntries(routes));
  const script = withHelpers(`
    const video = $("video");
    await until(() => video.seekable.length && video.seekable.end(0) > 0);
    $("#search").focus();
    await keyboard.type("assertion");
    scrollTo(0, document.body.scrollHeight);
    $(".row").click();
    await until(() => !video.seeking);
    seen.atMs = video.currentTime * 1000;
    const { top, bottom } = video.getBoundingClientRect();
    seen.isInSight = top >= 0 && bottom <= innerHeight;
    $("#redaction-open").click();
    const boxes = [document.documentElement, $("#title"), $("#details"), $("#redaction-body")];
    seen.overflows = boxes.filter((each) => each.scrollWidth > each.clientWidth).map(({ id }) => id);`);
  const options = ["--viewport", "390x700", "--timeout", "20", "--json", script];
  const seen = parseSeen(await runOk(["--url", `${site.url}/report.html`, ...options]));
  assert.ok(Math.abs(seen.atMs - bundle.find({ level: "assert" }).atMs) < 1);
  assert.deepEqual([seen.isInSight, seen.overflows], [true, []]);
});

test("a page that never loaded has its URL as the title", SLOW, async () => {
  const gone = await serve({});
  await gone.close();
  const { cwd } = await run(["--url", `${gone.url}/cart`, "--evidence", "out", "0"]);
  const url = pathToFileURL(path.join(cwd, "out/report.html"));
  const script = withHelpers(`seen.head = [document.title, ...texts("#verdict, #cause-text")]`);
  const { head } = parseSeen(await runOk(["--url", url, "--json", script]));
  assert.deepEqual(head.slice(0, 2), [`${gone.url}/cart`, "Failed"]);
  assert.match(head[2], /refused/i);
});
