// The manual against the command. Examples run in a copy of samples/react, in the README's order.
// A "console" block also shows some of its output. A block marked "sh elsewhere" needs another
// machine, a screen or a privilege, so only its options are checked. heap.test.mjs checks the answers
// of those marked "sh recipe".
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { reactProject, ROOT, run, runOk, Sandbox, TABCAP } from "./support/index.mjs";

const read = (name) => readFileSync(path.join(ROOT, name), "utf8");
const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const blocks = (page, kind) =>
  matches(read(page), new RegExp(`^\`\`\`${kind}\n(.*?)^\`\`\`$`, "gms"));

const PAGES = ["README.md", ...matches(read("README.md"), /^\| \[.*?\]\((docs\/.*?\.md)\)/gm)];
const OPTION = /(?<![\w-])--(?:\[no-\]|no-)?([a-z][a-z-]*)/g;
// Options of other programs.
const FOREIGN = new Set([
  ...["remote-debugging-port", "user-data-dir", "lang", "sandbox", "autoplay-policy", "mute-audio"],
  ...["cflags", "libs", "static", "check", "test", "test-name-pattern", "host", "unsafe"],
]);

/** `{ "heap summary": ["json", "top"] }`, as the command's help has it from the tables. */
async function optionsByCommand() {
  const help = async (name) => (await runOk([...name.split(" ").filter(Boolean), "--help"])).stdout;
  const [, list] = (await help("")).split(/^Commands.*\n/m);
  const options = {};
  for (const name of ["", ...matches(list, /^ {2}([a-z-]+(?: [a-z]+)?)/gm)])
    options[name] = matches(
      matches(await help(name), /^ {2}((?:-\w, )?--\S+)/gm).join(" "),
      OPTION,
    );
  return options;
}

test("the README lists every page, and every link leads somewhere", () => {
  const pages = readdirSync(path.join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
  assert.deepEqual(PAGES.slice(1).sort(), pages.map((name) => `docs/${name}`).sort());
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  for (const page of PAGES) {
    for (const link of matches(read(page), /\]\((?!https?:)(.*?)\)/g)) {
      const [file, section] = link.split("#");
      const text = read(file ? path.join(path.dirname(page), file) : page);
      const anchors = matches(text, /^#+ (.*)/gm).map(anchor);
      assert.ok(!section || anchors.includes(section), `${page} links to ${link}`);
    }
  }
});

test("the manual has every command and option, and no other", async () => {
  const options = await optionsByCommand();
  const manual = PAGES.map(read).join("\n");
  const [known, named] = [new Set(Object.values(options).flat()), new Set(matches(manual, OPTION))];
  const unnamed = (name) => !new RegExp(`(\`|tabcap )${name}\\b`).test(manual);
  assert.deepEqual(Object.keys(options).filter(unnamed), []);
  assert.deepEqual(
    [...known].filter((name) => !named.has(name)),
    [],
  );
  known.add("help").add("version");
  assert.deepEqual(
    [...named].filter((name) => !known.has(name) && !FOREIGN.has(name)),
    [],
  );
});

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

for (const page of PAGES.filter((each) => blocks(each, "(?:sh|console)").length > 0)) {
  test(`the examples of ${page} work`, async () => {
    for (const block of [...blocks(page, "(?:sh|console)"), ...tableCommands(page)]) {
      const [first, ...shown] = block.split("\n");
      if (first.startsWith("$ "))
        assertShows((await run(["-c", first.slice(2)], { ...place, env })).stdout, shown);
      else await runOk(["-e", "-o", "pipefail", "-c", block], { ...place, env });
    }
    await place.sandbox.assertClean();
  });
}
