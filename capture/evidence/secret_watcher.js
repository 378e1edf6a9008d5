// Reports to secret_watcher.c what secret fields and storage hold, and covers those fields for a
// bundle. It is injected after the readers' modules that tell which fields are secret.
import { boxesWith, isSecretField, secretFields } from "../npm/readers/secret_fields.js";

const FIELDS = "input, textarea";
const LONGEST_ITEM = 1 << 20;
const SHORTEST_SHOWN = 6;
// With no contrast every pixel is grey, and each of the others leaves no text to tell from the rest.
// An animation changes nothing in the DOM, which would upset a framework that hydrates it.
const COVER = {
  filter: "contrast(0)",
  backgroundColor: "#000",
  boxShadow: "inset 0 0 0 9999px #000",
  color: "transparent",
};

const scope = /** @type {any} */ (globalThis);
const { stringify } = JSON;

/** @type {Map<string, { covers: boolean }>} */
const settingsById = new Map();
/** @type {Set<WeakRef<ShadowRoot>>} */
const closedRoots = new Set();
/** @type {WeakMap<Element, number>} */
const fieldNumbers = new WeakMap();
/** Those that were not secret when they were last looked at. */
const plainFields = new WeakSet();
/** @type {WeakMap<Element, Animation>} */
const covers = new WeakMap();
/** @type {Set<WeakRef<Animation>>} */
const coversToLift = new Set();
/** What secret fields hold, to know it where "show password" puts it in another element. */
const heldByField = new Map();
let isCovering = false;

/** @param {object} message */
function report(message) {
  for (const id of settingsById.keys()) scope[id]?.(stringify(message));
}

/** @param {Element} element */
function cover(element) {
  if (!isCovering || covers.get(element)?.playState === "finished") return;
  const animation = element.animate([COVER, COVER], { fill: "both" });
  animation.persist();
  animation.finish();
  covers.set(element, animation);
  coversToLift.add(new WeakRef(animation));
}

/** @param {string} text */
function showsSecret(text) {
  if (text.length < SHORTEST_SHOWN) return false;
  // A word may be there by chance.
  for (const held of heldByField.values()) {
    if (held.length >= SHORTEST_SHOWN && /[^\p{L} ]/u.test(held) && text.includes(held))
      return true;
  }
  return false;
}

/** @type {(field: any, options?: { readsStyle?: boolean }) => void} */
function readField(field, options) {
  if (!field?.matches?.(FIELDS)) return;
  if (field.type !== "hidden" && showsSecret(field.value)) secretFields.add(field);
  if (!isSecretField(field, options)) {
    plainFields.add(field);
    return;
  }
  cover(field);
  const boxes = boxesWith(field);
  const first = boxes[0] ?? field;
  const value = boxes.length > 0 ? boxes.map((box) => box.value).join("") : field.value;
  if (!fieldNumbers.has(first)) fieldNumbers.set(first, Math.random());
  const number = fieldNumbers.get(first);
  if (!value) return;
  heldByField.set(number, value);
  report({ kind: "field", field: number, name: first.name || first.id, value });
}

/**
 * Reads the fields in a part of the document, and watches the shadow roots that it finds.
 * @type {(root: ParentNode, options?: { readsStyle?: boolean }) => void}
 */
function readTree(root, options) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node = /** @type {any} */ (root); node; node = walker.nextNode()) {
    const { localName, shadowRoot } = node;
    if (localName === "input" || localName === "textarea") readField(node, options);
    else if (localName === "label" && plainFields.has(node.control))
      readField(node.control, options);
    if (!shadowRoot) continue;
    watch(shadowRoot);
    readTree(shadowRoot, options);
  }
}

function readAllFields() {
  readTree(document);
  for (const reference of closedRoots) {
    const root = reference.deref();
    if (root) watch(root);
    if (root) readTree(root);
    else closedRoots.delete(reference);
  }
}

function readStorage() {
  for (const kind of ["localStorage", "sessionStorage"]) {
    try {
      for (const [name, value] of Object.entries(scope[kind])) {
        if (value.length <= LONGEST_ITEM) report({ kind: "storage", name, value });
      }
    } catch {
      // A sandboxed frame has none.
    }
  }
}

/** @param {Node} node */
function coverIfShown(node) {
  if (heldByField.size === 0 || !showsSecret(node.textContent ?? "")) return;
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  for (let each = /** @type {Node | null} */ (node); each; each = walker.nextNode()) {
    if (each.parentElement && showsSecret(each.nodeValue ?? "")) cover(each.parentElement);
  }
}

// It is called before the page paints the change.
const observer = new MutationObserver((changes) => {
  for (const { type, target, attributeName, oldValue, addedNodes } of changes) {
    if (attributeName === "type" && oldValue === "password") {
      secretFields.add(/** @type {Element} */ (target));
    }
    if (type === "attributes") readField(target, { readsStyle: false });
    if (type === "characterData") coverIfShown(target);
    for (const node of addedNodes) {
      const isElement = node.nodeType === node.ELEMENT_NODE;
      if (isElement) readTree(/** @type {Element} */ (node), { readsStyle: false });
      else readField(node.parentElement?.closest("label")?.control, { readsStyle: false });
      coverIfShown(node);
    }
  }
});

/** @param {Event} event */
const readTarget = (event) => readField(event.composedPath()[0]);

/** @param {Document | ShadowRoot} root */
function watch(root) {
  if (settingsById.size === 0) return;
  observer.observe(root, {
    subtree: true,
    attributeFilter: ["type", "value", "name", "autocomplete", "aria-label", "placeholder"],
    attributeOldValue: true,
    childList: isCovering,
    characterData: isCovering,
  });
}

function patchPrototypes() {
  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement]) {
    const { set } = /** @type {any} */ (Object.getOwnPropertyDescriptor(prototype, "value"));
    Object.defineProperty(prototype, "value", {
      set(value) {
        set.call(this, value);
        const isKnownPlain = plainFields.has(this) && !secretFields.has(this);
        if (settingsById.size > 0 && (!isKnownPlain || showsSecret(this.value))) {
          readField(this, { readsStyle: false });
        }
      },
    });
  }
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(original, host, values) {
      const root = Reflect.apply(original, host, values);
      watch(root);
      if (root.mode === "closed") {
        closedRoots.add(new WeakRef(root));
        root.addEventListener("input", readTarget, true);
      }
      return root;
    },
  });
}

function readEverything() {
  readAllFields();
  readStorage();
}

/** A click may be on "show password", for a field that only its style tells from others. */
function beforeClick() {
  if (!isCovering) return;
  for (const field of document.querySelectorAll("input")) if (field.value) readField(field);
}

/** @type {[string, (event: Event) => void][]} */
const listeners = [
  ["input", readTarget],
  ["focusin", readTarget],
  ["pointerdown", beforeClick],
  ["DOMContentLoaded", () => isCovering && readAllFields()],
  ["submit", readAllFields],
  ["pagehide", readEverything],
];

/** @type {(id: string, settings: { covers: boolean } | null) => void} */
function configure(id, settings) {
  if (settings) {
    settingsById.set(id, settings);
  } else {
    readEverything();
    settingsById.delete(id);
    delete scope[id];
  }
  isCovering = [...settingsById.values()].some((each) => each.covers);
  if (!isCovering) {
    for (const animation of coversToLift) animation.deref()?.cancel();
    coversToLift.clear();
  }
  for (const [type, listener] of listeners) {
    if (settingsById.size > 0) addEventListener(type, listener, { capture: true, passive: true });
    else removeEventListener(type, listener, true);
  }
  observer.disconnect();
  watch(document);
  if (settings) readEverything();
  else if (settingsById.size > 0) readAllFields();
  else heldByField.clear();
}

patchPrototypes();
Object.defineProperty(scope, Symbol.for("tabcap.secrets"), { value: configure });
