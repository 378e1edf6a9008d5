// The built-in server, asked directly while a run keeps it open.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync, symlinkSync } from "node:fs";
import http from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { scratch, start } from "./support/index.mjs";

const video = randomBytes(3_000_000);
let command;
let port;

before(async () => {
  const cwd = scratch({
    "secret.txt": "outside",
    "site/index.html": "home",
    "site/.env": "hidden",
    "site/scene.html": "scene",
    "site/docs/index.html": "docs",
    "site/a b+c é.mjs": "export {}",
    "site/empty.wasm": "",
    "site/clip.mp4": video,
  });
  symlinkSync("../secret.txt", path.join(cwd, "site/link.txt"));
  command = start(["--root", "site", "--duration", "50", "console.log('port', location.port)"], {
    cwd,
  });
  port = Number((await command.waitForLine(/port (\d+)/))[1]);
});

after(async () => {
  command.signal("SIGINT");
  assert.equal((await command.finished).status, 130);
});

function get(target, headers = {}, method = "GET") {
  return new Promise((resolve, reject) => {
    const request = http.request({ host: "127.0.0.1", port, path: target, headers, method });
    request.on("error", reject).end();
    request.on("response", async (response) => {
      const body = await buffer(response);
      resolve({ status: response.statusCode, headers: response.headers, body, text: `${body}` });
    });
  });
}

test("listens on loopback alone", () => {
  const hex = port.toString(16).toUpperCase().padStart(4, "0");
  const sockets = ["tcp", "tcp6"].map((name) => readFileSync(`/proc/net/${name}`, "utf8")).join("");
  const listening = [...sockets.matchAll(new RegExp(`(\\w+):${hex} 0+:0000 0A`, "g"))];
  assert.deepEqual(
    listening.map((match) => match[1]),
    ["0100007F"],
  );
});

test("serves files whole, with their types", async () => {
  const module = await get("/a%20b+c%20%C3%A9.mjs?v=1");
  assert.deepEqual(
    [module.text, module.headers["content-type"]],
    ["export {}", "text/javascript; charset=utf-8"],
  );
  const empty = await get("/empty.wasm");
  assert.deepEqual([empty.status, empty.headers["content-type"]], [200, "application/wasm"]);
  assert.ok((await get("/clip.mp4")).body.equals(video));
  const head = await get("/clip.mp4", {}, "HEAD");
  assert.deepEqual([head.headers["content-length"], head.text], ["3000000", ""]);
  assert.equal((await get("/clip.mp4", {}, "POST")).status, 405);
});

test("leaves any query to the page", async () => {
  for (const query of ["zoom=100%", "note=one%0Atwo", "a=%00&&=", "id=1&".repeat(1000)])
    assert.equal((await get(`/scene.html?${query}`)).text, "scene", query);
});

test("serves ranges", async () => {
  for (const [range, from, to] of [
    ["10-19", 10, 20],
    ["2000000-", 2_000_000, 3_000_000],
    ["-5", 2_999_995, 3_000_000],
  ]) {
    const { status, headers, body } = await get("/clip.mp4", { range: `bytes=${range}` });
    assert.deepEqual([status, headers["content-range"]], [206, `bytes ${from}-${to - 1}/3000000`]);
    assert.ok(body.equals(video.subarray(from, to)));
  }
  assert.equal((await get("/clip.mp4", { range: "bytes=3000000-" })).status, 416);
});

test("finds the page for a route", async () => {
  const navigation = { accept: "text/html" };
  assert.equal((await get("/scene", navigation)).text, "scene");
  assert.equal((await get("/some/route", navigation)).text, "home");
  assert.equal((await get("/docs/", navigation)).text, "docs");
  assert.equal((await get("/docs?a=1&b=2", navigation)).headers.location, "./docs/?a=1&b=2");
  assert.equal((await get("/some/route")).status, 404);
  assert.equal((await get("/missing.js", navigation)).status, 404);
});

test("gives nothing hidden, nothing outside the root, and nothing to another host name", async () => {
  for (const target of [
    "/../secret.txt",
    "/%2e%2e/secret.txt",
    "/..%2fsecret.txt",
    "/link.txt",
    "/.env",
  ]) {
    const { status, text } = await get(target);
    assert.ok(status >= 400 && !/outside|hidden/.test(text), `${target} gave ${status} ${text}`);
  }
  assert.equal((await get("/", { host: "elsewhere.test" })).status, 403);
});
