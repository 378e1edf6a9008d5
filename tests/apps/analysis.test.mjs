// --find-leaks and --coverage on a minified build of real libraries.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { before, test } from "node:test";
import { run, runOk } from "../e2e/support/index.mjs";
import { setUp } from "./support.mjs";

const place = { timeoutMs: 180_000 };

before(() => {
  place.cwd = setUp("widgets");
  execFileSync("../node_modules/.bin/vite", ["build", "--sourcemap", "--logLevel=error"], place);
});

const findLeaks = async (script) =>
  (await run(["--root", "dist", "--find-leaks", "--json", script], place)).json;

for (const name of ["react", "codemirror", "prosemirror", "imask", "grid", "three", "monaco"]) {
  test(`no leak is found in a widget of ${name} that is taken down`, async () => {
    assert.deepEqual((await findLeaks(`await cycle("${name}")`)).leaks, []);
  });
}

test("an editor that is never destroyed is a leak, under its original name", async () => {
  const { leaks } = await findLeaks('await cycle("codemirror", { forget: true })');
  assert.match(JSON.stringify(leaks), /DOMObserver|EditorView/);
});

test("a grid's unused code is told by package, and libraries that never load are absent", async () => {
  await runOk(["--root", "dist", "--coverage", "c.json", 'await cycle("grid")'], place);
  const { packages } = (await runOk(["coverage", "summary", "c.json", "--json"], place)).json;
  assert.equal(packages[0].name, "ag-grid-community");
  assert.ok(packages[0].unusedPercent > 30 && packages[0].unusedPercent < 90);
  assert.ok(!packages.some(({ name }) => name === "three"));
});
