// A minimal DevTools client that shares no code with tabcap, to record files as another tool would.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { scratch } from "./scratch.mjs";

const DEADLINE_MS = 60_000;
const FLAGS = [
  ...["--headless", "--remote-debugging-pipe", "--no-first-run", "--disable-sync"],
  ...["--disable-background-networking", "--disable-component-update", "--disable-quic"],
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];
const CATEGORIES = [
  ...["blink.user_timing", "loading", "devtools.timeline", "v8.execute", "v8"],
  ...["devtools.timeline", "devtools.timeline.frame", "devtools.timeline.stack"].map(hidden),
];

function hidden(category) {
  return `disabled-by-default-${category}`;
}

class Page {
  #events = new EventEmitter();
  #pipe;
  #lastId = 0;
  #sessionId;

  constructor(child) {
    this.#pipe = child.stdio[3];
    let pending = "";
    child.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (pending + text).split("\0");
      pending = messages.pop();
      for (const message of messages.map((json) => JSON.parse(json))) {
        this.#events.emit(message.method ?? `reply ${message.id}`, message.params ?? message);
      }
    });
  }

  async #next(name) {
    return (await once(this.#events, name, { signal: AbortSignal.timeout(DEADLINE_MS) }))[0];
  }

  async send(method, params = {}) {
    const id = ++this.#lastId;
    this.#pipe.write(`${JSON.stringify({ id, method, params, sessionId: this.#sessionId })}\0`);
    const { result, error } = await this.#next(`reply ${id}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  async attach() {
    const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
    const attached = await this.send("Target.attachToTarget", { targetId, flatten: true });
    this.#sessionId = attached.sessionId;
    await this.send("Page.enable");
  }

  async goto(url) {
    await Promise.all([this.#next("Page.loadEventFired"), this.send("Page.navigate", { url })]);
  }

  async evaluate(expression) {
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", options);
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }

  async click(x, y) {
    for (const type of ["mousePressed", "mouseReleased"]) {
      await this.send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
    }
  }

  /** Resolves with the CPU profile of `work`. */
  async profile(work) {
    await this.send("Profiler.enable");
    await this.send("Profiler.start");
    await work();
    return (await this.send("Profiler.stop")).profile;
  }

  /** Resolves with the trace events of `work`. */
  async trace(work, { samples = true } = {}) {
    const includedCategories = [...CATEGORIES, ...(samples ? [hidden("v8.cpu_profiler")] : [])];
    const chunks = [];
    const collect = ({ value }) => chunks.push(value);
    this.#events.on("Tracing.dataCollected", collect);
    const traceConfig = { includedCategories, excludedCategories: ["*"] };
    await this.send("Tracing.start", { traceConfig });
    await work();
    await Promise.all([this.#next("Tracing.tracingComplete"), this.send("Tracing.end")]);
    this.#events.off("Tracing.dataCollected", collect);
    return chunks.flat();
  }
}

/** Starts Chromium and resolves with `{ page, close }`. */
export async function openChromium() {
  const folder = scratch();
  const program = process.env.TABCAP_BROWSER_PATH || "chromium";
  const child = spawn(program, [...FLAGS, `--user-data-dir=${folder}`], {
    env: { ...process.env, TMPDIR: folder },
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const exited = once(child, "exit");
  const page = new Page(child);
  await page.attach();
  // Chromium exits when its pipe closes.
  return { page, close: () => (child.stdio[3].end(), exited) };
}
