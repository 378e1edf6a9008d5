// What an action changed, and the actions that the page gets from anyone.
/** @import { Situation } from "./situation.js" */
import { messageLines, pageMessages } from "./messages.js";
import { describe, isControl } from "./roles.js";
import { situation } from "./situation.js";
import { nearest } from "./tree.js";

const QUIET_MS = 30;
const MAX_BUSY_ROUNDS = 2;
const SETTLE_LIMIT_MS = 500;
const EFFECT_DELAY_MS = 150;
const TOLD_KEYS = ["Enter", "Escape", "Tab"];

/** Whether a dialog is fading in or out, after which it is likely to change the DOM. */
function isDialogMoving() {
  const dialogs = 'dialog, [role="dialog"], [role="alertdialog"], [role="menu"], [role="listbox"]';
  return document.getAnimations().some(({ playState, effect }) => {
    const target = effect instanceof KeyframeEffect && effect.target;
    if (!target || playState !== "running") return false;
    const ends = effect.getComputedTiming().endTime !== Infinity;
    return ends && (target.matches(dialogs) || target.querySelector(dialogs));
  });
}

/** Resolves after the tasks that are queued now. Unlike a timer, it is never throttled. */
export function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
}

/** Resolves once the DOM has been left alone for a moment, or plainly never will be. */
export async function quiet() {
  const deadline = performance.now() + SETTLE_LIMIT_MS;
  let changed;
  const observer = new MutationObserver(() => (changed = true));
  observer.observe(document, {
    subtree: true,
    childList: true,
    attributes: true,
    characterData: true,
  });
  let busyRounds = 0;
  do {
    changed = isDialogMoving();
    const beganMs = performance.now();
    await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
    // A late timer means that the page is at work, as React is before it touches the DOM.
    changed ||= performance.now() - beganMs > QUIET_MS * 1.5 && busyRounds++ < MAX_BUSY_ROUNDS;
  } while (changed && performance.now() < deadline);
  observer.disconnect();
}

/**
 * @param {Situation | null} before null if it is unknown
 * @param {Situation} after
 */
function differences(before, after) {
  /** @type {Record<string, { from: string | null, to: string | null }>} */
  const changed = {};
  const lines = [];
  const moved = before?.origin !== after.origin;
  if (moved || before.view !== after.view) {
    const from = before && (moved ? before.origin : "") + before.view;
    changed.view = { from, to: (moved ? after.origin : "") + after.view };
    lines.push(`view: ${from ?? "unknown"} → ${changed.view.to}`);
  }
  const { modal = null, focus = null } = before ?? {};
  if (modal !== after.modal) {
    changed.modal = { from: modal, to: after.modal };
    const steps = [modal && `closed ${modal}`, after.modal && `opened ${after.modal}`];
    lines.push(`modal: ${steps.filter(Boolean).join(", ")}`);
  }
  if (focus !== after.focus) {
    changed.focus = { from: focus, to: after.focus };
    lines.push(`focus: ${after.focus ?? "none"}`);
  }
  return { changed, lines };
}

/** @typedef {Situation & { messages: string[] }} Mark the state before an action */

/** @returns {Mark} */
export const markState = () => ({ ...situation(), messages: pageMessages().keys });

/**
 * The differences, and the messages that are new.
 * @param {Mark | null} before null if it is unknown
 * @param {boolean} [onlyMessages]
 */
export function changesSince(before, onlyMessages) {
  const { changed, lines } = onlyMessages
    ? { changed: {}, lines: [] }
    : differences(before, situation());
  const { messages } = pageMessages(before?.messages);
  return { changed, messages, lines: [...lines, ...messageLines(messages)] };
}

/**
 * What is typed is never told.
 * @param {Event} event
 */
function actionOf(event) {
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return "";
  if (event instanceof KeyboardEvent)
    return TOLD_KEYS.includes(event.key) ? `press ${event.key}` : "";
  const control = nearest(target, isControl) ?? target;
  // A checkbox's input event only repeats its click.
  if (event.type === "input" && control.matches("[type=checkbox], [type=radio]")) return "";
  return `${event.type === "input" ? "edit" : event.type} ${describe(control)}`;
}

/**
 * Reports each action as it happens, since the document may not outlive it, and a moment later
 * once more, with its effects.
 * @param {(report: { action: string, trusted: boolean, effects?: string }) => void} report
 */
export function watchActions(report) {
  /** @type {{ action: string, trusted: boolean, before: Situation, timer: number } | undefined} */
  let open;

  function conclude() {
    if (!open) return;
    const { action, trusted, before, timer } = open;
    open = undefined;
    clearTimeout(timer);
    report({ action, trusted, effects: differences(before, situation()).lines.join("; ") });
  }

  /** @param {Event} event */
  function notice(event) {
    const action = actionOf(event);
    if (!action || (event.type === "input" && open?.action === action)) return;
    conclude();
    const trusted = event.isTrusted;
    report({ action, trusted });
    open = { action, trusted, before: situation(), timer: setTimeout(conclude, EFFECT_DELAY_MS) };
  }

  for (const type of ["click", "input", "keydown", "drop"]) {
    addEventListener(type, notice, { capture: true, passive: true });
  }
}
