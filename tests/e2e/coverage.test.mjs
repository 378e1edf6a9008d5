// --coverage in real Chromium, and "coverage summary".
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { build } from "vite";
import { run, runOk, scratch, serve, viteProject } from "./support/index.mjs";
import { openSession } from "./support/session.mjs";

const summary = async (cwd, ...args) =>
  (await runOk(["coverage", "summary", ...args, "--json", "--top=0"], { cwd })).json;
const byName = (rows) => Object.fromEntries(rows.map((row) => [row.file ?? row.name, row]));

/** The marks such as `ran_1` and `idle_2` in a saved file, as those that were used and the rest. */
function marks(file) {
  const found = { used: [], unused: [] };
  for (const { text, ranges } of JSON.parse(readFileSync(file, "utf8")).entries) {
    for (const { 0: mark, index } of text.matchAll(/(?<=["'.])(ran|idle)_\w+/g)) {
      const used = ranges.some(({ start, end }) => start <= index && index < end);
      found[used ? "used" : "unused"].push(mark);
    }
  }
  return { used: found.used.sort(), unused: found.unused.sort() };
}

const code = (
  name,
) => `function used() { if (self.never) return "idle_${name}_branch"; return "ran_${name}"; }
  function spare() { return "idle_${name}"; } used();`;
const sheet = (name) =>
  `@layer a { @media (min-width: 1px) { .ran_${name}_css, p { color: red } .idle_${name}_css { top: 0 } } }`;

test("a session's coverage spans documents, sites, frames and workers, and no debugger statement stops it", async (t) => {
  const page = (name, more = "") =>
    `<!doctype html><link rel=stylesheet href="/${name}.css"><p>😀</p><script src="/${name}.js"></script>${more}`;
  const routes = {
    "/": () =>
      page(
        "first",
        `<iframe src="${server.crossSiteUrl}/ad"></iframe><style>${sheet("inline")}</style>
         <script>"😀"; debugger; ${code("inline")}; var worker = new Worker("/worker.js");
           var started = new Promise((done) => (worker.onmessage = done)); var late = () => "ran_late";</script>`,
      ),
    "/ad": page("ad"),
    "/second": page("second"),
    "/third": page("third"),
    "/worker.js": `${code("worker")}; debugger; postMessage(0);`,
  };
  const pages = ["first", "ad", "second", "third"];
  for (const name of pages) {
    routes[`/${name}.js`] = code(name);
    routes[`/${name}.css`] = sheet(name);
  }
  const server = await serve(routes);
  t.after(() => server.close());
  const cwd = scratch();
  const session = openSession("app", { cwd, args: ["--url", server.url, "--coverage", "c.json"] });
  await session.ready();
  await session.logs("await started; late();");
  const refused = await session.run(["run", "app", "--coverage", "d.json", "0"], { status: 2 });
  assert.match(refused.stderr, /before the page loads/);
  await session.runOk(["goto", `${server.url}/second`]);
  await session.runOk(["goto", `${server.crossSiteUrl}/third`]);
  await session.close();

  const sheets = [...pages, "inline"].map((name) => `${name}_css`);
  const scripts = [...pages, "inline", "worker"];
  assert.deepEqual(marks(path.join(cwd, "c.json")), {
    used: [...scripts, ...sheets, "late"].map((name) => `ran_${name}`).sort(),
    unused: [...scripts, ...scripts.map((name) => `${name}_branch`), ...sheets]
      .map((name) => `idle_${name}`)
      .sort(),
  });
});

const FILLER = "x".repeat(5000);
const SHOP = {
  "index.html": '<p class="price">1</p><script type="module" src="/src/main.js"></script>',
  "src/main.js": `import "./shop.css"; import { draw, print } from "@acme/charts"; import { help } from "./help.js";
    draw(); Object.assign(window, { print, help });`,
  "src/help.js": `export function help() { return "${FILLER}"; }`,
  "src/shop.css": `.price { color: red } .banner { content: "${FILLER}" }`,
  "node_modules/@acme/charts/package.json": '{"name":"@acme/charts","type":"module","main":"i.js"}',
  "node_modules/@acme/charts/i.js": `export function draw() { window.drawn = "${FILLER}"; }
    export function print() { return "${FILLER}${FILLER}"; }`,
};

function assertAbout(row, unusedBytes, totalBytes) {
  const near = (value, expected) => value >= expected && value < expected + 300;
  assert.ok(
    near(row.unusedBytes, unusedBytes) && near(row.totalBytes, totalBytes),
    JSON.stringify(row),
  );
}

test("unused code is told by original file and package, in the dev server and in a minified build", async () => {
  const cwd = viteProject(SHOP);
  await runOk(["--coverage", "dev.json", "--cpu-profile", "a.cpuprofile"], { cwd });
  await build({ root: cwd, logLevel: "silent", build: { sourcemap: true } });
  await runOk(["--root", "dist", "--coverage", "built.json.gz", "0"], { cwd });
  for (const file of ["dev.json", "built.json.gz"]) {
    const { files, packages, unusedCssBytes, cssBytes } = await summary(cwd, file);
    assertAbout(byName(files)["src/help.js"], 5000, 5000);
    assertAbout(byName(packages)["@acme/charts"], 10000, 15000);
    assertAbout({ unusedBytes: unusedCssBytes, totalBytes: cssBytes }, 5000, 5010);
    assert.deepEqual(
      files.filter((row) => /tabcap|<script>/.test(row.file)),
      [],
    );
    if (file === "dev.json") assert.equal(byName(files)["src/shop.css"].type, "css");
  }
});

test("other tools' files are read, several add up, and sizes are bytes", async () => {
  const text = "é😀345678";
  const v8 = (...ranges) => ({
    ranges: ranges.map(([startOffset, endOffset, count]) => ({ startOffset, endOffset, count })),
  });
  const cwd = scratch({
    "runs/devtools.json": JSON.stringify([
      { url: "http://localhost:1/a.js", text, ranges: [{ start: 0, end: 3 }] },
      { url: "https://cdn.example/b.css?v=1", text: "a{}b{}", ranges: [{ start: 3, end: 99 }] },
    ]),
    "runs/playwright.json": JSON.stringify([
      {
        url: "http://localhost:2/a.js",
        source: text,
        functions: [v8([0, 9, 1]), v8([0, 7, 0], [4, 5, 2])],
      },
    ]),
    "maps/a.js.map": '{"version":3,"sources":["x.ts","y.ts"],"mappings":"AAAA,GCAA"}',
  });
  const sizes = ({ files }) => files.map((row) => [row.file, row.unusedBytes, row.totalBytes]);
  assert.deepEqual(sizes(await summary(cwd, "runs/playwright.json")), [["a.js", 9, 12]]);
  const both = await summary(cwd, "runs", "--source-maps", "maps");
  assert.deepEqual(sizes(both), [
    ["https://cdn.example/b.css", 3, 6],
    ["y.ts", 3, 6],
    ["x.ts", 0, 6],
  ]);
  assert.deepEqual(Object.keys(byName(both.packages)), ["(app)", "cdn.example"]);

  const budget = (limit) => ["coverage", "summary", "runs", "--budget", `unusedJsPercent=${limit}`];
  assert.match(
    (await runOk(budget(25), { cwd })).stdout,
    /^JavaScript: 3 B of 12 B unused \(25%\)/,
  );
  assert.match((await run(budget(24), { cwd, status: 1 })).stderr, /is 25, over its budget of 24/);
});

test("a file of another kind, or with a part missing, is refused with the cause", async () => {
  for (const [content, cause] of [
    ['{"traceEvents":[]}', /not a coverage file/],
    ['[{"ph":"X"}]', /not a coverage file/],
    ['[{"url":"a.js","ranges":[]}]', /entry 1 has no "text"/],
    ['[{"url":"a.js","text":"","ranges":[]}', /ends/],
    ['{"schemaVersion":2,"entries":[]}', /newer tabcap/],
  ]) {
    const cwd = scratch({ "c.json": content });
    assert.match((await run(["coverage", "summary", "c.json"], { cwd, status: 2 })).stderr, cause);
  }
});
