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
 * @property {Fiber | ServerComponent | null} [_debugOwner]
 * @property {ServerComponent[] | null} [_debugInfo] those that gave this fiber, outermost first
 * @property {{ fileName: string, lineNumber: number }} [_debugSource] up to React 18
 * @property {Error} [_debugStack] from React 19.1
 */

/**
 * @typedef {object} ServerComponent It has no fiber. Other debug records have no name.
 * @property {string} [name]
 * @property {string | null} [key]
 * @property {ServerComponent | null} [owner]
 * @property {Error} [debugStack]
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
 * A bundler may serve an app and its libraries in one script, and then only a source map tells them
 * apart. Whoever has the maps is shown the places that were met, and names those in libraries.
 * @type {Map<string, boolean>}
 */
const isLibraryByPlace = new Map();
/** @type {Map<string, ServedPlace>} */
const unjudgedPlaces = new Map();

/** @param {ServedPlace} place */
const placeKey = ({ url, line, column }) => `${url}:${line}:${column}`;

/** Those that were met since the last call, and may be a library's. */
export function takeUnjudgedPlaces() {
  const places = [...unjudgedPlaces.values()];
  unjudgedPlaces.clear();
  return places;
}

/** @param {(ServedPlace & { isLibrary?: boolean })[]} places */
export function judgePlaces(places) {
  for (const place of places) {
    if (place.isLibrary !== undefined) isLibraryByPlace.set(placeKey(place), place.isLibrary);
  }
}

/**
 * Where the app's own code made this component's element; nothing if a library did.
 * @param {Fiber | ServerComponent} component
 * @returns {string | ServedPlace | undefined}
 */
export function placeOfFiber(component) {
  const source = "tag" in component && component._debugSource;
  if (source) return placeText(source.fileName, source.lineNumber);
  const made = "tag" in component ? component._debugStack : component.debugStack;
  // The first frame is React's jsx(), and the second its caller. Only V8 puts a message on top.
  const frames = made?.stack?.split("\n", 4).filter((line) => /:\d+:\d+\)?$/.test(line));
  const match = frames?.[1]?.match(/([a-z][a-z-]*:\/\/\S*):(\d+):(\d+)\)?$/);
  if (!match || /\/node_modules\/|\/deps\/[^/]*\?v=/.test(match[1])) return undefined;
  const place = { url: match[1], line: Number(match[2]), column: Number(match[3]) };
  const isLibrary = isLibraryByPlace.get(placeKey(place));
  if (isLibrary === undefined) unjudgedPlaces.set(placeKey(place), place);
  return isLibrary ? undefined : place;
}

/**
 * An element that a library made has the place where the app used that library's component.
 * @param {Element} element
 */
export function placeOfElement(element) {
  const tagged = element.getAttribute("data-insp-path")?.match(/^(.*?):(\d+)(:|$)/);
  if (tagged) return placeText(tagged[1], tagged[2]);
  let nearestPlace;
  /** @type {Fiber | ServerComponent | null | undefined} */
  let owner = fiberUnder(element, "__reactFiber$");
  for (; owner; owner = "tag" in owner ? owner._debugOwner : owner.owner) {
    const place = placeOfFiber(owner);
    nearestPlace ??= place;
    // One that is yet to be judged may give way to its owner's.
    if (place && (typeof place === "string" || isLibraryByPlace.has(placeKey(place)))) break;
  }
  return nearestPlace;
}
