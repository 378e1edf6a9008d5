// tabcap doctor, on a machine that has everything and on ones that lack something.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { run, runOk, scratch } from "./support/index.mjs";

const statuses = ({ checks }) => Object.fromEntries(checks.map((c) => [c.name, c.status]));
const check = ({ checks }, wanted) => checks.find(({ name }) => name === wanted);

/** A folder of shell scripts. */
function programs(scripts) {
  const entries = Object.entries(scripts).map(([name, code]) => [name, `#!/bin/sh\n${code}\n`]);
  const folder = scratch(Object.fromEntries(entries));
  for (const [name] of entries) chmodSync(path.join(folder, name), 0o755);
  return folder;
}

/** An environment in which no browser can be found outside `HOME`. */
const homeOnly = (HOME) => ({
  HOME,
  PATH: HOME,
  XDG_CACHE_HOME: "",
  PLAYWRIGHT_BROWSERS_PATH: "",
  PUPPETEER_CACHE_DIR: "",
});

test("all is well here, whatever page the variables name", async () => {
  const { json } = await runOk(["doctor", "--json"], { env: { TABCAP_URL: "not a URL" } });
  const names = ["mp4", "webm", "gif", "browser", "webgl", "sound", "node"];
  assert.deepEqual(statuses(json), Object.fromEntries(names.map((name) => [name, "ok"])));
  assert.equal(check(json, "mp4").detail, "wrote and read h264 with aac");
  assert.ok(check(json, "node").detail.endsWith(process.version));
});

test("no WebGL, no sound and an old Node are warnings", async () => {
  const flags = ["--disable-3d-apis", "--mute-audio"];
  const PATH = `${programs({ node: "echo v20.18.3" })}:${process.env.PATH}`;
  const args = ["doctor", ...flags.map((flag) => `--browser-arg=${flag}`)];
  const { stdout } = await runOk(args, { env: { PATH } });
  assert.match(stdout, /^warning +webgl .*\n +to mend: install the GPU's driver/m);
  assert.match(stdout, /^warning +sound .* silent\n +to mend: /m);
  assert.match(stdout, /^warning +node .* too old .*v20\.18\.3\n +to mend: .*Node\.js 22/m);
});

test("without a browser or Node, it says what to install", async () => {
  const { json } = await run(["doctor", "--json"], { env: homeOnly(scratch()), status: 1 });
  assert.equal(json.error, "failed checks: browser");
  assert.match(check(json, "browser").remedy, /apt-get install chromium\)/);
  const { webgl, sound, node } = statuses(json);
  assert.deepEqual([webgl, sound, node], ["skipped", "skipped", "warning"]);
});

test("the browser is the one on PATH, else Playwright's newest, else Puppeteer's", async () => {
  const inOrder = [
    "google-chrome",
    ".cache/ms-playwright/chromium-1200/chrome-linux64/chrome",
    ".cache/ms-playwright/chromium-999/chrome-linux/chrome",
    ".cache/puppeteer/chrome/linux-140.0.1.2/chrome-linux64/chrome",
    ".cache/puppeteer/chrome/linux-99.0.1.2/chrome-linux64/chrome",
  ];
  const unfit = [
    ".cache/ms-playwright/chromium-1300/half-downloaded",
    ".cache/ms-playwright/chromium_headless_shell-1300/chrome-linux/chrome",
  ];
  const home = programs(Object.fromEntries([...inOrder, ...unfit].map((name) => [name, ""])));
  const which = async (env) => (await runOk(["which-browser"], { env })).stdout.trimEnd();
  const elsewhere = { ...homeOnly(scratch()), PUPPETEER_CACHE_DIR: `${home}/.cache/puppeteer` };
  assert.equal(await which(elsewhere), path.join(home, inOrder[3]));
  elsewhere.PLAYWRIGHT_BROWSERS_PATH = `${home}/.cache/ms-playwright`;
  assert.equal(await which(elsewhere), path.join(home, inOrder[1]));

  for (const file of inOrder.map((name) => path.join(home, name))) {
    assert.equal(await which(homeOnly(home)), file);
    rmSync(file);
  }
  const { stderr } = await run(["which-browser"], { env: homeOnly(home), status: 3 });
  assert.match(stderr, /apt-get install chromium.*npx playwright-core install chromium/);
});

test("a browser, an FFmpeg and a Node that are there but do not work", async () => {
  const PATH = programs({ chromium: "echo 'No usable sandbox!'; exit 1", node: "echo Illegal" });
  const major = execFileSync("pkg-config", ["--modversion", "libavcodec"], { encoding: "utf8" });
  const LD_LIBRARY_PATH = scratch({ [`libavcodec.so.${parseInt(major)}`]: "damaged" });
  const { json } = await run(["doctor", "--json"], { env: { PATH, LD_LIBRARY_PATH }, status: 1 });
  assert.equal(json.error, "failed checks: mp4, browser");
  assert.match(check(json, "mp4").detail, /libavcodec\.so/);
  assert.match(check(json, "browser").detail, /No usable sandbox!/);
  assert.match(check(json, "browser").remedy, /chromium-sandbox/);
  assert.match(check(json, "node").detail, /does not run: Illegal/);
});
