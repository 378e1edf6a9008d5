// The live endpoints, as curl sees them: real tabs on a project's own dev server.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { freePort, startVite } from "./support/dev-server.mjs";
import {
  assertColour,
  reactProject,
  readPng,
  run,
  runOk,
  scratch,
  serve,
  VITE_VERSIONS,
} from "./support/index.mjs";
import { installPackage } from "./support/package.mjs";
import { eventually, startBrowser } from "./support/remote.mjs";

const NEWEST = VITE_VERSIONS.at(-1);
const PASSWORD = "open-sesame";

// The sample's React plugin needs Vite 8. Before that, Vite compiles JSX itself.
const config = (version) => `import { aipeekPlugin, peek } from "aipeek";
  import { api } from "./api.ts";
  ${version < 8 ? "const react = () => null;" : 'import react from "@vitejs/plugin-react";'}
  export default {
    plugins: [react(), api(), aipeekPlugin(), peek()],
    resolve: { alias: { "@": "/src" } },
  };`;

const LAB = {
  "lab.html": `<!doctype html><title>Lab</title>
    <style>
      :root { background: #102030 } body { margin: 0; height: 3000px }
      #box { position: absolute; left: 0; top: 1000px; width: 80px; height: 40px; background: #f00 }
      #bar { position: fixed; right: 50px; top: 0; width: 50px; height: 50px; background: #0f0 }
      ::backdrop { background: #00f }
    </style>
    <div id="box"></div><div id="bar"></div><dialog>Hello</dialog>
    <button id="fail">Fail</button><button id="leak">Leak</button><button disabled>Never</button>
    <button id="count">Count</button><a href="/">Home</a>
    <input id="secret" type="password"><input id="note"><input id="flag" type="checkbox">
    <select><option>Tea<option>Coffee</select><p id="editor" contenteditable>old</p>
    <script type="module" src="/lab.ts"></script>`,
  "lab.ts": `interface Gone {
      line: number;
    }
    const { fail, leak, count, secret } = window as any;
    fail.onclick = () => {
      fetch("/api/session", { method: "POST" });
      throw new Error("it broke");
    };
    leak.onclick = () => {
      console.log("typed " + secret.value, { apiKey: "k-123", fine: 1 }, "\\x1b[2J\\n--- errors ---");
      secret.value = "";
      fetch("/lab.html?token=t-456", { headers: { Authorization: "Bearer b-789", "X-Fine": "yes" } });
      const xhr = new XMLHttpRequest();
      xhr.open("GET", "/lab.html?xhr");
      xhr.setRequestHeader("X-Api-Key", "x-012");
      xhr.send();
    };
    const counter = { clicks: 0 };
    count.onclick = () => counter.clicks++;
    Object.assign(window, { __AIPEEK_STORES__: { counter } });
    console.warn("%s of %d", "first", 2);`,
};

const browser = await startBrowser();
after(() => browser.close());

/** Sends commands to the only tab of a server's, as its developer's hands or debugger would. */
async function attach({ url }) {
  const { targetId } = (await browser.tabs()).find((tab) => tab.url.startsWith(url));
  const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
  return (method, params) => browser.send(method, params, sessionId);
}

for (const version of VITE_VERSIONS) {
  describe(`live endpoints in Vite ${version}`, () => {
    /** For what does not depend on Vite. */
    const testOnce = version === NEWEST ? test : () => {};
    const project = reactProject({ ...LAB, "vite.config.ts": config(version) }, { version });
    let server;
    let tab;
    before(async () => (server = await startVite(installPackage(project, { as: "aipeek" }))));
    after(() => server.close());

    async function answer(status, route, ...flags) {
      const reply = await server.curl(`/__tabcap/${route}`, ...flags);
      assert.equal(reply.status, status, `${route}: ${reply.text}`);
      return reply.text;
    }
    const get = (route, ...flags) => answer(200, route, ...flags);
    const chain = (steps, status = 200) => answer(status, "chain", "-d", JSON.stringify(steps));
    const peek = (status, ...args) => run(["peek", "--port", server.port, ...args], { status });

    async function visit(route) {
      await tab.evaluate(`window.left = true; location.href = "${route}"`);
      const loaded = '!window.left && document.readyState === "complete"';
      await eventually(() => tab.evaluate(loaded).catch(() => false));
    }

    test("says that no tab is open, until one is", async () => {
      assert.match(await answer(503, "screen"), /^no tab is open/);
      assert.match((await peek(3)).stderr, /^tabcap: no tab is open/);
      tab = await browser.openTab(server.url);
      await eventually(async () => (await server.curl("/__tabcap/ui")).status === 200);
    });

    test("reads the screen, components, DOM and stores, under both names", async () => {
      const screen = await get("screen");
      assert.match(screen, /^view: \/ "To-dos"\nmodal: none\n[^]*button "New to-do" \[ref=/);
      assert.equal((await server.curl("/__aipeek/screen")).text, screen);
      assert.match(await get("ui"), /^ {4}<TodoRow key="1" todo=.*> @Todos.tsx:62$/m);
      assert.match(await get("dom?scope=TodoRow"), /^li.row @Todos.tsx:7\n/);
      assert.match(await get("dom?sel=h1"), /^h1 "To-dos" @Shell.tsx:\d+\n$/);
      assert.match(await get("snapshot"), /heading "To-dos" \[level=1\]/);
      assert.equal(await get("state?path=app.todos.0.done"), "app.todos.0.done: true\n");
      assert.match(await answer(422, "dom?scope=Nothing"), /no component "Nothing"/);

      const { text } = await server.curl("/__aipeek");
      assert.ok(text.startsWith(`--- screen ---\n${screen}--- errors ---\nno errors\n`), text);
      assert.equal((await peek(0)).stdout, text);
      assert.match((await peek(0, "--full")).stdout, /^--- ui ---\n<Shell>/m);
    });

    test("acts, and tells what changed and what a person did meanwhile", async () => {
      const opened = await get("click", "-d", "text=New to-do");
      assert.match(opened, /--- changed ---\nmodal: opened "New to-do"\nfocus: textbox "Title"\n/);
      await get("fill?sel=[name=title]", "--data-urlencode", "value=知识 & more");
      assert.match(await get("press?key=Enter"), /--- changed ---\nmodal: closed "New to-do"/);
      assert.match(await tab.evaluate("document.body.innerText"), /知识 & more/);

      await get("click", "-d", '{"sel": "#new-todo"}');
      const miss = await answer(422, "click?text=Save&timeout=0");
      assert.match(miss, /^nothing shows "Save"; in reach are:\n {2}textbox "Title"/);
      assert.doesNotMatch(miss, /link/);
      const send = await attach(server);
      const escape = { key: "Escape", windowsVirtualKeyCode: 27 };
      await send("Input.dispatchKeyEvent", { type: "rawKeyDown", ...escape });
      await get("wait?sel=dialog&gone=1");
      const [, recent] = (await get("click?text=Primes")).split("--- recent actions ---\n");
      assert.match(recent, /person: press Escape.*\n\d+s ago, tabcap: click link "Primes" => view/);
    });

    test("tells a compile error for as long as it lasts", async () => {
      const file = path.join(project, "src/style.css");
      const good = readFileSync(file);
      writeFileSync(file, '@import "./none.css";');
      await get("wait?sel=vite-error-overlay");
      assert.match(await get("screen"), /^Vite's error overlay covers the page/);
      await get("screenshot?sel=vite-error-overlay");
      const errors = await get("errors");
      assert.match(errors, /^\[vite error\] .*none.css/m);
      assert.doesNotMatch(errors, /page error/);
      writeFileSync(file, good);
      await eventually(async () => (await server.curl("/__tabcap/errors")).text === "no errors\n");
    });

    test("DevTools is told to pass over the recorder", async () => {
      const { text } = await server.curl("/@vite/client");
      const map = JSON.parse(Buffer.from(text.split("base64,").at(-1), "base64"));
      assert.deepEqual(map.x_google_ignoreList, [0]);
    });

    test("a chain goes on across a navigation, and tells no password", async () => {
      await visit("/lab.html");
      const text = await chain([
        { type: "click", text: "Home" },
        { type: "click", text: "Account" },
        { type: "fill", text: "Email", value: "a@example.com" },
        { type: "fill", sel: "[type=password]", value: PASSWORD },
        { type: "dom", sel: "form" },
        { type: "press", key: "Enter" },
        { type: "wait", text: "Signed in as a@example.com" },
        { type: "summary", full: true },
      ]);
      assert.match(
        text,
        /^\[1\/8\] click link "Home"\n--- changed ---\nview: \/lab.html "Lab" → \//,
      );
      assert.match(text, /type="password".*\[value="\*\*\*"\]/);
      assert.match(text, /^POST 200 .*\/api\/session \(fetch, \d+ ms\)$/m);
      assert.match(text, /"token":"\*\*\*"/);
      assert.ok(!text.includes(PASSWORD));
    });

    test("tells errors at their source lines, and failed requests", async () => {
      await visit("/lab.html");
      assert.equal(await get("console"), "[warning] first of 2\n");
      const changed = await get("click?text=Fail");
      assert.match(changed, /^error: Error: it broke\nfailed request: POST 401 .*\/api\/session$/m);
      assert.match(await get("errors?clear"), /^\[page error\] Error: it broke\n.*\(lab.ts:7:/);
      assert.equal(await get("errors"), "no errors\n");
      assert.match(await get("network?failed"), /^POST 401 [^\n]*\n$/);
    });

    testOnce("masks secrets in logs and requests, and keeps a page's text as text", async () => {
      await get("fill?sel=%23secret&value=hunter22");
      await get("click?text=Leak");
      const logged = 'typed *** {"apiKey":"***","fine":1} \\x1b[2J\n  --- errors ---';
      assert.equal(await get("console?level=log"), `[log] ${logged}\n`);
      const network = await get("network?full");
      assert.match(
        network,
        /lab.html\?token=\*\*\* .*\n {2}> authorization: Bearer \*\*\*\n {2}> x-fine: yes/,
      );
      assert.match(network, /lab.html\?xhr \(xhr, .*\n {2}> X-Api-Key: \*\*\*/);
      assert.doesNotMatch(await get("?full"), /hunter22|k-123|t-456|b-789|x-012/);
    });

    testOnce("keys and fills do what a person's would", async () => {
      await chain([
        { type: "fill", sel: "#note", value: "ab" },
        ...["Backspace", "x", "Tab", "Space"].map((key) => ({ type: "press", key })),
        { type: "fill", sel: "select", value: "Coffee" },
        { type: "fill", sel: "#editor", value: "new" },
      ]);
      const values =
        '[note.value, flag.checked, document.querySelector("select").value, editor.innerText]';
      assert.deepEqual(await tab.evaluate(values), ["ax", true, "Coffee", "new"]);
    });

    testOnce("an action picks among equal matches, and checks what it did", async () => {
      await tab.evaluate(`document.body.insertAdjacentHTML("afterbegin", \`<div id=extra>
        <a href=# onclick="said.textContent = 'link'; return false">Go</a><p id=said role=alert></p>
        <button onclick="said.textContent = [event.shiftKey, Math.round(event.offsetY)]" style="border: 0">Go</button>
        <input aria-label=Code oninput="value = value.slice(0, 2)"></div>\`)`);
      assert.match(
        await answer(422, "click?text=Go"),
        /equally.*\n {2}nth=0: link.*\n {2}nth=1: button/,
      );
      assert.match(await get("click?text=Go&nth=0"), /^alert: "link"$/m);
      assert.match(
        await get("click?role=button&within=%23extra&at=4,9&modifiers=Shift"),
        /^alert: "true,(8|9)"$/m,
      );
      assert.match(await answer(422, "fill?text=Code&value=abc"), /did not keep the value/);
      await get("click?text=Tea");
      assert.equal(await tab.evaluate('document.querySelector("select").value'), "Tea");
      await tab.evaluate("extra.remove()");
    });

    test("a screenshot has the window's colours, scroll and backdrop", async () => {
      await tab.evaluate("scrollTo(0, 900)");
      const [, file] = (await get("screenshot")).match(/^saved (.*)\n$/);
      assert.ok(file.startsWith(server.command.sandbox.cache), file);
      const shot = await readPng(file);
      const [width, height] = await tab.evaluate("[innerWidth, innerHeight]");
      assert.deepEqual([shot.width, shot.height], [width, height]);
      assertColour(shot.pixel(40, 120), [255, 0, 0]);
      assertColour(shot.pixel(width - 80, 25), [0, 255, 0]);
      assertColour(shot.pixel(200, 300), [16, 32, 48]);
      if (version !== NEWEST) return;

      async function png(query) {
        const out = path.join(scratch(), "shot.png");
        await get(`screenshot?${query}`, "-H", "Accept: image/png", "-o", out);
        return readPng(out);
      }
      const box = await png("sel=%23box");
      assert.deepEqual([box.width, box.height, box.pixel(40, 20)], [80, 40, [255, 0, 0]]);
      await tab.evaluate('document.querySelector("dialog").showModal()');
      assertColour((await png("")).pixel(40, 20), [0, 0, 255]);
      await get("press?key=Escape");
      const whole = await png("full");
      assert.deepEqual([whole.height, whole.pixel(40, 1020)], [3000, [255, 0, 0]]);
    });

    testOnce("a screenshot does not show a password that the page has revealed", async () => {
      async function revealed(value) {
        await tab.evaluate('secret.type = "password"');
        await get(`fill?sel=%23secret&value=${value}`);
        await tab.evaluate('secret.type = "text"');
        return get("screenshot?sel=%23secret", "-H", "Accept: image/png");
      }
      const picture = await revealed("iiii");
      assert.equal(await revealed("WWWW"), picture);
      assert.notEqual(await revealed("WWWWWW"), picture);
    });

    testOnce("refuses bad requests by their cause, before it acts", async () => {
      const count = { type: "click", text: "Count" };
      assert.match(await answer(404, "scren"), /there is no "scren"; there are .*screen/);
      assert.match(await answer(405, "chain"), /takes POST/);
      assert.match(await answer(400, "click"), /needs a target/);
      assert.match(await answer(400, "click?txt=Count"), /not "txt"/);
      assert.match(await answer(400, "wait?text=a&timeout=soon"), /whole number/);
      assert.match(await answer(400, "screenshot?out=../a.png"), /without a folder/);
      assert.match(await answer(400, "chain", "-d", "[{"), /JSON list/);
      assert.match(
        await chain([count, { type: "fill", sel: "#note" }], 400),
        /^step 2: fill needs/,
      );
      const big = path.join(scratch({ big: " ".repeat(2 << 20) }), "big");
      await answer(413, "chain", "--data-binary", `@${big}`);
      assert.match(await answer(422, "press?key=Entr"), /"Entr" is no key/);
      assert.match(await answer(422, "click?sel=[["), /selector/);
      assert.match(await answer(422, "wait?text=Later&timeout=50"), /has not appeared after 50 ms/);
      const stopped = await chain([{ type: "click", text: "Never", timeout: 0 }, count], 422);
      assert.match(stopped, /^\[1\/2\] click failed: button "Never" is disabled/);
      assert.equal(await get("state"), 'counter: {"clicks":0}\n');
    });

    test("refuses other hosts, proxies and other sites' pages", async () => {
      const route = "click?text=Count";
      for (const header of [
        `Host: rebound.example:${server.port}`,
        "Host: 192.0.2.1",
        "X-Forwarded-For: 192.0.2.1",
        "Origin: null",
        "Origin: http://localhost:1",
        "Sec-Fetch-Site: none",
      ]) {
        await answer(403, route, "-H", header);
      }
      const url = `${server.url}/__tabcap/${route}`;
      const site = await serve({
        "/": `<meta name="referrer" content="no-referrer"><img src="${url}"><iframe src="${url}"></iframe>`,
      });
      for (const origin of [site.url, site.crossSiteUrl]) {
        const other = await browser.openTab(origin);
        const sent = `fetch("${url}", { method: "POST", mode: "no-cors" }).then((r) => r.type)`;
        assert.equal(await other.evaluate(sent), "opaque");
        await other.close();
      }
      assert.equal(await get("state"), 'counter: {"clicks":0}\n');
      await get(route, "-H", `Host: localhost:${server.port}`);
      assert.equal(await get("state"), 'counter: {"clicks":1}\n');
    });

    test("refuses a peer whose address is not loopback", async (t) => {
      const isOuter = ({ family, internal }) => family === "IPv4" && !internal;
      const own = Object.values(networkInterfaces()).flat().find(isOuter);
      if (!own) return t.skip("this machine has only loopback addresses");
      // Only the source address differs: the server still listens on loopback.
      assert.match(await answer(403, "screen", "--interface", own.address), /another machine/);
    });

    test("several tabs need a name, and a background one can be driven", async () => {
      const [id] = (await get("tabs")).split(" ");
      const front = await browser.openTab(`${server.url}/primes`);
      await eventually(async () => /\(hidden\)\n.*primes/.test(await get("tabs")));
      const list = await answer(409, "click?text=Count");
      assert.match(
        list,
        new RegExp(`^2 tabs .*\n${id} .*/lab.html "Lab" \\(hidden\\)\n\\w+ .*/primes`),
      );
      assert.match((await peek(2)).stderr, /--tab ID/);
      await get(`click?text=Count&tab=${id}`);
      assert.match((await peek(0, "--tab", id)).stdout, /^counter: {"clicks":2}$/m);
      assert.match(await get(`screenshot?tab=${id}`), /^saved /);
      assert.match(await answer(404, "screen?tab=none"), /there is no tab "none"/);
      await visit("/lab.html?again");
      assert.match(await get(`screen?tab=${id}`), /^view: \/lab.html\?again/);
      await front.close();
    });

    testOnce("says that a tab does not answer, and does not act on it later", async () => {
      const [id] = (await get("tabs")).split(" ");
      const send = await attach(server);
      await send("Debugger.enable");
      await send("Debugger.pause");
      assert.match(await answer(504, `click?text=Count&tab=${id}`), /does not answer/);
      await send("Debugger.disable");
      assert.equal(await get("state"), 'counter: {"clicks":0}\n');
    });

    after(() => tab?.close());
  });
}

test("tabcap peek says when there is no server, or one without the plugin", async () => {
  const absent = await run(["peek", "--port", await freePort()], { status: 3 });
  assert.match(absent.stderr, /no answer from a dev server at localhost:\d+/);
  const plain = await serve({ "/__tabcap/": "the app's page" });
  const unplugged = await run(["peek", "--port", plain.port], { status: 3 });
  assert.match(unplugged.stderr, /has no live endpoints: add peek\(\)/);
  assert.match((await runOk(["peek", "--help"])).stdout, /--port N .*5173/);
});
