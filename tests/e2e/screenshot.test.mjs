// --screenshot: the full page, pixel by pixel.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { assertColour, readPng, run, runOk, scratch } from "./support/index.mjs";

const bandColour = (band) => [band % 256, 255 - Math.floor(band / 2), (band * 37) % 256];

// A first screen of 100vh would swallow the page if the viewport were stretched for the picture.
const TALL = `<!doctype html><body style="margin: 0">
  <div style="height: 100vh; background: #f00"></div>
  ${Array.from({ length: 297 }, (_, band) => `<div style="height: 100px; background: rgb(${bandColour(band)})"></div>`).join("")}`;

for (const scale of [1, 2]) {
  test(`a page of 30,000 pixels has every band once, in order, at scale ${scale}`, async () => {
    const cwd = scratch({ "index.html": TALL });
    const args = [
      "--viewport",
      "320x300",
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
      const expected = y < 300 * scale ? [255, 0, 0] : bandColour(Math.floor(y / scale / 100) - 3);
      assertColour(picture.pixel(y % size.width, y), expected, 0);
    }
  });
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
