// The manual against the command. slow/manual.test.mjs runs the examples beyond the README's.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ROOT, runOk } from "./support/index.mjs";
import { matches, PAGES, read, runExamples } from "./support/manual.mjs";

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

test("the examples of the README work", () => runExamples("README.md"));
