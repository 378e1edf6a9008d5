// The npm package's lists of options and steps, against the program's own rows.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { PAGE_OPTIONS, RUN_OPTIONS, SCREEN_OPTIONS } from "../../capture/npm/cli_options.mjs";
import { ACTIONS, READINGS } from "../../capture/npm/peek/steps.mjs";
import { ROOT, runOk } from "./support/index.mjs";

const words = (text) => text.split(/\s+/);
const without = (names, others) => names.filter((name) => !others.includes(name)).sort();
const read = (file) => readFileSync(path.join(ROOT, "capture/npm", file), "utf8");

async function optionsOf(command) {
  const { stdout } = await runOk([command, "--help"]);
  return [...stdout.matchAll(/^ {2}(?:-\w, )?--(?:\[no-\])?([a-z-]+)/gm)].map((match) => match[1]);
}

test("the Node API has the options of open and run", async () => {
  const ONLY_FOR_A_COMMAND = words("json detach idle-timeout log-file");
  const DONE_BY_PLAYWRIGHT = words(`url attach headed gpu browser-path browser-arg browser-header
    browser-ws-endpoint browser-expose-network storage-state save-storage-state download-dir coverage`);
  const FOR_EVIDENCE_SAVE = words("keep-last record-fps record-audio record-keys mask");
  for (const [command, table, lacking] of [
    ["open", { ...PAGE_OPTIONS, ...SCREEN_OPTIONS }, FOR_EVIDENCE_SAVE],
    ["run", RUN_OPTIONS, []],
  ]) {
    assert.deepEqual(
      Object.values(table).sort(),
      without(await optionsOf(command), [...ONLY_FOR_A_COMMAND, ...DONE_BY_PLAYWRIGHT, ...lacking]),
    );
    const types = read("cli.d.mts") + read("types/page.d.ts");
    assert.deepEqual(
      Object.keys(table).filter((name) => !types.includes(` ${name}?:`)),
      [],
    );
  }
});

test("launch has the options of open", async () => {
  assert.deepEqual(
    without(await optionsOf("launch"), ["show-window"]),
    without(await optionsOf("open"), ["detach"]),
  );
});

test("the live endpoints take the options of the commands of their names", async () => {
  const ONLY_FOR_A_COMMAND = words("json session tab sel timeout max-lines out");
  // What an endpoint has beyond its command, and what it lacks.
  const DIFFERENCES = {
    state: "+path",
    network: "-method -resource",
    screenshot: "-full-page -max-width",
    click: "-button -count -near",
    wait: "-idle -js -url",
  };
  const found = {};
  for (const [name, taken] of Object.entries({ ...READINGS, ...ACTIONS })) {
    if (name === "summary") continue;
    const options = await optionsOf(name);
    const differing = [
      ...without(taken, [...options, "full"]).map((option) => `+${option}`),
      ...without(options, [...taken, ...ONLY_FOR_A_COMMAND]).map((option) => `-${option}`),
    ];
    if (differing.length) found[name] = differing.join(" ");
  }
  assert.deepEqual(found, DIFFERENCES);
});

test("the types of page have a method for each step", async () => {
  const [, list] = (await runOk(["--help"])).stdout.split(/^Commands.*\n/m);
  const steps = [];
  for (const [, name] of list.matchAll(/^ {2}([a-z-]+)(?= [^a-z])/gm))
    if ((await optionsOf(name)).includes("session") && !["close", "stop"].includes(name))
      steps.push(name);
  const methods = steps.map((name) => name.replace(/-./g, (part) => part[1].toUpperCase()));
  const [, body] = read("types/page.d.ts").match(/^export interface Page {(.*?)^}/ms);
  const typed = new Set([...body.matchAll(/^ {2}(\w+)[(<:]/gm)].map((match) => match[1]));
  assert.deepEqual([...typed].sort(), methods.sort());
});
