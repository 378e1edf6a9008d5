// The agent skill: what it says to type works, on an app like the one that it has in mind.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { frameTimes, probe, readPng, ROOT, runOk, scratch, TABCAP } from "./support/index.mjs";
import { SLOW } from "./support/slow.mjs";

const SKILL = readFileSync(path.join(ROOT, "capture/npm/skills/tabcap/SKILL.md"), "utf8");
const APP = {
  "index.html": `<title>List</title><link rel=icon href=data:,>
    <form><label>Title <input></label><button>Add</button></form><ul></ul>
    <a href=/about.html>About</a><output></output>
    <script type=module src=/src/main.js></script>`,
  "about.html": "<h1>About us</h1>",
  "src/store.js": "export const items = [], player = { x: 0 };",
  "src/main.js": `import { items, player } from "./store.js";
    let speed = 0;
    onkeydown = onkeyup = ({ type, key }) => (speed = +(type === "keydown" && key === "ArrowRight"));
    requestAnimationFrame(function move() { player.x += speed; requestAnimationFrame(move); });
    class Item { bytes = new Array(1e6).fill(0.5); }
    document.forms[0].onsubmit = (event) => {
      event.preventDefault();
      items.push(event.target[0].value);
      window.newest = new Item();
      document.querySelector("ul").appendChild(document.createElement("li")).append(items.at(-1));
      fetch("/api/save", { method: "POST" }).then(({ status }) => {
        if (status === 503) document.querySelector("output").value = "Could not save";
      });
    };`,
};

test("the command prints the skill, which has the usual front matter", async () => {
  assert.equal((await runOk(["skill"])).stdout, SKILL);
  assert.match(SKILL, /^---\nname: tabcap\ndescription: [^:\n]{1,1024}\n---\n/);
  assert.match((await runOk(["skill", "--agents-md"])).stdout, /^## .*`tabcap skill`/s);
});

test("every flag that the skill or the paragraph names exists", async () => {
  const helps = ["", "open", "click", "fill", "heap retainers", "video cut", "key-down"].map(
    (command) => runOk([...command.split(" ").filter(Boolean), "--help"]),
  );
  const known = (await Promise.all(helps)).flatMap(({ stdout }) => stdout.match(/--[\w-]+/g));
  const paragraph = (await runOk(["skill", "--agents-md"])).stdout;
  const unknown = (SKILL + paragraph).match(/--\w[\w-]*/g).filter((flag) => !known.includes(flag));
  assert.deepEqual(unknown, []);
});

test("the skill's commands run, in their order, and find what is there", SLOW, async () => {
  const blocks = [...SKILL.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block);
  const script = `tabcap() { "$PROGRAM" "$@"; }\n${blocks.join("echo =====\n")}`;
  const options = { program: "sh", cwd: scratch(APP), env: { PROGRAM: TABCAP }, timeoutMs: 90_000 };
  const { stdout, cwd } = await runOk(["-ec", script], options);
  const [looked, flowed, scripted, , summaries, recipes] = stdout.split("=====\n");

  assert.match(looked, /listitem.*Buy milk/s);
  assert.match(flowed, /\[step 6] expect: .*about\.html/);
  assert.equal((await probe(path.join(cwd, "pr.mp4"))).video.width, 780);
  assert.match(scripted, /\[log] x 30\b/);
  assert.ok((await frameTimes(path.join(cwd, "play.mp4"))).length >= 60);
  assert.match(summaries, /40[45].*\/api\/save.*newest/s);
  assert.equal((await readPng(path.join(cwd, "now.png"))).width, 1280);
  assert.ok((await readPng(path.join(cwd, "sheet.png"))).width > 100);

  const [failed, ...answers] = recipes.trim().split("\n").map(JSON.parse);
  assert.match(failed.join(" "), /^40[45] .*\/api\/save$/);
  const [events, classes, [items, detached]] = [0, 5, 10].map((at) => answers.slice(at, at + 5));
  assert.ok(events.every(([name, ms]) => name && ms > 0));
  assert.ok(classes.some(({ name, retainedSize }) => name === "Item" && retainedSize >= 8e6));
  assert.deepEqual([items, typeof detached], [1, "number"]);
});
