// Runs inside the flame graph's SVG, and lets a mouse or a keyboard zoom and search it.
(() => {
  const SLACK_PERCENT = 1e-4; // positions were rounded when they were written
  const HEADER_PX = 88;
  const LEAST_MATCH_PX = 4;
  const MATCHES = ".match, .holds-match";
  const HINT = "Click or Enter zooms, arrows move, / searches, Escape resets";

  /**
   * Every stack, also those too small to draw. A stack comes after its caller.
   * @type {{ labels: string[], callers: number[], functions: number[], timesUs: number[] }}
   */
  const stacks = JSON.parse(document.querySelector("#stacks")?.textContent ?? "");

  const boxes = [...document.querySelectorAll(".box")].map((found) => {
    const element = /** @type {SVGSVGElement} */ (found);
    const read = (/** @type {string} */ name) => parseFloat(element.getAttribute(name) ?? "");
    return { element, x: read("x"), y: read("y"), width: read("width"), stack: read("data-stack") };
  });
  /** @typedef {(typeof boxes)[number]} Box */
  const boxOfStack = new Map(boxes.map((box) => [box.stack, box]));

  const html = (/** @type {string} */ name) =>
    document.createElementNS("http://www.w3.org/1999/xhtml", name);
  const header = /** @type {SVGGElement} */ (document.querySelector("#header"));
  const input = /** @type {HTMLInputElement} */ (html("input"));
  const status = html("output");
  const details = /** @type {SVGTextElement} */ (document.querySelector("#details"));

  let selected = boxes[0];
  let zoomed = boxes[0];
  /** @type {Box[]} the widest first */
  let matches = [];

  /** @type {(outer: Box, inner: Box) => boolean} */
  const spans = (outer, inner) =>
    inner.x >= outer.x - SLACK_PERCENT &&
    inner.x + inner.width <= outer.x + outer.width + SLACK_PERCENT;

  /** @param {Box} box */
  const isShown = (box) => !box.element.classList.contains("hidden");

  /** @param {Box} focus */
  function zoom(focus) {
    zoomed = focus;
    const scale = 100 / (focus.width || 100);
    const leastMatchPercent = (100 * LEAST_MATCH_PX) / innerWidth;
    for (const box of boxes) {
      const above = box.y < focus.y;
      box.element.classList.toggle("above", above);
      box.element.classList.toggle("hidden", above ? !spans(box, focus) : !spans(focus, box));
      box.element.setAttribute("x", `${above ? 0 : (box.x - focus.x) * scale}%`);
      const least = box.element.matches(MATCHES) ? leastMatchPercent : 0;
      box.element.setAttribute("width", `${above ? 100 : Math.max(box.width * scale, least)}%`);
    }
  }

  /** @param {Box | undefined} box */
  function select(box, { takeFocus = true } = {}) {
    if (!box) return;
    if (!isShown(box)) zoom(boxes[0]);
    selected.element.removeAttribute("tabindex");
    selected.element.classList.remove("selected");
    selected = box;
    box.element.setAttribute("tabindex", "0");
    box.element.classList.add("selected");
    if (takeFocus) box.element.focus({ preventScroll: true });
    details.textContent =
      box.element.querySelector("title")?.textContent?.replace("\n", ": ") ?? "";
    if (box.y < scrollY + HEADER_PX || box.y > scrollY + innerHeight - HEADER_PX) {
      scrollTo(0, box.y - innerHeight / 2);
    }
  }

  /**
   * Marks the boxes whose label holds `text`, and those under which a match is too small to draw.
   * Returns the time in all stacks that have a match.
   * @param {string} text
   */
  function search(text) {
    const { labels, callers, functions, timesUs } = stacks;
    const wanted = labels.map(
      (label) => !!text && label.toLowerCase().includes(text.toLowerCase()),
    );
    const underMatch = new Uint8Array(callers.length);
    const nearestBox = [boxes[0]];
    const holders = new Set();
    let matchedUs = 0;
    for (let stack = 1; stack < callers.length; stack++) {
      const caller = callers[stack];
      const isMatch = wanted[functions[stack]];
      if (isMatch && !underMatch[caller]) matchedUs += timesUs[stack];
      underMatch[stack] = Number(isMatch || underMatch[caller]);
      nearestBox[stack] = boxOfStack.get(stack) ?? nearestBox[caller];
      if (isMatch && timesUs[stack] > 0 && !boxOfStack.has(stack)) holders.add(nearestBox[stack]);
    }
    for (const box of boxes) {
      box.element.classList.toggle("match", box.stack > 0 && wanted[functions[box.stack]]);
      box.element.classList.toggle("holds-match", holders.has(box));
    }
    matches = boxes.filter((box) => box.element.matches(MATCHES));
    matches.sort((a, b) => b.width - a.width);
    return matchedUs;
  }

  function update() {
    const matchedUs = search(input.value);
    zoom(zoomed);
    const percent = (100 * matchedUs) / Math.max(stacks.timesUs[0], 1);
    document.documentElement.classList.toggle("searching", !!input.value);
    status.textContent = input.value
      ? `${percent.toFixed(1)}% of the time, ${(matchedUs / 1000).toFixed(1)} ms. Enter goes to the next match`
      : HINT;
  }

  /**
   * Boxes are in the order of rows, and from left to right in each.
   * @type {Record<string, () => Box | undefined>}
   */
  const neighbours = {
    ArrowUp: () => boxOfStack.get(stacks.callers[selected.stack]),
    ArrowDown: () =>
      boxes.find(
        (box) => box.y > selected.y && stacks.callers[box.stack] === selected.stack && isShown(box),
      ),
    ArrowLeft: () =>
      boxes.findLast((box) => box.y === selected.y && box.x < selected.x && isShown(box)),
    ArrowRight: () =>
      boxes.find((box) => box.y === selected.y && box.x > selected.x && isShown(box)),
  };

  /**
   * Returns whether the key was one of ours.
   * @param {KeyboardEvent} event
   */
  function onKey({ key, target, shiftKey, ctrlKey, metaKey, altKey }) {
    const inSearch = target === input;
    if (key === "Escape") {
      input.value = "";
      zoomed = boxes[0];
      update();
    } else if (ctrlKey || metaKey ? key === "f" : key === "/" && !inSearch) {
      input.focus({ preventScroll: true });
      input.select();
    } else if (ctrlKey || metaKey || altKey) {
      return false;
    } else if (key === "Enter" && inSearch) {
      const at = matches.indexOf(selected);
      select(matches.at((shiftKey ? Math.max(at, 0) - 1 : at + 1) % matches.length), {
        takeFocus: false,
      });
    } else if (key === "Enter") {
      zoom(selected);
    } else if (key === "ArrowDown" && inSearch) {
      select(selected);
    } else if (key in neighbours && !inSearch) {
      select(neighbours[key]());
    } else {
      return false;
    }
    return true;
  }

  const bar = document.createElementNS("http://www.w3.org/2000/svg", "foreignObject");
  for (const [name, value] of Object.entries({ x: 400, y: 32, width: 860, height: 28 }))
    bar.setAttribute(name, String(value));
  input.placeholder = input.ariaLabel = "Search functions and files";
  bar.append(input, status);
  header.append(bar);

  for (const box of boxes) {
    box.element.addEventListener("click", () => {
      zoom(box);
      select(box);
    });
  }
  selected.element.setAttribute("tabindex", "0");
  input.addEventListener("input", update);
  addEventListener("keydown", (event) => onKey(event) && event.preventDefault());
  // SVG has no fixed positions.
  addEventListener("scroll", () => header.setAttribute("transform", `translate(0 ${scrollY})`));
  update();
})();
