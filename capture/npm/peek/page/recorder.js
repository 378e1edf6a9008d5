// The part of the live endpoints that loads with the page. It notes what cannot be asked for later,
// and is the tab's end of the channel. plugin.mjs appends it to Vite's client, so it imports nothing.

/**
 * @typedef {{ serial: number, level: string, values: unknown[] }} Message
 * @typedef {object} RequestRecord
 * @property {number} serial
 * @property {string} kind "fetch", "xhr", or the tag of an element that failed to load
 * @property {string} method
 * @property {string} url
 * @property {[string, string][]} sent headers
 * @property {[string, string][]} received
 * @property {number} [status]
 * @property {string} [failure]
 * @property {number} [durationMs]
 * @typedef {object} Records
 * @property {number} serial of the latest record of any kind
 * @property {Message[]} console
 * @property {Message[]} errors
 * @property {RequestRecord[]} network
 * @property {(value: unknown) => unknown} freeze makes a value fit to keep
 * @typedef {(message: object) => void} Send
 * @typedef {{ on: Function, send: Function }} Hot
 */

const EVENT = "tabcap:peek";
const VITE_ERROR = "vite error";
const KEPT = 1000;
const LEVELS = /** @type {const} */ (["debug", "error", "info", "log", "warn"]);

/** @type {Records} */
const records = { serial: 0, console: [], errors: [], network: [], freeze: (value) => value };

/**
 * @template T
 * @param {T[]} list
 * @param {T} record
 */
function keep(list, record) {
  if (list.push(record) > KEPT) list.shift();
  return record;
}

/**
 * @param {string} level
 * @param {unknown[]} values
 */
function noteMessage(level, values) {
  const message = { serial: ++records.serial, level, values: values.map(records.freeze) };
  if (!level.endsWith(" error")) keep(records.console, message);
  if (level.endsWith("error")) keep(records.errors, message);
}

/**
 * Returns the function that notes the request's end.
 * @param {Pick<RequestRecord, "kind" | "method" | "url" | "sent">} request
 * @returns {(outcome: Partial<RequestRecord>) => void}
 */
function noteRequest(request) {
  const began = performance.now();
  const record = keep(records.network, { serial: ++records.serial, received: [], ...request });
  return (outcome) => Object.assign(record, outcome, { durationMs: performance.now() - began });
}

function watchConsole() {
  let busy = false;
  for (const level of LEVELS) {
    const original = console[level];
    console[level] = (...values) => {
      const isVites = typeof values[0] === "string" && /^\[(vite|hmr)\]/.test(values[0]);
      // Copying a value may run a getter that logs.
      if (!busy && !(isVites && level === "debug")) {
        busy = true;
        const name = level === "warn" ? "warning" : level;
        noteMessage(isVites && level === "error" ? VITE_ERROR : name, values);
        busy = false;
      }
      original.apply(console, values);
    };
  }
}

/** @param {Hot} hot */
function watchErrors(hot) {
  /** @param {any} event */
  function onError({ target, error, message }) {
    if (target === window) return noteMessage("page error", [error ?? message]);
    const url = target.currentSrc || target.src || target.href;
    if (typeof url !== "string") return;
    noteRequest({ kind: target.localName, method: "GET", url, sent: [] })({
      failure: "did not load",
    });
  }
  addEventListener("error", onError, { capture: true });
  addEventListener("unhandledrejection", ({ reason }) => noteMessage("page error", [reason]));
  hot.on("vite:error", (/** @type {any} */ { err }) => noteMessage(VITE_ERROR, [err.message]));
  // As Vite's overlay does, they go with the next edit.
  hot.on("vite:beforeUpdate", () => {
    records.errors = records.errors.filter(({ level }) => level !== VITE_ERROR);
  });
}

function watchFetch() {
  const original = fetch;
  window.fetch = async function fetch(input, options) {
    // picture.js fetches the page's fonts and images once more.
    if (Object.hasOwn(options ?? {}, EVENT)) return original(input, options);
    const given = input instanceof Request ? input : { url: String(input), method: "GET" };
    const headers = options?.headers ?? Reflect.get(given, "headers");
    const end = noteRequest({
      kind: "fetch",
      method: options?.method ?? given.method,
      url: given.url,
      sent: [...new Headers(headers)],
    });
    try {
      const response = await original(input, options);
      end({ status: response.status, received: [...response.headers] });
      return response;
    } catch (error) {
      end({ failure: error instanceof Error ? error.message : "aborted" });
      throw error;
    }
  };
}

/**
 * @param {"open" | "send" | "setRequestHeader"} name
 * @param {(xhr: XMLHttpRequest, ...values: any[]) => void} listener
 */
function beforeXhr(name, listener) {
  const original = XMLHttpRequest.prototype[name];
  XMLHttpRequest.prototype[name] = function (/** @type {unknown[]} */ ...values) {
    listener(this, ...values);
    return Reflect.apply(original, this, values);
  };
}

function watchXhr() {
  /** @type {WeakMap<XMLHttpRequest, Parameters<typeof noteRequest>[0]>} */
  const opened = new WeakMap();
  beforeXhr("open", (xhr, method, url) =>
    opened.set(xhr, { kind: "xhr", method, url: String(url), sent: [] }),
  );
  beforeXhr("setRequestHeader", (xhr, name, value) =>
    opened.get(xhr)?.sent.push([String(name), String(value)]),
  );
  beforeXhr("send", (xhr) => {
    const request = opened.get(xhr);
    if (!request) return;
    const end = noteRequest(request);
    const onEnd = () => {
      const lines = [...xhr.getAllResponseHeaders().matchAll(/^(.+?): (.*)/gm)];
      const received = lines.map(([, ...pair]) => /** @type {[string, string]} */ (pair));
      end(xhr.status ? { status: xhr.status, received } : { failure: "no response" });
    };
    xhr.addEventListener("loadend", onEnd, { once: true });
  });
}

/** The id lies in storage only between two documents, or a duplicated tab would share it. */
function claimId() {
  const fresh = Math.random().toString(36).slice(2, 8);
  try {
    const id = sessionStorage.getItem(EVENT) ?? fresh;
    sessionStorage.removeItem(EVENT);
    addEventListener("pagehide", () => sessionStorage.setItem(EVENT, id));
    return id;
  } catch {
    return fresh;
  }
}

/**
 * @param {Hot} hot
 * @param {() => Promise<typeof import("./commands.js")>} importCommands
 */
function connect(hot, importCommands) {
  /** @type {Send} */
  const send = (message) => hot.send(EVENT, message);
  /** @type {Promise<(request: any) => Promise<object>> | undefined} */
  let started;
  const start = () => (started ??= importCommands().then((all) => all.start(records, send)));

  hot.on(EVENT, async (/** @type {{ id: number }} */ request) => {
    send({ kind: "heard", id: request.id });
    const outcome = await start()
      .then((obey) => obey(request))
      .catch((error) => ({ problem: String(error) }));
    send({ kind: "done", id: request.id, ...outcome });
  });
  const tab = claimId();
  const hello = () => send({ kind: "hello", tab, path: location.pathname });
  hello();
  addEventListener("pagehide", () => send({ kind: "bye" }));
  addEventListener("pageshow", ({ persisted }) => persisted && hello());
  // The readers see a person's actions, but should not delay the app.
  addEventListener("load", () => setTimeout(() => start().catch(() => {})));
}

/** @type {typeof connect} */
export function record(hot, importCommands) {
  // Vite's client also runs in workers and in the app's own frames, which are no tabs.
  if (!globalThis.document || frameElement) return;
  watchConsole();
  watchErrors(hot);
  watchFetch();
  watchXhr();
  connect(hot, importCommands);
}
