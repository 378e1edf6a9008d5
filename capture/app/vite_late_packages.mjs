// Packages that are first imported once the page has loaded. Vite would bundle all dependencies
// anew, under new URLs, and want a reload; without one, a script would get a second React. So each
// late package is bundled on its own, and imports those that the page has already.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/** @typedef {{ file: string, needsInterop?: boolean }} Bundle */

const BARE_SPECIFIER = /^[\w@][^:?]*$/;
const FACADE = "\0tabcap-facade:";

/**
 * A CommonJS package does not say what it exports, so its facade offers every name that the bundle
 * assigns or the importer mentions.
 * @param {string} file
 * @param {string} importerCode
 */
function writeFacade(file, importerCode) {
  const assigned = fs.readFileSync(file, "utf8").match(/(?<=\bexports\.)[A-Za-z_$][\w$]*/g) ?? [];
  const names = new Set([...assigned, ...(importerCode.match(/[A-Za-z_$][\w$]*/g) ?? [])]);
  for (const name of ["default", "caller", "arguments"]) names.delete(name);
  return [
    `import all from ${JSON.stringify(file)};`,
    "export default all?.__esModule ? all.default : all;",
    ...[...names].map((name, i) => `const _${i} = all?.${name}; export { _${i} as ${name} };`),
  ].join("\n");
}

/**
 * @param {typeof import("vite")} vite
 * @param {(id: string) => string | undefined} scriptCode the code of a module that is no file
 * @returns {{ plugin: import("vite").Plugin, begin: () => void }} `begin` says that the page has loaded
 */
export function latePackages(vite, scriptCode) {
  /** @type {import("vite").ViteDevServer} */
  let server;
  /** @type {string | undefined} */
  let folder;
  /** @type {Map<string, Promise<Bundle>>} by specifier */
  const bundles = new Map();
  /** @type {Map<string, string>} code by module id */
  const facades = new Map();

  /** @returns {string[]} */
  function bundledByVite() {
    const file = path.join(server.config.cacheDir, "deps/_metadata.json");
    if (!fs.existsSync(file)) return [];
    return Object.keys(JSON.parse(fs.readFileSync(file, "utf8")).optimized);
  }

  /**
   * @param {string} specifier
   * @param {string} entry
   * @param {string} cacheDir
   * @returns {Promise<Bundle>}
   */
  async function bundle(specifier, entry, cacheDir) {
    const { root, mode, define, resolve, optimizeDeps } = server.config;
    const shared = [...bundledByVite(), ...bundles.keys(), ...(optimizeDeps.exclude ?? [])];
    // Under a name of its own, since "react-dom" among the shared would cover "react-dom/server".
    const name = "late-package";
    const config = await vite.resolveConfig(
      {
        ...{ root, mode, define, cacheDir, configFile: false, logLevel: "silent" },
        resolve: { ...resolve, alias: [{ find: name, replacement: entry }, ...resolve.alias] },
        optimizeDeps: { entries: [], include: [name], exclude: shared },
      },
      "serve",
    );
    const { optimized } = await vite.optimizeDeps(config, true);
    if (!optimized[name]) throw new Error(`Vite could not bundle ${specifier}`);
    return optimized[name];
  }

  /**
   * @param {string} specifier
   * @param {string} importer
   * @param {string} into
   */
  async function findBundle(specifier, importer, into) {
    if (bundles.has(specifier)) return bundles.get(specifier);
    const excluded = (server.config.optimizeDeps.exclude ?? []).some((name) =>
      `${specifier}/`.startsWith(`${name}/`),
    );
    if (excluded || bundledByVite().includes(specifier)) return undefined;
    // As for Vite's scanner, which is the one way to resolve a package without bundling it.
    const scanning = /** @type {{}} */ ({ scan: true });
    const from = importer.startsWith(into) ? undefined : importer;
    const entry = (await server.pluginContainer.resolveId(specifier, from, scanning))?.id ?? "";
    if (!/\/node_modules\/.*\.[cm]?js$/.test(entry)) return undefined;
    if (!bundles.has(specifier)) {
      bundles.set(specifier, bundle(specifier, entry, path.join(into, String(bundles.size))));
    }
    return bundles.get(specifier);
  }

  /** @type {import("vite").Plugin} */
  const plugin = {
    name: "tabcap:late-packages",
    enforce: "pre",
    configureServer(started) {
      server = started;
    },
    async resolveId(specifier, importer, options) {
      if (facades.has(specifier)) return specifier;
      if (!folder || !importer || options.ssr || !BARE_SPECIFIER.test(specifier)) return null;
      if ("scan" in options && options.scan) return null;
      if (importer.includes("/node_modules/") && !importer.startsWith(folder)) return null;
      const found = await findBundle(specifier, importer, folder);
      if (!found?.needsInterop) return found?.file;
      const [file] = importer.split("?");
      const code =
        scriptCode(importer) ?? (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "");
      const facade = writeFacade(found.file, code);
      const id = FACADE + createHash("sha256").update(facade).digest("hex").slice(0, 16);
      facades.set(id, facade);
      return id;
    },
    load: (id) => facades.get(id),
  };

  function begin() {
    if (folder) return;
    folder = path.join(server.config.cacheDir, "late");
    fs.rmSync(folder, { recursive: true, force: true });
  }

  return { plugin, begin };
}
