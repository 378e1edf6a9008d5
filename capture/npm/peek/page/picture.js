// Screenshots. The library draws a copy of the DOM; this adds what a copy lacks.
import { domToCanvas } from "modern-screenshot";
import { isPasswordField } from "../../readers/secrets.js";
import { parentOf, queryAll } from "../../readers/tree.js";

const RESOURCE_MS = 5000;
const TOPMOST = "2147483647";
/** recorder.js leaves a request with this member out of the app's history. */
const UNRECORDED = /** @type {RequestInit} */ ({ cache: "force-cache", "tabcap:peek": true });

/** What the browser paints under everything. */
function canvasColour() {
  const { colorScheme } = getComputedStyle(document.documentElement);
  const wantsDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = colorScheme.includes("dark") && (wantsDark || !colorScheme.includes("light"));
  return isDark ? "#121212" : "white";
}

/**
 * From the front to the back. The body's colour fills the window if the root has none.
 * @param {Element} element
 */
function coloursBehind(element) {
  const layers = [];
  for (let above = parentOf(element); above; above = parentOf(above)) layers.push(above);
  if (element === document.documentElement) layers.push(element, document.body ?? element);
  return [...layers.map((layer) => getComputedStyle(layer).backgroundColor), canvasColour()];
}

/** Returns a function that hides a shown password, and gives a modal dialog its backdrop. */
function retoucher() {
  const passwords = queryAll("input")
    .filter(isPasswordField)
    .map((field) => /** @type {HTMLInputElement} */ (field).value);
  const modal = queryAll("dialog:modal").at(-1);
  return (/** @type {Node} */ copy) => {
    if (copy instanceof HTMLInputElement && copy.value && passwords.includes(copy.value)) {
      copy.type = "password";
      copy.style.setProperty("-webkit-text-security", "disc");
    }
    if (modal && copy instanceof HTMLDialogElement && copy.style.position === "fixed") {
      const { backgroundColor } = getComputedStyle(modal, "::backdrop");
      copy.style.boxShadow = `0 0 0 100vmax ${backgroundColor}`;
      copy.style.zIndex = TOPMOST;
    }
  };
}

/**
 * The library's options for the root element.
 * @param {boolean} full all of the page, rather than what the window shows
 */
function windowOptions(full) {
  const { scrollWidth, scrollHeight } = document.documentElement;
  const offset = full ? {} : { left: `${-scrollX}px`, top: `${-scrollY}px` };
  return {
    width: full ? Math.max(scrollWidth, innerWidth) : innerWidth,
    height: full ? Math.max(scrollHeight, innerHeight) : innerHeight,
    style: { position: "relative", overflow: "visible", ...offset },
    /** The library scrolls by a transform, which would take fixed elements along. */
    onCloneNode(/** @type {Node} */ root) {
      const body = /** @type {Element} */ (root).querySelector("body");
      if (body) body.style.transform = getComputedStyle(document.body).transform;
    },
  };
}

/**
 * Resolves with a PNG in base64, which is empty if there is nothing to draw or too much.
 * @param {Element} element
 * @param {boolean} full
 */
export async function draw(element, full) {
  // A copy of Vite's overlay would run its constructor without the error to show, and throw.
  const overlay = document.querySelector("vite-error-overlay");
  if (overlay) overlay.cloneNode = () => document.createElement("div");
  const canvas = await domToCanvas(element, {
    features: { restoreScrollPosition: true },
    fetch: { requestInit: UNRECORDED },
    onCloneEachNode: retoucher(),
    timeout: RESOURCE_MS,
    ...(element === document.documentElement ? windowOptions(full) : {}),
  });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.globalCompositeOperation = "destination-over";
  for (const colour of coloursBehind(element)) {
    context.fillStyle = colour;
    context.fillRect(0, 0, canvas.width, canvas.height);
  }
  return canvas.toDataURL().split(",")[1];
}
