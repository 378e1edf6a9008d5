// --cpu-profile, read back through "profile summary".
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { reactProject, run, runOk, scratch, writeFiles } from "./support/index.mjs";

const summary = async (file, cwd, kind = "profile") =>
  (await runOk([kind, "summary", file, "--json", "--top", "0"], { cwd })).json;
const place = ({ name, file, line }) => `${name} ${file}:${line}`;

const IS_PRIME = "isPrime src/lib/primes.ts:2";
const BOTH = ["--cpu-profile", "a.cpuprofile", "--performance-trace", "a.json"];

async function assertNamesIsPrime(cwd) {
  const { functions } = await summary("a.cpuprofile", cwd);
  assert.equal(place(functions.find((each) => each.owner === "app")), IS_PRIME);
  const { longTasks } = await summary("a.json", cwd, "trace");
  assert.ok(longTasks.some((task) => place({ ...task, name: task.function }) === IS_PRIME));
  return functions;
}

test("the slow function gets its source line under a dev server, from the load on", async () => {
  const cwd = reactProject();
  await runOk([...BOTH, "--capture-load", "--path", "/primes", "count-primes.ts"], { cwd });
  const functions = await assertNamesIsPrime(cwd);
  assert.ok(functions.some((each) => each.file === "src/main.tsx"));
});

test("so it does in a minified build, and when the page has navigated since", async () => {
  const cwd = reactProject();
  const vite = path.join(cwd, "node_modules/vite/bin/vite.js");
  execFileSync(process.execPath, [vite, "build", "--sourcemap"], { cwd });
  const dist = path.join(cwd, "dist");
  writeFiles(dist, { "bye.html": "<h1>bye</h1>" });
  const script = `
    history.pushState(null, "", "/primes");
    dispatchEvent(new PopStateEvent("popstate"));
    const find = async (selector) => {
      while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
      return document.querySelector(selector);
    };
    (await find("#count-primes")).click();
    await find("output");
    function spin() { for (const end = Date.now() + 100; Date.now() < end; ); }
    spin();
    location.href = "/bye.html";
    await new Promise(() => {});`;
  await run([...BOTH, script], { cwd: dist, status: 1 });
  const functions = await assertNamesIsPrime(dist);
  assert.equal(place(functions.find((each) => each.name === "spin")), "spin <script>:10");
  assert.doesNotMatch(JSON.stringify(readProfile(dist).nodes), /isPrime/);
});

/** Asserts the shape that DevTools and speedscope rely on. */
function readProfile(cwd) {
  const profile = JSON.parse(readFileSync(path.join(cwd, "a.cpuprofile"), "utf8"));
  const ids = new Set(profile.nodes.map((node) => node.id));
  const children = profile.nodes.flatMap((node) => node.children ?? []);
  assert.equal(ids.size, profile.nodes.length);
  assert.deepEqual(new Set([profile.nodes[0].id, ...children]), ids);
  assert.ok(profile.samples.every((id) => ids.has(id)));
  assert.equal(profile.samples.length, profile.timeDeltas.length);
  assert.equal(profile.tabcap.schemaVersion, 1);
  return profile;
}

test("a profile changes no log line, nor their order", async () => {
  const script = `
    const state = { n: 0 };
    for (; state.n < 600; state.n++) console.log("line", state);
    console.warn(1n, -0, NaN, null, undefined, true, Symbol("s"), "nul \\0 half \\ud800", [1]);
    console.info("");
    console.info("before the count");
    console.count("counted");
    console.debug("before the error");
    console.error("an error");
    await new Promise((done) =>
      setTimeout(() => {
        setTimeout(done);
        console.log("first");
        console.log("second");
        throw new Error("third");
      }),
    );
    console.log("next to last");
    console.log("last");`;
  const cwd = scratch({ "index.html": "<h1>quiet</h1>" });
  const plain = (await runOk(["--json", script], { cwd })).json.logs;
  const profiled = (await runOk([...BOTH, "--json", script], { cwd })).json.logs;
  assert.equal(plain.length, 611);
  assert.deepEqual(profiled, plain);
  readProfile(cwd);
});
