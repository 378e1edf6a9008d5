// Live endpoints: the dev server's side of Vite, and how our code gets into a tab.
/** @import { Plugin } from "vite" */
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { endpoints } from "./endpoints.mjs";
import { Tabs } from "./tabs.mjs";

const NAME = "tabcap:peek";
/** The page's modules are virtual, so that no other plugin touches them and Vite bundles none. */
const PREFIX = "\0tabcap/";
const PAGE_MODULE = /^(readers|peek\/page)\/\w+\.js$/;
const DOM_TO_IMAGE = "modern-screenshot";
const COMMANDS = "virtual:tabcap/commands";

/** @param {string} name */
const sourceOf = (name) => fs.readFileSync(new URL(`../${name}`, import.meta.url), "utf8");

/** @param {string} name */
function pageModule(name) {
  if (name === DOM_TO_IMAGE) {
    const commonJs = createRequire(import.meta.url).resolve(DOM_TO_IMAGE);
    return fs.readFileSync(path.join(commonJs, "../index.mjs"), "utf8");
  }
  return PAGE_MODULE.test(name) ? sourceOf(name) : null;
}

/**
 * Vite's folder has another name where it is installed under an alias.
 * @param {string} code
 * @param {string} id
 */
const isVitesClient = (code, id) =>
  id.endsWith("/client/client.mjs") && code.includes("function createHotContext(");

/**
 * The recorder rides on Vite's own client: it costs no request, runs before the app's modules, and
 * reaches pages whose HTML is not Vite's.
 */
function recorderScript() {
  const recorder = sourceOf("peek/page/recorder.js").replace("export function", "function");
  const start = `record(createHotContext("/@tabcap"), () => import("${COMMANDS}"));`;
  return `\n{\n${recorder}\n${start}\n}\n`;
}

/**
 * Vite marks a map's source in node_modules as one for DevTools to ignore. Without that, DevTools
 * would place each of the app's logs and requests in the recorder.
 * @param {string} file
 * @param {string} code
 */
function lineMap(file, code) {
  const mappings = `AAAA${";AACA".repeat(code.split("\n").length - 1)}`;
  return { version: 3, sources: [file], sourcesContent: [code], names: [], mappings };
}

/** @returns {Plugin} */
export function peek() {
  const api = {};
  let isFirst = false;
  let hasChannel = false;

  return {
    name: NAME,
    apply: "serve",
    enforce: "pre",
    api,

    configResolved({ plugins, server }) {
      isFirst = plugins.find(({ name }) => name === NAME)?.api === api;
      // So it is under the tabcap command, whose captures should show the app alone.
      hasChannel = server.hmr !== false;
    },

    configureServer(server) {
      if (!isFirst) return;
      const tabs = new Tabs();
      server.ws.on("connection", (socket) => tabs.listen(socket));
      server.middlewares.use(endpoints(server, tabs));
    },

    resolveId(source, importer) {
      if (source === COMMANDS) return `${PREFIX}peek/page/commands.js`;
      if (source.startsWith(PREFIX)) return source;
      if (!importer?.startsWith(PREFIX)) return null;
      return source === DOM_TO_IMAGE ? PREFIX + source : path.posix.join(importer, "..", source);
    },

    load(id) {
      const code = id.startsWith(PREFIX) && pageModule(id.slice(PREFIX.length));
      return code ? { code, map: { mappings: "" } } : null;
    },

    transform(code, id) {
      if (!isFirst || !hasChannel || !isVitesClient(code, id)) return null;
      const extended = code + recorderScript();
      return { code: extended, map: lineMap(id, extended) };
    },
  };
}
