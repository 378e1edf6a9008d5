// The npm package from its tarball: installing it, its types, and script pages.
import assert from "node:assert/strict";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { after, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { runVite, startVite } from "./support/dev-server.mjs";
import {
  ROOT,
  run,
  runOk,
  scratch,
  serve,
  TABCAP,
  VITE_VERSIONS,
  viteProject,
  writeFiles,
} from "./support/index.mjs";
import { installPackage, packedPackage } from "./support/package.mjs";
import { eventually, startBrowser } from "./support/remote.mjs";

const browser = await startBrowser();
after(() => browser.close());

test("npm installs it under three names, each with its imports and its command", async () => {
  const cwd = scratch({ "package.json": "{}" });
  const names = ["tabcap", "vitexec", "aipeek"];
  const packages = names.map((name) => `${name}@file:${packedPackage()}`);
  const dependency = path.join(ROOT, "node_modules/modern-screenshot");
  const flags = ["--offline", "--no-audit", "--ignore-scripts", "--cache", scratch()];
  const place = { cwd, env: { TABCAP_BINARY: TABCAP }, checkLeftovers: false };
  await runOk(["install", ...flags, dependency, ...packages], { ...place, program: "npm" });

  const code = `import { vitexec } from "vitexec"; import { aipeekPlugin } from "aipeek";
    import { peek, tabcap } from "tabcap";
    console.log(vitexec()[0].name, aipeekPlugin().name, tabcap()[0].name, peek().name)`;
  const node = { ...place, program: process.execPath };
  const { stdout } = await runOk(["--input-type=module", "-e", code], node);
  assert.equal(stdout, "tabcap:pages tabcap:peek tabcap:pages tabcap:peek\n");

  const { version } = JSON.parse(readFileSync(path.join(cwd, "node_modules/tabcap/package.json")));
  const command = (name) => ({ ...place, program: path.join(cwd, "node_modules/.bin", name) });
  assert.equal((await runOk(["--version"], command("vitexec"))).stdout, `tabcap ${version}\n`);
  assert.match((await runOk(["--help"], command("aipeek"))).stdout, /tabcap peek/);
  const licence = (folder) => readFileSync(path.join(folder, "LICENSE"), "utf8");
  assert.equal(licence(path.join(cwd, "node_modules/tabcap")), licence(ROOT));
});

test("installed from git, it has the same entries and dependencies", () => {
  const read = (folder) => readFileSync(path.join(ROOT, folder, "package.json"), "utf8");
  const fromGit = JSON.parse(read(".").replaceAll("capture/npm/", ""));
  const packed = JSON.parse(read("capture/npm"));
  const shared =
    "name version types exports bin dependencies peerDependencies peerDependenciesMeta";
  for (const field of shared.split(" ")) assert.deepEqual(fromGit[field], packed[field], field);
});

test("the command runs the package's own program where it can, and else says what it needs", async () => {
  const cwd = installPackage(scratch());
  const own = path.join(cwd, "node_modules/tabcap/linux-x64/tabcap");
  const version = async ({ pretend = {}, PATH = cwd, status = 0 }) => {
    const setUp = `for (const [name, value] of Object.entries(${JSON.stringify(pretend)}))
      Object.defineProperty(process, name, { value });`;
    const args = ["--import", `data:text/javascript,${encodeURIComponent(setUp)}`];
    args.push("node_modules/.bin/tabcap", "--version");
    const result = await run(args, { cwd, program: process.execPath, env: { PATH }, status });
    return result.stdout + result.stderr;
  };
  const install = (code) => {
    writeFiles(path.dirname(own), { tabcap: `#!/bin/sh\n${code}\n` });
    chmodSync(own, 0o755);
  };
  const x64 = { arch: "x64" };
  const PATH = path.dirname(TABCAP);

  install("echo own");
  assert.equal(await version({ pretend: x64, PATH }), "own\n");
  assert.match(await version({ pretend: { arch: "arm64" }, PATH }), /^tabcap \d/);
  assert.match(
    await version({ pretend: { arch: "arm64" }, status: 127 }),
    /not arm64.*make install/,
  );
  assert.match(
    await version({ pretend: { platform: "darwin" }, status: 127 }),
    /needs Linux, not darwin/,
  );
  install("echo 'GLIBC_2.35 not found' >&2; exit 1");
  assert.match(
    await version({ pretend: x64, status: 127 }),
    /glibc 2.35 or later \(GLIBC_2.35 not/,
  );
});

test("its types accept a config and a script, and reject their mistakes", async () => {
  const source = `import { defineConfig } from "vite";
    import { aipeekPlugin, keyboard, mouse, page, peek, tabcap, vitexec } from "tabcap";
    const pages = { "/a.html": "/a.ts" };
    defineConfig({ plugins: [tabcap(), vitexec({ directory: false, pages }), peek(), aipeekPlugin()] });
    await keyboard.down("KeyW", { releaseAfterMs: 300 });
    export const view: string = (await page.screen()).view;
    // @ts-expect-error
    tabcap({ directory: true });
    // @ts-expect-error
    await mouse.click("top");`;
  const cwd = installPackage(viteProject({ "use.ts": source }));
  const flags = "--noEmit --strict --skipLibCheck --module nodenext --lib es2023".split(" ");
  const program = path.join(ROOT, "node_modules/.bin/tsc");
  await runOk([...flags, "use.ts"], { cwd, program, checkLeftovers: false });
});

const script = (name) => `import { seen } from "/src/main.js"; seen.push("${name}");`;
const config = (plugins, more = "") => `import { aipeekPlugin, vitexec } from "vitexec";
  export default { plugins: [${plugins}], ${more} };`;
const APP = {
  "index.html": '<!doctype html><body><script type="module" src="./src/main.js"></script></body>',
  "src/main.js": 'export const seen = (window.seen = ["app"]);',
  "tabcap/smoke.ts": `import { name } from "./lib/helper.ts"; import { seen } from "/src/main.js";
    seen.push((await Promise.resolve(name)) as string);`,
  "tabcap/lib/helper.ts": 'export const name: string = "smoke";',
  "tabcap/globals.d.ts": "declare const x: number;",
  "vitexec/play.js": `import { keyboard } from "vitexec"; import { seen } from "/src/main.js";
    addEventListener("keydown", (event) => console.log("trusted", event.isTrusted));
    await keyboard.press("a").catch((error) => seen.push(error.message.split(",")[0]));`,
  "checks/pay.js": script("pay"),
};
const MAPPED = 'vitexec({ directory: false, pages: { "/shop/pay.html": "/checks/pay.js" } })';
const PAGES = {
  "index.html": ["app"],
  "play.html": ["app", "keyboard.press needs tabcap to drive the page"],
  "shop/pay.html": ["app", "pay"],
  "smoke.html": ["app", "smoke"],
};

async function assertPages(base, pages) {
  const tab = await browser.openTab(`${base}index.html?first`);
  for (const [route, expected] of Object.entries(pages)) {
    await tab.evaluate(`location.href = "${base}${route}"`);
    const ran = `location.href.endsWith("${route}") && document.readyState === "complete" &&
      window.seen?.length >= ${expected.length} && seen`;
    assert.deepEqual(await eventually(() => tab.evaluate(ran).catch(() => false)), expected);
  }
  await tab.close();
}

for (const version of VITE_VERSIONS) {
  describe(`script pages in Vite ${version}`, () => {
    const plugins = `vitexec(), ${MAPPED}, vitexec(), ${MAPPED}, aipeekPlugin()`;
    const files = { ...APP, "vite.config.js": config(plugins, 'base: "/app/"') };
    const project = installPackage(viteProject(files, { version }), { as: "vitexec" });

    test("the dev server runs each script once, after the app, also a new one", async (t) => {
      const server = await startVite(project);
      t.after(server.close);
      writeFiles(project, {
        "tabcap/lib/not-a-page.js": script("no"),
        "tabcap/new.mjs": script("new"),
      });
      await assertPages(`${server.url}/app/`, { ...PAGES, "new.html": ["app", "new"] });
      assert.doesNotMatch((await server.curl("/app/not-a-page.html")).text, /not-a-page/);
      assert.equal(server.command.stderr, "");
    });

    test("a build has the pages, and nothing of the live endpoints", async () => {
      writeFiles(project, { "tabcap/new.mjs": script("new") });
      await runVite(project, ["build"], { status: 0 });
      const dist = path.join(project, "dist");
      const names = readdirSync(dist, { recursive: true }).filter((name) => name.includes("."));
      const pages = names.filter((name) => name.endsWith(".html"));
      assert.deepEqual(pages.sort(), [...Object.keys(PAGES), "new.html"].sort());
      const built = names.map((name) => [`/app/${name}`, readFileSync(path.join(dist, name))]);
      for (const [name, bytes] of built) assert.doesNotMatch(String(bytes), /peek|__tabcap/i, name);
      const server = await serve(Object.fromEntries(built));
      await assertPages(`${server.url}/app/`, PAGES);
    });

    test("conflicting or broken mappings fail the config", async () => {
      const load = (file) => import(pathToFileURL(path.join(project, "node_modules", file)));
      const { resolveConfig } = await load("vite/dist/node/index.js");
      const { tabcap } = await load("vitexec/index.mjs");
      const cases = [
        [{ "/smoke.html": "/checks/pay.js" }, /smoke.html: checks\/pay.js and tabcap\/smoke.ts/],
        [{ "/index.html": "/checks/pay.js" }, /conflicting mappings for \/index.html/],
        [{ "/a.html": "/checks/none.js" }, /\/checks\/none.js, and .* has no such file/],
        [{ "/../a.html": "/checks/pay.js" }, /needs a route such as/],
      ];
      for (const [pages, message] of cases) {
        const both = [tabcap(), tabcap({ directory: false, pages })];
        const inline = { root: project, configFile: false, plugins: both };
        await assert.rejects(resolveConfig(inline, "serve"), message);
      }
    });
  });
}

test("under the command, the plugins leave a script its trusted input", async () => {
  const files = { ...APP, "vite.config.js": config("vitexec(), aipeekPlugin()") };
  const cwd = installPackage(viteProject(files), { as: "vitexec" });
  assert.equal((await runOk(["play.js"], { cwd })).stdout, "logs:\n[log] trusted true\n");
});
