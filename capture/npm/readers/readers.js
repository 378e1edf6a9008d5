// The readers' face towards the command, which joins these modules into one script. They know
// nothing of how they are reached, so a dev server can serve the same files.
/** @import { Part } from "./tree.js" */
import { act } from "./action.js";
import { changesSince, markState, nextTask, quiet, watchActions } from "./changes.js";
import { ui } from "./components.js";
import { dom } from "./dom.js";
import { judgePlaces, takeUnjudgedPlaces } from "./fibers.js";
import { watchValidation } from "./messages.js";
import { useListenerLookup } from "./outline.js";
import { continueRefs, elementOf } from "./refs.js";
import { describe } from "./roles.js";
import { controls, screen } from "./screen.js";
import { endScrolling, watchScrolling } from "./scrolling.js";
import { snapshot } from "./snapshot.js";
import { state } from "./stores.js";
import { boundedCopy } from "./values.js";
import { findWhileWaiting } from "./waiting.js";

/** @type {Record<string, (options: any) => any>} */
const READERS = { controls, dom, find: findWhileWaiting, screen, snapshot, state, ui };
const EVAL_BOUNDS = { depth: 64, items: Infinity, length: Infinity, values: 1e6 };

/**
 * A few long strings travel much faster than many short ones.
 * @param {Part[]} parts
 */
function joined(parts) {
  /** @type {Part[]} */
  const result = [];
  for (const part of parts) {
    const continues = typeof part === "string" && typeof result.at(-1) === "string";
    result.push(continues ? result.pop() + part : part);
  }
  return result;
}

export const face = {
  act,
  describe,
  elementOf,
  endScrolling,
  judgePlaces,
  markState,
  watchScrolling,

  /**
   * @param {{ reader: string, options: object, firstRef: number }} request
   */
  read({ reader, options, firstRef }) {
    continueRefs(firstRef);
    try {
      const reading = READERS[reader](options);
      if (reading?.parts) {
        reading.parts = joined(reading.parts);
        reading.unjudged = takeUnjudgedPlaces();
      }
      return { reading, nextRef: continueRefs(0) };
    } catch (error) {
      return {
        problem: error instanceof Error ? error.message : String(error),
        nextRef: continueRefs(0),
      };
    }
  },

  /** @param {{ before: ReturnType<typeof markState> | null, fully: boolean, onlyMessages?: boolean }} request */
  async settle({ before, fully, onlyMessages }) {
    await (fully ? quiet() : nextTask());
    return changesSince(before, onlyMessages);
  },

  /** @param {unknown} value */
  async toJson(value) {
    return JSON.stringify(boundedCopy(await value, EVAL_BOUNDS));
  },
};

/**
 * @param {Parameters<typeof useListenerLookup>[0]} getEventListeners
 */
export function install(getEventListeners) {
  const key = Symbol.for("tabcap.readers");
  if (key in globalThis) return;
  Object.defineProperty(globalThis, key, { value: face });
  useListenerLookup(getEventListeners);
  watchValidation();
  watchActions((report) => Reflect.get(globalThis, "__tabcapAction")?.(JSON.stringify(report)));
}
