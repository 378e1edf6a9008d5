// A Chromium that the test starts, as someone else's browser, and relays that stand for a network.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import tls from "node:tls";
import { Sandbox } from "./sandbox.mjs";
import { scratch } from "./scratch.mjs";

const FLAGS = `--headless --no-sandbox --no-first-run --remote-debugging-port=0
  --remote-debugging-pipe --disable-background-networking --disable-component-update --disable-sync
  --disable-component-extensions-with-background-pages --disable-quic --password-store=basic
  --disable-features=NetworkTimeServiceQuerying,OptimizationHints,MediaRouter,AutofillServerCommunication
  --autoplay-policy=no-user-gesture-required --force-color-profile=srgb`.split(/\s+/);

/** Its own loopback, no other interface, and a monotonic clock that is a day ahead. */
const OTHER_HOST = ["unshare", "--net", "--time", "--monotonic=86400", "--fork", "--kill-child"];
const BRING_UP = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

/** False, or why this machine cannot give a browser a host of its own. */
export function noOtherHost() {
  const [program, ...args] = [...OTHER_HOST, ...BRING_UP, "true"];
  return spawnSync(program, args).status !== 0 && "needs root, unshare and ip for namespaces";
}

/** Resolves with the first truthy value that `check` gives. */
export async function eventually(check, timeoutMs = 30_000) {
  for (const deadline = performance.now() + timeoutMs; ; await sleep(25)) {
    const value = await check();
    if (value) return value;
    if (performance.now() > deadline) throw new Error(`still false: ${check}`);
  }
}

/** The test's own way into the browser: `send(method, params, sessionId)`. */
function overPipe(child) {
  const waiting = new Map();
  let lastId = 0;
  let unread = "";
  child.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const message of messages.map((json) => JSON.parse(json)))
      waiting.get(message.id)?.(message);
  });
  return (method, params, sessionId) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`no reply to ${method}`)), 30_000);
      waiting.set(++lastId, ({ result, error }) => {
        clearTimeout(timer);
        if (error) reject(new Error(`${method}: ${error.message}`));
        else resolve(result);
      });
      child.stdio[3].write(`${JSON.stringify({ id: lastId, method, params, sessionId })}\0`);
    });
}

/** A socket file reaches across network namespaces. */
async function bridge(pid, port, sandbox) {
  const file = path.join(sandbox.folder, "bridge");
  const code = `const net = require("node:net");
    net.createServer((outer) => {
      const inner = net.connect({ port: +process.argv[2], host: "127.0.0.1", noDelay: true });
      require("node:stream").pipeline(outer, inner, outer, () => {});
    }).listen(process.argv[1], () => console.log("ready"));
    process.stdin.on("close", () => process.exit()).resume();`;
  const args = [`--net=/proc/${pid}/ns/net`, process.execPath, "-e", code, file, port];
  const child = spawn("nsenter", args, { env: sandbox.env });
  await once(child.stdout, "data", { signal: AbortSignal.timeout(30_000) });
  return { path: file };
}

function readActivePort(profile) {
  try {
    return readFileSync(path.join(profile, "DevToolsActivePort"), "utf8").match(/^(\d+)\n(.+)/);
  } catch {
    return null;
  }
}

/**
 * Resolves with `{ address, path, url, send, tabs, contexts, openTab, close }`. `address` is for
 * `relay`; `url` is its http endpoint, unless it is on an `otherHost`.
 */
export async function startBrowser({ otherHost = false } = {}) {
  const sandbox = new Sandbox();
  const profile = path.join(sandbox.folder, "profile");
  const [program, ...args] = [
    ...(otherHost ? [...OTHER_HOST, ...BRING_UP] : []),
    ...["chromium", ...FLAGS, `--user-data-dir=${profile}`, "about:blank"],
  ];
  const stdio = ["ignore", "ignore", "ignore", "pipe", "pipe"];
  const child = spawn(program, args, { stdio, env: sandbox.env });
  const send = overPipe(child);
  const [, port, wsPath] = await eventually(() => readActivePort(profile));
  return {
    address: otherHost ? await bridge(child.pid, port, sandbox) : { host: "127.0.0.1", port },
    path: wsPath,
    url: `http://127.0.0.1:${port}`,
    send,
    contexts: async () => (await send("Target.getBrowserContexts")).browserContextIds,
    tabs: async () =>
      (await send("Target.getTargets")).targetInfos.filter(({ type }) => type === "page"),
    /** Resolves with `{ evaluate, close }` once the tab has loaded. */
    async openTab(url, options) {
      const { targetId } = await send("Target.createTarget", { url, ...options });
      const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
      const evaluate = async (expression) => {
        const params = { expression, returnByValue: true, awaitPromise: true };
        return (await send("Runtime.evaluate", params, sessionId)).result.value;
      };
      const loaded = "location.host && document.readyState === 'complete'";
      await eventually(() => evaluate(loaded).catch(() => false));
      return { evaluate, close: () => send("Target.closeTarget", { targetId }) };
    },
    async close() {
      sandbox.killProcesses();
      await sandbox.assertNoProcesses();
    },
  };
}

/** A certificate for localhost that signs itself: `{ key, cert, file }`. */
export function certificate() {
  const folder = scratch();
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -keyout key.pem
    -out cert.pem -subj /CN=localhost -addext subjectAltName=DNS:localhost`.split(/\s+/);
  spawnSync("openssl", args, { cwd: folder });
  const file = path.join(folder, "cert.pem");
  return { key: readFileSync(path.join(folder, "key.pem")), cert: readFileSync(file), file };
}

/**
 * Passes connections from a loopback port on to `address`, `delayMs` later each way, and with
 * `secure` (a certificate) as TLS. Resolves with `{ port, heads, cut }`: `heads` has the first bytes
 * of each connection, and `cut()` drops them all.
 */
export async function relay(address, { delayMs = 0, secure } = {}) {
  const heads = [];
  const sockets = [];
  const later = (action) => (delayMs ? setTimeout(action, delayMs) : action());
  function pass(from, to) {
    sockets.push(from.setNoDelay());
    from.on("data", (bytes) => later(() => to.write(bytes)));
    from.on("close", () => later(() => to.end())).on("error", () => {});
  }
  function onConnection(near) {
    const far = net.connect(address);
    near.once("data", (bytes) => heads.push(String(bytes)));
    pass(near, far);
    pass(far, near);
  }
  const server = secure ? tls.createServer(secure, onConnection) : net.createServer(onConnection);
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  return { port: server.address().port, heads, cut };
}
