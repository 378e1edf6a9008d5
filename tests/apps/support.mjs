// Sets up the sites of this folder under build/apps, and opens them in sessions that record.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { assertPlays, colourError, ROOT, run, videoFrames } from "../e2e/support/index.mjs";
import { openSession } from "../e2e/support/session.mjs";

const SOURCE = path.join(ROOT, "tests/apps");
const HOME = path.join(ROOT, "build/apps");
const ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";

function installPackages() {
  const lock = readFileSync(path.join(SOURCE, "package-lock.json"), "utf8");
  const stamp = path.join(HOME, "node_modules/.installed-lock.json");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  console.error(`Installing the packages of tests/apps/package.json in ${HOME}`);
  mkdirSync(HOME, { recursive: true });
  for (const name of ["package.json", "package-lock.json", "../../.npmrc"]) {
    cpSync(path.join(SOURCE, name), path.join(HOME, path.basename(name)));
  }
  execFileSync("npm", ["ci", "--loglevel=error"], { cwd: HOME, stdio: "inherit" });
  writeFileSync(stamp, lock);
}

/** Returns the folder of a fresh copy of a site. Its video stays there, to be looked at. */
export function setUp(name, source = path.join(SOURCE, "sites", name)) {
  installPackages();
  const folder = path.join(HOME, name);
  rmSync(folder, { recursive: true, force: true });
  cpSync(source, folder, { recursive: true });
  const manifest = { private: true, type: "module", devDependencies: { vite: "*" } };
  writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest));
  return folder;
}

/**
 * Opens a session in a site's folder for the rest of test `t`. The result has `say(...words)` for a
 * command's output, `fails(...words)` for its error, `value(code)`, `script(code)`, and
 * `record(job)`, which runs the job while recording and resolves with the video's path.
 */
export async function openSite(t, cwd, args = []) {
  const session = openSession("app", { cwd, args: [...args, `--browser-arg=${ONLY_LOOPBACK}`] });
  t.after(() => session.close());
  await session.ready();
  const say = async (...words) => (await session.runOk(words)).stdout;
  return {
    say,
    fails: async (...words) => (await session.run(words, { status: 1 })).stderr,
    value: async (code) => JSON.parse(await say("eval", code, "--json")).value,
    script: (code) => session.logs(code),
    async record(job) {
      const video = path.join(cwd, "job.mp4");
      await say("record", "start", video, "--record-fps", "20", "--record-cursor");
      await job();
      await say("wait-for", "--timeout", "500ms");
      await say("record", "stop");
      await assertPlays(video);
      return video;
    },
  };
}

/** For each frame of a video, the share of its picture that has this colour. */
export async function colourShares(video, colour) {
  const frames = await videoFrames(video, { width: 160, height: 90 });
  return frames.map(({ width, height, pixel }) => {
    let count = 0;
    for (let at = 0; at < width * height; at++) {
      if (colourError(pixel(at % width, Math.floor(at / width)), colour) < 24) count++;
    }
    return count / (width * height);
  });
}

/** Replaces a piece of a file, and returns a function that puts it back. */
export function plantBug(file, right, wrong) {
  const source = readFileSync(file, "utf8");
  assert.ok(source.includes(right), `${file} has no ${right}`);
  writeFileSync(file, source.replace(right, wrong));
  return () => writeFileSync(file, source);
}

/** Replays a folder's bug.zip 20 times, or $RUNS, and finds its error each time. */
export async function assertReproduces(cwd, error) {
  for (let turn = 0; turn < Number(process.env.RUNS || 20); turn++) {
    const { json, summary } = await run(["replay", "bug.zip", "--json"], { cwd, status: 1 });
    assert.match(json.reproducedError, error, summary);
  }
}
