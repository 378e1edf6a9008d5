// --screenshot: the full page, pixel by pixel.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { assertColour, readPng, run, runOk, scratch, serve } from "./support/index.mjs";
import { SLOW } from "./support/slow.mjs";

const bandColour = (band) => [band % 256, 255 - Math.floor(band / 2), (band * 37) % 256];

// A first screen of 100vh would swallow the page if the viewport were stretched for the picture.
const TALL = `<!doctype html><body style="margin: 0">
  <div style="height: 100vh; background: #f00"></div>
  ${Array.from({ length: 285 }, (_, band) => `<div style="height: 100px; background: rgb(${bandColour(band)})"></div>`).join("")}`;

for (const scale of [1, 2]) {
  test(
    `a page of 30,000 pixels has every band once, in order, at scale ${scale}`,
    scale === 1 ? {} : SLOW,
    async () => {
      const cwd = scratch({ "index.html": TALL });
      const args = [
        "--viewport",
        "320x1500",
        "--device-scale-factor",
        scale,
        "--screenshot",
        "new/folder/page.png",
      ];
      const { json } = await runOk([...args, "--json", "scrollTo(0, 5000)"], { cwd });
      const size = { width: 320 * scale, height: 30_000 * scale };
      assert.deepEqual(json.artifacts.screenshot, { path: "new/folder/page.png", ...size });
      const picture = await readPng(path.join(cwd, "new/folder/page.png"));
      assert.deepEqual({ width: picture.width, height: picture.height }, size);
      for (let y = 0; y < size.height; y++) {
        const expected =
          y < 1500 * scale ? [255, 0, 0] : bandColour(Math.floor(y / scale / 100) - 15);
        assertColour(picture.pixel(y % size.width, y), expected, 0);
      }
    },
  );
}

test("WebGL below the fold shows, also after a failed script", async () => {
  const cwd = scratch({
    "index.html": `<!doctype html><body style="margin: 0"><div style="height: 2000px"></div>
      <canvas width="200" height="200" style="display: block"></canvas>`,
  });
  const script = `const gl = document.querySelector("canvas").getContext("webgl2");
    gl.clearColor(0, 0, 1, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    throw new Error("after drawing");`;
  await run(["--screenshot", "end.png", script], { cwd, status: 1 });
  const picture = await readPng(path.join(cwd, "end.png"));
  assert.deepEqual([picture.width, picture.height], [1280, 2200]);
  assertColour(picture.pixel(100, 2100), [0, 0, 255], 0);
});

const [RED, GREEN, BLUE, YELLOW] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 0],
];
const SQUARE = `<svg xmlns="http://www.w3.org/2000/svg" width="100" height="100"><path d="M0 0h100v100H0z" fill="#0f0"/></svg>`;

/** The ranges of rows in which a column has a colour. */
function rowsOf(picture, x, colour) {
  const ranges = [];
  for (let y = 0; y < picture.height; y++) {
    if (String([...picture.pixel(x, y)].slice(0, 3)) !== String(colour)) continue;
    if (ranges.at(-1)?.[1] === y) ranges.at(-1)[1]++;
    else ranges.push([y, y + 1]);
  }
  return ranges;
}

async function shoot(files, script, args = []) {
  const cwd = scratch(files);
  const code = `import { page, mouse } from "tabcap"; ${script}`;
  const { stdout } = await runOk(["--viewport", "600x400", ...args, code], { cwd });
  return { stdout, read: (name) => readPng(path.join(cwd, name)) };
}

test("bars show once and in their place, from any scroll position, and the app notices nothing", async () => {
  const { stdout, read } = await shoot(
    {
      "index.html": `<!doctype html><style>
        html { scroll-behavior: smooth } body { margin: 0; height: 3000px }
        div { width: 100px; height: 40px }
        #tip { display: none; position: absolute; left: 0; top: 40px; background: #ff0 }
        #host:hover #tip { display: block }
      </style>
      <div style="position: fixed; top: 0; background: #f00"></div>
      <div style="position: fixed; bottom: 0; background: #00f">
        <div style="position: fixed; top: 100px; background: #0f0"></div></div>
      <div style="height: 500px"></div>
      <div style="position: sticky; top: 0; margin-left: 100px; background: #f00"></div>
      <div id="host" style="position: absolute; left: 200px; top: 1300px"><div id="tip"></div></div>
      <div id="menu" role="menu" hidden style="position: fixed; left: 400px; top: 200px; background: #0f0"></div>
      <script>
        window.heard = [];
        for (const type of ["resize", "scroll", "scrollend", "mouseout", "mouseover", "blur"])
          addEventListener(type, () => heard.push(type), true);
        matchMedia("(min-width: 500px)").onchange = () => heard.push("media");
        new ResizeObserver(() => heard.push("size")).observe(document.documentElement);
        new MutationObserver(() => heard.push("mutation")).observe(document, { subtree: true, attributes: true, childList: true });
      </script>`,
    },
    `await page.screenshot({ out: "top.png", fullPage: true });
     scrollTo({ top: 1200, behavior: "instant" });
     menu.hidden = false;
     await mouse.moveTo(250, 120);
     await mouse.moveTo(250, 160);
     await new Promise((done) => setTimeout(done, 300));
     heard.length = 0;
     await page.screenshot({ out: "scrolled.png", fullPage: true });
     await new Promise((done) => setTimeout(done, 300));
     console.log(JSON.stringify([heard, scrollY, tip.checkVisibility(), document.getAnimations().length]));`,
  );
  assert.match(stdout, /\[\[\],1200,true,0\]/);
  for (const picture of [await read("top.png"), await read("scrolled.png")]) {
    assert.deepEqual([picture.width, picture.height], [600, 3000]);
    assert.deepEqual(rowsOf(picture, 50, RED), [[0, 40]]);
    assert.deepEqual(rowsOf(picture, 50, GREEN), [[100, 140]]);
    assert.deepEqual(rowsOf(picture, 50, BLUE), [[360, 400]]);
    assert.deepEqual(rowsOf(picture, 150, RED), [[500, 540]]);
  }
  const scrolled = await read("scrolled.png");
  assert.deepEqual(rowsOf(scrolled, 250, YELLOW), [[1340, 1380]], "what the mouse opened");
  assert.deepEqual(rowsOf(scrolled, 450, GREEN), [[1400, 1440]], "a menu, beside its button");
});

test("lazy images, lazy frames, skipped content and content that fades in all show", async () => {
  const other = await serve({ "/": `<body style="margin: 0; background: #00f">` });
  const { read } = await shoot(
    {
      "square.svg": SQUARE,
      "index.html": `<!doctype html><style>body { margin: 0 } img, iframe { display: block; border: 0 }</style>
      <div style="height: 6000px"></div>
      <img loading="lazy" src="square.svg?native">
      <iframe loading="lazy" height="100" src="${other.crossSiteUrl}"></iframe>
      <section style="content-visibility: auto; contain-intrinsic-size: 10px"><div style="height: 300px; background: #ff0"></div></section>
      <img id="observed" width="100" height="100">
      <div id="fading" style="height: 100px; background: #f00; opacity: 0; transition: opacity 0.4s"></div>
      <script>
        const whenSeen = (element, act) => new IntersectionObserver(([entry]) => entry.isIntersecting && act()).observe(element);
        whenSeen(observed, () => (observed.src = "square.svg?observed"));
        whenSeen(fading, () => (fading.style.opacity = 1));
      </script>`,
    },
    "",
    ["--screenshot", "page.png"],
  );
  const picture = await read("page.png");
  assert.deepEqual(rowsOf(picture, 50, GREEN), [
    [6000, 6100],
    [6500, 6600],
  ]);
  assert.deepEqual(rowsOf(picture, 50, BLUE), [[6100, 6200]]);
  assert.deepEqual(rowsOf(picture, 50, YELLOW), [[6200, 6500]]);
  assert.deepEqual(rowsOf(picture, 50, RED), [[6600, 6700]]);
});

const QUARTERS = `<div id="subject" style="display: grid; grid-template: 450px 450px / 450px 450px; width: 900px" dir="ltr">
  ${[RED, GREEN, BLUE, YELLOW].map((colour) => `<div style="background: rgb(${colour})"></div>`).join("")}</div>`;

function assertQuarters(picture, side = 900) {
  assert.deepEqual([picture.width, picture.height], [side, side]);
  const half = side / 2;
  for (const [x, above, below] of [
    [1, RED, BLUE],
    [half - 2, RED, BLUE],
    [half + 1, GREEN, YELLOW],
    [side - 2, GREEN, YELLOW],
  ]) {
    assert.deepEqual(rowsOf(picture, x, above), [[0, half]], `at x = ${x}`);
    assert.deepEqual(rowsOf(picture, x, below), [[half, side]], `at x = ${x}`);
  }
}

test("an element larger than its scrolling box or frame is whole, and the box is put back", async () => {
  const other = await serve({
    "/": `<!doctype html><p>Before</p>${QUARTERS.replace("subject", "framed")}`,
  });
  const { stdout, read } = await shoot(
    {
      "index.html": `<!doctype html><body style="margin: 0">
      <header style="position: fixed; inset: 0 0 auto; height: 50px; background: #000; z-index: 1"></header>
      <div style="height: 300px"></div>
      <main style="width: 350px; height: 250px; overflow: auto; border: 5px solid; scroll-snap-type: y mandatory">
        <h1 style="position: sticky; top: 0; height: 30.5px; background: #000; scroll-snap-align: start"></h1>${QUARTERS}<p>After</p></main>
      <iframe width="500" height="300" src="${other.crossSiteUrl}"></iframe>`,
    },
    `await page.screenshot({ out: "box.png", selector: "#subject" });
     await page.screenshot({ out: "frame.png", selector: "#framed" });
     console.log("at", scrollY, document.querySelector("main").scrollLeft);`,
  );
  assert.match(stdout, /at 0 0/);
  assertQuarters(await read("box.png"));
  assertQuarters(await read("frame.png"));
});

test("a page wider than the window is whole, also from right to left and made smaller", async () => {
  const { read } = await shoot(
    { "index.html": `<!doctype html><html dir="rtl"><body style="margin: 0">${QUARTERS}` },
    `await page.screenshot({ out: "whole.png", fullPage: true });
     await page.screenshot({ out: "half.png", fullPage: true, maxWidth: 540 });`,
  );
  assertQuarters(await read("whole.png"));
  assertQuarters(await read("half.png"), 540);
});
