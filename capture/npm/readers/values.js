// Copies any value as plain JSON, within bounds.
import { describe } from "./roles.js";
import { shortened } from "./tree.js";

/**
 * @typedef {object} Bounds
 * @property {number} depth
 * @property {number} items of one array or object
 * @property {number} length of one string
 * @property {number} values in all
 * @property {(text: string, name: string) => string} [mask]
 */

/**
 * The text of an object that has no members worth listing.
 * @param {any} value
 */
function summaryOf(value) {
  if (typeof value === "function") return `[Function ${value.name || "anonymous"}]`;
  if (value instanceof Element) return `[${describe(value)}]`;
  if (value instanceof Node) return `[${value.nodeName}]`;
  if (value === globalThis) return "[Window]";
  if (value instanceof Promise) return "[Promise]";
  if (value instanceof Date) return value.toJSON();
  if ([Error, RegExp, URL].some((type) => value instanceof type)) return String(value);
  return undefined;
}

/** @param {any} value */
function isMapLike(value) {
  return value instanceof Map || value[Symbol.toStringTag] === "Map";
}

/**
 * An object's own data, then the getters of its class: MobX's computed values, a DOMRect's sides.
 * @param {any} value
 */
function keysOf(value) {
  const keys = Object.keys(value);
  if (keys.length === 0) for (const key in value) keys.push(key);
  if (!Object.getOwnPropertySymbols(value).some((key) => key.description?.startsWith("mobx"))) {
    return keys;
  }
  const described = Object.entries(Object.getOwnPropertyDescriptors(value));
  return [...new Set([...keys, ...described.filter(([, { get }]) => get).map(([key]) => key)])];
}

/**
 * @param {unknown} root
 * @param {Bounds} bounds
 * @param {string} [rootName]
 * @returns {unknown}
 */
export function boundedCopy(root, { depth, items, length, values, mask }, rootName = "") {
  /** @type {unknown[]} */
  const ancestors = [];

  /** @param {any} value */
  function copyList(value) {
    const list = [];
    for (const item of value) {
      if (list.length >= items || values <= 0) {
        return [...list, `… ${(value.length ?? value.size) - list.length} more`];
      }
      list.push(copy(() => item, "") ?? null);
    }
    return list;
  }

  /** @param {any} value */
  function copyMembers(value) {
    const map = isMapLike(value);
    const keys = map ? [...value.keys()] : keysOf(value);
    /** @type {[string, unknown][]} */
    const members = [];
    for (const key of keys) {
      if (members.length >= items || values <= 0) {
        members.push(["…", `${keys.length - members.length} more`]);
        break;
      }
      const name = Object(key) === key ? `[key ${members.length}]` : String(key);
      members.push([name, copy(() => (map ? value.get(key) : value[key]), name)]);
    }
    return Object.fromEntries(members);
  }

  /** @param {any} value */
  function copyObject(value) {
    const summary = summaryOf(value);
    if (summary !== undefined) return summary;
    if (ancestors.includes(value)) return "[Circular]";
    const size = value.length ?? value.size;
    const list = Symbol.iterator in value && typeof size === "number" && !isMapLike(value);
    if (ancestors.length >= depth) return list ? `[${size} items]` : "{…}";
    ancestors.push(value);
    try {
      return list ? copyList(value) : copyMembers(value);
    } finally {
      ancestors.pop();
    }
  }

  /**
   * @param {() => any} read may run a getter of the page's
   * @param {string} name
   * @returns {unknown}
   */
  function copy(read, name) {
    values--;
    try {
      const value = read();
      if (typeof value === "string") return shortened(mask?.(value, name) ?? value, length);
      if (Object(value) === value) return copyObject(value);
      const plain = value == null || typeof value === "boolean" || Number.isFinite(value);
      return plain ? value : String(value);
    } catch {
      return "[Unreadable]";
    }
  }

  return copy(() => root, rootName);
}
