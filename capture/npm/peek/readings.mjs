// The endpoints that only look.
/** @import { ViteDevServer } from "vite" */
/** @import { ServedPlace } from "./places.mjs" */
/** @import { Step } from "./steps.mjs" */
/** @import { Tab } from "./tabs.mjs" */
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { originalPlace, withOriginalStacks } from "./places.mjs";
import { FAILED_IN_PAGE, Refusal } from "./refusal.mjs";

/** @typedef {{ server: ViteDevServer, tab: Tab, signal: AbortSignal }} TabCall */

const HISTORIES = ["console", "errors", "network"];
const MAX_LINES = 400;
const MAX_CHARACTERS = 80_000;
const KEPT_SCREENSHOTS = 50;
const DATED_NAME = /^\d{13}-\w+\.png$/;
const SUMMARY = [
  { type: "screen" },
  { type: "errors", limit: 5 },
  { type: "console", limit: 10 },
  { type: "network", limit: 10 },
  { type: "state", depth: 2 },
];

/**
 * @param {ViteDevServer} server
 * @param {string | { depth: number } | ServedPlace} part
 */
function textOfPart(server, part) {
  if (typeof part === "string") return part;
  if ("depth" in part) return `${"  ".repeat(part.depth)}(what a frame holds is not read)\n`;
  const place = originalPlace(server, part);
  return place ? ` @${path.basename(place.file)}:${place.line}` : "";
}

/** @param {Step} step */
function explainNothing({ scope, selector }) {
  if (scope) return `no component "${scope}" is mounted; ui lists those that are`;
  if (selector) return `nothing matches the selector "${selector}"`;
  return "the page has no React root; try dom";
}

/** @param {string} text */
function shortened(text) {
  const lines = text.slice(0, MAX_CHARACTERS).split("\n", MAX_LINES + 1);
  if (lines.length <= MAX_LINES && text.length <= MAX_CHARACTERS) return text;
  const kept = lines.slice(0, MAX_LINES);
  const rest = text.split("\n").length - 1 - kept.length;
  return `${kept.join("\n")}\n… ${rest} more lines; ?full gives all\n`;
}

/**
 * @param {TabCall} call
 * @param {Step} step
 */
async function readWhole({ server, tab }, step) {
  if (HISTORIES.includes(step.type)) return withOriginalStacks(server, await tab.ask("list", step));
  /** @type {Parameters<typeof textOfPart>[1][] | null} */
  const parts = await tab.ask("read", step);
  if (!parts) throw new Refusal(FAILED_IN_PAGE, explainNothing(step));
  return parts.map((part) => textOfPart(server, part)).join("");
}

/**
 * @param {TabCall} call
 * @param {Step} step
 */
async function summarize(call, { full }) {
  const whole = [...SUMMARY, { type: "ui" }].map(({ type }) => ({ type, full }));
  const sections = (full ? whole : SUMMARY).map(async (step) => {
    const text = await read(call, step).catch((error) => {
      if (error.status !== FAILED_IN_PAGE) throw error;
      return `${error.message}\n`;
    });
    return `--- ${step.type} ---\n${text}`;
  });
  return (await Promise.all(sections)).join("");
}

/**
 * Resolves with a PNG.
 * @param {TabCall} call
 * @param {Step} step
 */
export async function takeScreenshot({ tab }, step) {
  return Buffer.from(await tab.ask("screenshot", step), "base64");
}

/** @param {string} folder */
async function removeOldScreenshots(folder) {
  const dated = (await fs.readdir(folder)).filter((name) => DATED_NAME.test(name)).sort();
  const old = dated.slice(0, -KEPT_SCREENSHOTS);
  await Promise.all(old.map((name) => fs.rm(path.join(folder, name), { force: true })));
}

/**
 * Not in the project, whose files Vite serves to anyone who can reach it.
 * @param {TabCall} call
 * @param {Step} step
 */
async function saveScreenshot(call, step) {
  const png = await takeScreenshot(call, step);
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
  const folder = path.join(cache, "tabcap", "screenshots");
  const file = path.join(folder, step.out ?? `${Date.now()}-${call.tab.id}.png`);
  await fs.mkdir(folder, { recursive: true, mode: 0o700 });
  await fs.writeFile(file, png);
  await removeOldScreenshots(folder);
  return `saved ${file}\n`;
}

/**
 * @param {TabCall} call
 * @param {Step} step
 * @returns {Promise<string>}
 */
export async function read(call, step) {
  if (step.type === "summary") return summarize(call, step);
  if (step.type === "screenshot") return saveScreenshot(call, step);
  const text = await readWhole(call, step);
  return step.full ? text : shortened(text);
}
