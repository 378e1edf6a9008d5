// The Node API's options, as the program's. The program checks their values, and
// tests/e2e/tables.test.mjs that none is missing.
import path from "node:path";

export const SERVER_OPTIONS = { root: "root", configFile: "config", timeoutMs: "timeout" };
export const PAGE_OPTIONS = {
  ...SERVER_OPTIONS,
  path: "path",
  networkTracePath: "network-trace",
  clock: "clock",
  seed: "seed",
  routesPath: "routes",
  replayHarPath: "replay-har",
  initScripts: "init-script",
  device: "device",
  cpuThrottle: "cpu-throttle",
  network: "network",
  colorScheme: "color-scheme",
  reducedMotion: "reduced-motion",
  locale: "locale",
  timezone: "timezone",
  geolocation: "geolocation",
  grant: "grant",
  header: "header",
  httpCredentials: "http-credentials",
  ignoreHttpsErrors: "ignore-https-errors",
  redact: "redact",
  secretEnv: "secret-env",
};
/** Playwright sees to these, unless they go with a device. */
export const SCREEN_OPTIONS = {
  viewport: "viewport",
  deviceScaleFactor: "device-scale-factor",
  touch: "touch",
};
export const RUN_OPTIONS = {
  timeoutMs: "timeout",
  screenshotPath: "screenshot",
  recordPath: "record",
  recordFps: "record-fps",
  recordScale: "record-scale",
  recordAudio: "record-audio",
  recordQuality: "record-quality",
  cpuProfilePath: "cpu-profile",
  performanceTracePath: "performance-trace",
  heapSnapshotPath: "heap-snapshot",
  networkTracePath: "network-trace",
  evidencePath: "evidence",
  evidenceSources: "evidence-sources",
  evidenceWithout: "evidence-without",
  keepLastMs: "keep-last",
  durationMs: "duration",
  recordCursor: "record-cursor",
  recordKeys: "record-keys",
  mask: "mask",
  heapMinRetained: "heap-min-retained",
  heapWorkers: "heap-workers",
  findLeaks: "find-leaks",
  leakRepetitions: "leak-repetitions",
  leakExtraRepetitions: "leak-extra-repetitions",
  redact: "redact",
  secretEnv: "secret-env",
};

const KNOWN = [
  ...Object.keys({ ...PAGE_OPTIONS, ...RUN_OPTIONS }),
  ...["headless", "gpu", "audio", "browserArgs", "browserPath"],
  ...["browserWsEndpoint", "browserExposeNetwork", "handleSignals", "log"],
  ...["viewport", "touch", "deviceScaleFactor", "onLog", "moduleExtension"],
];
const MODULE_EXTENSIONS = [".js", ".jsx", ".mjs", ".mts", ".ts", ".tsx"];
const DEFAULT_TIMEOUT_MS = 600_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Each function accepts the options of all, so that one object can serve several.
 * @param {import("./cli.mjs").RunVitexecOptions} options
 */
export function checkOptions(options) {
  if (typeof options !== "object" || !options) throw new TypeError("the options must be an object");
  const unknown = Object.keys(options).find((name) => !KNOWN.includes(name));
  if (unknown) throw new TypeError(`tabcap has no option "${unknown}"`);
  const { moduleExtension = ".js", timeoutMs = 1, onLog = () => {}, browserArgs = [] } = options;
  if (!MODULE_EXTENSIONS.includes(moduleExtension)) {
    throw new TypeError(`moduleExtension must be one of ${MODULE_EXTENSIONS.join(", ")}`);
  }
  if (typeof timeoutMs !== "number" || !(timeoutMs > 0)) {
    throw new TypeError("timeoutMs must be a number above 0");
  }
  if (!Array.isArray(browserArgs)) throw new TypeError("browserArgs must be an array of strings");
  if (typeof onLog !== "function") throw new TypeError("onLog must be a function");
}

/** @param {{ timeoutMs?: number }} options */
export const timeoutOf = ({ timeoutMs = DEFAULT_TIMEOUT_MS }) =>
  Math.min(timeoutMs, LONGEST_TIMER_MS);

/**
 * @param {string} name
 * @param {any} value
 */
function translateValue(name, value) {
  if (name === "timeoutMs") return timeoutOf({ timeoutMs: value }) / 1000;
  if (name === "durationMs" || name === "keepLastMs") return value / 1000;
  if (name === "viewport") return Object.values(readViewport(value)).join("x");
  if (name === "configFile" && value === false) return "/dev/null";
  if (!/^root$|Path$|File$/.test(name)) return value;
  if (typeof value !== "string") throw new TypeError(`${name} must be a path, as a string`);
  // This process may have changed its folder since the engine started.
  return path.resolve(value);
}

/**
 * An empty string counts as no value.
 * @param {Record<string, any>} options
 * @param {Record<string, string>} names
 * @returns {Record<string, unknown>} by the program's names
 */
export function translate(options, names) {
  // The folder of a config can stand for the root.
  if (options.configFile === false) options = { ...options, root: options.root || "." };
  const given = Object.keys(names).filter((name) => (options[name] ?? "") !== "");
  return Object.fromEntries(
    given.map((name) => [names[name], translateValue(name, options[name])]),
  );
}

/** @type {(...parameters: Parameters<typeof translate>) => string[]} */
export const toFlags = (options, names) =>
  Object.entries(translate(options, names)).flatMap(([name, value]) =>
    [value].flat().map((each) => `--${name}=${each}`),
  );

/** @param {import("./cli.mjs").Viewport} viewport */
export function readViewport(viewport) {
  const [width, height, ...rest] =
    typeof viewport === "string"
      ? viewport.split(/x/i).map(Number)
      : [viewport.width, viewport.height];
  if (rest.length || ![width, height].every((side) => Number.isInteger(side) && side > 0)) {
    throw new TypeError('viewport must be like "390x844" or { width: 390, height: 844 }');
  }
  return { width, height };
}
