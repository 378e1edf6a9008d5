// Serves scripts as modules of a Vite dev server (5 to 8): tabcap's own, or one with its plugin.
import fs from "node:fs";
import path from "node:path";

/** @typedef {{ id: string, code: string, name: string, file: string | null, folder: string }} Script */
/** @typedef {import("vite").ViteDevServer} Server */
/** @typedef {Record<string, (params: any) => Promise<string | void>>} Commands */

export const API_NAMES = ["tabcap", "vitexec"];
// Where vitexec's scripts are, so that their relative imports keep working.
export const SCRIPT_FOLDER = "/.vitexec/code/";
export const CALL_ROUTE = "/.tabcap/v1/scripts";
export const CALL_FILE = "tabcap-call.json";

const API_ID = "\0tabcap";
const API_SOURCE = `export const { gamepad, keyboard, mark, mouse, page, touch } = globalThis[Symbol.for("tabcap")].api;`;

/**
 * Compiles a module and all that it imports, so that Vite meets their dependencies now.
 * @param {Server} server
 * @param {string} url
 * @param {Set<string>} seen
 */
async function compileImports(server, url, seen) {
  const imported = (await server.moduleGraph.getModuleByUrl(url))?.importedModules ?? [];
  const fresh = [...imported].filter((module) => !seen.has(module.url) && seen.add(module.url));
  await Promise.all(
    fresh.map(async (module) => {
      // Whatever fails here fails again in the page, if the page really needs it.
      await server.transformRequest(module.url).catch(() => {});
      if (!module.id?.includes("/node_modules/")) await compileImports(server, module.url, seen);
    }),
  );
}

/**
 * Takes a module out of Vite's graph, which would otherwise grow with every run.
 * @param {Server} server
 * @param {string} id
 */
function forget(server, id) {
  const graph = /** @type {any} */ (server.environments?.client.moduleGraph ?? server.moduleGraph);
  const module = graph.getModuleById(id);
  if (!module) return;
  for (const imported of module.clientImportedModules ?? module.importedModules) {
    imported.importers.delete(module);
  }
  graph.fileToModulesMap.delete(module.file);
  for (const index of Object.values(graph).filter((field) => field instanceof Map)) {
    for (const [key, value] of index) if (value === module) index.delete(key);
  }
}

/**
 * A script can import any file, and anyone on this machine can make a request. So a request only
 * names a file that holds the call, and the file must be private to this user.
 * @param {string} file
 * @returns {{ method: string, params: unknown } | undefined}
 */
function readCall(file) {
  if (path.basename(file) !== CALL_FILE) return undefined;
  const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
  let descriptor;
  try {
    descriptor = fs.openSync(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    const { uid, mode } = fs.fstatSync(descriptor);
    if (uid !== process.getuid?.() || mode & 0o077) return undefined;
    return JSON.parse(fs.readFileSync(descriptor, "utf8"));
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/**
 * Answers the Node API, whose page may be in another process than the server.
 * @param {Commands} commands
 * @param {() => void} onCall
 * @returns {import("vite").Connect.SimpleHandleFunction}
 */
function answerCalls(commands, onCall) {
  return async (request, response) => {
    const call = readCall(new URLSearchParams(request.url?.split("?")[1]).get("file") ?? "");
    let answer;
    try {
      if (!call) throw new Error("the dev server takes scripts only from its own user and machine");
      onCall();
      answer = { value: await commands[call.method](call.params) };
    } catch (error) {
      answer = { problem: error instanceof Error ? error.message : String(error) };
    }
    response.writeHead(call ? 200 : 403, { "Content-Type": "application/json" });
    response.end(JSON.stringify({ schemaVersion: 1, answer }));
  };
}

/**
 * @param {object} [options]
 * @param {boolean} [options.ownServer] only tabcap's pages load from it, so any module gets the API
 * @param {() => void} [options.onCall] comes before each call of the Node API
 */
export function scriptServer({ ownServer = false, onCall = () => {} } = {}) {
  /** @type {Map<string, Script>} by module id */
  const scripts = new Map();
  /** @type {Server} */
  let server;

  /**
   * @param {Script} script
   * @param {string} extension
   */
  async function compile(script, extension) {
    const url = SCRIPT_FOLDER + script.id + extension;
    scripts.set(server.config.root + url, script);
    try {
      await server.transformRequest(url);
    } catch (error) {
      const { message, frame = "" } = /** @type {Error & { frame?: string }} */ (error);
      const ownName = new RegExp(`[^\\s"'[]*${script.id}\\.\\w+`, "g");
      throw new Error(
        `${message}\n${frame}`.trim().replace(ownName, () => script.name),
        { cause: error },
      );
    }
    await compileImports(server, url, new Set());
    return server.config.base + url.slice(1);
  }

  /** @param {Script} script with no folder, its relative imports start from where it is served */
  async function publish(script) {
    // Such a server serves no single modules. With no path, the script runs as plain JavaScript.
    if (server.config.experimental?.bundledDev) return undefined;
    const extension = /\.(m?[jt]s|[jt]sx)$/.exec(script.file ?? "")?.[0];
    if (extension) return compile(script, extension);
    // Inline code may be JSX, or TypeScript whose `<T>x` is no JSX.
    return compile(script, ".tsx").catch((error) =>
      compile(script, ".ts").catch(() => Promise.reject(error)),
    );
  }

  /** @param {{ runId: string }} params */
  async function withdraw({ runId }) {
    for (const [id, script] of scripts) {
      if (!script.id.endsWith(runId)) continue;
      scripts.delete(id);
      forget(server, id);
    }
  }

  const commands = { publish, withdraw };
  /** @type {(id: string) => string | undefined} */
  const codeOf = (id) => scripts.get(id)?.code;

  /** @type {import("vite").Plugin} */
  const plugin = {
    name: "tabcap:scripts",
    enforce: "pre",
    apply: "serve",
    configureServer: {
      // Ahead of the one that the project's config may have too.
      order: ownServer ? "pre" : null,
      handler(started) {
        server = started;
        server.middlewares.use(CALL_ROUTE, answerCalls(commands, onCall));
      },
    },
    resolveId: {
      order: "pre",
      async handler(source, importer) {
        const script = scripts.get(importer ?? "");
        if ((ownServer || script) && API_NAMES.includes(source)) return API_ID;
        const id = [source, server?.config.root + source].find((known) => scripts.has(known));
        if (id) return id;
        if (!script || !source.startsWith(".")) return null;
        const folder = script.folder || server.config.root + SCRIPT_FOLDER;
        return this.resolve(path.join(folder, source), importer, { skipSelf: true });
      },
    },
    load: (id) => (id === API_ID ? API_SOURCE : codeOf(id)),
  };

  return { plugin, commands, codeOf };
}
