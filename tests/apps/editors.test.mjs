// Monaco, CodeMirror 5 and 6, ProseMirror and masked inputs, judged by their own APIs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { colourShares, openSite, setUp } from "./support.mjs";

// Typed, this would be indented twice and gain brackets and quotes.
const CODE = 'fn main() {\n    if ready("é😀 {\n\n\treturn [1,\n';
const LONG = Array.from({ length: 2000 }, (_, i) => `  line(${i});`).join("\n");
const FRAMES = { monaco: "#monaco", cm6: "#cm6", cm5: "#cm5", prose: "#prose" };

test("fill replaces all of an editor's text, exactly", async (t) => {
  const { say, fails, value, record } = await openSite(t, setUp("editors"));
  await say("wait-for", "--selector", ".ProseMirror");
  const text = (name) => value(`texts().${name}`);
  async function fill(name, content, target = ["--selector", FRAMES[name]]) {
    await say("fill", ...target, "--value", content);
    assert.equal(await text(name), content, name);
  }

  const video = await record(async () => {
    for (const name of ["monaco", "cm6", "cm5"]) {
      for (const content of [CODE, "(", LONG, "", "let a"]) await fill(name, content);
    }
    for (const content of ["One\nTwo", "# ", "", 'say "hi" -- ok...']) await fill("prose", content);
    await fill("monaco", "by label", ["--text", "Editor content"]);
    await fill("cm5", "by label", ["--text", "Query"]);
    for (const name of Object.keys(FRAMES)) {
      const before = await text(name);
      await say("type", "--selector", FRAMES[name], "--value", " 12");
      assert.equal(await text(name), `${before} 12`, name);
    }
  });
  assert.ok(
    (await colourShares(video, [30, 30, 30])).every((share) => share > 0.1),
    "no Monaco",
  );

  await say("fill", "--text", "Phone", "--value", "5551234567");
  await say("fill", "--text", "Price", "--value", "1234.5");
  assert.deepEqual([await text("phone"), await text("price")], ["+1 (555) 123-4567", "1,234.5"]);
  assert.match(await fails("fill", "--text", "Phone", "--value", "555123456789"), /did not keep/);
  await value("lock()");
  assert.match(await fails("fill", "--selector", "#monaco", "--value", "x"), /read-only|not keep/);

  await say("goto", "/?textarea");
  for (const content of [CODE, LONG, ""]) await fill("monaco", content);
  assert.equal(await say("errors"), "no errors\n");
});
