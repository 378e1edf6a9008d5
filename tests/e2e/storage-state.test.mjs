// --storage-state and --save-storage-state.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { run, runOk, scratch, serve } from "./support/index.mjs";
import { startBrowser } from "./support/remote.mjs";

const SAVE = ["--save-storage-state", "state.json"];
const LOAD = ["--storage-state", "state.json"];
const readState = (cwd) => JSON.parse(readFileSync(path.join(cwd, "state.json"), "utf8"));
const cookie = (fields) => ({
  ...{ value: "1", domain: "127.0.0.1", path: "/", expires: -1 },
  ...{ httpOnly: false, secure: false, sameSite: "Lax", ...fields },
});

test("a login outlasts the browser, although the app's port changes", async () => {
  const cwd = scratch({ "index.html": "<script>window.atLoad = localStorage.token</script>" });
  const token = '"a\\0\\ud800é"';
  await runOk([...SAVE, `document.cookie = "id=1"; localStorage.token = ${token}`], { cwd });
  assert.equal(statSync(path.join(cwd, "state.json")).mode & 0o777, 0o600);
  assert.deepEqual(readState(cwd).cookies, [cookie({ name: "id" })]);
  const check = `console.log(document.cookie, atLoad === ${token})`;
  assert.equal((await runOk([...LOAD, check], { cwd })).stdout, "logs:\n[log] id=1 true\n");
});

test("a bad file fails before a browser starts", async () => {
  const cookieWith = (more) =>
    JSON.stringify({ cookies: [{ name: "a", value: "b", domain: "localhost", ...more }] });
  for (const [text, expected] of [
    [cookieWith({ expires: "2000000000" }), /"a" must have a number of seconds/],
    [cookieWith({ secure: "true" }), /"a" must have true or false/],
    [cookieWith({ sameSite: "strict" }), /"a" must have Strict, Lax or None/],
    [Buffer.from(cookieWith({}), "utf16le"), /state.json: it is UTF-16 text/],
    ["", /not a storage state/],
    ['{"name": "app"}', /neither "cookies" nor "origins"/],
    ['{"cookies": [{"name": "a"}]}', /a name and a value/],
    ['{"cookies": [{"name": "a", "value": "b"}]}', /"a" has no domain/],
    ['{"origins": [{"origin": "file:///x"}]}', /an origin must be/],
    ['{"cookies": [\n{"name": "a", "value": "b",}]}', /syntax error near line 2/],
    ['{"cookies": [', /not a storage state/],
  ]) {
    const cwd = scratch({ "state.json": text });
    const { status, stderr } = await run([...LOAD, "--browser-path=none", "1"], { cwd });
    assert.notEqual(status, 0);
    assert.match(stderr, expected);
  }
  const unwritable = ["--save-storage-state=/dev/null/a", "--browser-path=none", "1"];
  assert.match((await run(unwritable, { status: 2 })).stderr, /cannot write/);
});

describe("in a running browser", () => {
  let browser, remote;
  before(async () => {
    browser = await startBrowser();
    remote = ["--browser-ws-endpoint", browser.url];
  });
  after(() => browser.close());

  test("Playwright's file goes in and comes out, with no request of ours", async () => {
    const site = await serve({
      "/": "",
      "/sw.js": "onfetch = (e) => e.respondWith(fetch('/seen-by-worker'))",
      "/login": `<script type="module">localStorage.step = "login";
        await navigator.serviceWorker.register("/sw.js"); await navigator.serviceWorker.ready;
        location = new URLSearchParams(location.search).get("next")</script>`,
    });
    const other = await serve({});
    const expires = Math.floor(Date.now() / 1000) + 3600;
    const partition = { partitionKey: "https://localhost", _crHasCrossSiteAncestor: true };
    const state = {
      cookies: [
        cookie({ name: "a", httpOnly: true, expires, sameSite: "Strict" }),
        cookie({ name: "b", domain: ".app.localhost", path: "/in" }),
        cookie({ name: "c", domain: "b.localhost", secure: true, sameSite: "None", ...partition }),
      ],
      origins: [{ origin: other.url, localStorage: [{ name: "__proto__", value: '"\n' }] }],
    };
    const asOnWindows = `\ufeff${JSON.stringify(state, null, 2).replaceAll("\n", "\r\n")}`;
    const cwd = scratch({ "state.json": asOnWindows });
    const url = `${site.crossSiteUrl}/login?next=${site.url}`;
    await runOk([...remote, ...LOAD, ...SAVE, "--url", url, "--duration=2"], { cwd });

    const saved = readState(cwd);
    assert.deepEqual(
      saved.cookies.toSorted((a, b) => a.name.localeCompare(b.name)),
      state.cookies,
    );
    const login = { origin: site.crossSiteUrl, localStorage: [{ name: "step", value: "login" }] };
    assert.deepEqual(saved.origins, [...state.origins, login]);
    assert.deepEqual(other.requests, []);
    assert.ok(!site.requests.some((request) => request.path === "/seen-by-worker"));
    assert.deepEqual((await browser.send("Storage.getCookies")).cookies, []);
  });

  test("a login from a dev server at localhost applies to the app", async () => {
    const state = {
      cookies: [cookie({ name: "id", domain: "localhost" })],
      origins: [{ origin: "http://localhost:5173", localStorage: [{ name: "a", value: "b" }] }],
    };
    const cwd = scratch({ "state.json": JSON.stringify(state) });
    const script = "console.log(document.cookie, localStorage.a)";
    assert.equal(
      (await runOk([...remote, ...LOAD, script], { cwd })).stdout,
      "logs:\n[log] id=1 b\n",
    );
  });

  test("a deleted cookie stays deleted, and what is not loaded is named", async () => {
    const state = {
      cookies: [cookie({ name: "id", domain: "localhost" }), cookie({ name: "__Secure-a;" })],
      origins: [{ origin: "http://localhost:5173", localStorage: [], indexedDB: [{ name: "d" }] }],
    };
    const cwd = scratch({ "state.json": JSON.stringify(state) });
    const script = "console.log(document.cookie); document.cookie = 'id=; max-age=0'";
    const { stdout, stderr } = await runOk([...remote, ...LOAD, ...SAVE, script], { cwd });
    assert.equal(stdout, "logs:\n[log] id=1\n");
    assert.deepEqual(readState(cwd).cookies, []);
    assert.match(stderr, /indexedDB/);
    assert.match(stderr, /__Secure-a;/);
  });

  test("a run that fails leaves the old file", async () => {
    const cwd = scratch({ "state.json": '{"cookies": []}' });
    await run([...remote, ...SAVE, "document.cookie = 'a=1'; throw 1"], { cwd, status: 1 });
    assert.deepEqual(readState(cwd), { cookies: [] });
    assert.deepEqual(readdirSync(cwd), ["state.json"]);
  });
});
