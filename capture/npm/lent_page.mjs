// Lends a Playwright page to an engine, and keeps the two from getting in each other's way.
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { Engine } from "./engine.mjs";
import { openBridge } from "./playwright_bridge.mjs";
import { CALL_FILE, CALL_ROUTE } from "./vite_scripts.mjs";

/** @typedef {import("playwright-core").Page} Page */

const DIALOG_EVENT = '{"method":"Page.javascriptDialogOpening"';
const SCREENSHOT = /^\{"id":\d+,"method":"Page\.captureScreenshot".*"clip"/;
// The engine's own ids are positive, so it ignores the reply.
const UNANSWERED_ID = -1;
const FIND_VITE = `document.querySelector('script[src$="/@vite/client"]')?.src`;
const READ_DEVICE = `({
  deviceScaleFactor: devicePixelRatio,
  mobile: "orientation" in window,
  screenWidth: screen.width,
  screenHeight: screen.height,
  screenOrientation: {
    type: screen.orientation.type.replace(/-./, (part) => part[1].toUpperCase()),
    angle: screen.orientation.angle,
  },
})`;

/**
 * The root URL of the Vite that serves the page, if one does.
 * @param {Page} page
 */
async function findVite(page) {
  /** @type {string | undefined} */
  const client = await page.evaluate(FIND_VITE);
  const root = client && new URL("..", client);
  return root && root.origin === new URL(page.url()).origin ? root.href : undefined;
}

/**
 * Calls vite_scripts.mjs in a dev server. Gives undefined if the server does not have it.
 * @param {Page} page
 * @param {string} root
 * @param {{ method: string, params: object }} call
 * @returns {Promise<{ value?: string, problem?: string } | undefined>}
 */
async function callVite(page, root, call) {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), "tabcap-"));
  try {
    const file = path.resolve(folder, CALL_FILE);
    await fs.writeFile(file, JSON.stringify(call), { mode: 0o600 });
    const response = await page.request.post(new URL(CALL_ROUTE, root).href, {
      params: { file },
      maxRedirects: 0,
      timeout: 0,
    });
    const body = await response.json().catch(() => undefined);
    await response.dispose();
    return body?.schemaVersion === 1 ? body.answer : undefined;
  } finally {
    await fs.rm(folder, { recursive: true });
  }
}

/**
 * Has scripts compiled by the page's own server. One that gets no path runs as plain JavaScript.
 * @param {Page} page
 */
function compilerOf(page) {
  /** @type {Map<string, string>} the server's root, by the script's id */
  const published = new Map();

  /** @param {import("./vite_scripts.mjs").Script} script */
  async function publish(script) {
    const root = await findVite(page);
    if (root) published.set(script.id, root);
    const answer = root && (await callVite(page, root, { method: "publish", params: script }));
    if (answer || !/\.(m?ts|[jt]sx)$/.test(script.file ?? "")) return answer || {};
    return { problem: "TypeScript and JSX need a page from openServer, or the tabcap() plugin" };
  }

  /** @param {{ runId: string }} params */
  async function withdraw(params) {
    for (const [id, root] of published) {
      if (!id.endsWith(params.runId)) continue;
      published.delete(id);
      await callVite(page, root, { method: "withdraw", params });
    }
  }

  /** @type {import("./engine.mjs").Handlers} */
  const handlers = {
    publish: (script) => publish(script).catch((error) => ({ problem: error.message })),
    withdraw: (params) => withdraw(params).catch(() => {}),
  };
  return handlers;
}

/**
 * Chromium takes a clipped screenshot with the emulation of the session that asks, and then restores
 * that one's, which would undo Playwright's. So the engine's session first gets the same.
 * @param {Page} page
 */
async function emulationKeeper(page) {
  /** @type {object} */
  const device = await page.evaluate(READ_DEVICE);
  return (/** @type {string} */ command) => {
    const viewport = SCREENSHOT.test(command) && page.viewportSize();
    if (!viewport) return [command];
    const method = "Emulation.setDeviceMetricsOverride";
    const { sessionId } = JSON.parse(command);
    const params = { ...device, ...viewport };
    return [JSON.stringify({ id: UNANSWERED_ID, method, params, sessionId }), command];
  };
}

/**
 * A dialog is the engine's to answer during a run, unless the caller listens for dialogs.
 * @param {Page} page
 */
function shareDialogs(page) {
  let runs = 0;
  // Playwright dismisses a dialog for which nobody listens.
  const hold = () => {};
  const callerListens = () =>
    /** @type {any[]} */ ([page, page.context()])
      .flatMap((owner) => owner.listeners("dialog"))
      .some((listener) => listener !== hold);
  return {
    isForEngine: () => runs > 0 && !callerListens(),
    /** @param {() => Promise<void>} run */
    async during(run) {
      // A listener added with `once` may be gone by the time that the engine hears of the dialog.
      if (callerListens()) return run();
      if (runs++ === 0) page.on("dialog", hold);
      await run().finally(() => --runs === 0 && page.off("dialog", hold));
    },
  };
}

/**
 * @param {Page} page
 * @param {object} [app] for a blank page: what the engine is to serve and load there
 * @param {string[]} app.flags
 * @param {import("./cli.mjs").LogListener} [app.onLog]
 */
export async function lend(page, app) {
  const bridge = await openBridge(page);
  const toBrowser = await emulationKeeper(page);
  const dialogs = shareDialogs(page);
  const flags = app?.flags ?? [`--url=${(await findVite(page)) ?? "about:blank"}`];
  const task = { tab: bridge.tabId, blank: !!app, onLog: app?.onLog, compiler: compilerOf(page) };
  const engine = new Engine(flags, task);
  bridge.carry(engine.browserPipe, {
    toBrowser,
    toPipe: (message) => !message.startsWith(DIALOG_EVENT) || dialogs.isForEngine(),
  });
  await engine.ready;
  return {
    engine,
    /** @type {Engine["ask"]} */
    ask: (request, onLog) => dialogs.during(() => engine.ask(request, onLog)),
  };
}
