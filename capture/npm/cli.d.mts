import type { Browser, Page } from "playwright-core";
import type { Conditions } from "./types/page.js";

/** Gets a line such as `[log] hello`. A promise that it returns is awaited before the next line. */
export type LogListener = (line: string) => unknown;

/** In CSS pixels: `"390x844"` or `{ width: 390, height: 844 }`. */
export type Viewport = string | { width: number; height: number };

export type VitexecModuleExtension = ".js" | ".jsx" | ".mjs" | ".mts" | ".ts" | ".tsx";

export interface CommonOptions {
  /** The most that opening, or a run, may take. By default ten minutes. */
  timeoutMs?: number;
  /** Without one, lines are discarded. */
  onLog?: LogListener;
}

export interface OpenServerOptions extends CommonOptions {
  /** A Vite project, or any folder of files. By default the working directory. */
  root?: string;
  /** With false, Vite reads no config. */
  configFile?: string | false;
}

export interface OpenBrowserOptions extends CommonOptions {
  /** By default true. */
  headless?: boolean;
  /** By default true. */
  gpu?: boolean;
  /** By default true. With false the browser is mute, and so are its recordings. */
  audio?: boolean;
  browserArgs?: string[];
  /** By default the Chromium or Chrome on PATH, or else Playwright's or Puppeteer's. */
  browserPath?: string;
  /** A Playwright server to use instead. */
  browserWsEndpoint?: string;
  /** The hosts that its browser reaches through this machine, by default `"<loopback>"`; `""` is none. */
  browserExposeNetwork?: string;
  /** By default true: SIGTERM and SIGHUP close it, and SIGINT then also exits with 130. */
  handleSignals?: boolean;
  /** @deprecated Never called: it is vitexec's, for a download that tabcap does not make. */
  log?: LogListener;
}

export interface RedactionOptions {
  /** By default true: secrets are masked in a bundle or a HAR. */
  redact?: boolean;
  /** Names of variables whose values are secrets too. */
  secretEnv?: string[];
}

export interface OpenPageOptions
  extends OpenServerOptions, OpenBrowserOptions, Conditions, RedactionOptions {
  /** The route to open, such as `"/scene"`. */
  path?: string;
  /** By default 1280x720. */
  viewport?: Viewport;
  deviceScaleFactor?: number;
  touch?: boolean;
  /** A JSON list of routes, which hold from the first request. */
  routesPath?: string;
  /** A HAR from which every request is answered. */
  replayHarPath?: string;
  /** Files to run before the page's own code, in every frame and worker. */
  initScripts?: string[];
  /** `"user:password"`, for the app's own origin. */
  httpCredentials?: string;
  ignoreHttpsErrors?: boolean;
  /** On the virtual clock, time passes only during `run`, and every frame is drawn. */
  clock?: "real" | "virtual";
  /** Seeds Math.random, and fixes a virtual clock's date. */
  seed?: number;
  /** A HAR of all requests from the first, written when the page closes. */
  networkTracePath?: string;
}

export interface PageRunOptions extends CommonOptions, RedactionOptions {
  /** The script's language. Without this, it may be any of them. */
  moduleExtension?: VitexecModuleExtension;
  screenshotPath?: string;
  recordPath?: string;
  /** By default 60. */
  recordFps?: number;
  /** Pixels to a CSS pixel; by default 1. The page is drawn only as finely as its screen is. */
  recordScale?: number;
  /** By default true in a browser that `openBrowser` or `openPage` has launched, else false. */
  recordAudio?: boolean;
  recordQuality?: "low" | "medium" | "high" | "lossless";
  cpuProfilePath?: string;
  performanceTracePath?: string;
  heapSnapshotPath?: string;
  /** A HAR of the requests during this run. */
  networkTracePath?: string;
  /** A redacted bundle with a report: a folder or a .zip file. */
  evidencePath?: string;
  /** Keep the original source of source maps in the bundle. */
  evidenceSources?: boolean;
  /** The parts to leave out of the bundle. */
  evidenceWithout?: ("trace" | "video" | "network" | "screenshot" | "sheet" | "dom" | "script")[];
  /** Bundle only the last so much of the run. */
  keepLastMs?: number;
  /** The least that the run lasts. */
  durationMs?: number;
  /** Draw the pointer, clicks and keys into the video. */
  recordCursor?: boolean;
  /** By default true: with the pointer, the keys are drawn too. */
  recordKeys?: boolean;
  /** Selectors of what to cover in the video and the screenshot. */
  mask?: string[];
  /** Leave nodes that retain less out of a decoded heap: bytes, or a size such as `"10kB"`. */
  heapMinRetained?: number | string;
  heapWorkers?: boolean;
  /** Repeat the script, and reject with `leaks` if something grows every time. */
  findLeaks?: boolean;
  leakRepetitions?: number;
  leakExtraRepetitions?: number;
}

export interface RunVitexecOptions extends OpenPageOptions, PageRunOptions {}

export interface Server {
  /** Of the app's root, with Vite's `base`. */
  url: string;
  close(): Promise<void>;
}

/** What a failure of the engine rejects with. */
export interface TabcapError extends Error {
  kind:
    | "script"
    | "check"
    | "busy"
    | "usage"
    | "input"
    | "browser"
    | "system"
    | "timeout"
    | "interrupted";
  /** What `findLeaks` found, as the command's JSON has it. */
  leaks?: unknown;
}

/** Starts a server and a browser, and loads the app. The page's `close` ends all three. */
export function openPage(options?: OpenPageOptions): Promise<Page>;

/**
 * Runs a script in any Chromium page, which it never navigates or closes. Resolves when the script
 * has ended and its files are written. Rejects if the script or `onLog` throws, or time runs out.
 */
export function run(page: Page, work: string | Flow, options?: PageRunOptions): Promise<void>;

/** Steps to run in place of a script. Unlike a script, they go on when the page navigates. */
export type Flow = readonly Step[] | { steps: readonly Step[]; pause?: string | number };

export interface Step {
  type: string;
  [option: string]: unknown;
}

/**
 * Starts a video, and any other captures, that go on across runs, navigations and whatever
 * Playwright does in the page. `stop` resolves when the files are written.
 */
export function record(
  page: Page,
  path: string,
  options?: Omit<PageRunOptions, "recordPath" | "moduleExtension">,
): Promise<{ stop(): Promise<void> }>;

/** Serves an app on a free loopback port, with no HMR. */
export function openServer(options?: OpenServerOptions): Promise<Server>;

/** Starts Chromium, or connects to a Playwright server. */
export function openBrowser(options?: OpenBrowserOptions): Promise<Browser>;

/**
 * Opens a page, runs a script, and yields the lines of both. The page closes when iteration ends.
 * @deprecated Use `openPage` and `run`.
 */
export function runVitexec(
  code: string,
  options?: RunVitexecOptions,
): AsyncGenerator<string, void, undefined>;

export { openBrowser as createBrowser, openServer as createServer };
export type {
  OpenBrowserOptions as CreateBrowserOptions,
  OpenServerOptions as CreateServerOptions,
  RunVitexecOptions as AppRunOptions,
};
