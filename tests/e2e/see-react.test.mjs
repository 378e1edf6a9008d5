// The readers of components, sources and stores, on the React sample.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { reactProject, run, runOk, Sandbox } from "./support/index.mjs";

const options = { cwd: reactProject(), sandbox: new Sandbox() };
const say = async (...words) => (await runOk(words, options)).stdout;

/** "File.tsx:line" of the first line that has the code. */
function place(file, code) {
  const lines = readFileSync(path.join(options.cwd, "src", file), "utf8").split("\n");
  return `${path.basename(file)}:${lines.findIndex((line) => line.includes(code)) + 1}`;
}

function assertLine(text, start, end) {
  const lines = text.split("\n");
  assert.ok(
    lines.some((line) => line.startsWith(start) && line.endsWith(end)),
    `no line "${start}…${end}" in:\n${text}`,
  );
}

before(() => say("open", "see", "--detach", "--idle-timeout", "60"));
after(async () => {
  await say("close");
  await options.sandbox.assertClean();
});

test("ui gives the components, their props and where they are used", async () => {
  const ui = await say("ui");
  assertLine(ui, "<Shell>", `@${place("main.tsx", "<Shell />")}`);
  assertLine(ui, "  <Todos>", `@${place("components/Shell.tsx", "<current.Page")}`);
  assertLine(ui, '    <TodoRow key="2" todo={"id":2,', `@${place("pages/Todos.tsx", "<TodoRow")}`);
  assert.match(await say("ui", "--scope", "TodoRow"), /^(<TodoRow .*\n){3}$/);
});

test("dom is scoped by a component, and gives each element's line", async () => {
  const dom = await say("dom", "--scope", "TodoRow");
  assertLine(dom, "li.row", `@${place("pages/Todos.tsx", "<li")}`);
  assertLine(dom, "  button.quiet", `"Remove" @${place("pages/Todos.tsx", '"quiet"')}`);
  assert.doesNotMatch(dom, /nav|New to-do/);
  const { stderr } = await run(["dom", "--scope", "Modal"], { ...options, status: 1 });
  assert.match(stderr, /no component "Modal"/);
});

test("state and ui follow the app", async () => {
  await say("click", "--text", "Remove Walk through the scene");
  assert.equal(await say("state", "app.todos.0.id"), "app.todos.0.id: 2\n");
  assert.doesNotMatch(await say("ui"), /key="1"/);
});

test("errors names the original file and line", async () => {
  await say("eval", "__TABCAP_STORES__.app.setState({ todos: null })");
  await say("wait-for", "--timeout", "100ms");
  assertLine(await say("errors"), "    at Todos (", ")");
  assert.ok((await say("errors")).includes(`src/pages/${place("pages/Todos.tsx", "const done")}:`));
});
