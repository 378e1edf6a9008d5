// The tools that tabcap is compared with, installed under build/bench when first needed.
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { ROOT, shared } from "../../e2e/support/index.mjs";
import { STAY_OFFLINE } from "./measure.mjs";

const HOME = path.join(ROOT, "build/bench");
const NODE_MAJOR = 24;
const NPM_INSTALL = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];

function findProgram(names) {
  const folders = process.env.PATH.split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
}

/** A folder whose node_modules holds Three.js. */
export function threePackage() {
  const { three } = JSON.parse(
    readFileSync(path.join(ROOT, "tests/apps/package.json")),
  ).dependencies;
  return install("three", JSON.stringify({ dependencies: { three } }));
}

/** Installs a package.json in a folder of its own, unless the same one is installed there. */
function install(name, manifest) {
  const folder = path.join(HOME, name);
  const stamp = path.join(folder, "installed.json");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === manifest) return folder;
  console.error(`Installing ${Object.keys(JSON.parse(manifest).dependencies)} in ${folder}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, "package.json"), manifest);
  execFileSync("npm", [...NPM_INSTALL, "--prefix", folder], {
    env: { ...process.env, ...STAY_OFFLINE },
    stdio: ["ignore", process.stderr, process.stderr],
  });
  writeFileSync(stamp, manifest);
  return folder;
}

/** A Node that is new enough for the peers: $BENCH_NODE, this one, or one from npm. */
export function peerNode() {
  if (process.env.BENCH_NODE) return process.env.BENCH_NODE;
  if (parseInt(process.versions.node) >= 22) return process.execPath;
  // The package "node" has only an install script, which fetches this one.
  const name = `node-${process.platform}-${process.arch}`;
  try {
    const folder = install("node", JSON.stringify({ dependencies: { [name]: `${NODE_MAJOR}` } }));
    return path.join(folder, "node_modules", name, "bin/node");
  } catch (cause) {
    throw new Error("the peers need Node 22 or newer: set BENCH_NODE to its path", { cause });
  }
}

/** The folder whose node_modules holds the packages of tests/bench/package.json. */
export function peerPackages() {
  return install("peers", readFileSync(path.join(ROOT, "tests/bench/package.json"), "utf8"));
}

/**
 * puppeteer-capture's packages, which need an older Puppeteer, and the headless shell under the only
 * name that it accepts. Returns `{ skip: reason }` on a machine that has no such shell.
 */
export function puppeteerCapture() {
  const shell = findProgram(["chromium-headless-shell", "chrome-headless-shell"]);
  if (!shell) return { skip: "it needs chromium-headless-shell" };
  const dependencies = { "puppeteer-capture": "1.58.0", "puppeteer-core": "25.5.0" };
  const packages = install("puppeteer-capture", JSON.stringify({ dependencies }));
  const browser = path.join(packages, "chrome-headless-shell");
  rmSync(browser, { force: true });
  symlinkSync(shell, browser);
  return { packages, browser };
}

/** agent-browser's native program, without the Node script that npm puts in front of it. */
export function agentBrowser() {
  const name = `agent-browser-${process.platform}-${process.arch}`;
  const program = path.join(peerPackages(), "node_modules/agent-browser/bin", name);
  chmodSync(program, 0o755);
  return program;
}

/**
 * Chrome DevTools' own engines, as `{ node, heap, trace }`: run `node` with one of the two scripts
 * and a file. Returns `{ skip: reason }` on a machine that does not have them.
 */
export function oracles() {
  const { path: source, skip } = shared("tools/oracles");
  if (skip) return { skip };
  const read = (name) => readFileSync(path.join(source, name), "utf8");
  const folder = install("oracles", read("package.json"));
  for (const name of readdirSync(source).filter((file) => file.endsWith(".mjs"))) {
    writeFileSync(path.join(folder, name), read(name));
  }
  return {
    skip: false,
    node: peerNode(),
    heap: path.join(folder, "heap-oracle.mjs"),
    trace: path.join(folder, "trace-oracle.mjs"),
  };
}

/** The browser that both sides are given. */
export function browserPath() {
  const names = ["chromium", "google-chrome-stable", "google-chrome", "chromium-browser"];
  const found = process.env.TABCAP_BROWSER_PATH || findProgram(names);
  if (!found) throw new Error("there is no Chromium or Google Chrome on PATH");
  return found;
}
