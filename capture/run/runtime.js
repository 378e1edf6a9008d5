// The page's half of what scripts import from "tabcap". It checks arguments, so that a mistake is
// thrown where it was made, and passes each call to calls.c. Evaluating it twice changes nothing.
(() => {
  const KEY = Symbol.for("tabcap");
  const scope = /** @type {any} */ (globalThis);
  if (scope[KEY]) return;

  const PRESS_MS = 80;
  const SWIPE_MS = 300;
  const MAX_PIXELS = 1e7;
  const MAX_MS = 864e5;
  const wallClock = Date.now;

  /** @type {Set<string>} */
  const activeRuns = new Set();
  /** @type {Map<number, (answer: { value?: unknown, error?: string }) => void>} */
  const unanswered = new Map();
  let lastCallId = 0;
  /** @type {string | undefined} */
  let lastCaller;

  /** An error that has the whole stack of its caller, however deep. */
  function captureStack() {
    const v8Error = /** @type {any} */ (Error);
    const { stackTraceLimit } = v8Error;
    v8Error.stackTraceLimit = 200;
    const error = new Error();
    v8Error.stackTraceLimit = stackTraceLimit;
    return error;
  }

  /**
   * The run whose script is on the stack. A helper's timer has none there, and is taken to work for
   * the run that made the last call, or for the only one.
   * @param {string} stack
   */
  function findCaller(stack) {
    const named = [...stack.matchAll(/tabcap-run-(\w+)/g)].map((match) => match[1]);
    const only = activeRuns.size === 1 ? [...activeRuns] : [];
    const candidates = named.length > 0 ? named : [lastCaller, ...only];
    return candidates.find((run) => run !== undefined && activeRuns.has(run));
  }

  /**
   * @param {string} method
   * @param {object} params
   * @returns {Promise<any>}
   */
  function call(method, params) {
    const failure = captureStack();
    const stack = String(failure.stack);
    const run = findCaller(stack);
    return new Promise((resolve, reject) => {
      /** @param {{ value?: unknown, error?: string }} answer */
      const settle = ({ value, error }) => {
        if (error === undefined) return resolve(value);
        failure.message = `${method}: ${error}`;
        failure.stack = stack.replace(/^Error/, () => `Error: ${failure.message}`);
        reject(failure);
      };
      if (run === undefined) return settle({ error: "the script that called it is not running" });
      lastCaller = run;
      unanswered.set(++lastCallId, settle);
      scope.__tabcapCall(JSON.stringify({ id: lastCallId, run, method, params }));
    });
  }

  /**
   * @param {string} name
   * @param {unknown} value
   * @param {string} expected
   * @returns {never}
   */
  function refuse(name, value, expected) {
    const shown = typeof value === "string" ? JSON.stringify(value) : String(value);
    throw new TypeError(`${name} must be ${expected}, not ${shown}`);
  }

  /** @type {(name: string, value: unknown) => number} */
  const pixels = (name, value) =>
    typeof value === "number" && Math.abs(value) <= MAX_PIXELS
      ? value
      : refuse(name, value, "a finite number of pixels");

  /** @type {(name: string, value: unknown) => string} */
  const string = (name, value) =>
    typeof value === "string" ? value : refuse(name, value, "a string");

  /** @type {(x: unknown, y: unknown) => { x: number, y: number }} */
  const point = (x, y) => ({ x: pixels("x", x), y: pixels("y", y) });

  /** @typedef {Record<string, unknown> | undefined} Options */

  /** @type {(options: Options, name: string, fallback?: number) => { ms: number }} */
  const time = (options, name, fallback = 0) => {
    const ms = options?.[name];
    if (ms === undefined) return { ms: fallback };
    return typeof ms === "number" && ms > 0 && ms <= MAX_MS
      ? { ms }
      : refuse(name, ms, "a positive number");
  };

  /** @type {(button: unknown, count: number, options: Options) => Promise<void>} */
  const click = (button, count, options) =>
    call("mouse.click", {
      button: string("button", button),
      count,
      ...time(options, "durationMs", PRESS_MS),
    });

  /** @type {Record<string, (...values: any[]) => Promise<void>>} */
  const mouse = {
    move: async (x, y, options) =>
      call("mouse.move", { ...point(x, y), relative: true, ...time(options, "durationMs") }),
    moveTo: async (x, y, options) =>
      call("mouse.move", { ...point(x, y), ...time(options, "durationMs") }),
    moveLatest: async (x, y) =>
      call("mouse.move", { ...point(x, y), relative: true, latest: true }),
    moveToLatest: async (x, y) => call("mouse.move", { ...point(x, y), latest: true }),
    stop: async () => call("mouse.stop", {}),
    wheel: async (x, y) => call("mouse.wheel", point(x, y)),
    click: async (button = "left", options) => click(button, 1, options),
    dblclick: async (button = "left", options) => click(button, 2, options),
    down: async (button = "left", options) =>
      call("mouse.down", { button: string("button", button), ...time(options, "releaseAfterMs") }),
    up: async (button = "left") => call("mouse.up", { button: string("button", button) }),
  };
  mouse.doubleClick = mouse.dblclick;

  /** @type {Record<string, (...values: any[]) => Promise<void>>} */
  const keyboard = {
    press: async (key, options) =>
      call("keyboard.press", { key: string("key", key), ...time(options, "durationMs", PRESS_MS) }),
    down: async (key, options) =>
      call("keyboard.down", { key: string("key", key), ...time(options, "releaseAfterMs") }),
    up: async (key) => call("keyboard.up", { key: string("key", key) }),
    type: async (text, options) =>
      call("keyboard.type", { text: string("text", text), ...time(options, "delayMs") }),
  };

  /** @type {Record<string, (...values: any[]) => Promise<void>>} */
  const touch = {
    tap: async (x, y, options) =>
      call("touch.tap", {
        ...point(x, y),
        to: point(x, y),
        ...time(options, "durationMs", PRESS_MS),
      }),
    swipe: async (x, y, toX, toY, options) =>
      call("touch.swipe", {
        ...point(x, y),
        to: point(toX, toY),
        ...time(options, "durationMs", SWIPE_MS),
      }),
  };

  /**
   * Tells event_collector.c of a moment, at once and with no answer.
   * @param {object} message
   */
  function report(message) {
    scope.__tabcapCall(JSON.stringify({ ...message, wallMs: wallClock() }));
  }

  /** @param {unknown} name */
  function mark(name) {
    report({ kind: "mark", name: string("name", name) });
    performance.mark(String(name));
  }

  const page = scope[Symbol.for("tabcap.page")](call);
  const pad = scope[Symbol.for("tabcap.gamepad")]({ call, refuse, time });
  const api = { gamepad: pad.gamepad, keyboard, mark, mouse, page, touch };

  /**
   * Runs a script's module, or the function that stands for it.
   * @param {string} run
   * @param {string} url
   * @param {((api: object, meta: object) => Promise<void>) | undefined} standIn
   */
  async function execute(run, url, standIn) {
    activeRuns.add(run);
    try {
      await (standIn ? standIn(api, { url }) : import(url));
    } catch (error) {
      report({ kind: "threw" });
      throw error instanceof Error
        ? error
        : (scope[Symbol.for("tabcap.console")]?.format(error) ?? error);
    } finally {
      activeRuns.delete(run);
      if (activeRuns.size === 0) pad.releaseAll();
    }
  }

  /**
   * @param {number} id
   * @param {{ value?: unknown, error?: string }} result
   */
  function answer(id, result) {
    unanswered.get(id)?.(result);
    unanswered.delete(id);
  }

  Object.defineProperty(scope, KEY, { value: { api, execute, answer } });
})();
//# sourceURL=tabcap://runtime.js
