// AG Grid with 10,000 rows, of which only those in sight exist.
import assert from "node:assert/strict";
import { test } from "node:test";
import { colourShares, openSite, setUp } from "./support.mjs";

test("a far row is scrolled to and edited, and a column is sorted", async (t) => {
  const { say, fails, value, record } = await openSite(t, setUp("grid"));
  await say("wait-for", "--text", "Order 0");
  const video = await record(async () => {
    assert.match(
      await say("scroll", "--selector", "#grid", "--dy", "200000"),
      /^scrolled .* y 200000 of 39\d{4}$/m,
    );
    await say("click", "--text", "Order 5005");
    assert.match(
      await fails("click", "--text", "none", "--timeout", "200ms"),
      /fit the text "none" equally/,
    );
    await say("click", "--text", "none", "--within", '[row-index="5005"]', "--count", "2");
    await say("fill", "--role", "textbox", "--value", "urgent");
    await say("press", "--key", "Enter");
    await say("wait-for", "--timeout", "500ms");
    await say("click", "--text", "Amount");
    await say("scroll", "--to", "top");
    await say("wait-for", "--selector", '[row-index="1"]');
  });
  const edited = await value("orders.filter(({ note }) => note !== 'none')");
  assert.deepEqual(
    edited.map(({ name, note }) => [name, note]),
    [["Order 5005", "urgent"]],
  );
  assert.match(await say("snapshot", "--selector", '[row-index="1"]'), /gridcell "1"/);
  assert.ok(Math.max(...(await colourShares(video, [0, 255, 0]))) > 0.03, "no green row");
});
