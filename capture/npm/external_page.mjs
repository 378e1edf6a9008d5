// Attaches an engine to a Playwright page, and keeps the two from getting in each other's way.
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { Engine } from "./engine.mjs";
import { openBridge } from "./playwright_bridge.mjs";
import { CALL_FILE, CALL_ROUTE, SCRIPT_FOLDER } from "./vite_scripts.mjs";

/** @typedef {import("playwright-core").Page} Page */

const ENABLE = /^\{"id":\d+,"method":"Page\.enable"/;
const SCREENSHOT = /^\{"id":\d+,"method":"Page\.captureScreenshot"/;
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
 * What Playwright makes of a device whose viewport it changes.
 * @param {{ mobile: boolean }} device
 * @param {{ width: number, height: number }} viewport
 */
function resized(device, { width, height }) {
  const upright = device.mobile && width <= height;
  const type = upright ? "portraitPrimary" : "landscapePrimary";
  const screenOrientation = { type, angle: device.mobile && !upright ? 90 : 0 };
  return { ...device, screenWidth: width, screenHeight: height, screenOrientation };
}

/**
 * Chromium takes a screenshot with the emulation of the session that asks, and then restores that
 * one's, which would undo Playwright's. So the engine's session first gets the same. From then on it
 * has to follow Playwright's, over which it would win at each navigation. Sessions that the engine
 * opens for a moment get none, since their end would clear it for all.
 * @param {Page} page
 * @param {(message: string) => Promise<unknown>} send
 * @returns {Promise<(message: string) => void>} to be shown all that crosses the bridge
 */
async function emulationKeeper(page, send) {
  /** @type {{ mobile: boolean }} */
  let device = await page.evaluate(READ_DEVICE);
  let viewport = page.viewportSize();
  /** @type {Set<string>} */
  const sessions = new Set();
  /** Those that last as long as their window. @type {Set<string>} */
  const lasting = new Set();

  /** @param {string} sessionId */
  function emulate(sessionId) {
    const method = "Emulation.setDeviceMetricsOverride";
    const params = { ...device, ...viewport };
    sessions.add(sessionId);
    send(JSON.stringify({ id: UNANSWERED_ID, method, params, sessionId })).catch(() => {});
  }

  return (message) => {
    if (ENABLE.test(message)) lasting.add(JSON.parse(message).sessionId);
    const current = page.viewportSize();
    if (!current) return;
    if (current.width !== viewport?.width || current.height !== viewport.height) {
      viewport = { ...current };
      device = resized(device, viewport);
      sessions.forEach(emulate);
    }
    const asker = SCREENSHOT.test(message) && JSON.parse(message).sessionId;
    if (lasting.has(asker)) emulate(asker);
  };
}

/**
 * Dialogs are the engine's to answer during a run, unless the caller listens for them.
 * @param {Page} page
 * @returns {(run: (answers: boolean) => Promise<void>) => Promise<void>}
 */
function dialogSharer(page) {
  let runs = 0;
  // Playwright dismisses a dialog for which nobody listens.
  const hold = () => {};
  const callerListens = () =>
    /** @type {any[]} */ ([page, page.context()])
      .flatMap((owner) => [...owner.listeners("dialog"), ...owner.listeners("filechooser")])
      .some((listener) => listener !== hold);
  return async (run) => {
    if (callerListens()) return run(false);
    if (runs++ === 0) page.on("dialog", hold);
    await run(true).finally(() => --runs === 0 && page.off("dialog", hold));
  };
}

/** @type {(error: Error) => never} */
function asBrowserFailure(error) {
  throw error instanceof TypeError ? error : Object.assign(error, { kind: "browser" });
}

/**
 * @param {Page} page
 * @param {object} [app] for a blank page: what the engine is to serve and load there
 * @param {string[]} app.flags
 * @param {import("./cli.mjs").LogListener} [app.onLog]
 */
export async function attachEngine(page, app) {
  const bridge = await openBridge(page).catch(asBrowserFailure);
  const [keepEmulation, root] = await Promise.all([
    emulationKeeper(page, bridge.send),
    findVite(page),
  ]).catch(asBrowserFailure);
  const shareDialogs = dialogSharer(page);
  const flags = app?.flags ?? [`--url=${root ?? "about:blank"}`];
  const task = { tab: bridge.tabId, blank: !!app, onLog: app?.onLog, compiler: compilerOf(page) };
  const engine = new Engine(flags, task);
  bridge.carry(engine.browserPipe, keepEmulation);
  await engine.ready;
  const home = new URL(page.url()).origin;

  /** @type {(error: Error) => never} */
  function explain(error) {
    if (app && error.message.includes(SCRIPT_FOLDER) && new URL(page.url()).origin !== home) {
      error.message += `\nThe page has left its app, which serves the scripts: go back to ${home}`;
    }
    throw error;
  }

  /** @type {Engine["ask"]} */
  const ask = (request, onLog) =>
    shareDialogs((dialogs) =>
      engine.ask({ ...request, dialogs, viewport: page.viewportSize() }, onLog),
    ).catch(explain);
  return { engine, ask };
}
