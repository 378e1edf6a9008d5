// The element that a step means, or why there is none.
/** @import { Query } from "../../readers/find.js" */
import { find } from "../../readers/find.js";
import { elementOf } from "../../readers/refs.js";
import { quoted } from "../../readers/tree.js";

/** @typedef {Query & { type: string }} Step */

/** @type {Record<string, Query["purpose"]>} */
const PURPOSES = { click: "click", fill: "write", press: "press", wait: "wait" };

/** @param {Step} step */
export const hasTarget = ({ ref, selector, text, role }) => !!(ref ?? selector ?? text ?? role);

/** @param {Step} step */
function describeQuery({ selector, text, role, within }) {
  const name = selector ?? text;
  const parts = [name && quoted(name), role && `${name ? "with " : ""}the role ${role}`];
  return [...parts, within && `within ${quoted(within)}`].filter(Boolean).join(" ");
}

/**
 * `missed` asks for a list of the controls in reach. `hopeless` if waiting will not help.
 * @param {Step} step
 * @returns {{ element?: Element, visible?: boolean, obstacle?: string, missed?: boolean, hopeless?: boolean }}
 */
export function lookFor(step) {
  const { ref, selector, text, nth, type } = step;
  const { count, matches, prose, inexact } = find({ ...step, purpose: PURPOSES[type] });
  const decided = nth !== undefined || count === 1 || selector || type === "wait";
  const match = decided && !prose && matches[nth ?? 0];
  if (match) return { element: elementOf(match.ref), visible: match.visible };

  if (ref) return { obstacle: `the ref ${ref} is stale, or was never given out`, missed: true };
  const query = describeQuery(step);
  const verb = text ? "shows" : selector ? "matches" : "has";
  if (count === 0) return { obstacle: `nothing ${verb} ${query}`, missed: true };
  const lines = matches.map(
    (each, index) =>
      `\n  ${prose ? "" : `nth=${index}: `}${each.label} [ref=${each.ref}]${each.place}`,
  );
  const list = lines.join("") + (count > lines.length ? `\n  … ${count - lines.length} more` : "");
  if (prose) return { obstacle: `no control has ${query}; it is only a fragment of:${list}` };
  if (decided)
    return { obstacle: `there is no nth=${nth}, which counts from 0, of ${query}:${list}` };
  const advice = "pick one with nth, role, within or ref";
  return {
    obstacle: `${count} elements fit ${query} equally; ${advice}:${list}`,
    hopeless: !inexact,
  };
}
