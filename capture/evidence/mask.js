// --mask: paints elements as grey boxes. A style sheet does it, so an element is covered in the very
// frame in which it appears, wherever it moves, and still takes input.
(() => {
  const KEY = Symbol.for("tabcap.mask");
  const scope = /** @type {any} */ (globalThis);
  if (scope[KEY]) return;

  // With no contrast every pixel is grey, and the background leaves none transparent. What could
  // stick out of the box is made invisible. In a layer, !important outranks the page's own.
  // The list of an open <select> is drawn by the browser, which takes little but the font from it.
  const COVER = `:not(*) {
    filter: contrast(0) !important;
    background: #000 !important;
    -webkit-text-fill-color: transparent !important;
    -webkit-text-stroke: 0 !important;
    text-shadow: none !important;
    fill: transparent !important;
    stroke: transparent !important;
    transition: none !important;
    & * { opacity: 0 !important; transition: none !important; }
    & :is(option, optgroup) { font-size: 0 !important; }
  }`;

  /** @type {Map<string, string[]>} */
  const selectorsById = new Map();
  const sheet = new CSSStyleSheet();
  const observer = new MutationObserver((changes) => {
    for (const { addedNodes } of changes) addedNodes.forEach(coverShadowRoots);
  });

  /** @param {Document | ShadowRoot} root */
  function cover(root) {
    // A root of another document cannot take this one's sheet.
    if ((root.ownerDocument ?? root) !== document) return;
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
    if (selectorsById.size === 0) return;
    observer.observe(root, { childList: true, subtree: true });
    coverShadowRoots(root);
  }

  /** @param {Node} node */
  function coverShadowRoots(node) {
    const walker = document.createTreeWalker(node, NodeFilter.SHOW_ELEMENT);
    for (let each = /** @type {Node | null} */ (node); each; each = walker.nextNode()) {
      if (each instanceof Element && each.shadowRoot) cover(each.shadowRoot);
    }
  }

  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(original, host, values) {
      const root = Reflect.apply(original, host, values);
      cover(root);
      return root;
    },
  });

  // Web components assign their own list of sheets.
  for (const { prototype } of [Document, ShadowRoot]) {
    const { set } = /** @type {any} */ (
      Object.getOwnPropertyDescriptor(prototype, "adoptedStyleSheets")
    );
    Object.defineProperty(prototype, "adoptedStyleSheets", {
      set(sheets) {
        set.call(this, sheets);
        cover(this);
      },
    });
  }

  /** @type {(id: string, selectors: string[] | null) => void} */
  function configure(id, selectors) {
    if (selectors) selectorsById.set(id, selectors);
    else selectorsById.delete(id);
    delete scope[id];
    sheet.replaceSync("@layer {}");
    const layer = /** @type {CSSLayerBlockRule} */ (sheet.cssRules[0]);
    for (const selector of [...selectorsById.values()].flat()) {
      /** @type {CSSStyleRule} */ (layer.cssRules[layer.insertRule(COVER)]).selectorText = selector;
    }
    observer.disconnect();
    cover(document);
  }

  Object.defineProperty(scope, KEY, { value: configure });
})();
//# sourceURL=tabcap://mask.js
