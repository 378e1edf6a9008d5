// A private environment for the command, which also makes whatever it leaves behind visible.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { scratch } from "./scratch.mjs";

const NOT_INHERITED = /^(TABCAP|VITEXEC|NODE_TEST)(_|$)/;

/** Sends a signal to a process that may have exited already. */
export function signalIfAlive(pid, signal) {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

function readProc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return ""; // It has exited, or is another user's.
  }
}

/** Commands that must share a cache or a session share one sandbox. */
export class Sandbox {
  folder = scratch();
  tmp = this.#subfolder("tmp");
  cache = this.#subfolder("cache");
  runtime = this.#subfolder("run");

  #subfolder(name) {
    const folder = path.join(this.folder, name);
    mkdirSync(folder, { mode: 0o700 });
    return folder;
  }

  /** The caller's environment without tabcap's own variables, and with private folders. */
  get env() {
    const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
    return {
      ...Object.fromEntries(inherited),
      TMPDIR: this.tmp,
      XDG_CACHE_HOME: this.cache,
      XDG_RUNTIME_DIR: this.runtime,
    };
  }

  /** The live processes that were started in this sandbox, as `{ pid, command }`. */
  processes() {
    const mark = this.folder + path.sep;
    return (
      readdirSync("/proc")
        .filter((name) => /^\d+$/.test(name))
        .map((pid) => ({ pid: +pid, command: readProc(pid, "cmdline").replaceAll("\0", " ") }))
        // Chromium overwrites its environment, but its command line names the profile folder.
        .filter(({ pid, command }) => (command + readProc(pid, "environ")).includes(mark))
    );
  }

  killProcesses() {
    for (const { pid } of this.processes()) signalIfAlive(pid, "SIGKILL");
  }

  /** Waits for every process of the sandbox to end. Those that do not are killed and reported. */
  async assertNoProcesses({ timeoutMs = 10_000 } = {}) {
    const deadline = performance.now() + timeoutMs;
    let left;
    while ((left = this.processes()).length > 0 && performance.now() < deadline) await sleep(50);
    if (left.length === 0) return;
    this.killProcesses();
    const lines = left.map(({ pid, command }) => `${pid} ${command.slice(0, 200)}`);
    assert.fail(`processes were left behind:\n${lines.join("\n")}`);
  }

  /** Asserts that no process and no temporary file is left. */
  async assertClean(options) {
    await this.assertNoProcesses(options);
    const left = readdirSync(this.tmp);
    assert.equal(left.length, 0, `temporary files were left behind: ${left.join(", ")}`);
  }
}
