// Runs the project's own Vite (5 to 8) for vite.c, from the project's folder. Commands and answers
// are NUL-terminated JSON on descriptor 3.
import fs from "node:fs";
import { createRequire } from "node:module";
import net from "node:net";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { API_NAMES, SCRIPT_FOLDER, scriptServer } from "../npm/vite_scripts.mjs";
import { latePackages } from "./vite_late_packages.mjs";

// Even with HMR off, Vite's client reloads the page when its socket drops or dependencies change.
const INERT_SOCKET = `const WebSocket = class extends EventTarget { OPEN = 1; send() {} close() {} };`;

const channel = new net.Socket({ fd: 3 });
// A caller's page has loaded by the time that it has a script to run.
const scripts = scriptServer({ ownServer: true, onCall: () => late.begin() });
/** @type {import("vite").ViteDevServer} */
let server;
/** @type {ReturnType<typeof latePackages>} */
let late;
let reloadsWanted = 0;
let loadBegun = false;

/** @param {object} message */
function send(message) {
  channel.write(`${JSON.stringify(message)}\0`);
}

/**
 * @param {string | null} configFile
 * @returns {Promise<typeof import("vite")>}
 */
async function importVite(configFile) {
  const project = path.join(process.cwd(), "package.json");
  const folders = [project, configFile ?? project].flatMap(
    (from) => createRequire(from).resolve.paths("vite") ?? [],
  );
  // Vite 5 would give require() its deprecated CommonJS build.
  const entry = folders
    .map((folder) => path.join(folder, "vite/dist/node/index.js"))
    .find((file) => fs.existsSync(file));
  if (!entry) throw new Error(`Vite is not installed in ${process.cwd()}: run npm install there`);
  return import(pathToFileURL(entry).href);
}

/** @returns {import("vite").Plugin} */
function inertClientPlugin() {
  return {
    name: "tabcap:inert-client",
    enforce: "pre",
    transform(code, id) {
      if (!/\/vite[^/]*\/dist\/client\/client\.mjs$/.test(id)) return null;
      return { code: INERT_SOCKET + code, map: null };
    },
  };
}

/**
 * The settings that isolate this server from the project's own.
 * @param {string} cache
 * @satisfies {(cache: string) => import("vite").UserConfig}
 */
const isolation = (cache) => ({
  // Plugins leave a path alone if it has node_modules in it.
  cacheDir: path.join(cache, "node_modules/.vite"),
  server: {
    host: "127.0.0.1",
    hmr: false,
    open: false,
    https: undefined,
    origin: undefined,
    middlewareMode: false,
    forwardConsole: false,
  },
  // A script imports the app's modules one by one, which a bundle does not offer.
  experimental: { bundledDev: false },
});

/**
 * Has the last word on those settings, whatever a plugin has made of them.
 * @param {ReturnType<typeof isolation>} settings
 * @returns {import("vite").Plugin}
 */
function isolationPlugin(settings) {
  return {
    name: "tabcap:isolation",
    enforce: "post",
    config: {
      order: "post",
      handler(config) {
        config.cacheDir = settings.cacheDir;
        config.server = { ...config.server, ...settings.server };
        config.experimental = { ...config.experimental, ...settings.experimental };
      },
    },
    // Loopback is a secure context without a certificate, and with a self-signed one Chromium would
    // refuse a service worker. Plugins add theirs as late as this, in hooks that run side by side.
    configResolved: {
      order: "post",
      handler(config) {
        Object.defineProperty(config.server, "https", { get: () => undefined, set() {} });
      },
    },
  };
}

/**
 * Passes on Vite's errors, except those about a script, which `publish` reports itself.
 * @param {import("vite").Logger} logger
 * @returns {import("vite").Logger}
 */
function complainingLogger(logger) {
  return {
    ...logger,
    error(text) {
      if (!text.includes(SCRIPT_FOLDER) && !text.startsWith("Pre-transform error")) {
        send({ method: "complaint", params: { text: text.split("\n      at ")[0] } });
      }
    },
  };
}

/** @returns {Promise<number>} */
function findFreePort() {
  return new Promise((resolve, reject) => {
    const probe = net.createServer().on("error", reject);
    probe.listen(0, "127.0.0.1", () => {
      const { port } = /** @type {net.AddressInfo} */ (probe.address());
      probe.close(() => resolve(port));
    });
  });
}

/** @param {{ configFile: string | null, cache: string }} params */
async function start({ configFile, cache }) {
  const vite = await importVite(configFile);
  late = latePackages(vite, scripts.codeOf);
  const settings = isolation(cache);
  server = await vite.createServer({
    // Plugins must see them from the start: React's chooses its transform by `hmr` that early.
    ...settings,
    configFile: configFile === "/dev/null" ? false : (configFile ?? undefined),
    logLevel: "silent",
    customLogger: complainingLogger(vite.createLogger("silent")),
    // Some versions take port 0 to mean 5173, where the project's own server wants to be.
    server: { ...settings.server, port: await findFreePort(), strictPort: false },
    optimizeDeps: { exclude: API_NAMES },
    plugins: [scripts.plugin, inertClientPlugin(), late.plugin, isolationPlugin(settings)],
  });
  countReloads();
  await server.listen();
  const { port } = /** @type {net.AddressInfo} */ (server.httpServer?.address() ?? {});
  return `http://127.0.0.1:${port}${server.config.base}`;
}

/** Counts the times that Vite wants to reload the page, as it does when it finds a dependency late. */
function countReloads() {
  const hot = server.environments?.client.hot ?? server.hot ?? server.ws;
  hot.send = (/** @type {any} */ payload) => {
    if (payload.type === "full-reload") reloadsWanted++;
  };
}

/** Waits until the dependencies found so far are bundled, which loading them does. */
async function version() {
  const bundles = [...server.moduleGraph.idToModuleMap].filter(
    ([id, module]) => id.startsWith(server.config.cacheDir) && !module.transformResult,
  );
  await Promise.allSettled(bundles.map(([id]) => server.pluginContainer.load(id)));
  // This is asked before and after a load.
  if (loadBegun) late.begin();
  loadBegun = true;
  return String(reloadsWanted);
}

/** @type {Record<string, (params: any) => Promise<unknown>>} */
const commands = { start, version, ...scripts.commands };

/** @param {string} text */
async function answer(text) {
  const { id, method, params } = JSON.parse(text);
  try {
    send({ id, result: { value: await commands[method](params) } });
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    send({ id, result: { problem: method === "start" ? `cannot start Vite: ${reason}` : reason } });
  }
}

let unread = "";
channel.setEncoding("utf8");
channel.on("data", (chunk) => {
  const messages = (unread + chunk).split("\0");
  unread = messages.pop() ?? "";
  messages.forEach(answer);
});
channel.on("error", () => {});
channel.on("close", () => {
  // Our whole group: whatever a plugin started would otherwise outlive a killed tabcap.
  const end = () => process.kill(0, "SIGKILL");
  setTimeout(end, 1000);
  Promise.resolve(server?.close()).finally(end);
});
