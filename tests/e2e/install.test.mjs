// What `make install` puts beside the command, read by the real man, bash, zsh and fish.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { ROOT, Sandbox, scratch, TABCAP } from "./support/index.mjs";

const prefix = scratch();
const share = path.join(prefix, "share");
const cwd = scratch({ "play.js": "", "site/index.html": "", "sitemap.xml": "", "my run.mp4": "" });
const env = {
  ...new Sandbox().env,
  PATH: `${prefix}/bin:${process.env.PATH}`,
  HOME: scratch(),
  XDG_DATA_DIRS: share,
  LANG: "C.UTF-8",
  TERM: "xterm",
  MAKEFLAGS: "",
};

const tool = (program, args, options) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8", timeout: 60_000, ...options });
const build = path.relative(ROOT, path.dirname(TABCAP));
const make = (task) =>
  tool("make", ["-C", ROOT, task, `BUILD=${build}`, `PREFIX=${prefix}`], {
    env: { ...process.env, MAKEFLAGS: "" },
    timeout: 600_000,
  });

before(() => make("install"));

test("the man page has every command, and under it every option of its --help", () => {
  const man = spawnSync("man", ["--warnings=w", "-M", `${share}/man`, "tabcap"], {
    env: { ...env, MANWIDTH: "100" },
    encoding: "utf8",
  });
  assert.equal(man.stderr, "");
  assert.ok(man.stdout.includes(tool("tabcap", ["--version"]).trim()));
  assert.match(man.stdout, /--record-fps N\s+the video's frame rate \(default 60\)/);

  const tables = man.stdout.match(/^OPTIONS$(.*)^ENVIRONMENT$/ms)[1];
  const [main, ...rest] = tables.split(/^ {3}tabcap /m);
  const nameOf = (text) => text.match(/^[a-z-]+( [a-z-]+)?/)[0];
  const listed = tool("tabcap", ["--help"]).split("\nCommands")[1];
  assert.deepEqual(rest.map(nameOf), listed.match(/(?<=^ {2})[a-z].*/gm).map(nameOf));

  for (const section of [main, ...rest]) {
    const words = section === main ? [] : nameOf(section).split(" ");
    const help = tool("tabcap", [...words, "--help"]).replaceAll("[no-]", "");
    const found = section.replaceAll("[no-]", "").match(/--[\w-]+/g) ?? [];
    for (const [, flag] of help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm))
      assert.ok(found.includes(flag), `"tabcap ${words.join(" ")}" lacks ${flag}`);
  }
});

// What is typed before a Tab, and the words after it.
const COMPLETIONS = [
  ["doc", "doctor"],
  ["heap ret", "heap retainers"],
  ["--session a hove", "--session a hover"],
  ["--record-f", "--record-fps"],
  ["--no-record-a", "--no-record-audio"],
  ["heap retainers --cl", "heap retainers --class"],
  ["heap retainers --viewp", "heap retainers --viewp"],
  ["run a --capture-l", "run a --capture-l"],
  ["--record-quality loss", "--record-quality lossless"],
  ["--record-quality=loss", "--record-quality=lossless"],
  ["--root si", "--root site"],
  ["--config=sitem", "--config=sitemap.xml"],
  ["--url http://localhost:3000 pla", "--url http://localhost:3000 play.js"],
  ["video info my", "video info my run.mp4"],
  ["click pla", "click pla"],
];

/** Shells differ on whether a folder keeps its slash. */
function assertCompleted(lines) {
  assert.deepEqual(
    lines.map((line) => line.replace(/\/$/, "")),
    COMPLETIONS.map(([, words]) => words),
  );
}

/** Types each case and a Tab into a shell on a terminal, and has it echo the line that results. */
function typeInto(shell, setUp) {
  const lines = COMPLETIONS.map(([typed]) => `tabcap ${typed}\t\x01echo GOT$((1+1)) `);
  const input = [setUp, ...lines, "exit", ""].join("\n");
  const screen = tool("script", ["--quiet", "--command", shell, "/dev/null"], { input });
  return screen.match(/(?<=GOT2 tabcap ).*/g);
}

test("bash completes", () => {
  const setUp = "source /usr/share/bash-completion/bash_completion";
  assertCompleted(typeInto("bash --norc", setUp));
});

test("zsh completes", () => {
  const setUp = `fpath+=${share}/zsh/site-functions; autoload compinit; compinit -uD; bindkey -e`;
  assertCompleted(typeInto("zsh -f", setUp));
});

test("fish completes", () => {
  const code = `for line in $argv; echo (complete -C "tabcap $line" | string split -f1 \\t); end`;
  const answers = tool("fish", ["-c", code, "--", ...COMPLETIONS.map(([typed]) => typed)]);
  const lasts = answers.split("\n");
  const lines = COMPLETIONS.map(([typed], i) => typed.replace(/\S+$/, lasts[i] || "$&"));
  assertCompleted(lines);
});

test("make uninstall leaves no file", () => {
  make("uninstall");
  const all = readdirSync(prefix, { recursive: true, withFileTypes: true });
  assert.deepEqual(
    all.filter((entry) => !entry.isDirectory() || entry.name.includes("tabcap")),
    [],
  );
});
