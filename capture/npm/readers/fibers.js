// React's own tree, and where its debug data says that each element was written.
/** @import { ServedPlace } from "./tree.js" */
import { allRoots, queryAll } from "./tree.js";

/**
 * @typedef {object} Fiber
 * @property {number} tag
 * @property {any} type
 * @property {any} stateNode
 * @property {string | null} key
 * @property {any} memoizedProps
 * @property {Fiber | null} child
 * @property {Fiber | null} sibling
 * @property {Fiber | null} return
 * @property {Fiber | null} alternate
 * @property {Fiber | null} [_debugOwner]
 * @property {{ fileName: string, lineNumber: number }} [_debugSource] up to React 18
 * @property {Error} [_debugStack] from React 19.1
 */

// Function, class, forwardRef and simple memo. Any other memo has one of these as its child.
const COMPONENT_TAGS = [0, 1, 11, 15];

/**
 * @param {Node} node
 * @param {string} prefix
 * @returns {Fiber | undefined}
 */
function fiberUnder(node, prefix) {
  const key = Object.keys(node).find((name) => name.startsWith(prefix));
  return key && Reflect.get(node, key);
}

/** @returns {Fiber[]} */
export function rootFibers() {
  return [...allRoots(), ...queryAll("*")].flatMap(
    (node) => fiberUnder(node, "__reactContainer$")?.stateNode.current ?? [],
  );
}

/** @param {Fiber} fiber */
export function childFibers(fiber) {
  const children = [];
  for (let child = fiber.child; child; child = child.sibling) children.push(child);
  return children;
}

/**
 * "" for what is no component.
 * @param {Fiber} fiber
 * @returns {string}
 */
export function componentName({ tag, type }) {
  if (!COMPONENT_TAGS.includes(tag)) return "";
  const name = type.displayName || type.name || type.render?.displayName || type.render?.name;
  return String(name || "Anonymous").replace(/\s+/g, "");
}

/**
 * The outermost fibers that pass the test.
 * @param {Fiber[]} fibers
 * @param {(fiber: Fiber) => boolean} test
 * @returns {Fiber[]}
 */
export function fibersWhere(fibers, test) {
  return fibers.flatMap((fiber) => (test(fiber) ? [fiber] : fibersWhere(childFibers(fiber), test)));
}

/**
 * @param {string} path
 * @param {number | string} line
 */
const placeText = (path, line) => ` @${oneWord(path.replace(/^.*[\\/]/, ""))}:${line}`;
/** @param {string} text */
const oneWord = (text) => text.replace(/\s/g, "_");

/**
 * Where the app's own code made this fiber's element; nothing if a library did.
 * @param {Fiber} fiber
 * @returns {string | ServedPlace | undefined}
 */
export function placeOfFiber({ _debugSource: source, _debugStack: made }) {
  if (source) return placeText(source.fileName, source.lineNumber);
  // The first frame is React's jsx(), and the second its caller. Only V8 puts a message on top.
  const frames = made?.stack?.split("\n", 4).filter((line) => /:\d+:\d+\)?$/.test(line));
  const match = frames?.[1]?.match(/([a-z]+:\/\/\S*):(\d+):(\d+)\)?$/);
  if (!match || /\/node_modules\/|\/deps\/[^/]*\?v=/.test(match[1])) return undefined;
  return { url: match[1], line: Number(match[2]), column: Number(match[3]) };
}

/**
 * An element that a library made has the place where the app used that library's component.
 * @param {Element} element
 */
export function placeOfElement(element) {
  const tagged = element.getAttribute("data-insp-path")?.match(/^(.*?):(\d+)(:|$)/);
  if (tagged) return placeText(tagged[1], tagged[2]);
  /** @type {Fiber | null | undefined} */
  let fiber = fiberUnder(element, "__reactFiber$");
  for (; fiber; fiber = fiber._debugOwner) {
    const place = placeOfFiber(fiber);
    if (place) return place;
  }
  return undefined;
}
