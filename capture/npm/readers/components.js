// The React component tree as text.
/** @import { Fiber, ServerComponent } from "./fibers.js" */
/** @import { Part, Reading } from "./tree.js" */
import { childFibers, componentName, fibersWhere, placeOfFiber, rootFibers } from "./fibers.js";
import { secretMasker } from "./secrets.js";
import { indent, quoted, shortened } from "./tree.js";
import { boundedCopy } from "./values.js";

const PROP_BOUNDS = { depth: 1, items: 4, length: 40, values: 10 };
const MAX_PROPS = 8;

/**
 * @param {Fiber} fiber
 * @param {ReturnType<typeof secretMasker>} mask
 */
function propsOf({ key, memoizedProps }, mask) {
  const props = Object.entries(memoizedProps ?? {})
    .filter(([name, value]) => name !== "children" && value != null)
    .filter(([, value]) => typeof value !== "function" && !value.$$typeof);
  const shown = props.slice(0, MAX_PROPS).map(([name, value]) => {
    const copy = boundedCopy(value, { ...PROP_BOUNDS, mask }, name);
    return ` ${/^[\w$-]+$/.test(name) ? name : quoted(name)}=${shortened(JSON.stringify(copy), 120)}`;
  });
  const keyed = key == null ? "" : ` key=${quoted(key, 40)}`;
  return keyed + shown.join("") + (props.length > MAX_PROPS ? " …" : "");
}

/**
 * Whether the app's code uses this component, or is this component.
 * @param {Fiber} fiber
 */
function isAppComponent(fiber) {
  const owns = (/** @type {Fiber} */ { _debugOwner: owner }) =>
    !!owner && (owner === fiber || owner === fiber.alternate);
  // Each is asked, so that all their places are judged in one go.
  return [fiber, ...childFibers(fiber).filter(owns)].map(placeOfFiber).some(Boolean);
}

/**
 * The server components that gave this fiber, of those that the app uses or has written.
 * @param {Fiber} fiber
 * @param {boolean} everything
 */
function serverComponentsOf(fiber, everything) {
  /** @param {ServerComponent} each */
  const isApps = (each) =>
    placeOfFiber(each) || (fiber._debugOwner === each && placeOfFiber(fiber));
  return (fiber._debugInfo ?? []).filter((each) => each.name && (everything || isApps(each)));
}

/**
 * @param {{ scope?: string, all?: boolean }} options `all` keeps the insides of libraries
 * @returns {Reading | null}
 */
export function ui({ scope, all }) {
  const roots = rootFibers();
  const tops = scope ? fibersWhere(roots, (fiber) => componentName(fiber) === scope) : roots;
  if (tops.length === 0) return null;
  // A production build tells no places.
  const everything = all || fibersWhere(roots, (fiber) => !!placeOfFiber(fiber)).length === 0;
  const mask = secretMasker();
  /** @type {Part[]} */
  const parts = [];
  const pending = tops.map((fiber) => ({ fiber, depth: 0 })).reverse();
  for (let next; (next = pending.pop());) {
    const { fiber } = next;
    let { depth } = next;
    for (const server of scope && depth === 0 ? [] : serverComponentsOf(fiber, everything)) {
      const tag = `<${String(server.name).replace(/\s+/g, "")}> (server)`;
      parts.push(indent(depth++) + tag, placeOfFiber(server) ?? "", "\n");
    }
    const name = componentName(fiber);
    const shown = name && (everything || name === scope || isAppComponent(fiber));
    if (shown) {
      parts.push(
        `${indent(depth)}<${name}${propsOf(fiber, mask)}>`,
        placeOfFiber(fiber) ?? "",
        "\n",
      );
    }
    for (const child of childFibers(fiber).reverse()) {
      pending.push({ fiber: child, depth: shown ? depth + 1 : depth });
    }
  }
  return { parts };
}
