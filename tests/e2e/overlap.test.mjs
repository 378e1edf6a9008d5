// Runs at the same time in one page. This file runs under ThreadSanitizer too.
import assert from "node:assert/strict";
import path from "node:path";
import { after, before, test } from "node:test";
import { ROOT, scratch } from "./support/index.mjs";
import { openSession } from "./support/session.mjs";

const RUNS = 8;
const ROUNDS = 40;

process.env.TSAN_OPTIONS = `suppressions=${path.join(ROOT, "tests/e2e/support/threads.supp")}`;

const cwd = scratch({
  "index.html": `<script>
    window.keys = [];
    for (const type of ["keydown", "keyup"]) addEventListener(type, (e) => keys.push(type + e.key));
    window.until = async (met) => { while (!met()) await new Promise((r) => setTimeout(r, 5)); };
  </script>`,
  "app.js": `
    export const now = (text) => console.log(text);
    export const later = (text) =>
      new Promise((done) => setTimeout(() => setTimeout(() => done(console.log(text)))));
    export const afterAwait = async (text) => { await null; await null; console.warn(text); };`,
});

let session;
before(() => (session = openSession("page", { cwd })).ready());
after(() => session.close());

test("eight runs lose and misplace no line, from any depth of stack", async () => {
  const script = (run) => `
    import { now, later, afterAwait } from "/app.js";
    window.arrived = (window.arrived ?? 0) + 1;
    await until(() => arrived === ${RUNS});
    for (let i = 0; i < ${ROUNDS}; i++) {
      const pending = later("${run} later " + i);
      console.log("${run} own " + i);
      now("${run} now " + i);
      await afterAwait("${run} awaited " + i);
      await pending;
    }`;
  const expected = (run) =>
    Array.from({ length: ROUNDS }, (_, i) => [
      `[log] ${run} own ${i}`,
      `[log] ${run} now ${i}`,
      `[warning] ${run} awaited ${i}`,
      `[log] ${run} later ${i}`,
    ]).flat();
  const runs = [...Array(RUNS).keys()];
  const logs = await Promise.all(runs.map((run) => session.logs(script(run))));
  assert.deepEqual(logs, runs.map(expected));
  assert.equal(session.owner.stdout, "");
});

test("late lines and the app's own go to the owner, also while a run is active", async () => {
  await session.logs(`until(() => window.go).then(() => console.log("late", (window.went = 1)))`);
  const script = `fetch("/missing"); window.go = true; await until(() => window.went)`;
  assert.deepEqual(await session.logs(script), []);
  await session.owner.waitForLine(/^\[log\] late 1$/);
  await session.owner.waitForLine(/^\[http 404\] .*\/missing$/);
});

test("input has one owner, and a killed client's keys are released", async () => {
  const holder = session.start([
    ...["run", "page"],
    `/* holder */ import { keyboard } from "tabcap";
     await keyboard.down("w"); console.log("held"); await new Promise(() => {});`,
  ]);
  await holder.waitForLine(/held/);
  const press = `import { keyboard } from "tabcap"; await keyboard.press("x")`;
  const refused = await session.run(["run", "page", press], { status: 1 });
  assert.match(refused.stderr, /input is in use by the run of "\/\* holder/);
  assert.deepEqual(await session.logs("console.log(keys.join())"), ["[log] keydownw"]);

  holder.signal("SIGKILL");
  await session.logs(`await until(() => keys.includes("keyupw"))`, "--timeout", 30);
  while ((await session.runOk(["list", "--json"])).json.sessions[0].runs > 0);
  await session.logs(press);
  assert.deepEqual(await session.logs("console.log(keys.join())"), [
    "[log] keydownw,keyupw,keydownx,keyupx",
  ]);
});

test("a run that times out stops no code of another's", async () => {
  const idle = session.start([
    ...["run", "page", "--timeout=1"],
    "window.waiting = true; await new Promise(() => {})",
  ]);
  const logs = await session.logs(`await until(() => window.waiting);
    for (const end = Date.now() + 2500; Date.now() < end; ); console.log("finished")`);
  assert.deepEqual(logs, ["[log] finished"]);
  assert.equal((await idle.finished).status, 124);
});
