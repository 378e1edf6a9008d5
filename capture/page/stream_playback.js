// Stands in for WebSocket and EventSource, whose messages the protocol cannot supply, and plays
// back what a HAR has. har_replay.c looks each connection up. Runs in documents and workers.

/**
 * @typedef {object} Message
 * @property {number} [time] in seconds since 1970
 * @property {string} data
 * @property {"send" | "receive"} [type]
 * @property {number} [opcode]
 * @property {string} [eventName]
 * @property {string} [eventId]
 *
 * @typedef {object} Stream
 * @property {number} status
 * @property {number | null} startMs
 * @property {number} durationMs
 * @property {boolean} unfinished
 * @property {boolean} failed
 * @property {string} protocol
 * @property {string} messages a JSON array of them
 * @property {string} text the body, in which other tools keep an event stream
 * @property {boolean} keepsTime whether the messages come at their recorded pace
 */

const scope = /** @type {any} */ (globalThis);
const [CONNECTING, OPEN] = [0, 1];
/** How long past its time a message waits for one that the page had sent before it. */
const SEND_PATIENCE_MS = 5000;
/** For the page to close a connection by itself, as it may have done then. */
const CLOSE_GRACE_MS = 500;
const RECONNECT_MS = 3000;

/** @type {(url: string) => Promise<Stream | null>} */
let lookUp;

/** @type {(ms: number) => Promise<void>} */
const sleep = (ms) => new Promise((done) => setTimeout(done, Math.max(ms, 0) || 0));

/** Gives a function that waits from one recorded moment, in seconds since 1970, to the next. */
function pacer(/** @type {Stream} */ stream) {
  let lastMs = stream.startMs ?? NaN;
  return (/** @type {number | undefined} */ time) => {
    const gapMs = (time ?? NaN) * 1000 - lastMs;
    lastMs += gapMs || 0;
    return sleep(stream.keepsTime ? gapMs : 0);
  };
}

const endOf = (/** @type {Stream} */ { startMs, durationMs }) =>
  ((startMs ?? NaN) + durationMs) / 1000;

/** Adds constants and `onmessage`-like properties, as the browser's own classes have them. */
function complete(
  /** @type {any} */ Class,
  /** @type {string[]} */ states,
  /** @type {string[]} */ events,
) {
  states.forEach((name, value) => (Class[name] = Class.prototype[name] = value));
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: Class.name });
  for (const type of events) {
    const handlers = new WeakMap();
    Object.defineProperty(Class.prototype, `on${type}`, {
      configurable: true,
      get() {
        return handlers.get(this) ?? null;
      },
      set(handler) {
        if (!handlers.has(this))
          this.addEventListener(type, (/** @type {Event} */ event) =>
            handlers.get(this)?.call(this, event),
          );
        handlers.set(this, handler);
      },
    });
  }
}

/** @type {(url: string | URL) => URL} */
const resolve = (url) => new URL(url, scope.document?.baseURI ?? location.href);

/** @param {string | null} appOrigin */
function makeWebSocket(appOrigin) {
  const Real = scope.WebSocket;
  const [CLOSING, CLOSED] = [2, 3];
  /** @type {(url: string, protocols: unknown) => boolean} */
  const isForHotReload = (url, protocols) =>
    url.startsWith(`${appOrigin?.replace(/^http/, "ws")}/`) &&
    (String(protocols).startsWith("vite-") || url.includes("/_next/"));

  return class WebSocket extends EventTarget {
    readyState = CONNECTING;
    binaryType = "blob";
    bufferedAmount = 0;
    extensions = "";
    protocol = "";
    #sentCount = 0;
    #onSend = () => {};

    constructor(/** @type {string} */ url, /** @type {unknown} */ protocols = []) {
      super();
      this.url = resolve(url).href.replace(/^http/, "ws");
      if (isForHotReload(this.url, protocols)) return new Real(url, protocols);
      lookUp(this.url).then((stream) => this.#play(stream));
    }

    send() {
      if (this.readyState === CONNECTING)
        throw new DOMException(
          "Failed to execute 'send' on 'WebSocket': Still in CONNECTING state.",
          "InvalidStateError",
        );
      this.#sentCount++;
      this.#onSend();
    }

    close(code = 1005, reason = "") {
      if (this.readyState >= CLOSING) return;
      this.readyState = CLOSING;
      setTimeout(() => this.#end(code, reason));
    }

    #end(/** @type {number} */ code, reason = "") {
      if (this.readyState === CLOSED) return;
      this.readyState = CLOSED;
      if (code === 1006) this.dispatchEvent(new Event("error"));
      this.dispatchEvent(new CloseEvent("close", { code, reason, wasClean: code !== 1006 }));
    }

    async #awaitSend(/** @type {number} */ count, /** @type {Promise<void> | null} */ limit) {
      const sent = new Promise((done) => {
        this.#onSend = () => this.#sentCount >= count && done(null);
        this.#onSend();
      });
      await Promise.race(limit ? [sent, limit] : [sent]);
    }

    #receive(/** @type {Message} */ { opcode = 1, data: text }) {
      const bytes = opcode === 2 && Uint8Array.from(atob(text), (each) => each.charCodeAt(0));
      const data = !bytes ? text : this.binaryType === "blob" ? new Blob([bytes]) : bytes.buffer;
      this.dispatchEvent(new MessageEvent("message", { data, origin: new URL(this.url).origin }));
    }

    async #play(/** @type {Stream | null} */ stream) {
      if (this.readyState !== CONNECTING) return;
      if (stream?.status !== 101) return this.#end(1006);
      this.protocol = stream.protocol;
      this.readyState = OPEN;
      this.dispatchEvent(new Event("open"));
      const pace = pacer(stream);
      let sendCount = 0;
      for (const message of JSON.parse(stream.messages)) {
        if (message.opcode > 2) continue;
        const due = pace(message.time);
        if (message.type !== "send") await due;
        else
          await this.#awaitSend(
            ++sendCount,
            stream.keepsTime ? due.then(() => sleep(SEND_PATIENCE_MS)) : null,
          );
        if (this.readyState !== OPEN) return;
        if (message.type !== "send") this.#receive(message);
      }
      if (stream.unfinished || !stream.keepsTime) return;
      await pace(endOf(stream));
      await sleep(CLOSE_GRACE_MS);
      this.#end(stream.failed ? 1006 : 1000);
    }
  };
}

/** @type {(text: string) => Message[]} */
function parseEvents(text) {
  return text.split(/\r?\n\r?\n/).flatMap((block) => {
    const field = (/** @type {string} */ name) =>
      [...block.matchAll(new RegExp(`^${name}: ?(.*)`, "gm"))].map((match) => match[1]);
    const message = { eventName: field("event").pop(), eventId: field("id").pop() };
    return field("data").length ? [{ ...message, data: field("data").join("\n") }] : [];
  });
}

function makeEventSource() {
  const CLOSED = 2;
  return class EventSource extends EventTarget {
    readyState = CONNECTING;

    constructor(/** @type {string} */ url, /** @type {EventSourceInit | null} */ init = null) {
      super();
      this.url = resolve(url).href;
      this.withCredentials = Boolean(init?.withCredentials);
      this.#connect();
    }

    close() {
      this.readyState = CLOSED;
    }

    /** Says whether the page still listens. */
    #become(/** @type {number} */ state, /** @type {string} */ type) {
      if (this.readyState === CLOSED) return false;
      this.readyState = state;
      this.dispatchEvent(new Event(type));
      return this.readyState !== CLOSED;
    }

    async #connect() {
      const stream = await lookUp(this.url);
      if (stream?.status !== 200) return this.#become(CLOSED, "error");
      this.#become(OPEN, "open");
      const pace = pacer(stream);
      const { origin } = new URL(this.url);
      /** @type {Message[]} */
      const recorded = JSON.parse(stream.messages);
      const messages = recorded.length ? recorded : parseEvents(stream.text);
      for (const { time, eventName, eventId: lastEventId, data } of messages) {
        await pace(time);
        if (this.readyState === CLOSED) return;
        this.dispatchEvent(new MessageEvent(eventName || "message", { data, lastEventId, origin }));
      }
      if (stream.unfinished || !stream.keepsTime) return;
      await pace(endOf(stream));
      await sleep(CLOSE_GRACE_MS);
      if (this.#become(CONNECTING, "error")) setTimeout(() => this.#connect(), RECONNECT_MS);
    }
  };
}

/**
 * @param {string} binding through which har_replay.c is asked
 * @param {string | null} appOrigin of the development server, whose own connections stay real
 */
export function playStreamsBack(binding, appOrigin) {
  /** @type {((stream: Stream | null) => void)[]} */
  const waiting = [];
  lookUp = (url) =>
    new Promise((done) => scope[binding](JSON.stringify({ id: waiting.push(done) - 1, url })));
  scope[Symbol.for("tabcap.streams")] = (/** @type {number} */ id, /** @type {any} */ stream) =>
    waiting[id](stream);
  scope.WebSocket = makeWebSocket(appOrigin);
  scope.EventSource = makeEventSource();
  complete(
    scope.WebSocket,
    ["CONNECTING", "OPEN", "CLOSING", "CLOSED"],
    ["open", "message", "error", "close"],
  );
  complete(scope.EventSource, ["CONNECTING", "OPEN", "CLOSED"], ["open", "message", "error"]);
}
