// The endpoints that act. All waiting is done here, since a page's timers are slow in a background
// tab and end with its document.
/** @import { TabCall } from "./readings.mjs" */
/** @import { Step } from "./steps.mjs" */
import { setTimeout as sleep } from "node:timers/promises";
import { withOriginalStacks } from "./places.mjs";
import { read } from "./readings.mjs";
import { FAILED_IN_PAGE, Refusal } from "./refusal.mjs";
import { ACTIONS } from "./steps.mjs";
import { Departure } from "./tabs.mjs";

const POLL_MS = 30;
const TARGET_MS = 2000;
const WAIT_MS = 10_000;
const SETTLE_MS = 2000;
const NAVIGATION_MS = 5000;
const ACT_MS = 3000;
// A wait of so few milliseconds was probably not meant so.
const MEANT_AS_SECONDS = 300;

/**
 * Asks until the answer is `done` or the time is up, also across a navigation.
 * @param {TabCall} call
 * @param {string} command
 * @param {object} params
 * @param {number} limitMs
 */
async function poll({ tab, signal }, command, params, limitMs) {
  for (const end = performance.now() + limitMs; ; await sleep(POLL_MS, undefined, { signal })) {
    try {
      const answer = await tab.ask(command, params);
      if (answer.done || answer.hopeless || performance.now() >= end) return answer;
    } catch (error) {
      const goesOn = error instanceof Departure && performance.now() < end + NAVIGATION_MS;
      if (!goesOn || !(await tab.isBack(NAVIGATION_MS))) throw error;
    }
  }
}

/**
 * @param {TabCall} call
 * @param {Step} step
 */
async function wait(call, step) {
  const { timeout = WAIT_MS, gone } = step;
  const target = step.ref ?? step.selector ?? step.text ?? step.role;
  if (target === undefined) {
    await sleep(timeout, undefined, { signal: call.signal });
    return `waited ${timeout} ms\n`;
  }
  const { done } = await poll(call, "look", step, timeout);
  const name = JSON.stringify(target);
  if (done) return `${name} is ${gone ? "gone" : "there"}\n`;
  const outcome = gone ? "is still there" : "has not appeared";
  const hint =
    timeout && timeout <= MEANT_AS_SECONDS ? ` (for seconds, write timeout=${timeout}000)` : "";
  throw new Refusal(FAILED_IN_PAGE, `${name} ${outcome} after ${timeout} ms${hint}`);
}

/**
 * Resolves with the lines that tell what an action has changed.
 * @param {TabCall} call
 * @param {object} mark the page's state before
 * @returns {Promise<string[]>}
 */
async function settle(call, mark) {
  try {
    return (await poll(call, "settle", mark, SETTLE_MS)).lines;
  } catch (error) {
    if (error instanceof Refusal) return [error.message];
    throw error;
  }
}

/**
 * Looks first, so that a tab which wakes up too late finds no order to act.
 * @param {TabCall} call
 * @param {Step} step
 */
async function act(call, step) {
  const { server, tab } = call;
  const plan = await poll(call, "prepare", step, step.timeout ?? TARGET_MS);
  if (!plan.done) {
    const controls = plan.missed ? await read(call, { type: "controls" }) : "";
    throw new Refusal(FAILED_IN_PAGE, plan.obstacle + (controls && `; in reach are:\n${controls}`));
  }
  const { action, mark, ref } = plan;
  tab.note("tabcap", action);
  /** @param {string} command */
  const order = (command) =>
    tab.ask(command, { ...step, ref }, { doneMs: ACT_MS }).catch((error) => {
      if (!(error instanceof Departure)) throw error;
    });
  await order("act");
  const lines = (await settle(call, mark)).map((line) => withOriginalStacks(server, line));
  tab.note("tabcap", action, lines.join("; "));
  const { refusal, remark } = (step.type !== "press" && (await order("confirm"))) || {};
  const changed = `--- changed ---\n${lines.join("\n") || "(no state change)"}\n`;
  if (refusal) throw new Refusal(FAILED_IN_PAGE, `${action} ${refusal}\n${changed}`);
  return `${action}\n${remark ? `${remark}\n` : ""}${changed}`;
}

/** @param {TabCall} call */
function recentActions({ tab }) {
  const lines = tab.deeds.map(({ by, action, effects, atMs }) => {
    const seconds = Math.round((performance.now() - atMs) / 1000);
    return `${seconds}s ago, ${by}: ${action}${effects && ` => ${effects}`}\n`;
  });
  return `--- recent actions ---\n${lines.join("")}`;
}

/** @param {Step} step */
export const changesPage = ({ type }) => type in ACTIONS && type !== "wait";

/**
 * @param {TabCall} call
 * @param {Step} step
 */
function runStep(call, step) {
  call.signal.throwIfAborted();
  if (step.type === "wait") return wait(call, step);
  return changesPage(step) ? act(call, step) : read(call, step);
}

/**
 * @param {TabCall} call
 * @param {Step} step
 */
export async function runAlone(call, step) {
  return (await runStep(call, step)) + (changesPage(step) ? recentActions(call) : "");
}

/**
 * Stops at the first failure, whose message begins with what was done before.
 * @param {TabCall} call
 * @param {Step[]} steps
 */
export async function runChain(call, steps) {
  let text = "";
  for (const [index, step] of steps.entries()) {
    const place = `[${index + 1}/${steps.length}]`;
    try {
      text += `${place} ${await runStep(call, step)}`;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const failure = `${place} ${step.type} failed: ${error.message.trimEnd()}\n`;
      throw new Refusal(error.status, text + failure + recentActions(call));
    }
  }
  return text + recentActions(call);
}
