// A warm run, and what a thousand of them leave behind. PARTS=static or vite picks the app.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { openSession } from "../e2e/support/session.mjs";
import {
  atMost,
  browserPath,
  inTurns,
  peerNode,
  peerPackages,
  ratio,
  ROOT,
  scratch,
  start,
  Table,
  TABCAP,
  viteProject,
  wanted,
} from "./support/index.mjs";

const APP = { "index.html": "<title>Warm</title>" };
/** Fills the history that `tabcap console` reads, which keeps 1,000 lines. */
const WARM_UP = 1000;
const RUNS = 1000;

/** Timed by a shell, since Node takes longer to start a process than a run lasts. */
function time(session, ...command) {
  const script = `began=$EPOCHREALTIME; "$@"; echo $began $EPOCHREALTIME`;
  const env = { ...session.sandbox.env, LC_ALL: "C" };
  const options = { cwd: session.options.cwd, env, encoding: "utf8" };
  const output = execFileSync("bash", ["-c", script, "bash", ...command], options);
  const [, began, ended] = output.match(/\[log\] Warm\n(\S+) (\S+)/);
  return { ms: (ended - began) * 1000 };
}

const warmRun = (session) => time(session, TABCAP, "run", "warm", "console.log(document.title)");

function footprint(pid) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const megabytes = (status.match(/^VmRSS:\s*(\d+)/m)[1] * 1024) / 1e6;
  return { megabytes, descriptors: readdirSync(`/proc/${pid}/fd`).length };
}

async function compareWithPuppeteer(table, session, label) {
  const { url } = (await session.runOk(["list", "--json"])).json.sessions[0];
  const flags = ["--headless", "--remote-debugging-port=0", `--user-data-dir=${scratch()}`];
  flags.push("--disable-background-networking", "--disable-component-update");
  if (process.getuid() === 0) flags.push("--no-sandbox");
  const browser = start([...flags, url], { program: browserPath(), checkLeftovers: false });
  const [endpoint] = await browser.waitForLine(/ws:\/\/127\.0\.0\.1\S+/);
  const script = path.join(ROOT, "tests/bench/support/puppeteer-reconnect.mjs");
  const reconnect = [peerNode(), script, peerPackages(), endpoint, "document.title"];
  // Until the second browser has loaded the page, and come to rest.
  await new Promise((done) => setTimeout(done, 5000));
  const { ours, peer } = await inTurns(31, {
    ours: () => warmRun(session),
    peer: () => time(session, ...reconnect),
  });
  browser.signal("SIGKILL", { group: true });
  await browser.finished;
  const target = ratio(atMost(0.2));
  table.add(`warm run, ${label}`, { ours: ours.ms, peer: peer.ms, unit: "ms", target });
}

function watchGrowth(table, session, label) {
  const vite = session.sandbox.processes().find(({ command }) => command.includes("vite_host"));
  const after = (runs) => {
    for (let i = 0; i < runs; i++) warmRun(session);
    return { owner: footprint(session.owner.pid), vite: vite && footprint(vite.pid) };
  };
  const [first, last] = [after(WARM_UP), after(RUNS)];
  const growth = (who, field) => ({ ours: last[who][field] - first[who][field] });
  const over = `over ${RUNS} runs, ${label}`;
  table.add(`owner's memory, ${label}`, { ours: last.owner.megabytes, unit: "MB" });
  table.add(`its growth ${over}`, {
    ...growth("owner", "megabytes"),
    unit: "MB",
    target: atMost(1),
  });
  table.add(`new descriptors ${over}`, { ...growth("owner", "descriptors"), target: atMost(1) });
  if (vite) table.add(`Vite's growth ${over}`, { ...growth("vite", "megabytes"), unit: "MB" });
}

const table = new Table("Sessions", "Puppeteer");
for (const [label, project] of Object.entries({ static: scratch, vite: viteProject })) {
  if (!wanted(label)) continue;
  const args = ["--browser-path", browserPath()];
  const session = openSession("warm", { cwd: project(APP), args });
  await session.ready();
  await compareWithPuppeteer(table, session, label);
  watchGrowth(table, session, label);
  assert.equal((await session.close()).ended.status, 0);
}
table.print();
