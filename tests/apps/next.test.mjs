// A Next app: a form with a server action, its errors, and a redirect.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { runOk, signalIfAlive } from "../e2e/support/index.mjs";
import { assertReproduces, colourShares, openSite, plantBug, setUp } from "./support.mjs";

/** Resolves with `{ url, stop }`. */
async function startNext(t, cwd, routes) {
  const env = {
    ...process.env,
    NEXT_TELEMETRY_DISABLED: "1",
    NEXT_IGNORE_INCORRECT_LOCKFILE: "1",
    NODE_OPTIONS: `--import=${import.meta.resolve("./offline.mjs")}`,
  };
  const args = ["../node_modules/next/dist/bin/next", "dev", "-H", "127.0.0.1", "-p", "0"];
  const stdio = ["ignore", "pipe", "ignore"];
  const server = spawn(process.execPath, args, { cwd, env, stdio, detached: true });
  const stop = () => signalIfAlive(-server.pid, "SIGKILL");
  t.after(stop);
  const lines = createInterface(server.stdout);
  const said = new Promise((resolve) =>
    lines.on("line", (line) => /http:/.test(line) && resolve(line)),
  );
  const line = await Promise.race([
    said,
    once(server, "exit").then(() => assert.fail("Next ended")),
  ]);
  const [url] = line.match(/http:\S+/);
  // A route is compiled when it is first asked for.
  for (const route of routes) await (await fetch(url + route)).text();
  return { url, stop };
}

test(
  "a form is refused twice, then sent, and the video follows the redirect",
  { timeout: 240_000 },
  async (t) => {
    const cwd = setUp("next");
    const { url } = await startNext(t, cwd, ["/", "/thanks"]);
    const { say, fails, record } = await openSite(t, cwd, ["--url", url]);
    await say("wait-for", "--selector", "form button:enabled");
    const components = (await say("ui")).match(/<\w+/g);
    assert.deepEqual(components, ["<Layout", "<Home", "<LinkComponent", "<JoinForm", "<Problem"]);
    assert.match(await say("dom", "--selector", "nav a"), /@page.jsx:8/);
    assert.match(await say("ui", "--all"), /<Router/);
    assert.match(await say("dom", "--selector", "[role=alert]"), /@form.jsx:6/);

    const join = ["click", "--text", "Join", "--role", "button"];
    const video = await record(async () => {
      assert.match(await fails("click", "--text", "Join"), /link "Join".*\n.*button "Join"/);
      assert.match(await say(...join), /^invalid: textbox "Name"/m);
      await say("fill", "--text", "Name", "--value", "Root");
      assert.match(await say(...join), /^alert: "That name is taken"/m);
      await say("fill", "--text", "Name", "--value", "Ada");
      await say("click", "--text", "Yearly");
      assert.doesNotMatch(await say(...join), /^(alert|error)/m);
      await say("wait-for", "--text", "Welcome, Ada (Yearly)");
    });
    const blue = await colourShares(video, [0, 0, 255]);
    assert.ok(blue[0] < 0.01 && blue.at(-1) > 0.9, `blue from ${blue[0]} to ${blue.at(-1)}`);

    writeFileSync(path.join(cwd, "app/thanks/page.jsx"), "export default () => <p>;");
    await say("wait-for", "--text", "Build Error");
    const errors = await say("errors");
    assert.match(errors, /thanks\/page.jsx/);
    assert.ok(errors.length < 2000, errors);
  },
);

test("a bug across documents is reproduced with the server gone, until it is fixed", async (t) => {
  const cwd = setUp("next");
  const routes = ["/basket", "/receipt"];
  const fix = plantBug(path.join(cwd, "app/receipt/page.jsx"), "]?.percent", "].percent");
  const broken = await startNext(t, cwd, routes);
  const steps = [
    { type: "type", text: "Coupon", value: "WINTER" },
    { type: "press", key: "Enter" },
    { type: "click", text: "Show total", timeout: 20 },
  ];
  const flags = ["--url", `${broken.url}/basket`, "--evidence", "bug.zip"];
  await runOk([...flags, JSON.stringify(steps)], { cwd });
  broken.stop();
  await assertReproduces(cwd, /reading 'percent'/);
  fix();
  await runOk(["replay", "bug.zip", "--url", (await startNext(t, cwd, routes)).url], { cwd });
});
