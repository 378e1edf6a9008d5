// Drives Debian's Firefox over WebDriver BiDi, for pages of ours that must work in any browser.
import { spawn } from "node:child_process";
import { EventEmitter, on, once } from "node:events";
import { WebSocket } from "ws";
import { scratch } from "./scratch.mjs";

const deadline = () => ({ signal: AbortSignal.timeout(60_000) });

async function endpointOf(child) {
  let printed = "";
  for await (const [text] of on(child.stderr, "data", deadline())) {
    const found = (printed += text).match(/listening on (ws:\S+)\n/);
    if (found) return `${found[1]}/session`;
  }
}

/** Resolves with `{ send, goto, evaluate, press, close }`, for one tab. */
export async function openFirefox() {
  const folder = scratch();
  const flags = ["--headless", "--remote-debugging-port=0", "--profile", folder];
  const child = spawn("firefox-esr", flags, {
    env: { ...process.env, HOME: folder, TMPDIR: folder },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  const socket = new WebSocket(await endpointOf(child));
  const replies = new EventEmitter();
  socket.on("message", (data) => replies.emit(`${JSON.parse(data).id}`, JSON.parse(data)));
  await once(socket, "open", deadline());

  let lastId = 0;
  async function call(method, params) {
    socket.send(JSON.stringify({ id: ++lastId, method, params }));
    const [{ result, error, message }] = await once(replies, `${lastId}`, deadline());
    if (error) throw new Error(`${method}: ${message}`);
    return result;
  }
  await call("session.new", { capabilities: {} });
  const [{ context }] = (await call("browsingContext.getTree", {})).contexts;
  const send = (method, params) => call(method, { context, ...params });
  return {
    send,
    goto: (url) => send("browsingContext.navigate", { url, wait: "complete" }),
    /** Runs the body of an async function, and resolves with what it returns, as JSON. */
    async evaluate(body) {
      const expression = `(async () => { ${body} })().then((value) => JSON.stringify(value ?? null))`;
      const options = { expression, target: { context }, awaitPromise: true };
      const { result, exceptionDetails } = await call("script.evaluate", options);
      if (exceptionDetails) throw new Error(exceptionDetails.text);
      return JSON.parse(result.value);
    },
    /** Presses a key for each character. */
    press(text) {
      const strokes = (value) => ["keyDown", "keyUp"].map((type) => ({ type, value }));
      const actions = [{ type: "key", id: "keys", actions: [...text].flatMap(strokes) }];
      return send("input.performActions", { actions });
    },
    close: () => (socket.terminate(), child.kill(), exited),
  };
}
