// The manual's pages and their examples, which run in one copy of samples/react, in the README's
// order. A "console" block also shows some of its output. A block marked "sh elsewhere" needs another
// machine, a screen or a privilege, so only its options are checked. heap.test.mjs checks the answers
// of those marked "sh recipe".
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { reactProject, ROOT, run, runOk, Sandbox, TABCAP } from "./index.mjs";

export const read = (name) => readFileSync(path.join(ROOT, name), "utf8");
export const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const blocks = (page, kind) =>
  matches(read(page), new RegExp(`^\`\`\`${kind}\n(.*?)^\`\`\`$`, "gms"));

export const PAGES = [
  "README.md",
  ...matches(read("README.md"), /^\| \[.*?\]\((docs\/.*?\.md)\)/gm),
];

const place = { program: "bash", cwd: reactProject(), sandbox: new Sandbox(), timeoutMs: 180_000 };
const env = { PATH: `${path.dirname(TABCAP)}:${process.env.PATH}` };

function assertShows(output, shown) {
  const shape = (text) => text.replace(/[\d.]*\d( [kM]?B)?/g, "N").replace(/ +/g, " ");
  for (const line of shown.filter((each) => each !== "..."))
    assert.ok(shape(output).includes(shape(line).trim()), `"${line}" is not in:\n${output}`);
}

/** The README's table of jobs has commands too. */
const tableCommands = (page) =>
  page === "README.md" ? matches(read(page).split(/^## /m)[0], /(?<=^\|.*)`(tabcap [^`]*)`/gm) : [];

export const examplesOf = (page) => [...blocks(page, "(?:sh|console)"), ...tableCommands(page)];

export async function runExamples(page) {
  for (const example of examplesOf(page)) {
    const [first, ...shown] = example.split("\n");
    if (first.startsWith("$ "))
      assertShows((await run(["-c", first.slice(2)], { ...place, env })).stdout, shown);
    else await runOk(["-e", "-o", "pipefail", "-c", example], { ...place, env });
  }
  await place.sandbox.assertClean();
}
