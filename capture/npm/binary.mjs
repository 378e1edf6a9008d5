// Finds the tabcap program, which is written in C. The package of `make npm` contains it; a package
// from git contains its source.
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const HERE = path.dirname(fileURLToPath(import.meta.url));
const PORTABLE = path.join(HERE, "linux-x64/tabcap");
const SOURCE = path.resolve(HERE, "../..");
const BUILT = "build/tabcap";

const ELF_MAGIC = "\x7fELF";
const NOT_FOUND_STATUS = 127;
const BUILD_TIMEOUT_MS = 30 * 60_000;
const HOW_TO_INSTALL =
  'Build and install it with "make && sudo make install" in tabcap\'s source, ' +
  "or set TABCAP_BINARY to its path.";

/**
 * This package's own commands are on PATH under the same name, as scripts.
 * @param {string} file
 */
function isCompiledProgram(file) {
  let descriptor;
  try {
    fs.accessSync(file, fs.constants.X_OK);
    descriptor = fs.openSync(file, "r");
    const start = Buffer.alloc(ELF_MAGIC.length);
    fs.readSync(descriptor, start);
    return start.toString("latin1") === ELF_MAGIC;
  } catch {
    return false;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** What keeps the portable program from running here, if anything does. */
function portableProblem() {
  if (!fs.existsSync(PORTABLE)) return "this copy of the npm package does not contain it";
  const needs = "the one in the npm package needs x86-64 Linux with glibc 2.35 or later";
  if (process.arch !== "x64") return `${needs}, not ${process.arch}`;
  const { status, stderr } = spawnSync(PORTABLE, ["--version"], { encoding: "utf8" });
  return status === 0 ? undefined : `${needs}${stderr ? ` (${stderr.split("\n")[0]})` : ""}`;
}

const hasSource = () => fs.existsSync(path.join(SOURCE, "capture/tabcap.h"));

/** Builds the program from the package's source, with make's words on standard error. */
function buildBinary() {
  console.error(`tabcap: building the program in ${SOURCE}, once`);
  // Commands that start together take turns, and all but the first find the work done.
  const make = [SOURCE, "make", "--silent", "-C", SOURCE, BUILT];
  // The variables of a make that runs npm are not for ours.
  const env = { ...process.env, MAKEFLAGS: undefined, MAKELEVEL: undefined, BUILD: undefined };
  const { status } = spawnSync("flock", make, {
    stdio: ["ignore", "ignore", "inherit"],
    env,
    timeout: BUILD_TIMEOUT_MS,
  });
  if (status === 0) return path.join(SOURCE, BUILT);
  const hasMake = !spawnSync("make", ["--version"]).error;
  if (!hasMake)
    spawnSync(path.join(SOURCE, ".ci/install"), ["--check", "build"], { stdio: "inherit" });
  throw new Error(
    "the program could not be built: see above. Mend that and run this command again, or install " +
      'the package that "make npm" writes, which needs no compiler.',
  );
}

/**
 * The path of the program: $TABCAP_BINARY, the package's own, the first on PATH, or else one that
 * is built now. Throws if there is none.
 */
export function findBinary() {
  const { TABCAP_BINARY: given, PATH = "" } = process.env;
  if (given) {
    if (isCompiledProgram(given)) return path.resolve(given);
    throw new Error(`TABCAP_BINARY is ${given}, which is not the compiled tabcap program.`);
  }
  if (process.platform !== "linux") {
    throw new Error(
      `the tabcap program needs Linux, not ${process.platform}: run it in WSL, a container or a ` +
        "virtual machine. The Vite plugins work here.",
    );
  }
  const problem = portableProblem();
  if (!problem) return PORTABLE;
  const folders = PATH.split(path.delimiter).filter(Boolean);
  const candidates = folders.map((folder) => path.resolve(folder, "tabcap"));
  if (hasSource()) candidates.unshift(path.join(SOURCE, BUILT));
  const found = candidates.find(isCompiledProgram);
  if (found) return found;
  if (hasSource()) return buildBinary();
  throw new Error(`the tabcap program is not on PATH, and ${problem}. ${HOW_TO_INSTALL}`);
}

/** @param {unknown} error */
function giveUp(error) {
  console.error(`tabcap: ${error instanceof Error ? error.message : error}`);
  process.exit(NOT_FOUND_STATUS);
}

/**
 * Stands in for the program: it gets this process's streams and signals, and gives it its end.
 * @param {string[]} args
 */
export function becomeBinary(args) {
  try {
    const child = spawn(findBinary(), args, { stdio: "inherit" }).on("error", giveUp);
    for (const signal of /** @type {const} */ (["SIGHUP", "SIGINT", "SIGTERM"])) {
      process.on(signal, () => child.kill(signal));
    }
    child.on("exit", (status, signal) => {
      process.exitCode = status ?? 1;
      if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
    });
  } catch (error) {
    giveUp(error);
  }
}
