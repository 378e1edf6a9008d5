// Excalidraw: tools, pickers that call themselves modal, and work on a canvas.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { openPage, record } from "../../capture/npm/cli.mjs";
import { runOk } from "../e2e/support/index.mjs";
import { assertReproduces, colourShares, openSite, plantBug, setUp } from "./support.mjs";

test("a square and a label are drawn, coloured and selected", async (t) => {
  const { say, value, record } = await openSite(t, setUp("excalidraw"));
  const canvas = ["--selector", "canvas.interactive"];
  await say("wait-for", ...canvas, "--timeout", "60s");
  const video = await record(async () => {
    await say("click", "--text", "Rectangle");
    await say(
      "drag",
      ...canvas,
      "--at",
      "500,250",
      "--dx",
      "200",
      "--dy",
      "120",
      "--modifiers",
      "Shift",
    );
    await say("click", "--text", "#ffc9c9");
    await say("click", "--text", "Ellipse");
    await say("drag", "--at", "800,250", "--dx", "150", "--dy", "100");
    await say("click", ...canvas, "--at", "600,600", "--count", "2");
    await say("fill", "--role", "textbox", "--value", "Plan B");
    await say("press", "--key", "Escape");
    await say("click", "--at", "600,350");
    await say("click", "--at", "875,300", "--modifiers", "Shift");
  });
  const [square, ellipse, label, ...others] = await value("sketch.getSceneElements()");
  assert.deepEqual(
    [square.type, square.x, square.y, square.width, square.height],
    ["rectangle", 500, 250, 200, 200],
  );
  assert.deepEqual([ellipse.type, label.text, others], ["ellipse", "Plan B", []]);
  const selected = await value("Object.keys(sketch.getAppState().selectedElementIds)");
  assert.deepEqual(selected.sort(), [square.id, ellipse.id].sort());
  const pink = await colourShares(video, [255, 201, 201]);
  assert.ok(pink[0] < 0.001 && pink.at(-1) > 0.04, `pink from ${pink[0]} to ${pink.at(-1)}`);
});

test("a bug made by Playwright's input is reproduced with the server gone, until it is fixed", async () => {
  const cwd = setUp("excalidraw");
  const fix = plantBug(path.join(cwd, "main.js"), "]?.length", "].length");
  const page = await openPage({ root: cwd });
  try {
    await page.locator("canvas.interactive").waitFor({ timeout: 60_000 });
    const evidencePath = path.join(cwd, "bug.zip");
    const recording = await record(page, path.join(cwd, "job.mp4"), {
      evidencePath,
      recordFps: 10,
    });
    await page.reload();
    await page.getByTitle(/^Rectangle/).click();
    for (const x of [500, 800]) {
      await page.mouse.move(x, 250);
      await page.mouse.down();
      await page.mouse.move(x + 150, 400, { steps: 10 });
      await page.mouse.up();
      await page.keyboard.press("o"); // the ellipse
    }
    await recording.stop();
  } finally {
    await page.close();
  }
  await assertReproduces(cwd, /reading 'length'/);
  fix();
  await runOk(["replay", "bug.zip", "--root", "."], { cwd });
});
