// Turns places in the modules that Vite has served into places in their sources.
/** @import { SourceMapping } from "node:module" */
/** @import { ViteDevServer } from "vite" */
import { SourceMap } from "node:module";
import path from "node:path";
import { unescape } from "node:querystring";

/** @typedef {{ url: string, line: number, column: number }} ServedPlace counted from 1 */

const PLACE_IN_STACK = /(https?:\/\/[^\s()]+):(\d+):(\d+)/g;

/** @type {WeakMap<object, SourceMap>} */
const decoded = new WeakMap();

/**
 * Nothing, if the place is not in a module of this server's.
 * @param {ViteDevServer} server
 * @param {ServedPlace} place
 */
export function originalPlace({ config, moduleGraph }, { url, line, column }) {
  const { pathname = "", search = "" } = URL.parse(url) ?? {};
  const address = unescape(pathname).slice(config.base.length - 1) + search;
  const module = moduleGraph.urlToModuleMap.get(address.replace(/[?&]t=\d+/, ""));
  if (!module?.file) return undefined;
  const file = path.relative(config.root, module.file);
  const map = /** @type {any} */ (module.transformResult?.map);
  // A module without a map has kept its lines.
  if (!map?.mappings) return { file, line, column };
  if (!decoded.has(map)) decoded.set(map, new SourceMap(map));
  const entry = /** @type {SourceMapping} */ (decoded.get(map)?.findEntry(line - 1, column - 1));
  if (entry.originalLine === undefined) return { file, line, column };
  const source = map.sources.length > 1 && path.join(path.dirname(file), entry.originalSource);
  return { file: source || file, line: entry.originalLine + 1, column: entry.originalColumn + 1 };
}

/**
 * @param {ViteDevServer} server
 * @param {string} text
 */
export function withOriginalStacks(server, text) {
  return text.replace(PLACE_IN_STACK, (served, url, line, column) => {
    const place = originalPlace(server, { url, line: Number(line), column: Number(column) });
    return place ? `${place.file}:${place.line}:${place.column}` : served;
  });
}
