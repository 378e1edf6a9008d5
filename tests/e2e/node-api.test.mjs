// tabcap/cli as it is installed from the tarball, and the command on a Playwright server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import * as support from "./support/index.mjs";
import { startVite } from "./support/dev-server.mjs";
import { readHar } from "./support/har.mjs";
import { installPackage } from "./support/package.mjs";
import { eventually } from "./support/remote.mjs";
import { SLOW } from "./support/slow.mjs";

const { ROOT, Sandbox, TABCAP, scratch, viteProject } = support;

const APP = {
  "index.html": `<title>Shop</title><link rel=icon href=data:,>
    <body style="margin:0;height:1000px;background:#00c000"><script type=module src=/src/main.ts></script>`,
  "src/store.ts": "export const keys: string[] = [];",
  "src/main.ts": `import { keys } from "./store";
    addEventListener("keydown", (event) => keys.push(event.code + ":" + event.isTrusted));
    console.log("app started");`,
  "api.mjs": 'export * from "tabcap/cli";',
};
const TONE = `const audio = new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: 440 });
  tone.connect(audio.destination);
  tone.start();
  while (audio.currentTime < 0.8) await new Promise((done) => setTimeout(done, 20));
  await audio.close();`;
const GREEN = [0, 192, 0];

const root = installPackage(viteProject(APP, { packages: ["playwright-core"] }));
const out = (name) => path.join(root, "out", name);
const sandbox = new Sandbox();
Object.assign(process.env, sandbox.env, { TABCAP_BINARY: TABCAP });
const api = await import(pathToFileURL(path.join(root, "api.mjs")));
const { openBrowser, openPage, openServer, run, runVitexec } = api;

after(() => sandbox.killProcesses());

async function assertNothingLeft() {
  await sandbox.assertNoProcesses();
  // The tests' own scratch folders are there too.
  const left = readdirSync(sandbox.tmp).filter((name) => !name.startsWith("tc-"));
  assert.deepEqual(left, []);
}

async function logsOf(page, code, options) {
  const lines = [];
  await run(page, code, { ...options, onLog: (line) => lines.push(line) });
  return lines;
}

/** Starts a script, and resolves once it has logged a line. */
function begin(page, code) {
  return new Promise((resolve, reject) => {
    const done = run(page, code, { onLog: () => resolve({ done }) });
    done.catch(reject);
  });
}

async function assertHasToneAndPage(file) {
  const { left: samples } = await support.audioSamples(file);
  const pitch = support.pitchHz(samples);
  assert.ok(Math.abs(pitch - 440) < 60, `the pitch is ${pitch} Hz`);
  support.assertColour((await support.frameAt(file, 0.5)).pixel(100, 100), GREEN, 8);
}

describe("openPage", () => {
  const pageLines = [];
  let page;

  before(async () => {
    page = await openPage({
      root,
      path: "/?level=2",
      viewport: "320x240",
      deviceScaleFactor: 2,
      networkTracePath: out("page.har"),
      onLog: (line) => pageLines.push(line),
    });
  });

  test("gives a Playwright page, whose scripts share the app's modules", async () => {
    assert.equal(await page.title(), "Shop");
    const code = `import { keyboard } from "vitexec";
      import { keys } from "/src/store.ts";
      import * as relative from "../../src/store";
      await keyboard.press("KeyW" as string);
      console.log(keys, relative.keys === keys, location.search, "two\\nlines");`;
    assert.deepEqual(await logsOf(page, code, { moduleExtension: ".ts" }), [
      '[log] ["KeyW:true"] true ?level=2 two\nlines',
    ]);
    assert.deepEqual(pageLines, ["[log] app started"]);
  });

  test("runs overlap, each with its own lines, and one has the input", async () => {
    const { done } = await begin(
      page,
      `import { keyboard } from "tabcap";
      await keyboard.down("KeyA");
      await new Promise((resolve) => console.log("held", (window.letGo = resolve)));`,
    );
    const press = 'import { keyboard } from "tabcap"; await keyboard.press("KeyB")';
    await assert.rejects(run(page, press), /input .*the run of/);
    assert.deepEqual(await logsOf(page, "console.log('watched'); letGo()"), ["[log] watched"]);
    await done;
    await run(page, press);
  });

  test("an exception, a failed callback and a timeout reject, and the page stays", async () => {
    await assert.rejects(run(page, "\nthrow new RangeError('too far')"), {
      kind: "script",
      message: /RangeError: too far\n.*<script>:2/,
    });
    const refusal = new Error("no more lines");
    const forever = "console.log(1); await new Promise(() => {})";
    await assert.rejects(run(page, forever, { onLog: () => Promise.reject(refusal) }), refusal);
    await assert.rejects(run(page, "for (;;);", { timeoutMs: 300 }), { kind: "timeout" });
    await assert.rejects(run(page, "1", { recordFps: 0 }), { kind: "usage", message: /fps/ });
    await assert.rejects(run(page, "1", { screenshot: "a.png" }), /no option "screenshot"/);
    assert.deepEqual(await logsOf(page, "console.log(document.title)"), ["[log] Shop"]);
  });

  test("captures are the engine's, and leave Playwright's emulation alone", async () => {
    await run(page, `class Basket {}; window.basket = new Basket(); ${TONE}`, {
      recordPath: out("run.mp4"),
      recordFps: 30,
      screenshotPath: out("end.png"),
      cpuProfilePath: out("run.cpuprofile"),
      heapSnapshotPath: out("heap.json"),
    });
    await assertHasToneAndPage(out("run.mp4"));
    const picture = await support.readPng(out("end.png"));
    assert.deepEqual([picture.width, picture.height], [640, 2000]);
    support.assertColour(picture.pixel(600, 1900), GREEN);
    const read = (name) => JSON.parse(readFileSync(out(name), "utf8"));
    assert.ok(read("run.cpuprofile").samples.length > 0);
    assert.ok(read("heap.json").nodes.some((node) => node.class === "Basket"));
    const metrics = await page.evaluate("[innerWidth, innerHeight, devicePixelRatio]");
    assert.deepEqual(metrics, [320, 240, 2]);
  });

  test("captures follow a viewport that Playwright changes, and so does a reload", async () => {
    await page.setViewportSize({ width: 200, height: 1000 });
    await run(page, "", { recordPath: out("tall.mp4"), screenshotPath: out("tall.png") });
    const sizeOf = ({ width, height }) => [width, height];
    assert.deepEqual(sizeOf(await support.frameAt(out("tall.mp4"), 0)), [200, 1000]);
    assert.deepEqual(sizeOf(await support.readPng(out("tall.png"))), [400, 2000]);
    await page.setViewportSize({ width: 300, height: 200 });
    await page.reload();
    assert.deepEqual(await page.evaluate("[innerWidth, devicePixelRatio]"), [300, 2]);
  });

  test("a run takes the command's masks and leak hunt", async () => {
    await run(page, "", { mask: ["body"], screenshotPath: out("masked.png") });
    assert.ok(
      support.colourError((await support.readPng(out("masked.png"))).pixel(9, 9), GREEN) > 50,
    );
    const leak = "(window.kept ??= []).push(new (window.Crumb ??= class Crumb {})())";
    await assert.rejects(
      run(page, leak, { findLeaks: true, leakRepetitions: 4, leakExtraRepetitions: 0 }),
      (error) => {
        assert.equal(error.kind, "check");
        return /Crumb/.test(JSON.stringify(error.leaks));
      },
    );
  });

  test("the bridge carries workers", async () => {
    await run(page, `new Worker(URL.createObjectURL(new Blob(["console.log('working')"])))`);
    await eventually(() => pageLines.includes("[log] working"));
  });

  test("a dialog is the script's to answer, unless the caller listens", async () => {
    const code = `import { page } from "tabcap";
      await page.answerDialog({ text: "script" });
      console.log(prompt());`;
    assert.ok((await logsOf(page, code)).includes("[log] script"));
    page.once("dialog", (dialog) => setTimeout(() => dialog.accept("caller"), 50));
    assert.ok((await logsOf(page, "console.log(prompt())")).includes("[log] caller"));
  });

  test("between runs, a file chooser is Playwright's", async () => {
    await page.setContent("<input type=file oncancel='this.remove()'>");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("input")]);
    await chooser.setFiles(path.join(root, "api.mjs"));
    assert.equal(await page.evaluate("document.querySelector('input').files[0].name"), "api.mjs");
  });

  test("a page that has left its app says so", async () => {
    await page.goto("about:blank");
    await assert.rejects(run(page, "1"), /has left its app.*http:\/\/127/);
    await page.goBack();
  });

  test("close interrupts runs, writes the HAR, and leaves nothing behind", async () => {
    const { done } = await begin(page, "console.log(1); await new Promise(() => {})");
    await page.close();
    await assert.rejects(done, { kind: "interrupted" });
    await assert.rejects(run(page, "1"), /the page was closed/);
    const [first] = readHar(out("page.har")).entries;
    assert.match(first.request.url, /\/\?level=2$/);
    await assertNothingLeft();
  });
});

describe("a Playwright server", SLOW, () => {
  let server;
  let browser;

  before(async () => {
    server = await chromium.launchServer({
      host: "127.0.0.1",
      executablePath: execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
      ignoreDefaultArgs: ["--mute-audio"],
      args: ["--autoplay-policy=no-user-gesture-required"],
    });
    browser = await api.createBrowser({ browserWsEndpoint: server.wsEndpoint() });
  });

  after(async () => {
    await browser.close();
    await server.close();
    await assertNothingLeft();
  });

  test("runs in pages of openServer's Vite, which takes scripts only from its user", async () => {
    const files = { ...APP, "vite.config.js": "throw new Error('not to be read')" };
    const app = await openServer({ root: viteProject(files, { version: 5 }), configFile: false });
    const page = await browser.newPage();
    await page.goto(app.url);
    await page.keyboard.press("x");
    const code = 'import { keys } from "/src/store"; console.log(keys as string[])';
    assert.deepEqual(await logsOf(page, code), ['[log] ["KeyX:true"]']);
    await assert.rejects(run(page, 'import "./missing"'), /missing/);

    const file = path.join(scratch(), "tabcap-call.json");
    writeFileSync(file, '{"method":"withdraw","params":{}}', { mode: 0o644 });
    const call = await fetch(`${app.url}.tabcap/v1/scripts?file=${file}`, { method: "POST" });
    assert.equal(call.status, 403);

    const { done } = await begin(page, "console.log(1); await new Promise(() => {})");
    await page.close();
    await assert.rejects(done, /the page/);
    await app.close();
    await assert.rejects(fetch(app.url));
  });

  for (const version of support.VITE_VERSIONS) {
    test(`runs in pages of the caller's Vite ${version}, with the package named vitexec`, async (t) => {
      const files = {
        ...APP,
        "api.mjs": 'export * from "vitexec/cli";',
        "vite.config.js": `import { vitexec } from "vitexec";
          export default { base: "/shop/", plugins: [vitexec()] };`,
      };
      const project = installPackage(viteProject(files, { version }), { as: "vitexec" });
      const own = await import(pathToFileURL(path.join(project, "api.mjs")));
      const [vite, page] = await Promise.all([startVite(project), browser.newPage()]);
      t.after(() => page.close().finally(vite.close));
      await page.goto(`${vite.url}/shop/`);
      const code = `import { keyboard } from "vitexec";
        import { keys } from "/src/store";
        await keyboard.press("KeyD");
        console.log(keys as string[]);`;
      const lines = [];
      await own.run(page, code, { onLog: (line) => lines.push(line) });
      assert.deepEqual(lines, ['[log] ["KeyD:true"]']);
    });
  }

  test("runs in pages of any site, for plain JavaScript", async () => {
    const page = await browser.newPage();
    await page.setContent("<title>Plain</title>");
    assert.deepEqual(await logsOf(page, "console.log(document.title)"), ["[log] Plain"]);
    await assert.rejects(run(page, "1", { moduleExtension: ".ts" }), /tabcap\(\) plugin/);
    assert.equal(await page.title(), "Plain");
    process.env.SHOP_WORD = "marmalade";
    const options = { secretEnv: ["SHOP_WORD"], evidencePath: out("word"), recordAudio: false };
    await run(page, "console.log('I like', 'marm' + 'alade')", options);
    assert.match(readFileSync(out("word/timeline.jsonl"), "utf8"), /I like \[redacted/);
    await page.close();
  });

  test("serves runVitexec, which yields all lines and then the error", async () => {
    const options = { root, browserWsEndpoint: server.wsEndpoint() };
    const lines = [];
    await assert.rejects(async () => {
      const code = "console.log('before'); throw new Error('after')";
      for await (const line of runVitexec(code, options)) lines.push(line);
    }, /Error: after/);
    assert.deepEqual(lines, ["[log] app started", "[log] before"]);
  });

  test("serves a program, whose Ctrl-C leaves a video with its sound", async () => {
    const options = { root, browserWsEndpoint: server.wsEndpoint(), viewport: "320x240" };
    const program = `import { openPage, run } from "tabcap/cli";
      const [options, code, recordPath] = JSON.parse(process.argv[1]);
      const onLog = (line) => line === "[log] now" && process.kill(process.pid, "SIGINT");
      await run(await openPage(options), code, { recordPath, recordAudio: true, onLog }).catch(() => {});`;
    const code = `${TONE} console.log("now"); await new Promise(() => {})`;
    const args = [
      "--input-type=module",
      "-e",
      program,
      JSON.stringify([options, code, out("cut.mp4")]),
    ];
    await support.run(args, {
      program: process.execPath,
      cwd: root,
      env: { TABCAP_BINARY: TABCAP },
      status: 130,
    });
    await assertHasToneAndPage(out("cut.mp4"));
  });

  test("serves the command, which leaves no tab there", async () => {
    const args = ["--browser-ws-endpoint", server.wsEndpoint(), "--viewport", "320x240"];
    args.push("--record-audio");
    const script = `${TONE} console.log(innerWidth)`;
    const { stdout } = await support.runOk([...args, "--record", out("far.mp4"), script], {
      cwd: root,
    });
    assert.equal(stdout, "logs:\n[log] app started\n[log] 320\n");
    await assertHasToneAndPage(out("far.mp4"));
    const session = await browser.newBrowserCDPSession();
    const tabs = async () => (await session.send("Target.getTargets")).targetInfos;
    await eventually(async () => (await tabs()).every(({ type }) => type !== "page"));
  });
});

test("what is missing is named, with how to get it", async () => {
  const bare = installPackage(scratch());
  const open = 'import { openPage } from "tabcap/cli"; await openPage()';
  const args = ["--input-type=module", "-e", open];
  for (const [env, advice] of [
    [{ TABCAP_BINARY: TABCAP }, /npm install -D playwright-core/],
    [{ PATH: bare }, /make install/],
  ]) {
    const options = { program: process.execPath, cwd: bare, env, status: 1 };
    assert.match((await support.run(args, options)).stderr, advice);
  }
  await assert.rejects(openServer({ root: out("nowhere") }), /nowhere: no such file/i);
  await assert.rejects(openBrowser({ browserPath: out("none") }), /none/);
});

test("the types fit a caller", () => {
  writeFileSync(
    path.join(root, "use.mts"),
    `import { createServer, openPage, run } from "tabcap/cli";
    const page = await openPage({ viewport: "390x844", onLog: (line) => line.length });
    await page.goto((await createServer()).url);
    // @ts-expect-error: a number is needed
    await run(page, "1", { recordFps: "30" });`,
  );
  const flags = "--noEmit --strict --skipLibCheck --module nodenext --target es2022 use.mts";
  execFileSync(path.join(ROOT, "node_modules/.bin/tsc"), flags.split(" "), { cwd: root });
});
