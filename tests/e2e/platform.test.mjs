// A page gets the same from the web platform under tabcap as in a Chromium with no debugger.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import path from "node:path";
import { before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertColour, readPng, runOk, Sandbox, scratch } from "./support/index.mjs";
import { servePlatformPage } from "./support/platform-page.mjs";

// These make a headless Chromium on a server stand for a desktop, with a mouse and a GPU.
const DESKTOP = [
  ...["--headless", "--no-sandbox", "--no-first-run", "--disable-background-networking"],
  "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
  ...["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader"],
  ...["--use-angle=swiftshader", "--use-webgpu-adapter=swiftshader"],
  "--autoplay-policy=no-user-gesture-required",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
];

let expected;
before(async () => {
  const site = await servePlatformPage();
  const sandbox = new Sandbox();
  const profile = `--user-data-dir=${path.join(sandbox.folder, "profile")}`;
  const env = { ...sandbox.env, HOME: sandbox.folder };
  spawn("chromium", [...DESKTOP, profile, site.url], { stdio: "ignore", env });
  expected = await Promise.race([site.results, sleep(40_000, "FAILED: too slow", { ref: false })]);
  sandbox.killProcesses();
  await sandbox.assertNoProcesses();
  assert.doesNotMatch(JSON.stringify(expected), /FAILED/);
});

// Captures that can go together do, to save time.
for (const captures of [
  "",
  "--record a.mp4 --screenshot a.png --network-trace a.har --cpu-profile a.cpuprofile",
  "--performance-trace trace.json --heap-snapshot heap.json",
  "--coverage coverage.json",
  "--evidence bundle",
]) {
  test(`the platform is the same with ${captures || "no capture"}`, async () => {
    const site = await servePlatformPage();
    const flags = captures ? [...captures.split(" "), "--capture-load"] : [];
    await runOk(["--url", site.url, "--download-dir=.", ...flags, "await done"]);
    assert.deepEqual(await site.results, expected);
  });
}

test("WebGPU canvases show, in the page and in a worker, and WebGL beside them", async () => {
  const draw = `async function draw(canvas, clearValue, alphaMode) {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const context = canvas.getContext("webgpu");
    context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat(), alphaMode });
    for (let frame = 0; frame < 10; frame++) {
      await new Promise((resolve) => requestAnimationFrame(resolve));
      const encoder = device.createCommandEncoder();
      const view = context.getCurrentTexture().createView();
      const clear = { view, clearValue, loadOp: "clear", storeOp: "store" };
      encoder.beginRenderPass({ colorAttachments: [clear] }).end();
      device.queue.submit([encoder.finish()]);
    }
  }`;
  const cwd = scratch({
    "index.html": `<body style="margin:0;display:flex">${"<canvas width=100 height=50></canvas>".repeat(4)}`,
    "worker.js": `${draw} onmessage = ({ data }) => draw(data, [0, 0, 1, 1]).then(postMessage)`,
  });
  const script = `${draw}
    const [first, second, third, fourth] = document.querySelectorAll("canvas");
    const gl = first.getContext("webgl");
    gl.clearColor(1, 0, 0, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    const worker = new Worker("worker.js");
    const offscreen = fourth.transferControlToOffscreen();
    worker.postMessage(offscreen, [offscreen]);
    await Promise.all([
      draw(second, [0, 1, 0, 0.2]),
      draw(third, [0, 0.5, 0, 0.5], "premultiplied"),
      new Promise((resolve) => (worker.onmessage = resolve)),
    ]);
    console.log(gl.isContextLost());`;
  const { stdout } = await runOk(["--screenshot", "a.png", "--viewport=400x50", script], { cwd });
  assert.equal(stdout.split("\n")[1], "[log] false");
  const picture = await readPng(path.join(cwd, "a.png"));
  [
    [255, 0, 0],
    [0, 255, 0],
    [127, 255, 127],
    [0, 0, 255],
  ].forEach((colour, i) => assertColour(picture.pixel(50 + 100 * i, 25), colour));
});
