// Script pages: the app's index.html plus one script, in the dev server and in a build.
/** @import { Plugin, ResolvedConfig } from "vite" */
/** @import { TabcapOptions } from "../index.mjs" */
import fs from "node:fs";
import path from "node:path";
import { unescape } from "node:querystring";
import { API_NAMES, scriptServer } from "../vite_scripts.mjs";
import { findPages } from "./routes.mjs";

const NAME = "tabcap:pages";
const API_ID = "\0tabcap:script.js";
const RELATIVE_LINK = /(<(?!a\s)\w+\s[^>]*?(?<=\s)(?:src|href)=["']?)(?![\w+]+:|[/#%"'])/gi;

/** Vite's ids have forward slashes on every system. */
const slashed = (/** @type {string} */ file) => file.replaceAll(path.sep, "/");

/**
 * @param {string} root
 * @param {string} file
 */
function urlOf(root, file) {
  const relative = slashed(path.relative(root, file));
  return relative.startsWith("../") ? path.posix.join("/@fs", slashed(file)) : `/${relative}`;
}

/**
 * index.html, as it has to read at a route that may lie in a folder.
 * @param {string} root
 * @param {string} route
 */
function indexAt(root, route) {
  const file = path.join(root, "index.html");
  if (!fs.existsSync(file)) throw new Error(`tabcap: ${route} is made from ${file}: there is none`);
  const up = "../".repeat(route.split("/").length - 2);
  return fs.readFileSync(file, "utf8").replace(RELATIVE_LINK, `$1${up}`);
}

/**
 * @param {string | string[] | Record<string, string> | undefined} input a build's, in any form
 * @param {Map<string, string>} routesById
 */
function withPages(input, routesById) {
  if (typeof input !== "object" || Array.isArray(input)) {
    return [input ?? [], ...routesById.keys()].flat();
  }
  const named = [...routesById].map(([id, route]) => [route.slice(1), id]);
  return { ...input, ...Object.fromEntries(named) };
}

/**
 * @param {TabcapOptions} options
 * @returns {Plugin}
 */
function scriptPages(options) {
  /** @type {ResolvedConfig} */
  let config;
  /** @type {TabcapOptions[]} */
  let calls = [];
  /** @type {Map<string, string>} */
  let pages = new Map();
  /** @type {Map<string, string>} the pages of a build */
  let routesById = new Map();
  const api = { options };

  /** @param {string} url */
  function routeOf(url) {
    const pathname = unescape(url.replace(/\?.*/, ""));
    return pathname.startsWith(config.base) ? pathname.slice(config.base.length - 1) : "";
  }

  return {
    name: NAME,
    enforce: "pre",
    api,

    /** @this {{ meta?: { viteVersion?: string } } | void} */
    config() {
      // Before Vite 7, which is the first to tell its version, a build refuses top-level await.
      /** @type {object} */
      const awaiting = { esbuild: { supported: { "top-level-await": true } } };
      return { optimizeDeps: { exclude: API_NAMES }, ...(this?.meta?.viteVersion ? {} : awaiting) };
    },

    configResolved(resolved) {
      config = resolved;
      // The first of several plugins does the work of all.
      const all = config.plugins.filter(({ name }) => name === NAME).map((plugin) => plugin.api);
      calls = all[0] === api ? all.map((each) => each.options) : [];
      pages = findPages(config.root, calls);
    },

    configureServer({ middlewares }) {
      middlewares.use((request, _response, next) => {
        const route = routeOf(request.url ?? "");
        // A script may be newer than the server.
        if (route.endsWith(".html")) pages = findPages(config.root, calls);
        if (pages.has(route)) request.url = `${config.base}index.html`;
        next();
      });
    },

    options(build) {
      const { ssr, lib } = this.environment?.config.build ?? config.build;
      if (config.command !== "build" || ssr || lib || pages.size === 0) return null;
      routesById = new Map([...pages.keys()].map((route) => [config.root + route, route]));
      return { ...build, input: withPages(build.input, routesById) };
    },

    resolveId(source, _importer, { ssr }) {
      if (API_NAMES.includes(source) && !ssr) return API_ID;
      return routesById.has(source) ? source : null;
    },

    load(id) {
      if (id === API_ID) return fs.readFileSync(new URL("../script.js", import.meta.url), "utf8");
      const route = routesById.get(id);
      return route ? indexAt(config.root, route) : null;
    },

    transformIndexHtml: {
      order: "pre",
      handler(_html, { server, originalUrl = "", path: built }) {
        const script = pages.get(server ? routeOf(originalUrl) : built);
        if (!script) return [];
        const attrs = { type: "module", src: urlOf(config.root, script) };
        return [{ tag: "script", attrs, injectTo: "body" }];
      },
    },
  };
}

/**
 * The second plugin lets the Node API run scripts in this server's pages.
 * @param {TabcapOptions} options
 */
export function tabcap(options = {}) {
  return [scriptPages(options), scriptServer().plugin];
}
