// Short names for elements. A number is given out once, and keeps no element alive.

/** @type {WeakMap<Element, string>} */
const refsByElement = new WeakMap();
/** @type {Map<string, WeakRef<Element>>} */
const elementsByRef = new Map();
const collected = new FinalizationRegistry((/** @type {string} */ ref) =>
  elementsByRef.delete(ref),
);
let nextRef = 1;

/**
 * Skips the numbers below `first`, which other documents have used. Returns the next number.
 * @param {number} first
 */
export function continueRefs(first) {
  return (nextRef = Math.max(nextRef, first));
}

/** @param {Element} element */
export function refOf(element) {
  let ref = refsByElement.get(element);
  if (!ref) {
    ref = `e${nextRef++}`;
    refsByElement.set(element, ref);
    elementsByRef.set(ref, new WeakRef(element));
    collected.register(element, ref);
  }
  return ref;
}

/** @param {string} ref */
export function elementOf(ref) {
  const element = elementsByRef.get(ref)?.deref();
  return element?.isConnected ? element : undefined;
}
