// Actions in real apps: the React sample, and a to-do list made of Radix's components.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { PAGES, reactProject, run, runOk, Sandbox, viteProject } from "./support/index.mjs";

test("a script signs in through page, and is told of what fails", async () => {
  const script = `import { page } from "tabcap";
    await page.fill({ text: "Email", value: "ada@example.com" });
    await page.fill({ selector: "[type=password]", value: "wrong" });
    console.log((await page.click({ selector: "form button" })).text.includes("401"));
    await page.chain([
      { type: "fill", sel: "[type=password]", value: "open-sesame" },
      { type: "press", key: "Enter" },
    ]);
    await page.waitFor({ text: "Signed in as" });
    console.log(await page.eval(() => document.querySelector("[role=status]").textContent));
    console.log((await page.snapshot({ interactive: true })).text.includes('button "Sign out"'));
    await page.pressKey({ kye: "a" }).catch((error) => console.log(error.message));`;
  const { json } = await runOk(["--path", "/sign-in", "--json", script], { cwd: reactProject() });
  const logs = json.logs.filter((line) => line.startsWith("[log]"));
  assert.deepEqual(logs.slice(0, 3), [
    "[log] true",
    "[log] Signed in as ada@example.com",
    "[log] true",
  ]);
  assert.match(logs[3], /press-key has no option "kye"/);
});

test("a Radix app is worked from launch to stop", async (t) => {
  const parts = ["checkbox", "dialog", "select"].map((name) => `@radix-ui/react-${name}`);
  const cwd = viteProject({}, { packages: ["react", "react-dom", ...parts] });
  cpSync(path.join(PAGES, "todos"), cwd, { recursive: true });
  const options = { cwd, sandbox: new Sandbox() };
  const ok = async (...words) => (await runOk(words, options)).stdout;
  const titles = async () => {
    const code = "[...document.querySelectorAll('.title')].map((each) => each.textContent)";
    return JSON.parse(await ok("eval", code, "--json")).value;
  };
  await ok("launch", "--show-window=false", "--idle-timeout", "60", "--", "--user-agent=Launched");
  t.after(async () => {
    await ok("stop");
    await options.sandbox.assertClean();
  });
  assert.match(await ok("eval", "navigator.userAgent"), /Launched/);

  const add = (value) => [
    { type: "fill", sel: "#new", value },
    { type: "press", key: "Enter" },
  ];
  await ok("chain", JSON.stringify(["Milk", "Eggs", "Tea"].flatMap(add)));
  const [, ref] = (await ok("snapshot")).match(/checkbox "Finish Eggs".*ref=(\w+)/);
  await ok("click", "--ref", ref);
  await ok("select-option", "--text", "Show", "--value", "Completed");
  assert.deepEqual(await titles(), ["Eggs"]);
  const missing = ["select-option", "--text", "Show", "--value", "None", "--timeout", "1"];
  assert.match((await run(missing, { ...options, status: 1 })).stderr, /"All", "Active"/);
  await ok("select-option", "--text", "Show", "--value", "All");

  assert.match(await ok("click", "--text", "Clear completed"), /modal: opened.*Are you sure/);
  for (const words of [["click"], ["fill", "--value", "x"]]) {
    const behind = [...words, "--selector", "#new", "--timeout", "100ms"];
    assert.match((await run(behind, { ...options, status: 1 })).stderr, /is covered by/);
  }
  assert.match(await ok("click", "--text", "Clear"), /modal: closed/);
  await ok("hover", "--text", "Milk");
  await ok("click", "--text", "Delete");
  assert.deepEqual(await titles(), ["Tea"]);
});
