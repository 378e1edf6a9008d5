// Runs the real command, as a user would.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { TABCAP } from "./paths.mjs";
import { Sandbox, signalIfAlive } from "./sandbox.mjs";
import { scratch } from "./scratch.mjs";

const SANITIZER_REPORT = /^SUMMARY: \w+Sanitizer|: runtime error: /m;

const running = new Set();
process.on("exit", () => running.forEach((command) => command.sandbox.killProcesses()));

class Command {
  stdout = "";
  stderr = "";
  #changes = new EventEmitter();
  #closed = false;

  constructor(args, options) {
    const { program = TABCAP, leadingArgs = [], env, input, timeoutMs = 60_000 } = options;
    this.args = [...leadingArgs, ...args].map(String);
    this.cwd = options.cwd ?? scratch();
    this.sandbox = options.sandbox ?? new Sandbox();
    this.child = spawn(program, this.args, {
      cwd: this.cwd,
      env: { ...this.sandbox.env, ...env },
      detached: true, // Its own process group, as a shell gives to a job.
    });
    this.pid = this.child.pid;
    for (const stream of ["stdout", "stderr"]) {
      this.child[stream].setEncoding("utf8").on("data", (text) => {
        this[stream] += text;
        this.#changes.emit("change");
      });
    }
    // A command may rightly exit without reading its input.
    this.child.stdin.on("error", () => {}).end(input);
    this.finished = this.#finish(timeoutMs, options.checkLeftovers ?? !options.sandbox);
    // A failure is reported where `finished` is awaited, which may be later than it happens.
    this.finished.catch(() => {});
  }

  /** Resolves with the match in the first whole line of either stream that the RegExp matches. */
  async waitForLine(pattern) {
    for (;;) {
      const lines = [this.stdout, this.stderr].flatMap((text) => text.split("\n").slice(0, -1));
      const line = lines.find((candidate) => pattern.test(candidate));
      if (line !== undefined) return line.match(pattern);
      if (this.#closed) assert.fail(this.#describe(`ended with no line that matches ${pattern}`));
      await once(this.#changes, "change");
    }
  }

  /** Signals the command, or with `group` its whole process group, as Ctrl-C does. */
  signal(name, { group = false } = {}) {
    signalIfAlive(group ? -this.pid : this.pid, name);
  }

  #describe(problem) {
    const tail = (text) => text.slice(-6000);
    return [
      `tabcap ${this.args.join(" ").slice(0, 500)}\n${problem}`,
      `--- stdout\n${tail(this.stdout)}`,
      `--- stderr\n${tail(this.stderr)}`,
    ].join("\n");
  }

  async #waitForClose(timeoutMs) {
    running.add(this);
    try {
      return await once(this.child, "close", { signal: AbortSignal.timeout(timeoutMs) });
    } catch (error) {
      if (error.name !== "AbortError") throw error;
      this.child.kill("SIGKILL");
      this.sandbox.killProcesses();
      assert.fail(this.#describe(`did not end, or close its output, within ${timeoutMs} ms`));
    } finally {
      running.delete(this);
      this.#closed = true;
      this.#changes.emit("change");
    }
  }

  async #finish(timeoutMs, checkLeftovers) {
    const [status, signal] = await this.#waitForClose(timeoutMs);
    const { stdout, stderr, cwd, sandbox } = this;
    if (SANITIZER_REPORT.test(stderr)) assert.fail(this.#describe("has a sanitizer report"));
    // A process that was killed outright cannot remove its files.
    if (checkLeftovers) await (signal ? sandbox.assertNoProcesses() : sandbox.assertClean());
    return {
      status,
      signal,
      stdout,
      stderr,
      cwd,
      sandbox,
      summary: this.#describe(`ended with ${signal ?? `status ${status}`}`),
      get json() {
        return JSON.parse(stdout);
      },
    };
  }
}

/**
 * Starts the command. The handle has `pid`, `cwd`, `sandbox`, `stdout` and `stderr` so far,
 * `waitForLine()`, `signal()`, and `finished`: a promise of
 * `{ status, signal, stdout, stderr, json, cwd, sandbox, summary }`. That promise rejects when the
 * deadline passes, a sanitizer reports, or a process or temporary file stays behind.
 *
 * Options:
 * - `cwd`: by default a new, empty folder
 * - `env`: variables to add
 * - `input`: text or bytes for standard input
 * - `timeoutMs`: the deadline, by default a minute
 * - `sandbox`: a Sandbox to share with other commands; then call its `assertClean()` at the end
 * - `checkLeftovers`: by default true, unless the sandbox is shared
 * - `program`: something to run instead, such as a shell that calls tabcap
 * - `leadingArgs`: arguments for that program, before the others
 */
export function start(args, options = {}) {
  return new Command(args, options);
}

/** Runs the command to its end. Takes the options of `start`, and `status` to assert one. */
export async function run(args, { status, ...options } = {}) {
  const result = await start(args, options).finished;
  if (status !== undefined) assert.equal(result.status, status, result.summary);
  return result;
}

/** Runs the command and asserts that it succeeds. */
export function runOk(args, options) {
  return run(args, { ...options, status: 0 });
}
