// The open tabs, each reached over its HMR socket. page/recorder.js is the other end.
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { FAILED_IN_PAGE, NO_ANSWER, NO_TAB, NOT_FOUND, Refusal, SEVERAL_TABS } from "./refusal.mjs";

/**
 * @typedef {EventEmitter & { send(text: string): void }} Socket
 * @typedef {{ by: string, action: string, effects: string, atMs: number }} Deed
 */

const EVENT = "tabcap:peek";
const HEARD_MS = 3000;
const DONE_MS = 20_000;
const LISTED_MS = 1000;
/** How long after a tab has left it is taken to be reloading. */
const RELOAD_MS = 1500;
/** How long after a restart of the server its tabs may take to find it. */
const RECONNECT_MS = 10_000;
const FORGET_MS = 60_000;
const KEPT_DEEDS = 5;

/** The tab's document went away before it answered. */
export class Departure extends Refusal {
  /** @param {string} id */
  constructor(id) {
    super(NO_TAB, `tab ${id} was closed, or has left this server's pages`);
  }
}

/** A tab outlives its documents, and so their sockets. */
export class Tab {
  /** @type {Socket | undefined} */
  socket;
  /** @type {Deed[]} the latest actions, by anyone */
  deeds = [];
  leftAtMs = 0;
  #events = new EventEmitter().setMaxListeners(0);
  #lastId = 0;
  /** A ref of an earlier document must not come to mean an element of a later one. */
  #nextRef = 1;

  /**
   * @param {string} id
   * @param {string} path the last one known
   */
  constructor(id, path) {
    this.id = id;
    this.path = path;
  }

  /** @param {Socket | undefined} socket */
  connect(socket) {
    this.#events.emit("left");
    this.socket = socket;
    this.leftAtMs = performance.now();
    if (socket) this.#events.emit("came");
  }

  /** @param {Record<string, any>} message */
  receive(message) {
    if (message.kind === "deed") this.note(message.by, message.action, message.effects);
    else this.#events.emit(`reply ${message.id}`, message);
  }

  /**
   * Effects complete the entry that the same action has made without them.
   * @param {string} by
   * @param {string} action
   * @param {string} [effects]
   */
  note(by, action, effects) {
    const begun = this.deeds.findLast((deed) => deed.by === by && deed.action === action);
    if (effects !== undefined && begun) begun.effects = effects;
    else this.deeds.push({ by, action, effects: effects ?? "", atMs: performance.now() });
    this.deeds.splice(0, this.deeds.length - KEPT_DEEDS);
  }

  /**
   * Resolves with whether it has a document, at the latest `limitMs` after it lost the last.
   * @param {number} limitMs
   */
  async isBack(limitMs) {
    const restMs = Math.ceil(this.leftAtMs + limitMs - performance.now());
    if (!this.socket && restMs > 0) {
      await once(this.#events, "came", { signal: AbortSignal.timeout(restMs) }).catch(() => {});
    }
    return !!this.socket;
  }

  #silence() {
    const causes = "it may be busy, asleep, paused in a debugger or showing a dialog";
    return new Refusal(NO_ANSWER, `tab ${this.id} does not answer: ${causes}`);
  }

  /**
   * Runs one of page/commands.js. The tab first says that it has heard, so silence is told soon.
   * @param {string} command
   * @param {object} [params]
   * @returns {Promise<any>}
   */
  async ask(command, params = {}, { doneMs = DONE_MS } = {}) {
    if (!this.socket) throw new Departure(this.id);
    const data = { id: ++this.#lastId, command, params, firstRef: this.#nextRef };
    this.socket.send(JSON.stringify({ type: "custom", event: EVENT, data }));
    const { value, problem, nextRef } = await new Promise((resolve, reject) => {
      const expire = () => end(reject, this.#silence());
      const onLeft = () => end(reject, new Departure(this.id));
      let timer = setTimeout(expire, HEARD_MS);
      /** @param {Record<string, any>} reply */
      const onReply = (reply) => {
        if (reply.kind !== "heard") return end(resolve, reply);
        clearTimeout(timer);
        timer = setTimeout(expire, doneMs);
      };
      /** @type {(settle: (outcome: unknown) => void, outcome: unknown) => void} */
      const end = (settle, outcome) => {
        clearTimeout(timer);
        this.#events.off(`reply ${data.id}`, onReply).off("left", onLeft);
        settle(outcome);
      };
      this.#events.on(`reply ${data.id}`, onReply).on("left", onLeft);
    });
    if (nextRef > this.#nextRef) this.#nextRef = nextRef;
    if (problem !== undefined) throw new Refusal(FAILED_IN_PAGE, problem);
    return value;
  }

  /** Its line in the list of tabs. */
  async describe() {
    const answer = this.ask("introduce").catch(() => undefined);
    const told = await Promise.race([answer, sleep(LISTED_MS, undefined, { ref: false })]);
    return `${this.id} ${told ?? `${this.path} (does not answer)`}\n`;
  }
}

/** @param {unknown} frame any message on the socket; most are Vite's own */
function ourMessage(frame) {
  try {
    const { event, data } = JSON.parse(String(frame));
    return event === EVENT ? data : undefined;
  } catch {
    return undefined;
  }
}

export class Tabs {
  /** @type {Map<string, Tab>} */
  #known = new Map();
  #startedAtMs = performance.now();

  /** @param {Socket} socket one that Vite has accepted */
  listen(socket) {
    /** @type {Tab | undefined} */
    let tab;
    const leave = () => tab?.socket === socket && tab.connect(undefined);
    socket.on("close", leave).on("message", (frame) => {
      const message = ourMessage(frame);
      if (message?.kind === "hello") (tab = this.#welcome(message))?.connect(socket);
      else if (message?.kind === "bye") leave();
      else if (message && tab?.socket === socket) tab.receive(message);
    });
  }

  /** @param {Record<string, any>} hello */
  #welcome({ tab: id, path }) {
    if (typeof id !== "string" || !/^\w{1,16}$/.test(id)) return undefined;
    for (const tab of this.#known.values()) {
      if (!tab.socket && performance.now() - tab.leftAtMs > FORGET_MS) this.#known.delete(tab.id);
    }
    const tab = this.#known.get(id) ?? new Tab(id, path);
    tab.path = path;
    this.#known.set(id, tab);
    return tab;
  }

  /** Waits for any that is reloading, or a request would go to another tab in its place. */
  async #open() {
    await Promise.all([...this.#known.values()].map((tab) => tab.isBack(RELOAD_MS)));
    return [...this.#known.values()].filter((tab) => tab.socket);
  }

  async list() {
    const lines = await Promise.all((await this.#open()).map((tab) => tab.describe()));
    return lines.join("") || "no tab is open\n";
  }

  /**
   * The tab with this id, or else the only one.
   * @param {string | undefined} id
   */
  async pick(id) {
    if (id !== undefined) {
      const tab = this.#known.get(id);
      if (tab && (await tab.isBack(RELOAD_MS))) return tab;
      throw new Refusal(NOT_FOUND, `there is no tab "${id}"\n${await this.list()}`);
    }
    const open = await this.#open();
    if (open.length === 1) return open[0];
    if (open.length === 0) {
      const isNew = performance.now() - this.#startedAtMs < RECONNECT_MS;
      const hint = isNew ? ", or try again: the server has only just started" : "";
      throw new Refusal(NO_TAB, `no tab is open: load the app in a browser${hint}`);
    }
    const advice = `${open.length} tabs are open: name one with ?tab=ID`;
    throw new Refusal(SEVERAL_TABS, `${advice}\n${await this.list()}`);
  }
}
