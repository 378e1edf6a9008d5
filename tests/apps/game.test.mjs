// A Three.js game under pointer lock, played by a script that shares its modules.
import assert from "node:assert/strict";
import { test } from "node:test";
import { audioSamples, between, onsets, pitchHz } from "../e2e/support/index.mjs";
import { colourShares, openSite, setUp } from "./support.mjs";

const PLAY = `import { keyboard, mouse, page } from "tabcap";
  import { camera, controls, isAimed } from "/main.js";
  const until = async (test) => { while (!test()) await new Promise(requestAnimationFrame); };
  await page.click({ text: "Play" });
  await until(() => controls.isLocked);
  await keyboard.down("KeyW");
  await until(() => camera.position.z < -3);
  await keyboard.up("KeyW");
  while (!isAimed()) await mouse.move(40, 0);
  await mouse.click();
  await page.waitFor({ text: "Hit", timeout: "5s" });
  await keyboard.press("Escape");
  await page.waitFor({ text: "Play", timeout: "5s" });`;

test("the player walks, aims and hits, which is seen and heard", async (t) => {
  const { say, script, record } = await openSite(t, setUp("game"), ["--viewport", "640x360"]);
  await say("wait-for", "--selector", "canvas");
  const video = await record(() => script(PLAY));
  const [red, green] = await Promise.all(
    [
      [255, 0, 0],
      [0, 255, 0],
    ].map((colour) => colourShares(video, colour)),
  );
  assert.ok(
    red[0] > 0.01 && green.at(-1) > 1.3 * red[0],
    `red ${red[0]}, then green ${green.at(-1)}`,
  );
  const { left } = await audioSamples(video);
  const [beep] = onsets(left);
  const hit = green.findIndex((share) => share > 0.01) / 20;
  assert.ok(Math.abs(beep - hit) < 0.5, `the hit is seen at ${hit} s and heard at ${beep} s`);
  assert.ok(Math.abs(pitchHz(between(left, beep + 0.05, beep + 0.25)) - 880) < 40);
});
