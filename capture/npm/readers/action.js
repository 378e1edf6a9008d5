/**
 * The page's half of an action, called on its target. It answers with an `obstacle`, which waiting
 * may remove; with a `refusal`, which it will not; or with what the step found.
 * @this {any}
 * @param {{ step: string } & Record<string, any>} request
 */
// eslint-disable-next-line no-unused-vars -- the protocol takes the whole file as one function
function act(request) {
  const CONTROL = "button, a[href], input, select, textarea, summary, [role]";
  const TYPED = ["text", "email", "password", "search", "tel", "url", "number"];
  const PICKED = ["date", "time", "datetime-local", "month", "week", "color", "range"];
  // Where in a box to try, as fractions of its sides.
  const SPOTS = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85].map((x) => [x, y]));
  const LISTED = 20;

  /** @type {(element: Element) => string} */
  const describe =
    request.describe ?? Reflect.get(globalThis, Symbol.for("tabcap.readers"))?.describe;
  /** @type {(text: string | null) => string} */
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  /** @type {(node: any) => any} */
  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
  /** @type {(element: any) => any} */
  const controlOf = (element) =>
    element.matches("input, select, textarea") || element.isContentEditable
      ? element
      : (element.closest("label")?.control ?? element);

  /** @param {any} node */
  function lineage(node) {
    const nodes = [];
    for (; node; node = parentOf(node)) nodes.push(node);
    return nodes;
  }

  /** @param {Element} element */
  function boxesOf(element) {
    if (element === document.documentElement) return [new DOMRect(0, 0, innerWidth, innerHeight)];
    const { display, visibility } = getComputedStyle(element);
    const contents = new Range();
    contents.selectNodeContents(element);
    const boxes = (display === "contents" ? contents : element).getClientRects();
    return visibility === "visible" ? [...boxes].filter((box) => box.width && box.height) : [];
  }

  /** @param {Element} element */
  const isDisabled = (element) =>
    controlOf(element.closest(CONTROL) ?? element).matches(":disabled") ||
    element.closest('button:disabled, [aria-disabled="true"]') !== null;

  /** @type {(x: number, y: number) => Element | null} */
  function elementAt(x, y) {
    let hit = document.elementFromPoint(x, y);
    // Over slotted text the first answer is the host again.
    for (let inner; (inner = hit?.shadowRoot?.elementsFromPoint(x, y));) {
      const deeper = inner.find((each) => each.getRootNode() === hit?.shadowRoot);
      if (!deeper) break;
      hit = deeper;
    }
    return hit;
  }

  /** @type {(hit: Element, element: Element, x: number, y: number) => boolean} */
  const reaches = (hit, element, x, y) =>
    lineage(hit).includes(element) ||
    /** @type {any} */ (element.getRootNode()).elementFromPoint(x, y) === element ||
    hit.closest("label")?.control === element ||
    (getComputedStyle(element).pointerEvents === "none" && hit === element.closest(CONTROL));

  // In quirks mode a bare :hover matches only links.
  /** @type {(element: Element) => boolean} */
  const isHovered = (element) => element.matches(":scope:hover");

  /** @param {Element} element */
  function findSpot(element) {
    let cover;
    for (const box of boxesOf(element)) {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const width = Math.min(box.right, innerWidth) - left;
      const height = Math.min(box.bottom, innerHeight) - top;
      for (const [across, down] of width > 0 && height > 0 ? SPOTS : []) {
        const [x, y] = [left + width * across, top + height * down];
        const hit = elementAt(x, y);
        if (hit && reaches(hit, element, x, y)) return { x, y, hovered: isHovered(hit) };
        cover ??= hit;
      }
    }
    return { obstacle: cover ? `is covered by ${describe(cover)}` : "is outside the window" };
  }

  /** @param {any} element */
  function aimAt(element) {
    if (!boxesOf(element).length) return { obstacle: "is not visible" };
    if (request.enabled && isDisabled(element)) return { obstacle: "is disabled" };
    let spot = findSpot(element);
    // A sticky header or footer covers only some places.
    for (const block of ["center", "start", "end"]) {
      if (!spot.obstacle) break;
      element.scrollIntoView({ block, inline: "center", behavior: "instant" });
      const next = findSpot(element);
      if (!next.obstacle || block === "center") spot = next;
    }
    return { ...spot, framed: window !== top };
  }

  /** @type {(options: any[], value: string, valueOf: (option: any) => string) => any} */
  const findOption = (options, value, valueOf) =>
    options.find((option) => valueOf(option) === value) ??
    options.find((option) => tidy(option.label || option.textContent) === tidy(value));

  /** @type {(options: any[], value: string) => { obstacle: string }} */
  function noOption(options, value) {
    const names = options.slice(0, LISTED).map((each) => JSON.stringify(tidy(each.textContent)));
    if (options.length > LISTED) names.push(`${options.length - LISTED} more`);
    return {
      obstacle: `has no option ${JSON.stringify(value)}; it has ${names.join(", ") || "none"}`,
    };
  }

  /** @param {Element} element */
  function announce(element) {
    element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    element.dispatchEvent(new Event("change", { bubbles: true }));
    return { done: true };
  }

  /** @param {any} element */
  function focus(element) {
    if (!boxesOf(element).length) return { obstacle: "is not visible" };
    if (isDisabled(element)) return { obstacle: "is disabled" };
    let holder = element;
    while (holder.isContentEditable && holder.parentElement?.isContentEditable)
      holder = holder.parentElement;
    holder.focus();
    if (holder.getRootNode().activeElement === holder) return undefined;
    const { obstacle } = findSpot(element);
    return { obstacle: obstacle ?? "does not take the focus" };
  }

  /** @param {any} field */
  const readOnly = (field) =>
    field.readOnly || field.ariaReadOnly === "true" ? { obstacle: "is read-only" } : undefined;

  /** @type {(select: HTMLSelectElement, values: string[]) => object} */
  function choose(select, values) {
    if (values.length > 1 && !select.multiple) return { refusal: "takes only one value" };
    const options = [...select.options];
    const chosen = values.map((value) => findOption(options, value, (each) => each.value));
    if (chosen.includes(undefined)) return noOption(options, values[chosen.indexOf(undefined)]);
    if (chosen.some((each) => each.matches(":disabled")))
      return { obstacle: "has that option disabled" };
    const obstacle = focus(select);
    if (obstacle) return obstacle;
    for (const option of options) option.selected = chosen.includes(option);
    return announce(select);
  }

  /** @type {(field: HTMLInputElement, value: string) => boolean} */
  function accepts(field, value) {
    if (!PICKED.includes(field.type) && field.type !== "number") return true;
    const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
    trial.value = value;
    if (field.type === "range") return trial.valueAsNumber === Number(value);
    if (field.type === "color") return trial.value === value.toLowerCase();
    return value === "" || trial.value !== "";
  }

  /** @param {Element | null} element */
  function scrollerOf(element) {
    /** @type {(each: Element) => boolean} */
    const scrolls = (each) =>
      each !== document.body &&
      /auto|scroll/.test(getComputedStyle(each).overflow) &&
      (each.scrollHeight > each.clientHeight || each.scrollWidth > each.clientWidth);
    return lineage(element).find(scrolls) ?? document.scrollingElement ?? document.documentElement;
  }

  /** @type {Record<string, (element: any) => object | Promise<object>>} */
  const steps = {
    aim(element) {
      // A styled checkbox hides its input, and shows a label.
      const tiny = !boxesOf(element).some((box) => box.width > 1 && box.height > 1);
      return aimAt((tiny && element.labels?.[0]) || element);
    },

    aimAtOption() {
      const options = [...document.querySelectorAll('[role="option"]')].filter(
        (each) => boxesOf(each).length,
      );
      const option = findOption(options, request.value, (each) => each.dataset.value);
      return option ? aimAt(option) : noOption(options, request.value);
    },

    center(element) {
      element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      return {};
    },

    checkFrame() {
      const hit = elementAt(request.x, request.y);
      if (hit?.matches("iframe, frame, object, embed")) return {};
      return { obstacle: hit ? `is covered by ${describe(hit)}` : "is outside the window" };
    },

    focus: (element) => focus(controlOf(element)) ?? {},

    beginTyping(element) {
      const field = controlOf(element);
      const hadFocus = field.getRootNode().activeElement === field;
      const obstacle = readOnly(field) ?? focus(field);
      if (!obstacle && !hadFocus) getSelection()?.modify("move", "forward", "documentboundary");
      return obstacle ?? {};
    },

    beginFilling(element) {
      const field = controlOf(element);
      if (field.matches("select")) return choose(field, [request.value]);
      const input = field.matches("input");
      const picked = input && PICKED.includes(field.type);
      const typed = input ? TYPED.includes(field.type) : field.matches("textarea");
      if (!picked && !typed && (input || !field.isContentEditable))
        return { refusal: "is not a field that holds text" };
      if (input && !accepts(field, request.value))
        return { refusal: `is a ${field.type} field, and does not take that value` };
      const obstacle = readOnly(field) ?? focus(field);
      if (obstacle) return obstacle;
      if (typed) field.select();
      else if (!picked) getSelection()?.selectAllChildren(field);
      if (!picked) return {};
      // React watches the element's own setter, and would take this for its own doing.
      Reflect.set(HTMLInputElement.prototype, "value", request.value, field);
      return announce(field);
    },

    select(element) {
      const field = controlOf(element);
      if (field.matches("select")) return choose(field, request.values);
      return { open: field.ariaExpanded === "true" || field.role === "listbox" };
    },

    beginUpload(element) {
      if (!element.matches('input[type="file"]')) return { isInput: false };
      if (request.count > 1 && !element.multiple) return { refusal: "takes only one file" };
      return isDisabled(element) ? { obstacle: "is disabled" } : { isInput: true };
    },

    async endScrolling(element) {
      const isRoot = element === document.documentElement;
      const scroller = scrollerOf(isRoot ? elementAt(innerWidth / 2, innerHeight / 2) : element);
      const end = performance.now() + 2000;
      for (let still = 0, last = ""; still < 4 && performance.now() < end;) {
        await new Promise(requestAnimationFrame);
        const place = `${scroller.scrollLeft},${scroller.scrollTop}`;
        still = place === last ? still + 1 : 0;
        last = place;
      }
      return {
        x: scroller.scrollLeft,
        y: scroller.scrollTop,
        maxX: scroller.scrollWidth - scroller.clientWidth,
        maxY: scroller.scrollHeight - scroller.clientHeight,
      };
    },
  };

  return this.isConnected ? steps[request.step](this) : { obstacle: "has left the page" };
}
//# sourceURL=tabcap://action.js
