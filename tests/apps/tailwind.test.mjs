// A Tailwind 4 page: hover styles, a menu that hover opens, and a switch with a hidden input.
import assert from "node:assert/strict";
import { test } from "node:test";
import { colourShares, openSite, setUp } from "./support.mjs";

test("hover shows in the video and opens a menu, and a switch is turned on", async (t) => {
  const { say, value, record } = await openSite(t, setUp("tailwind"));
  const video = await record(async () => {
    await say("hover", "--text", "Account");
    await say("wait-for", "--timeout", "500ms");
    assert.match(await say("click", "--text", "Billing"), /→ \/#billing/);
    await say("click", "--text", "Night mode");
  });
  assert.deepEqual(await value("[document.querySelector('input').checked, location.hash]"), [
    true,
    "#billing",
  ]);
  assert.ok(Math.max(...(await colourShares(video, [0, 255, 0]))) > 0.004, "no hover colour");
  assert.ok((await colourShares(video, [0, 0, 128])).at(-1) > 0.5, "no night mode");
});
