// One process of the tabcap program, which does all the work of a server or a page. Its half of the
// conversation is cli/node_api.c.
import { spawn } from "node:child_process";
import { findBinary } from "./binary.mjs";
import { readMessages } from "./playwright_bridge.mjs";

/** @typedef {import("./cli.mjs").LogListener} LogListener */
/** @typedef {import("node:stream").Duplex} Pipe */
/** @typedef {{ ok: boolean, error?: string, errorKind?: string, leaks?: unknown }} Outcome */
/** @typedef {Record<string, (params: any) => unknown>} Handlers */

const PROTOCOL_VERSION = 1;
// An option of the Node API is given in the call, and not by a variable meant for the command.
const OPTION_VARIABLE = /^(TABCAP|VITEXEC)_/;

/** @param {Partial<Outcome>} outcome */
export function failure({ error, errorKind, leaks }) {
  return Object.assign(new Error(error), { kind: errorKind }, leaks && { leaks });
}

/** Hands lines to a caller's function, and keeps its first failure. */
class Log {
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();

  /**
   * @param {LogListener | undefined} listener
   * @param {() => void} [onFailure]
   */
  constructor(listener, onFailure = () => {}) {
    /** @param {{ text: string, note: boolean }} line */
    this.write = ({ text, note }) => {
      this.#last = this.#last.then(() => listener?.(note ? `[tabcap] ${text}` : text));
      this.#last.catch(onFailure);
    };
  }

  /** Settles when the listener has had every line so far. */
  drained() {
    return this.#last;
  }
}

export class Engine {
  /** @type {Map<number, { log: Log, end: (outcome: Outcome) => void }>} by ticket */
  #jobs = new Map();
  #lastTicket = 0;
  #channel;
  #log;
  /** @type {Promise<Outcome>} */
  #ended;

  /**
   * @param {string[]} flags
   * @param {object} task
   * @param {string} [task.tab] the target to work in; without one, the engine only serves the app
   * @param {boolean} [task.blank] whether the engine loads the app there
   * @param {LogListener} [task.onLog] gets the lines that belong to no run
   * @param {Handlers} [task.compiler] answers for the server of a tab that is not blank
   */
  constructor(flags, { tab, blank, onLog, compiler }) {
    const env = Object.entries(process.env).filter(([name]) => !OPTION_VARIABLE.test(name));
    // In a process group of its own, so that it can finish its files after Ctrl-C.
    const child = spawn(findBinary(), ["node-api", "--json", ...flags], {
      stdio: ["ignore", "pipe", "pipe", "pipe", "pipe"],
      env: Object.fromEntries(env),
      detached: true,
    });
    this.#channel = /** @type {Pipe} */ (child.stdio[3]);
    this.browserPipe = /** @type {Pipe} */ (child.stdio[4]);
    this.#log = new Log(onLog);
    this.#ended = outcomeOf(child);
    /** @type {Promise<{ url: string }>} */
    this.ready = new Promise((resolve, reject) => {
      this.#ended.then((outcome) => reject(failure(closed(outcome))));
      this.#listen({
        ...compiler,
        begin: (engine) => (checkVersion(engine, reject) ? { tab, blank } : void this.#end()),
        ready: resolve,
        line: (line) => (this.#jobs.get(line.ticket)?.log ?? this.#log).write(line),
        result: ({ ticket, outcome }) => this.#jobs.get(ticket)?.end(outcome),
        end: () => {},
      });
    });
    this.#ended.then((outcome) => this.#jobs.forEach((job) => job.end(closed(outcome))));
  }

  /** @param {object} message */
  #send(message) {
    this.#channel.write(`${JSON.stringify(message)}\0`);
  }

  #end() {
    this.#send({ method: "close", params: {} });
  }

  /** @param {Handlers} handlers */
  #listen(handlers) {
    readMessages(this.#channel, async (text) => {
      const { id, method, params } = JSON.parse(text);
      const result = await handlers[method]?.(params);
      if (method !== "line") this.#send({ id, result: result ?? {} });
    });
  }

  /**
   * @param {object} request a command of the session protocol
   * @param {LogListener | undefined} onLog
   */
  async ask(request, onLog) {
    const ticket = ++this.#lastTicket;
    const log = new Log(onLog, () => this.#send({ method: "request", params: { ticket } }));
    const params = { schemaVersion: PROTOCOL_VERSION, ticket, ...request };
    /** @type {Outcome} */
    const outcome = this.#channel.destroyed
      ? closed(await this.#ended)
      : await new Promise((end) => {
          this.#jobs.set(ticket, { log, end });
          this.#send({ method: "request", params });
        });
    this.#jobs.delete(ticket);
    await log.drained();
    if (!outcome.ok) throw failure(outcome);
  }

  /** Settles when the program has ended, for whatever reason. */
  async finished() {
    await this.#ended;
  }

  /** Interrupts the runs, and waits until the files are finished and the server is gone. */
  async close() {
    this.#end();
    const outcome = await this.#ended;
    await this.#log.drained();
    if (!outcome.ok) throw failure(outcome);
  }
}

/**
 * What is told to those who still wait when the program ends.
 * @param {Outcome} outcome
 * @returns {Outcome}
 */
function closed(outcome) {
  return outcome.ok
    ? { ok: false, error: "the page was closed", errorKind: "interrupted" }
    : outcome;
}

/**
 * @param {{ schemaVersion: number, version: string }} engine
 * @param {(error: Error) => void} refuse
 */
function checkVersion({ schemaVersion, version }, refuse) {
  if (schemaVersion === PROTOCOL_VERSION) return true;
  refuse(new Error(`this package cannot use tabcap ${version}: install the same version of both`));
  return false;
}

/**
 * @param {import("node:child_process").ChildProcess} child
 * @returns {Promise<Outcome>}
 */
function outcomeOf(child) {
  let json = "";
  let lastWords = "";
  child.stdout?.setEncoding("utf8").on("data", (text) => (json += text));
  child.stderr?.setEncoding("utf8").on("data", (text) => (lastWords += text));
  return new Promise((resolve) => {
    child.on("error", ({ message }) => resolve({ ok: false, error: message, errorKind: "system" }));
    child.on("close", (status, signal) => {
      const error = `the tabcap program ended with ${signal ?? `status ${status}`}\n${lastWords}`;
      const told = json.endsWith("}\n") ? JSON.parse(json) : {};
      resolve({ ok: status === 0, error: error.trim(), errorKind: "system", ...told });
    });
  });
}
