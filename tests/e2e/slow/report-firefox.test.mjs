// The report in Firefox, where there is one.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { readBundle } from "../support/bundle.mjs";
import { ORDER, serveFailingShop } from "../support/failing-shop.mjs";
import { openFirefox } from "../support/firefox.mjs";
import { runOk } from "../support/index.mjs";

const skip = spawnSync("firefox-esr", ["--version"]).error ? "firefox-esr is not installed" : false;

const STATE = `
  const $ = (selector) => document.querySelector(selector);
  const video = $("video");
  while (video.seeking || video.readyState < 2) await new Promise(requestAnimationFrame);
  return {
    verdict: $("#verdict").textContent,
    details: $("#details").innerText,
    filter: $("#search").value,
    rowCount: document.querySelectorAll(".row").length,
    atMs: video.currentTime * 1000,
    overflows: document.documentElement.scrollWidth > innerWidth,
  };`;

test("the report seeks, shows a request, and survives Back", { skip }, async () => {
  const shop = await serveFailingShop();
  const { cwd } = await runOk([
    "--url",
    shop.url,
    "--record-fps",
    "10",
    "--evidence",
    "out",
    ORDER,
  ]);
  const bundle = readBundle(path.join(cwd, "out"));
  const firefox = await openFirefox();
  try {
    await firefox.send("browsingContext.setViewport", { viewport: { width: 390, height: 700 } });
    await firefox.goto(pathToFileURL(bundle.file("report.html")));
    await firefox.press("e/orders");
    const seen = await firefox.evaluate(STATE);
    assert.deepEqual([seen.verdict, seen.rowCount], ["Finished with 2 errors", 1]);
    assert.match(seen.details, /"error": "stock service timed out"[^]*x-request-id\s+req-77/);
    assert.ok(Math.abs(seen.atMs - bundle.find({ status: 500 }).atMs) < 1);
    assert.equal(seen.overflows, false);

    await firefox.evaluate(`document.body.click()`);
    shop.requests.length = 0;
    await firefox.goto(pathToFileURL(bundle.file("dom-end.html")));
    const shadow = `return document.querySelector("#host").shadowRoot.querySelector("b").innerText`;
    assert.equal(await firefox.evaluate(shadow), "In a shadow");
    assert.deepEqual(shop.requests, []);

    await firefox.send("browsingContext.traverseHistory", { delta: -1 });
    const back = await firefox.evaluate(`
      while (document.readyState !== "complete") await new Promise(requestAnimationFrame);
      ${STATE}`);
    assert.deepEqual([back.filter, back.details], ["orders", seen.details]);
  } finally {
    await firefox.close();
  }
});
