// Runs a command and measures what it costs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import path from "node:path";
import { Sandbox, median, scratch } from "../../e2e/support/index.mjs";

const POLL_MS = 20;
const TICKS_PER_SECOND = 100; // USER_HZ, which Linux fixes for /proc/stat.

/** Most peers report their use or look for updates unless they are told not to. */
export const STAY_OFFLINE = {
  AGENT_BROWSER_NO_VERSION_CHECK: "1",
  CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
  CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1",
  DO_NOT_TRACK: "1",
  NO_UPDATE_NOTIFIER: "1",
};

function machineCpuSeconds() {
  const [user, nice, system, , , irq, softirq] = readFileSync("/proc/stat", "utf8")
    .match(/\d+/g)
    .map(Number);
  return (user + nice + system + irq + softirq) / TICKS_PER_SECOND;
}

/** The kernel's high-water mark for one process, or 0 once it has exited. */
function peakRssKib(pid) {
  try {
    return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/^VmHWM:\s*(\d+)/m)[1]);
  } catch {
    return 0;
  }
}

/** GNU time reports the largest process of a tree, exactly. */
function underGnuTime(program, args) {
  const report = path.join(scratch(), "peak");
  return {
    argv: ["/usr/bin/time", "--format=%M", `--output=${report}`, program, ...args],
    readKib: () => Number(readFileSync(report, "utf8").trim().split("\n").at(-1)),
  };
}

/**
 * Runs a command in a sandbox, and rejects unless it exits with `status`. Resolves with:
 * - `seconds`: wall time
 * - `cpuSeconds`: CPU time of the whole machine meanwhile, so a browser's counts
 * - `peakRssMb`: the command's own peak memory, without its children's. It is sampled, so it can
 *   miss growth in the last 20 ms; for a command that starts no other, `childless` makes it exact
 * - `stdout`, `stderr`, and `lines`: each line of standard output as `{ text, seconds }`
 *
 * Output that is too large to keep is thrown away with `discardOutput`.
 */
export async function measure(program, args, options = {}) {
  const { cwd, env, status = 0, timeoutMs = 600_000, sandbox = new Sandbox() } = options;
  const timed = options.childless && underGnuTime(program, args);
  const [file, ...rest] = timed ? timed.argv : [program, ...args];
  const spawnOptions = {
    cwd,
    env: { ...sandbox.env, ...STAY_OFFLINE, ...env },
    stdio: ["ignore", options.discardOutput ? "ignore" : "pipe", "pipe"],
  };

  const cpuBefore = machineCpuSeconds();
  const began = performance.now();
  const elapsed = () => (performance.now() - began) / 1000;
  const child = spawn(file, rest.map(String), spawnOptions);

  const lines = [];
  let stderr = "";
  let sampledKib = 0;
  if (child.stdout) {
    createInterface(child.stdout).on("line", (text) => lines.push({ text, seconds: elapsed() }));
  }
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
  const poll = setInterval(() => (sampledKib = peakRssKib(child.pid) || sampledKib), POLL_MS);
  const deadline = setTimeout(() => sandbox.killProcesses(), timeoutMs);
  const [code, signal] = await once(child, "close").finally(() => {
    clearInterval(poll);
    clearTimeout(deadline);
  });
  const seconds = elapsed();
  const cpuSeconds = machineCpuSeconds() - cpuBefore;

  const stdout = lines.map(({ text }) => `${text}\n`).join("");
  if (code !== status) {
    const output = stdout.slice(-2000) + stderr.slice(-2000);
    throw new Error(`${program} ended with ${signal ?? code} after ${seconds} s:\n${output}`);
  }
  const peakRssMb = ((timed ? timed.readKib() : sampledKib) * 1024) / 1e6;
  return { seconds, cpuSeconds, peakRssMb, stdout, stderr, lines };
}

/** One object with the median of every numeric field of the given ones. */
export function medians(results) {
  const fields = Object.keys(results[0]).filter((name) => typeof results[0][name] === "number");
  return Object.fromEntries(fields.map((name) => [name, median(results.map((r) => r[name]))]));
}

/**
 * Calls `{ name: async () => figures }` in turns, so that a change in the machine's load falls on
 * all alike, and resolves with `{ name: medians }`. $RUNS overrides the number of turns.
 */
export async function inTurns(runs, contenders) {
  const names = Object.keys(contenders);
  const results = names.map(() => []);
  for (let turn = 0; turn < Number(process.env.RUNS || runs); turn++) {
    for (const [i, name] of names.entries()) results[i].push(await contenders[name]());
  }
  return Object.fromEntries(names.map((name, i) => [name, medians(results[i])]));
}
