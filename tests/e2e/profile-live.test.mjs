// Profiles and traces that real Chromium records of real Vite apps, read down to the source line.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { openChromium } from "./support/devtools.mjs";
import { runOk, scratch, serve, VITE_VERSIONS, viteProject } from "./support/index.mjs";
import { profileOf, saved, summaryOf } from "./support/recordings.mjs";

// Each function is kept from being inlined by a loop of its own and a second use.
const SPIN =
  "{ for (const end = Date.now() + ms; Date.now() < end; ) for (let i = 0; i < 1e4; i++) sink[0] += i; }";
const SHAPES = `import { libraryLoop } from "slow-library";
declare const sink: number[];
export function declared(ms: number) ${SPIN}
export const arrow = (ms: number): void => ${SPIN};
const bareArrow: (ms: number) => void = ms => ${SPIN};
const typedArrow: Step = async (ms, unused = "é😀") => ${SPIN};
const expression = function (ms: number) ${SPIN};
export default async function generic<T extends Array<number>>(ms: number) ${SPIN}
/* é😀 */ function* generator(ms: number) ${SPIN}
class Basket {
  constructor(ms: number) ${SPIN}
  method(ms: number) ${SPIN}
}
const object = { property: (ms: number) => ${SPIN} };
function callsLibrary(ms: number) { libraryLoop(ms); }
type Step = (ms: number) => unknown;
export const kept = [declared, arrow, bareArrow, typedArrow, expression, generic, callsLibrary];
export const others = { generator, Basket, object };
`;
const SHAPE_LINES = {
  ...{ declared: 3, arrow: 4, bareArrow: 5, typedArrow: 6, expression: 7, generic: 8 },
  ...{ generator: 9, Basket: 11, method: 12, property: 14, callsLibrary: 15 },
};
const MAIN = `import { kept, others } from "./shapes";
function runAll(ms) {
  for (const step of kept) step(ms);
  others.generator(ms).next();
  new others.Basket(ms).method(ms);
  others.object.property(ms);
}
function thrash() {
  for (let i = 0; i < 25; i++) {
    document.body.style.width = 300 + i + "px";
    window.height = document.body.offsetHeight;
  } for (const end = Date.now() + 20; Date.now() < end; );
}
function onPress() {
  performance.mark("<pressed>");
  thrash();
  kept[1](200);
  performance.measure("press", "<pressed>");
}
document.querySelector("button").addEventListener("click", onPress);
Object.assign(window, { kept, others, runAll, thrash, onPress });
`;
const APP = {
  "index.html": `<body style="margin:0"><button style="width:200px;height:99px">Press</button>
    <script type="module" src="/src/main.js"></script>`,
  "src/main.js": MAIN,
  "src/shapes.ts": SHAPES,
  "node_modules/slow-library/package.json": '{"name":"slow-library","type":"module"}',
  "node_modules/slow-library/index.js": `globalThis.sink = [0];
    export function libraryLoop(ms) ${SPIN}
    globalThis.keptByLibrary = libraryLoop;`,
};

let page, close;
before(async () => ({ page, close } = await openChromium()));
after(() => close());

const twoFrames = () =>
  page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");

async function project(version) {
  const root = viteProject(APP, { version });
  const vite = await import(pathToFileURL(path.join(root, "node_modules/vite/dist/node/index.js")));
  return { root, vite, config: { root, logLevel: "silent" } };
}

/** Builds and serves the app, and resolves with the `url` and the `dist` folder. */
async function built(version) {
  const { root, vite, config } = await project(version);
  const { output } = await vite.build({ ...config, build: { sourcemap: true } });
  const dist = path.join(root, "dist");
  const script = output.find(({ type }) => type === "chunk");
  assert.doesNotMatch(script.code, /bareArrow|function declared/, "the build is minified");
  const { url } = await serve({
    "/": readFileSync(path.join(dist, "index.html")),
    [`/${script.fileName}`]: script.code,
  });
  return { url, dist };
}

function assertShapes({ functions }) {
  const inShapes = functions.filter(({ file, totalMs }) => file === "src/shapes.ts" && totalMs > 5);
  assert.deepEqual(Object.fromEntries(inShapes.map(({ name, line }) => [name, line])), SHAPE_LINES);
  assert.ok(inShapes.every(({ owner }) => owner === "app"));
  const library = functions.find(({ name }) => name === "libraryLoop");
  assert.deepEqual(
    [library.file, library.line, library.owner, library.calledFrom.name],
    ["node_modules/slow-library/index.js", 2, "dependency", "callsLibrary"],
  );
}

for (const version of VITE_VERSIONS) {
  test(`Vite ${version}: a minified build gets its names back from --source-maps`, async () => {
    const { url, dist } = await built(version);
    await page.goto(url);
    const file = saved(await page.profile(() => page.evaluate("runAll(60)")));
    assertShapes(await summaryOf("profile", file, "--source-maps", dist));
    const { functions } = await summaryOf("profile", file);
    assert.ok(functions.every(({ file }) => file !== "src/shapes.ts"));
  });

  test(`Vite ${version}: the dev server's maps are read from inside the profile`, async (t) => {
    const { vite, config } = await project(version);
    const server = await vite.createServer({ ...config, server: { host: "127.0.0.1", port: 0 } });
    t.after(() => server.close());
    await server.listen();
    await page.goto(server.resolvedUrls.local[0]);
    const profile = await page.profile(() => page.evaluate("runAll(60)"));
    const sourceMaps = [];
    for (const url of new Set(profile.nodes.map(({ callFrame }) => callFrame.url))) {
      if (!url.startsWith("http://127.0.0.1")) continue;
      const code = await (await fetch(url)).text();
      const reference = [...code.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
      if (reference) {
        sourceMaps.push({ url, sourceMap: await (await fetch(new URL(reference, url))).json() });
      }
    }
    assertShapes(await summaryOf("profile", saved({ ...profile, tabcap: { sourceMaps } })));
  });
}

test("a trace blames a slow click and forced layouts on their source lines", async () => {
  const { url, dist } = await built(8);
  for (const samples of [true, false]) {
    await page.goto("about:blank");
    const work = async () => {
      await page.goto(url);
      await twoFrames();
      await page.click(50, 50);
      await twoFrames();
    };
    const file = saved({ traceEvents: await page.trace(work, { samples }) });
    const result = await summaryOf("trace", file, "--source-maps", dist);

    const [pressed] = result.marks;
    const task = result.longTasks.findLast(
      ({ startMs, durationMs }) =>
        startMs <= pressed.startMs && pressed.startMs < startMs + durationMs,
    );
    assert.deepEqual(
      [task.function, task.file, task.line],
      samples ? ["arrow", "src/shapes.ts", 4] : ["onPress", "src/main.js", 14],
    );
    assert.ok(task.durationMs >= 199);
    assert.deepEqual([result.markCount, pressed.name], [1, "<pressed>"]);
    assert.ok(result.measures[0].name === "press" && result.measures[0].durationMs >= 199);
    const layout = result.forcedLayouts.find(({ file }) => file === "src/main.js");
    assert.deepEqual([layout.line, layout.count], [11, 50]);
    if (samples) assert.equal(layout.function, "thrash");
  }
});

test("the flame graph zooms and searches, and markup in names stays text", async () => {
  const names = ["<script>window.ran=1</script>", `]]>&amp;"'<svg onload="ran=1">`, "b\0\x1b😀"];
  const node = (id, functionName, children = []) => ({
    id,
    children,
    callFrame: { functionName, url: id > 1 ? "http://localhost/<a>.js" : "", lineNumber: id },
  });
  const file = saved({
    nodes: [
      node(1, "(root)", [2, 4]),
      node(2, names[0], [3]),
      node(3, names[1]),
      node(4, names[2]),
    ],
    ...{ startTime: 0, endTime: 8000, samples: [2, 3, 4, 4, 4, 4, 4, 4] },
    timeDeltas: Array(8).fill(1000),
  });
  const svg = path.join(scratch(), "flame.svg");
  await runOk(["profile", "flame", file, "-o", svg]);
  await page.goto(pathToFileURL(svg).href);

  const boxes = () =>
    page.evaluate(`[...document.querySelectorAll(".box")].map((box) => {
      const { x, y, width } = box.querySelector("rect").getBoundingClientRect();
      const percent = Math.round((width / document.documentElement.clientWidth) * 100);
      const label = box.querySelector("text").textContent;
      return { label, x, y, percent, match: box.classList.contains("match") };
    })`);
  const widths = async () => (await boxes()).map(({ percent }) => percent);
  const [, , outer, inner] = await boxes();
  assert.deepEqual([outer.label, inner.label], [`${names[0]} <a>.js:3`, `${names[1]} <a>.js:4`]);
  assert.deepEqual(await widths(), [100, 75, 25, 13]);

  await page.click(outer.x + 5, outer.y + 5);
  assert.deepEqual(await widths(), [100, 0, 100, 50]);

  await page.evaluate(`document.querySelector("input").focus()`);
  await page.send("Input.insertText", { text: "]]>&AMP" });
  assert.deepEqual(
    (await boxes()).map(({ match }) => match),
    [false, false, false, true],
  );
  assert.match(await page.evaluate(`document.querySelector("output").textContent`), /^12\.5%/);

  await page.send("Input.dispatchKeyEvent", { type: "keyDown", key: "Escape" });
  assert.deepEqual(await widths(), [100, 75, 25, 13]);
  assert.equal(await page.evaluate("window.ran"), undefined);
});

test("the flame graph's search counts stacks too small to draw, and needs no mouse", async () => {
  const thin = Array.from({ length: 12_000 }, (_, i) => [["wide@a.js:1", `f${i}`, "needle"], 1]);
  const deep = Array.from({ length: 90 }, (_, i) => `deep${i}@a.js:2`);
  const file = saved(profileOf([...thin, [["needle"], 1], [deep, 3000]]));
  const svg = path.join(scratch(), "flame.svg");
  await runOk(["profile", "flame", file, "-o", svg]);
  await page.goto(pathToFileURL(svg).href);
  const press = async (...keys) => {
    for (const key of keys) await page.send("Input.dispatchKeyEvent", { type: "keyDown", key });
  };
  const textOf = (selector) => page.evaluate(`document.querySelector("${selector}").textContent`);
  const boxOf = (selector) =>
    page.evaluate(`new Promise((done) => requestAnimationFrame(() =>
      done(document.querySelector("${selector}").getBoundingClientRect().toJSON())))`);

  await press("/");
  await page.send("Input.insertText", { text: "needle" });
  const { busyMs, functions } = await summaryOf("profile", file);
  const percent = (100 * functions.find(({ name }) => name === "needle").totalMs) / busyMs;
  assert.ok((await textOf("output")).startsWith(`${percent.toFixed(1)}% `));
  assert.equal(await textOf(".holds-match text"), "(root)");

  await press("Escape", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowDown", "Enter");
  assert.equal(await textOf("#details"), "deep1 a.js:2: 3000.0 ms, 0.0 ms self");
  assert.equal((await boxOf(".selected rect")).width, (await boxOf(".box rect")).width);

  await press("/");
  await page.send("Input.insertText", { text: "deep89" });
  await press("Enter");
  const [match, input] = [await boxOf(".match rect"), await boxOf("input")];
  assert.ok((await page.evaluate("scrollY")) > 500);
  assert.ok(input.top > 0 && input.bottom < match.top, JSON.stringify(input));
  assert.ok(match.bottom <= (await page.evaluate("innerHeight")));
});
