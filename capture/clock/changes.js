// Signs that the picture may have changed, and the shadow roots in which it can.
import { accessorOf, patchAccessor, patchMethod, WeakList } from "./patch.js";
import { isWindow, scope } from "./real_time.js";

const CANVAS_CONTEXTS = `CanvasRenderingContext2D OffscreenCanvasRenderingContext2D GPUCanvasContext
  WebGLRenderingContext WebGL2RenderingContext ImageBitmapRenderingContext`.split(/\s+/);
const DRAWING_METHODS = `fill fillRect fillText stroke strokeRect strokeText clearRect drawImage
  putImageData reset clear drawArrays drawArraysInstanced drawElements drawElementsInstanced
  blitFramebuffer getCurrentTexture transferFromImageBitmap`.split(/\s+/);
/** What changes the picture and leaves no record in the document. */
const UNRECORDED_METHODS = { CSSStyleSheet: "insertRule deleteRule replaceSync" };
const UNRECORDED_SETTERS = { HTMLInputElement: "value checked", HTMLTextAreaElement: "value" };
const ANY_MUTATION = { subtree: true, childList: true, attributes: true, characterData: true };

/** @type {WeakList<Document | ShadowRoot>} */
export const roots = new WeakList();
/** @type {((root: ShadowRoot) => void)[]} */
export const shadowRootListeners = [];
/** @type {MutationObserver | undefined} */
let mutationObserver;
let hasMutated = isWindow;

/** The list of a <select>, or the picker of an <input>. */
export function hasNativePopup() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return Boolean(focused?.matches(":is(select, input):is(:open)"));
}

/** Whether the document or a canvas has changed since the last call. */
export function takeMutation() {
  if (!hasMutated) return false;
  hasMutated = false;
  for (const root of roots) mutationObserver?.observe(root, ANY_MUTATION);
  return true;
}

/** Only the first change is observed, since each record would cost the page time. */
function noteMutation() {
  if (!hasMutated) mutationObserver?.disconnect();
  hasMutated = true;
}

/** @param {ShadowRoot} root */
function addShadowRoot(root) {
  roots.add(root);
  noteMutation();
  for (const listener of shadowRootListeners) listener(root);
}

/** @param {Document | ShadowRoot} root */
function findDeclaredRoots(root) {
  for (const { shadowRoot } of root.querySelectorAll("*")) {
    if (!shadowRoot) continue;
    addShadowRoot(shadowRoot);
    findDeclaredRoots(shadowRoot);
  }
}

/** The caret blinks in real time, which would be a flicker in the video. */
function stillCaret() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(":root { caret-animation: manual }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}

/** @type {(owner: string, names: string[]) => void} */
function watchMethods(owner, names) {
  for (const name of names) {
    patchMethod(scope[owner]?.prototype, name, (native, self, values) => {
      noteMutation();
      return native.apply(self, values);
    });
  }
}

function watchUnrecordedChanges() {
  for (const [owner, names] of Object.entries(UNRECORDED_METHODS)) {
    watchMethods(owner, names.split(" "));
  }
  for (const [owner, names] of Object.entries(UNRECORDED_SETTERS)) {
    for (const name of names.split(" ")) {
      const native = accessorOf(scope[owner].prototype, name);
      patchAccessor(scope[owner].prototype, name, {
        set(self, value) {
          noteMutation();
          native.set(self, value);
        },
      });
    }
  }
}

export function installChanges() {
  for (const context of CANVAS_CONTEXTS) watchMethods(context, DRAWING_METHODS);
  if (!isWindow) return;
  watchUnrecordedChanges();
  mutationObserver = new MutationObserver(noteMutation);
  roots.add(document);
  addEventListener("scroll", noteMutation, { capture: true, passive: true });
  addEventListener("focusin", stillCaret, { capture: true, once: true });
  addEventListener("DOMContentLoaded", () => findDeclaredRoots(document));
  patchMethod(scope.Element.prototype, "attachShadow", (native, self, values) => {
    const root = native.apply(self, values);
    addShadowRoot(root);
    return root;
  });
}
