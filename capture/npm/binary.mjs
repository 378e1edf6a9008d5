// Finds the tabcap program, which is written in C and installed apart from this package.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const ELF_MAGIC = "\x7fELF";
const NOT_FOUND_STATUS = 127;
const HOW_TO_INSTALL =
  'Build and install it with "make && sudo make install" in tabcap\'s source (Linux only), ' +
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

/** The path of the program: $TABCAP_BINARY, or the first on PATH. Throws if there is none. */
export function findBinary() {
  const { TABCAP_BINARY: given, PATH = "" } = process.env;
  const folders = PATH.split(path.delimiter).filter(Boolean);
  const candidates = given ? [given] : folders.map((folder) => path.join(folder, "tabcap"));
  const found = candidates.find(isCompiledProgram);
  if (found) return path.resolve(found);
  const problem = given
    ? `TABCAP_BINARY is ${given}, which is not the compiled tabcap program`
    : "the tabcap program is not on PATH, and the npm package does not contain it";
  throw new Error(`${problem}. ${HOW_TO_INSTALL}`);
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
