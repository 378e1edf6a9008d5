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
  const OTHER_METHODS = "assert clear count groupEnd timeEnd timeLog";
  const TAKES_NO_FORMAT = ["dir", "dirxml", "table"];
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

  /** @type {Record<string, (value: any) => string>} */
  const SPECIFIERS = {
    s: (value) => primitiveText(hasOwnText(value) ? String(value) : format(value)),
    d: (value) => primitiveText(toNumber(value, parseInt)),
    i: (value) => primitiveText(toNumber(value, parseInt)),
    f: (value) => primitiveText(toNumber(value, parseFloat)),
    o: (value) => primitiveText(format(value)),
    O: (value) => primitiveText(format(value)),
    c: () => "",
  };

  /** @param {any} value whether it is an object of a class with a text of its own, such as a URL */
  function hasOwnText(value) {
    try {
      if (typeof value !== "object" || Array.isArray(value) || value instanceof Error) return false;
      return !String(value).startsWith("[object ");
    } catch {
      return false;
    }
  }

  /** @type {(value: any, parse: (text: string) => number) => number} */
  const toNumber = (value, parse) => (Object(value) === value ? NaN : parse(String(value)));

  /**
   * Fills in a format such as "%c%s took %d ms", and gives the values as text or primitives.
   * @param {any[]} values
   */
  function formatLine(values) {
    const [first, ...rest] = values;
    if (typeof first !== "string" || rest.length === 0 || !first.includes("%")) {
      return values.map(format);
    }
    const filled = first.replace(/%([%sdifoOc])/g, (whole, letter) => {
      if (letter === "%") return "%";
      return rest.length > 0 ? SPECIFIERS[letter](rest.shift()) : whole;
    });
    // As one string, or the inspector would take what was filled in for a format too.
    return [[filled, ...rest.map(format).map(primitiveText)].join(" ")];
  }

  // While the window is profiled or traced, one of two functions exists that take many lines at
  // once. The first line of a burst still goes to the inspector, for its stack.
  const MAX_BURST_LINES = 256;
  /** @type {Record<string, string | undefined>} the inspector's type for each method */
  const BURST_TYPES = { log: "log", info: "info", warn: "warning", debug: "debug" };
  const BINDINGS = ["__tabcapProfilerLogs", "__tabcapTracerLogs"];
  const isWindow = scope.top === scope;
  const soon = Promise.prototype.then.bind(Promise.resolve());
  /** @type {string[]} types and texts in turn */
  const burst = [];
  let inBurst = false;

  const binding = () => scope.__tabcapProfilerLogs ?? scope.__tabcapTracerLogs;

  function flush() {
    if (burst.length > 0) binding()(quote(burst.splice(0)));
  }

  function endBurst() {
    flush();
    inBurst = false;
  }

  /** @param {string} name */
  function endBursts(name) {
    endBurst();
    delete scope[name];
  }

  /** @param {any} value a primitive, which gets the text that the inspector gives it */
  function primitiveText(value) {
    if (typeof value === "bigint") return `${value}n`;
    return Object.is(value, -0) ? "-0" : String(value);
  }

  /**
   * Adds a line to the burst, and says whether it did.
   * @param {string | undefined} type
   * @param {any[]} values
   */
  function hold(type, values) {
    if (!isWindow || !binding()) return false;
    const text = type && inBurst && values.length > 0 && values.map(primitiveText).join(" ");
    if (type && text && !text.startsWith("[vite] ")) {
      if (burst.push(type, text) >= 2 * MAX_BURST_LINES) flush();
      return true;
    }
    flush();
    if (!inBurst) soon(endBurst);
    inBurst = true;
    return false;
  }

  if (isWindow) {
    // An uncaught error must not overtake the lines before it.
    addEventListener("error", flush);
    // A document that comes back from the cache would call a function that nobody listens to.
    addEventListener("pagehide", () => BINDINGS.forEach(endBursts));
  }

  Object.defineProperty(scope, KEY, { value: { format, endBursts } });
  for (const method of METHODS.split(" ")) {
    const type = BURST_TYPES[method];
    scope.console[method] = new Proxy(scope.console[method], {
      apply(original, self, values) {
        const formatted = TAKES_NO_FORMAT.includes(method)
          ? values.map(format)
          : formatLine(values);
        if (!hold(type, formatted)) Reflect.apply(original, self, formatted);
      },
    });
  }
  for (const method of OTHER_METHODS.split(" ")) {
    scope.console[method] = new Proxy(scope.console[method], {
      apply(original, self, values) {
        flush();
        const fails = method === "assert" && !values[0];
        Reflect.apply(original, self, fails ? [false, ...formatLine(values.slice(1))] : values);
      },
    });
  }
})();
//# sourceURL=tabcap://console.js
