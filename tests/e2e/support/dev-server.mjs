// A project's own dev server, started as its developer would, and curl to talk to it.
import { execFile } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { promisify } from "node:util";
import { run, start } from "./command.mjs";

const VITE = { program: process.execPath, leadingArgs: ["node_modules/vite/bin/vite.js"] };

/** Vite 5 takes port 0 to mean 5173. */
export async function freePort() {
  const probe = net.createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Runs the project's `vite` to its end. Takes the options of `run`. */
export function runVite(cwd, args, options) {
  return run(args, { ...VITE, cwd, env: { NO_COLOR: "1" }, checkLeftovers: false, ...options });
}

/** Resolves with `{ url, port, command, curl, close }`. `curl(path, ...args)` has `{ status, text }`. */
export async function startVite(cwd, args = []) {
  const port = await freePort();
  const words = [...args, "--host", "127.0.0.1", "--port", port, "--strictPort"];
  const options = { cwd, env: { NO_COLOR: "1" }, timeoutMs: 300_000, checkLeftovers: false };
  const command = start(words, { ...VITE, ...options });
  await command.waitForLine(/Local:/);
  const url = `http://127.0.0.1:${port}`;
  return {
    url,
    port,
    command,
    async curl(path, ...more) {
      const flags = ["-sg", "--noproxy", "*", "--max-time", "30", "--write-out", "%{http_code}"];
      const { stdout } = await promisify(execFile)("curl", [...flags, url + path, ...more]);
      return { status: Number(stdout.slice(-3)), text: stdout.slice(0, -3) };
    },
    close() {
      command.signal("SIGKILL", { group: true });
      return command.finished;
    },
  };
}
