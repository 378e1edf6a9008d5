// What "tabcap" is to a page. The work is the engine's, which is there only while tabcap drives the
// page. Without it, as on a script page in an ordinary tab, importing is fine and a call fails.

/** @returns {Record<string, any> | undefined} */
const engine = () => Reflect.get(globalThis, Symbol.for("tabcap"))?.api;

/**
 * @param {string} name
 * @param {string} method
 * @param {unknown[]} values
 */
async function call(name, method, values) {
  const api = engine();
  if (api) return api[name][method](...values);
  throw new Error(
    `${name}.${method} needs tabcap to drive the page, since a page cannot give itself trusted ` +
      'input: run the script with "tabcap SCRIPT"',
  );
}

/** @param {string} name */
function standIn(name) {
  return new Proxy(
    {},
    {
      // Awaiting or logging the object must not look like a call.
      get: (plain, key) =>
        typeof key === "symbol" || key in plain || key === "then" || key === "toJSON"
          ? Reflect.get(plain, key)
          : (/** @type {unknown[]} */ ...values) => call(name, key, values),
    },
  );
}

export const gamepad = standIn("gamepad");
export const keyboard = standIn("keyboard");
export const mouse = standIn("mouse");
export const page = standIn("page");
export const touch = standIn("touch");

/** @param {string} name */
export function mark(name) {
  const api = engine();
  if (api) api.mark(name);
  else performance.mark(name);
}
