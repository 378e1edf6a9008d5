// The stores that an app has registered.
/** @import { Reading } from "./tree.js" */
import { secretMasker } from "./secrets.js";
import { indent, quoted } from "./tree.js";
import { boundedCopy } from "./values.js";

const STORE_BOUNDS = { items: 50, length: 200, values: 2000 };
const LINE_WIDTH = 100;

/**
 * JSON, with whatever fits on one line kept on one.
 * @param {any} value
 * @param {number} depth
 * @returns {string}
 */
function laidOut(value, depth) {
  const line = JSON.stringify(value) ?? "undefined";
  if (line.length <= LINE_WIDTH || Object(value) !== value) return line;
  const list = Array.isArray(value);
  const members = Object.entries(value).map(([key, member]) => {
    const label = list ? "" : `${JSON.stringify(key)}: `;
    return indent(depth + 1) + label + laidOut(member, depth + 1);
  });
  return `${list ? "[" : "{"}\n${members.join(",\n")}\n${indent(depth)}${list ? "]" : "}"}`;
}

/**
 * Redux and Zustand hand out their state. Anything else is its own.
 * @param {any} store
 */
function stateOf(store) {
  return typeof store?.getState === "function" ? store.getState() : store;
}

/**
 * @param {{ path?: string, depth?: number }} options `path` is a store's name and keys, with dots
 * @returns {Reading}
 */
export function state({ path, depth = 6 }) {
  const scope = /** @type {any} */ (globalThis);
  const registered = Object.entries({ ...scope.__AIPEEK_STORES__, ...scope.__TABCAP_STORES__ });
  let states = registered.map(([name, store]) => [name, stateOf(store)]);
  if (path) {
    let value = Object.fromEntries(states);
    for (const key of path.split(".")) {
      const keys = value instanceof Map ? [...value.keys()] : Object.keys(value ?? {});
      if (value instanceof Map ? !value.has(key) : !(key in Object(value))) {
        const known = typeof value === "object" && keys.slice(0, 20).join(", ");
        throw new Error(
          `there is no ${quoted(key)} in the stores; there is: ${known || "nothing"}`,
        );
      }
      value = value instanceof Map ? value.get(key) : value[key];
    }
    states = [[path, value]];
  }
  const bounds = { ...STORE_BOUNDS, depth, mask: secretMasker() };
  const copies = states.map(([name, value]) => [
    name,
    boundedCopy(value, bounds, name.split(".").at(-1)),
  ]);
  const parts = copies.map(([name, copy]) => `${name}: ${laidOut(copy, 0)}\n`);
  if (parts.length === 0) parts.push("no stores: set window.__TABCAP_STORES__ = { name: store }\n");
  return { parts, data: { stores: Object.fromEntries(copies) } };
}
