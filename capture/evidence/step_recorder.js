// Reports to step_recorder.c what is done in a document, and what the document began with.
import { KEY_LISTENERS } from "./step_keys.js";
import { flushHover, POINTER_LISTENERS } from "./step_pointer.js";
import { isFromScript, recorders, sendReport, sendStep } from "./step_reports.js";

/** @type {any} */
const windowHistory = Reflect.get(globalThis, "navigation");
/** @type {AbortController | undefined} */
let listening;

/** step_recorder.c sees the other ways in which a user goes somewhere. @param {any} event */
function recordNavigation(event) {
  const { navigationType, destination, userInitiated } = event;
  if (navigationType === "traverse" && userInitiated) {
    const distance = destination.index - (windowHistory.currentEntry?.index ?? destination.index);
    for (let i = 0; i < Math.abs(distance) && destination.index >= 0; i++)
      sendStep({ type: distance < 0 ? "back" : "forward" }, event);
  } else if (!event.sourceElement && !destination.sameDocument && isFromScript()) {
    const url = destination.url;
    sendStep(navigationType === "reload" ? { type: "reload" } : { type: "goto", url }, event);
  }
}

/** Cookies that a script cannot read matter only to the server. */
function readStart() {
  /** @param {Storage} storage */
  const items = (storage) => Object.entries(storage).map(([name, value]) => ({ name, value }));
  const cookies = document.cookie.split("; ").flatMap((pair) => {
    const [, name, value] = pair.match(/^(.*?)=(.*)$/) ?? [];
    return name ? { name, value, domain: location.hostname, path: "/", expires: -1 } : [];
  });
  const stored = { localStorage: items(localStorage), sessionStorage: items(sessionStorage) };
  return { cookies, storage: { origin: location.origin, ...stored } };
}

function reportStart() {
  if (window !== top || !location.protocol.startsWith("http")) return;
  const wasThere = document.documentElement !== null;
  try {
    sendReport({ ...readStart(), url: location.href, wasThere });
  } catch {
    // A sandboxed page has no storage.
  }
}

function startListening() {
  listening = new AbortController();
  const options = { capture: true, passive: true, signal: listening.signal };
  /** @type {[string, any][]} */
  const all = [...Object.entries(POINTER_LISTENERS), ...Object.entries(KEY_LISTENERS)];
  for (const [type, [record, takesScripted]] of all) {
    /** @param {Event} event */
    const listener = (event) => {
      try {
        if (event.isTrusted || (takesScripted && isFromScript())) record(event);
      } catch {
        // A step is lost, as on a page that has replaced a built-in. That is no error of the page.
      }
    };
    addEventListener(type, listener, options);
  }
  if (window === top) windowHistory?.addEventListener("navigate", recordNavigation, options);
}

/** @type {(id: string, settings: { masks: string[] } | null) => void} */
function configureRecorder(id, settings) {
  if (settings) {
    if (recorders.size === 0) startListening();
    recorders.set(id, settings);
    reportStart();
    return;
  }
  flushHover();
  recorders.delete(id);
  Reflect.deleteProperty(globalThis, id);
  if (recorders.size === 0) listening?.abort();
}

Object.defineProperty(globalThis, Symbol.for("tabcap.steps"), { value: configureRecorder });
