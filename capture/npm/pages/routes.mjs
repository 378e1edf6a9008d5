// Which script each page has, from the options of all calls of tabcap() in a config.
/** @import { TabcapOptions } from "../index.mjs" */
import fs from "node:fs";
import path from "node:path";

const USUAL_FOLDERS = ["tabcap", "vitexec"];
const SCRIPT_NAME = /^([^.].*?)(?<!\.d)\.(m?[jt]s|[jt]sx)$/;

/** @param {string} file */
const isFile = (file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;

/**
 * As in a URL, a leading slash means the root. Failing that, it is the file system's.
 * @param {string} root
 * @param {string} name
 */
function locate(root, name) {
  const inRoot = path.join(root, name);
  return fs.existsSync(inRoot) ? inRoot : path.resolve(root, name);
}

/**
 * @param {string} folder
 * @returns {[route: string, script: string][]}
 */
function pagesOfFolder(folder) {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names
    .filter((name) => SCRIPT_NAME.test(name) && isFile(path.join(folder, name)))
    .map((name) => [name.replace(SCRIPT_NAME, "/$1.html"), path.join(folder, name)]);
}

/**
 * @param {string} root
 * @param {[string, unknown]} mapping
 * @returns {[route: string, script: string]}
 */
function mappedPage(root, [route, name]) {
  if (!/^[^?#\\]+\.html$/.test(route) || route.split("/").includes("..")) {
    throw new Error(`tabcap: a page needs a route such as "/checkout.html", not "${route}"`);
  }
  if (typeof name !== "string" || !isFile(locate(root, name))) {
    throw new Error(`tabcap: the script of ${route} is ${name}, and ${root} has no such file`);
  }
  return [path.posix.join("/", route), locate(root, name)];
}

/**
 * @param {string} root
 * @param {TabcapOptions} options
 */
function pagesOfCall(root, { directory, pages = {} }) {
  if (directory !== undefined && directory !== false && typeof directory !== "string") {
    throw new Error(`tabcap: "directory" must be a folder's name or false, not ${directory}`);
  }
  const given = directory ? [locate(root, directory)] : [];
  const folders = directory === undefined ? USUAL_FOLDERS.map((f) => path.join(root, f)) : given;
  return [
    ...folders.flatMap(pagesOfFolder),
    ...Object.entries(pages).map((mapping) => mappedPage(root, mapping)),
  ];
}

/**
 * Reads the folders as they are now. Throws if a route has two meanings.
 * @param {string} root
 * @param {TabcapOptions[]} calls
 * @returns {Map<string, string>} the scripts' files by route
 */
export function findPages(root, calls) {
  const pages = new Map();
  for (const [route, script] of calls.flatMap((options) => pagesOfCall(root, options))) {
    const ownPage = path.join(root, route);
    const rival = isFile(ownPage) ? ownPage : (pages.get(route) ?? script);
    if (rival !== script) {
      const names = [rival, script].map((file) => path.relative(root, file)).sort();
      throw new Error(`tabcap: conflicting mappings for ${route}: ${names.join(" and ")}`);
    }
    pages.set(route, script);
  }
  return pages;
}
