// The Node API. cli.d.mts describes it.
import { spawnSync } from "node:child_process";
import { EventEmitter, on } from "node:events";
import fs from "node:fs";
import { findBinary } from "./binary.mjs";
import { checkOptions, readViewport, timeoutOf, toFlags, translate } from "./cli_options.mjs";
import { PAGE_OPTIONS, RUN_OPTIONS, SCREEN_OPTIONS, SERVER_OPTIONS } from "./cli_options.mjs";
import { Engine, failure } from "./engine.mjs";
import { attachEngine } from "./external_page.mjs";
import { connect, findPlaywright, launchOptions } from "./playwright_bridge.mjs";
import { closeOnSignals } from "./signals.mjs";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {typeof import("./cli.mjs")} Api */

const SCRIPT_LIMIT_BYTES = 16 << 20;

/** @type {WeakMap<Page, ReturnType<typeof attachEngine>>} */
const attachments = new WeakMap();
/** @type {WeakMap<Page, unknown>} the file of a trace that lasts as long as the page */
const networkTraces = new WeakMap();
/** @type {WeakSet<object>} the browsers that were launched here */
const ownBrowsers = new WeakSet();

/**
 * The browser that the command would use, or else one that Playwright keeps in a place of its own.
 * @param {import("playwright-core").BrowserType} chromium
 */
function findBrowser(chromium) {
  const { status, stdout, stderr } = spawnSync(findBinary(), ["which-browser"], {
    encoding: "utf8",
  });
  if (status === 0) return stdout.trimEnd();
  if (fs.existsSync(chromium.executablePath())) return chromium.executablePath();
  throw new Error(stderr.replace("--browser-path", "browserPath").trim());
}

/** @type {Api["openBrowser"]} */
export async function openBrowser(options = {}) {
  checkOptions(options);
  const { headless = true, gpu = true, audio = true, browserArgs: args = [] } = options;
  const chromium = findPlaywright([import.meta.url, `${process.cwd()}/`]);
  const launch = launchOptions({ headless, gpu, audio, args, endpoint: options.browserWsEndpoint });
  const limit = options.timeoutMs ? { timeout: timeoutOf(options) } : {};
  if (options.browserWsEndpoint) {
    const exposeNetwork = (options.browserExposeNetwork ?? "<loopback>") || undefined;
    return connect(chromium, options.browserWsEndpoint, launch, { exposeNetwork, ...limit });
  }
  const executablePath = options.browserPath || findBrowser(chromium);
  const { handleSignals: handle = true } = options;
  const signals = { handleSIGINT: handle, handleSIGTERM: handle, handleSIGHUP: handle };
  const browser = await chromium.launch({ ...launch, ...limit, ...signals, executablePath });
  ownBrowsers.add(browser);
  return browser;
}

/** @type {Api["openServer"]} */
export async function openServer(options = {}) {
  checkOptions(options);
  const engine = new Engine(toFlags(options, SERVER_OPTIONS), { onLog: options.onLog });
  engine.browserPipe.destroy();
  const { url } = await engine.ready;
  return { url, close: () => engine.close() };
}

/**
 * Makes the page's `close` end the engine first, while it can still finish its files, and then the
 * browser.
 * @param {Page} page
 * @param {import("playwright-core").Browser} browser
 * @param {Engine} engine
 */
function closeTogether(page, browser, engine) {
  /** @type {Promise<void> | undefined} */
  let closing;
  page.close = () => (closing ??= engine.close().finally(() => browser.close()));
  // However it comes to an end, the page leaves no browser behind.
  engine.finished().then(() => page.close().catch(() => {}));
}

/**
 * What the engine emulates, Playwright must leave alone.
 * @param {import("./cli.mjs").OpenPageOptions} options
 */
function contextSettings({ device, viewport, touch: hasTouch, deviceScaleFactor, ...others }) {
  const screen = device
    ? { viewport: null }
    : { viewport: readViewport(viewport || "1280x720"), hasTouch, deviceScaleFactor };
  const hasPreferences = others.colorScheme || others.reducedMotion;
  return { ...screen, ...(hasPreferences && { colorScheme: null, reducedMotion: null }) };
}

/** @type {Api["openPage"]} */
export async function openPage(options = {}) {
  checkOptions(options);
  findBinary();
  const settings = contextSettings(options);
  const flags = toFlags(options, { ...PAGE_OPTIONS, ...(options.device && SCREEN_OPTIONS) });
  const browser = await openBrowser({ ...options, handleSignals: false });
  /** @type {{ close(): Promise<void> }} */
  let owner = browser;
  if (options.handleSignals ?? true) {
    browser.once(
      "disconnected",
      closeOnSignals(() => owner.close()),
    );
  }
  try {
    const context = await browser.newContext(settings);
    const page = await context.newPage();
    const attachment = attachEngine(page, { flags, onLog: options.onLog });
    closeTogether(page, browser, (await attachment).engine);
    owner = page;
    attachments.set(page, attachment);
    networkTraces.set(page, options.networkTracePath);
    return page;
  } catch (error) {
    await browser.close();
    throw error;
  }
}

/**
 * A page gets one engine, in which all its runs meet.
 * @param {Page} page
 * @param {number} timeoutMs
 * @returns {ReturnType<typeof attachEngine>}
 */
function attachmentOf(page, timeoutMs) {
  const attachment = attachments.get(page) ?? attachEngine(page);
  if (!attachments.has(page)) {
    attachments.set(page, attachment);
    const forget = () => attachments.delete(page);
    attachment.then(({ engine }) => engine.finished()).then(forget, forget);
  }
  return new Promise((resolve, reject) => {
    const error = "timed out waiting for the page, which may be busy or show a dialog";
    const timer = setTimeout(() => reject(failure({ error, errorKind: "timeout" })), timeoutMs);
    attachment.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** @param {unknown} code */
function checkCode(code) {
  if (typeof code !== "string") throw new TypeError("the script must be a string of code");
  if (code.includes("\0")) throw new TypeError("the script holds a NUL character: write it as \\0");
  if (Buffer.byteLength(code) > SCRIPT_LIMIT_BYTES) throw new RangeError("a script can be 16 MiB");
}

/**
 * The engine's own variables are those of the time when it started.
 * @param {{ secretEnv?: string[] }} options
 */
const secretsOf = ({ secretEnv = [] }) =>
  Object.fromEntries([secretEnv].flat().map((name) => [name, process.env[name]]));

/** @type {Api["run"]} */
export async function run(page, work, options = {}) {
  const isFlow = Array.isArray(work) || Array.isArray(/** @type {any} */ (work)?.steps);
  const code = isFlow ? JSON.stringify(work) : work;
  const given = captureOptions("run", page, options);
  checkCode(code);
  const script = isFlow
    ? { code, name: "flow.json", folder: process.cwd() }
    : { code, name: "<script>", path: options.moduleExtension, folder: "" };
  const attachment = await attachmentOf(page, timeoutOf(options));
  await attachment.ask(
    { command: "run", operands: [""], options: given, environment: secretsOf(options), script },
    options.onLog,
  );
}

/** @type {Api["record"]} */
export async function record(page, file, options = {}) {
  const given = captureOptions("record", page, { ...options, recordPath: file });
  if (typeof file !== "string" || !file) throw new TypeError("record needs the video's path");
  const { record: video, ...others } = given;
  const attachment = await attachmentOf(page, timeoutOf(options));
  await attachment.ask(
    {
      command: "record start",
      operands: [video],
      options: others,
      environment: secretsOf(options),
    },
    options.onLog,
  );
  /** @type {Promise<void> | undefined} */
  let stopping;
  const stop = () =>
    attachment.ask({ command: "record stop", operands: [], options: {} }, options.onLog);
  return { stop: () => (stopping ??= stop()) };
}

/**
 * The command's options for the captures of a run or a recording.
 * @param {string} caller
 * @param {Page} page
 * @param {import("./cli.mjs").PageRunOptions} options
 */
function captureOptions(caller, page, options) {
  if (typeof page?.context !== "function") {
    throw new TypeError(`${caller} takes a Playwright page first`);
  }
  checkOptions(options);
  if (page.isClosed()) throw failure({ error: "the page was closed", errorKind: "usage" });
  const given = translate(options, RUN_OPTIONS);
  if (options.networkTracePath === networkTraces.get(page)) delete given["network-trace"];
  if (ownBrowsers.has(page.context().browser() ?? page)) given["record-audio"] ??= true;
  return given;
}

/** @type {Api["runVitexec"]} */
export async function* runVitexec(code, options = {}) {
  checkCode(code);
  const events = new EventEmitter();
  const lines = on(events, "line");
  const onLog = (/** @type {string} */ line) => events.emit("line", line);
  const page = await openPage({ ...options, onLog });
  const work = run(page, code, { ...options, onLog }).finally(() => page.close());
  work.catch(() => {}).then(() => events.emit("line", undefined));
  try {
    for await (const [line] of lines) {
      if (line === undefined) break;
      await options.onLog?.(line);
      yield line;
    }
    await work;
  } finally {
    await page.close();
  }
}

export { openBrowser as createBrowser, openServer as createServer };
