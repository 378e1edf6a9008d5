// Runs before the app in every frame and worker. It turns the objects that are logged into text at
// the moment of the call. Left to the inspector, they would be read later, when they may have
// changed, and would be kept alive by its handles.
(() => {
  const KEY = Symbol.for("tabcap.console");
  const scope = /** @type {any} */ (globalThis);
  if (scope[KEY]) return;

  const MAX_VALUES = 20000;
  const MAX_DEPTH = 64;
  const METHODS = "log info warn error debug dir dirxml table trace group groupCollapsed";
  const quote = JSON.stringify;

  /** @param {Node} node */
  function describeNode(node) {
    if (!(node instanceof Element)) return node.nodeName;
    const classes = [...node.classList].map((name) => `.${name}`).join("");
    return `<${node.localName}${node.id && `#${node.id}`}${classes}>`;
  }

  /**
   * The text of an object that JSON has no good form for.
   * @param {any} value
   * @returns {string | undefined}
   */
  function describe(value) {
    if (typeof value === "function") return `[Function ${value.name || "anonymous"}]`;
    if (value instanceof Error) return String(value);
    if (value instanceof RegExp) return String(value);
    if (value instanceof Promise) return "[Promise]";
    if (value instanceof ArrayBuffer) return `[ArrayBuffer of ${value.byteLength} bytes]`;
    if (value === globalThis) return "[Window]";
    if (scope.Node && value instanceof Node) return describeNode(value);
    return undefined;
  }

  /**
   * JSON as far as it goes, and a description where it would throw or lose the value.
   * @param {any} root
   */
  function expand(root) {
    /** @type {object[]} */
    const ancestors = [];
    let budget = MAX_VALUES;

    /**
     * @template T
     * @param {Iterable<T>} items
     * @param {(item: T) => string | undefined} write
     * @param {string} cut what stands for the items over the limit
     */
    function list(items, write, cut) {
      const parts = [];
      for (const item of items) {
        const text = budget < 0 ? cut : write(item);
        if (text !== undefined) parts.push(text);
        if (text === cut) break;
      }
      return parts.join(",");
    }

    /** @param {any} value */
    function members(value) {
      if (Array.isArray(value) || value instanceof Set || value instanceof Map || isList(value)) {
        return `[${list(value, (item) => json(item) ?? "null", '"…"')}]`;
      }
      const keys = Object.keys(value);
      // Dates, URLs and DOMRects. A scene graph's toJSON would export the whole scene.
      if (keys.length === 0 && typeof value.toJSON === "function") return json(value.toJSON());
      const member = (/** @type {string} */ key) => {
        const text = json(value[key]);
        return text && `${quote(key)}:${text}`;
      };
      return `{${list(keys, member, '"…":"…"')}}`;
    }

    /**
     * @param {any} value
     * @returns {string | undefined}
     */
    function json(value) {
      budget--;
      if (typeof value === "bigint" || typeof value === "symbol") return quote(String(value));
      if (typeof value !== "object" || value === null) return quote(value);
      if (ancestors.includes(value)) return '"[Circular]"';
      if (ancestors.length >= MAX_DEPTH) return '"…"';
      ancestors.push(value);
      try {
        const description = describe(value);
        return description === undefined ? members(value) : quote(description);
      } catch {
        return '"[Unreadable]"';
      } finally {
        ancestors.pop();
      }
    }

    return json(root);
  }

  /** @param {any} value a typed array, a NodeList or the like */
  function isList(value) {
    return typeof value.length === "number" && Symbol.iterator in value;
  }

  /** @param {any} value */
  function format(value) {
    if (Object(value) !== value) return value;
    try {
      if (value instanceof Error && value.stack?.includes(value.message)) return value.stack;
      return describe(value) ?? expand(value);
    } catch {
      return "[Unreadable]";
    }
  }

  Object.defineProperty(scope, KEY, { value: { format } });
  for (const method of METHODS.split(" ")) {
    scope.console[method] = new Proxy(scope.console[method], {
      apply: (original, self, values) => Reflect.apply(original, self, values.map(format)),
    });
  }
})();
//# sourceURL=tabcap://console.js
