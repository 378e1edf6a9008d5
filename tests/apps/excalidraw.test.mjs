// Excalidraw: tools, pickers that call themselves modal, and work on a canvas.
import assert from "node:assert/strict";
import { test } from "node:test";
import { colourShares, openSite, setUp } from "./support.mjs";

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
