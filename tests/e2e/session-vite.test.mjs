// Scripts that come to a Vite page after it has loaded.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { VITE_VERSIONS, viteProject, writeFiles } from "./support/index.mjs";
import { openSession } from "./support/session.mjs";

const APP = {
  "index.html": `<div id="app"></div><script type="module" src="/src/main.js"></script>`,
  "src/store.js": "export const store = { edition: 1 };",
  "src/lazy.js": `export { react } from "lazy-only";`,
  "src/main.js": `
    import React from "react";
    import { createRoot } from "react-dom/client";
    import { store } from "./store.js";
    Object.assign(window, { React, store, createRoot, runs: 0 });
    window.route = (name) => import(/* @vite-ignore */ "/src/" + name);`,
  "node_modules/modern/package.json": `{ "name": "modern", "type": "module", "main": "index.js" }`,
  "node_modules/modern/index.js": `export { useState } from "react";`,
  "node_modules/classic/package.json": `{ "name": "classic" }`,
  "node_modules/classic/index.js": `
    module.exports = Object.assign(() => "called", { hook: require("react").useState });`,
  "node_modules/lazy-only/package.json": `{ "name": "lazy-only" }`,
  "node_modules/lazy-only/index.js": `exports.react = require("react");`,
};

for (const version of VITE_VERSIONS) {
  describe(`a session on Vite ${version}`, () => {
    const cwd = viteProject(APP, { version, packages: ["react", "react-dom"] });
    let session;
    before(() => (session = openSession("app", { cwd })).ready());
    after(() => session.close());

    test("packages that the app never imports share its React, and nothing reloads", async () => {
      const script = `
        import React from "react";
        import { useState } from "modern";
        import call, { hook } from "classic";
        import { renderToString } from "react-dom/server";
        const Counter = (): string => "count " + useState(7)[0];
        console.log(++window.runs, React.useState === window.React.useState,
          useState === React.useState, hook === useState, call(),
          renderToString(React.createElement(Counter)));`;
      assert.deepEqual(await session.logs(script), ["[log] 1 true true true called count 7"]);
      assert.deepEqual(await session.logs(script), ["[log] 2 true true true called count 7"]);
    });

    test("so does a package that the app itself imports late", async () => {
      const script = `console.log((await route("lazy.js")).react.useState === React.useState)`;
      assert.deepEqual(await session.logs(script), ["[log] true"]);
    });

    test("the list of requests has the app's, and none for a script", async () => {
      const { stdout } = await session.runOk(["network", "--resource", "script"]);
      assert.match(stdout, /src\/lazy\.js/);
      assert.doesNotMatch(stdout, /tabcap-run-/);
    });

    test("a package that is missing fails its run only", async () => {
      const { stderr } = await session.run(["run", "app", `import "absent"`], { status: 1 });
      assert.match(stderr, /absent/);
      assert.deepEqual(await session.logs("console.log(typeof runs)"), ["[log] number"]);
    });

    test("after an edit, a script still gets the instance that the page has", async () => {
      writeFiles(cwd, { "src/store.js": "export const store = { edition: 2 };" });
      const served = `console.log(/edition: 2/.test(await (await fetch("/src/store.js")).text()))`;
      for (let i = 0; (await session.logs(served))[0] !== "[log] true"; i++) {
        assert.ok(i < 200, "Vite never noticed the edit");
        await sleep(50);
      }
      const script = `import { store } from "/src/store.js"; console.log(store === window.store)`;
      assert.deepEqual(await session.logs(script), ["[log] true"]);
    });
  });
}
