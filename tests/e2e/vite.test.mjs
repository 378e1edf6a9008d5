// Scripts under a project's own Vite, in the oldest and the newest version that we support.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { createServer } from "vite";
import {
  reactProject,
  run,
  runOk,
  Sandbox,
  scratch,
  start,
  viteProject,
  VITE_VERSIONS,
} from "./support/index.mjs";
import { certificate } from "./support/remote.mjs";

const APP = {
  "index.html": '<script type="module" src="/src/main.ts"></script>',
  "vite.config.js": `export default {
    base: "/shop/",
    server: { port: 5173, strictPort: true, host: true },
    resolve: { alias: { "~": "/src" } },
  };`,
  "src/main.ts": `import "./style.css";
    import { state } from "./state";
    state.loads = Number(sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1);`,
  "src/style.css": "body { color: rgb(1, 2, 3) }",
  "src/state.ts": `interface State {
      loads: number;
    }
    export const state: State = { loads: 0 };
    export function fail(reason: string): never {
      throw new Error(reason);
    }`,
  "node_modules/only-in-script/package.json": '{ "name": "only-in-script", "main": "index.js" }',
  "node_modules/only-in-script/index.js": "module.exports = { answer: 42 };",
};

const listing = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => !/^node_modules\/(vite|\.vite-temp)/.test(name))
    .sort();

for (const version of VITE_VERSIONS) {
  test(`Vite ${version}: TypeScript, aliases, a base, a late dependency and mapped stacks`, async () => {
    const cwd = viteProject(
      {
        ...APP,
        "tabcap/helper.ts": 'export { keyboard } from "tabcap";',
        "tabcap/check.ts": `import { state, fail } from "~/state";
          import * as absolute from "/src/state.ts";
          import * as asInVitexec from "../../src/state";
          import late from "only-in-script";
          import { keyboard } from "./helper";
          type Unused = { so: "lines move" };
          onkeydown = ({ code }: KeyboardEvent) => console.log(code);
          await keyboard.press("KeyW");
          console.log(state, absolute.state === state, asInVitexec.state === state, late.answer);
          console.log(location.hostname + location.pathname, location.port === "5173", getComputedStyle(document.body).color);
          fail("on purpose");`,
      },
      { version },
    );
    const before = listing(cwd);
    const { json } = await run(["--json", "--path", "/cart", "check.ts"], { cwd, status: 1 });
    assert.deepEqual(json.logs, [
      "[log] KeyW",
      '[log] {"loads":1} true true 42',
      "[log] 127.0.0.1/shop/cart false rgb(1, 2, 3)",
    ]);
    assert.match(
      json.error,
      /^Error: on purpose\n +at fail \(src\/state\.ts:6:\d+\)\n +at tabcap\/check\.ts:11:\d+$/,
    );
    assert.deepEqual(listing(cwd), before);
  });

  test(`Vite ${version}: a dependency that only shows while the app loads`, async () => {
    const plugin = `{ name: "inject", transform: (code, id) => id.endsWith("main.ts")
      ? 'import late from "only-in-script"; window.answer = late.answer;' + code : null }`;
    const cwd = viteProject(
      {
        ...APP,
        "src/main.ts": 'import { version } from "react"; window.version = version;',
        "other.config.js": `export default { plugins: [${plugin}] };`,
      },
      { version, packages: ["react"] },
    );
    const script = "const n = <number>window.answer; console.log('ran', n, typeof window.version)";
    const { json } = await runOk(["--json", "--config", "other.config.js", script], { cwd });
    assert.deepEqual(
      json.logs.filter((line) => line.includes("ran")),
      ["[log] ran 42 string"],
    );
  });
}

test("the README's example, with JSX in inline code", async () => {
  const script = `import { keyboard } from "tabcap";
    import { app } from "/src/app.ts";
    import { isValidElement } from "react";
    await keyboard.press("KeyW", { durationMs: 500 });
    console.log("moved", app.getSnapshot().object.z < 0, isValidElement(<b />));`;
  const { json } = await runOk(["--json", "--path", "/scene", script], { cwd: reactProject() });
  assert.equal(json.logs.at(-1), "[log] moved true true");
});

test("an app on HTTPS opens, and so does one that Vite bundles", async () => {
  const { key, cert } = certificate();
  const https = JSON.stringify({ key: `${key}`, cert: `${cert}` });
  for (const config of [
    `{ server: { https: ${https} } }`,
    `{ plugins: [{ name: "ssl", async configResolved({ server }) { server.https = ${https} } }] }`,
    "{ experimental: { bundledDev: true } }",
  ]) {
    const cwd = viteProject({
      "vite.config.js": `export default ${config}`,
      "index.html": '<script type="module" src="/main.ts"></script>',
      "main.ts": "document.title = 'shop' as string",
    });
    const { stdout } = await runOk(["console.log(document.title, isSecureContext)"], { cwd });
    assert.match(stdout, /^\[log\] shop true$/m, config);
  }
});

test("a plugin knows from its first hook that there is no HMR, and cannot turn it on", async () => {
  const cwd = viteProject({
    "vite.config.js": `export default { server: { hmr: true }, plugins: [{
      name: "refresh",
      enforce: "pre",
      config: ({ server }) => ({ define: { SAW_HMR: server.hmr }, server: { hmr: true } }),
      transformIndexHtml: (html, { server }) => html + server.config.server.hmr,
    }] }`,
    "index.html": '<script type="module" src="/main.js"></script>',
    "main.js": "document.title = SAW_HMR",
  });
  const script = "console.log(document.title, document.body.textContent.trim())";
  assert.match((await runOk([script], { cwd })).stdout, /^\[log\] false false$/m);
});

test("mistakes in the script or the project are named", async () => {
  const cwd = viteProject({
    ...APP,
    "bad.ts": "const a = 1;\nconst = 2;",
    "broken.js": "export default {",
  });
  assert.match((await run(["bad.ts"], { cwd, status: 1 })).stderr, /bad\.ts:2/);
  assert.match(
    (await run(['import "absent"'], { cwd, status: 1 })).stderr,
    /resolve import "absent" from "<script>"/,
  );
  assert.match(
    (await run(["--config", "broken.js", "0"], { cwd, status: 3 })).stderr,
    /cannot start Vite/,
  );
  const bare = scratch({ "vite.config.js": "" });
  assert.match(
    (await run(["0"], { cwd: bare, status: 3 })).stderr,
    /Vite is not installed.*npm install/,
  );
});

test("an edit reloads nothing, and Vite's death ends the run with 3", async () => {
  const cwd = viteProject(APP);
  const command = start(
    [
      `console.log("ready");
    while (!(await (await fetch("/shop/src/state.ts")).text()).includes("edited"));
    await new Promise((done) => setTimeout(done, 300));
    console.log("loads", sessionStorage.loads);
    await new Promise(() => {});`,
    ],
    { cwd },
  );
  await command.waitForLine(/ready/);
  writeFileSync(path.join(cwd, "src/state.ts"), `${APP["src/state.ts"]} export const edited = 1;`);
  assert.equal((await command.waitForLine(/loads (\d+)/))[1], "1");
  process.kill(
    command.sandbox.processes().find(({ command }) => command.includes("vite_host")).pid,
    "SIGKILL",
  );
  const { status, stderr } = await command.finished;
  assert.equal(status, 3);
  assert.match(stderr, /Vite exited/);
});

test("after SIGKILL, Vite and the browser are gone", async () => {
  const command = start(["console.log('ready'); await new Promise(() => {})"], {
    cwd: viteProject(APP),
  });
  await command.waitForLine(/ready/);
  assert.ok(command.sandbox.processes().some(({ command }) => command.includes("vite_host")));
  command.signal("SIGKILL");
  assert.equal((await command.finished).signal, "SIGKILL");
});

test("beside the user's own dev server", async (t) => {
  const root = viteProject({
    ...APP,
    "src/main.ts": `import "only-in-script"; ${APP["src/main.ts"]}`,
  });
  const server = await createServer({
    root,
    logLevel: "silent",
    server: { host: "127.0.0.1", port: 0, strictPort: false },
  });
  t.after(() => server.close());
  const [url] = (await server.listen()).resolvedUrls.local;
  const main = async () => (await fetch(`${url}src/main.ts`)).text();
  const bundle = new URL(/"(\S+only-in-script\S+)"/.exec(await main())[1], url);
  assert.equal((await fetch(bundle)).status, 200);
  const metadata = () =>
    readFileSync(path.join(root, "node_modules/.vite/deps/_metadata.json"), "utf8");

  await t.test("four runs at once on a cold cache leave it alone", async () => {
    const before = metadata();
    const options = { cwd: root, sandbox: new Sandbox(), timeoutMs: 120_000 };
    const script = 'import { state } from "~/state"; console.log(state)';
    const results = await Promise.all([1, 2, 3, 4].map(() => runOk([script], options)));
    assert.deepEqual(
      new Set(results.map(({ stdout }) => stdout)),
      new Set(['logs:\n[log] {"loads":1}\n']),
    );
    await options.sandbox.assertClean();
    assert.equal(metadata(), before);
    assert.equal((await fetch(bundle)).status, 200);
  });

  await t.test("--url gets the app's instance of a module that an edit gave a ?t=", async () => {
    writeFileSync(path.join(root, "src/state.ts"), `${APP["src/state.ts"]} // edited`);
    for (const deadline = Date.now() + 10_000; !(await main()).includes("state.ts?t=");)
      assert.ok(Date.now() < deadline);
    const { json } = await runOk([
      "--json",
      "--url",
      url,
      'import { state } from "/shop/src/state.ts"; console.log(state);' +
        // No tab was open for the edit, so Vite has kept a reload for this one.
        "await new Promise((done) => setTimeout(done, 300))",
    ]);
    assert.deepEqual(json.logs, ['[log] {"loads":2}']);
  });
});
