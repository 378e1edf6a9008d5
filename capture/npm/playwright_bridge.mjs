// Presents the browser of a Playwright page as a DevTools endpoint on a pipe. It serves both the
// command, through cdp/playwright_host.mjs, and the npm package's Node API.
import fs from "node:fs";
import { createRequire } from "node:module";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("node:stream").Duplex} Pipe */

const CONNECT_MS = 40_000;
// As in cdp/browser.c.
const GPU_DEVICES = ["/dev/dri", "/dev/nvidia0", "/dev/dxg"];
const GPU_FLAGS = ["--enable-gpu", "--ignore-gpu-blocklist"];
const QUIET_FLAGS = [
  "--gaia-url=http://127.0.0.1:9/",
  "--component-updater=url-source=http://127.0.0.1:9/",
];

/**
 * @param {(string | URL)[]} importers files from which to look, in order
 * @returns {import("playwright-core").BrowserType}
 */
export function findPlaywright(importers) {
  // The other two bring playwright-core, but pnpm keeps it out of a project's sight.
  for (const name of ["playwright-core", "playwright", "@playwright/test"]) {
    for (const require of importers.map((importer) => createRequire(importer))) {
      try {
        require.resolve(name);
      } catch {
        continue;
      }
      return require(name).chromium;
    }
  }
  throw new Error('playwright-core is not installed: run "npm install -D playwright-core"');
}

/**
 * What tabcap wants of a Chromium that Playwright starts, here or on a server.
 * @param {{ headless: boolean, gpu: boolean, audio: boolean, args: string[], endpoint?: string }} wishes
 * @returns {import("playwright-core").LaunchOptions}
 */
export function launchOptions({ headless, gpu, audio, args, endpoint }) {
  // Asked for a GPU where there is none, Chromium is slow. Another host's devices cannot be seen,
  // and having one is the usual reason to use that host.
  const isElsewhere =
    endpoint && !/^\w+:\/\/(localhost|127\.[\d.]+|\[::1\])([:/]|$)/.test(endpoint);
  const hasGpu = isElsewhere || GPU_DEVICES.some((device) => fs.existsSync(device));
  return {
    headless,
    ignoreDefaultArgs: audio ? ["--mute-audio"] : [],
    args: [
      audio ? "--autoplay-policy=no-user-gesture-required" : "--mute-audio",
      gpu ? "--enable-unsafe-webgpu" : "--disable-gpu",
      ...(gpu && hasGpu ? GPU_FLAGS : []),
      ...QUIET_FLAGS,
      "--allow-insecure-localhost",
      ...args,
    ],
  };
}

/**
 * Connects to a Playwright server. A failure names only the host, since the rest may be a secret.
 * @param {import("playwright-core").BrowserType} chromium
 * @param {string} endpoint
 * @param {import("playwright-core").LaunchOptions} launch for a server that starts a browser
 * @param {import("playwright-core").ConnectOptions} options
 */
export async function connect(chromium, endpoint, launch, options) {
  if (!URL.canParse(endpoint)) throw new TypeError("the browser's endpoint must be a URL");
  // A header is ASCII.
  const wishes = JSON.stringify(launch).replace(
    /[\x7f-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const headers = { "x-playwright-launch-options": wishes, ...options.headers };
  const outcome = await chromium
    .connect(endpoint, { timeout: CONNECT_MS, ...options, headers })
    .catch((/** @type {Error} */ error) => error.message);
  if (typeof outcome !== "string") return outcome;
  const { host } = new URL(endpoint);
  const [reason] = outcome.replace(/\b(ws|http)s?:\/\/\S+/g, host).split("\nCall log:");
  throw new Error(`cannot use the Playwright server at ${host}: ${reason}`);
}

/**
 * Calls `receive` with each NUL-terminated message.
 * @param {Pipe} pipe
 * @param {(message: string) => void} receive
 */
export function readMessages(pipe, receive) {
  let unread = "";
  pipe.setEncoding("utf8");
  pipe.on("data", (/** @type {string} */ chunk) => {
    const messages = chunk.split("\0");
    messages[0] = unread + messages[0];
    unread = messages.pop() ?? "";
    messages.forEach((message) => receive(message));
  });
  // "close" follows.
  pipe.on("error", () => {});
}

/**
 * Playwright drops the messages of sessions that it did not make, such as those of frames and
 * workers. So the bridge opens a session of the whole browser *inside* one of the page's, where
 * messages travel as strings that Playwright never reads. Hung on a page, it also ends with that
 * page, and leaves nothing behind in a shared browser whose connection drops.
 * @param {Page} page
 */
export async function openBridge(page) {
  const browser = page.context().browser();
  if (!browser) {
    throw new TypeError(
      "tabcap needs a page whose context has a browser(); for a persistent one, update Playwright",
    );
  }
  if (browser.browserType().name() !== "chromium") {
    throw new TypeError("tabcap needs a page of a Chromium browser");
  }
  const root = await browser.newBrowserCDPSession();
  const { targetInfo: whole } = await root.send("Target.getTargetInfo");
  const outer = await page.context().newCDPSession(page);
  const { targetInfo: tab } = await outer.send("Target.getTargetInfo");
  const { sessionId } = await outer.send("Target.attachToTarget", {
    targetId: whole.targetId,
    flatten: false,
  });
  // Only now: the browser's target lasts only while something is attached to it.
  await root.detach();

  /** @param {string} message */
  const send = (message) => outer.send("Target.sendMessageToTarget", { sessionId, message });

  /**
   * Carries messages until the pipe or the page closes, and then closes the pipe.
   * @param {Pipe} pipe
   * @param {(message: string) => void} [observe] sees each message, in either direction, first
   */
  function carry(pipe, observe) {
    const end = () => pipe.destroy();
    outer.on("Target.receivedMessageFromTarget", ({ message }) => {
      observe?.(message);
      pipe.write(`${message}\0`);
    });
    readMessages(pipe, (message) => {
      observe?.(message);
      send(message).catch(end);
    });
    page.once("close", end);
    pipe.once("close", () => {
      page.off("close", end);
      outer.detach().catch(() => {});
    });
  }

  return { tabId: tab.targetId, send, carry };
}
