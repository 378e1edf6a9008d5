// Runs inside the flame graph's SVG: a click zooms to a box, typing searches, Escape resets both.
(() => {
  const SLACK_PERCENT = 1e-4; // positions were rounded when they were written

  const boxes = [...document.querySelectorAll(".box")].map((element) => {
    const read = (/** @type {string} */ name) => parseFloat(element.getAttribute(name) ?? "");
    const label = element.querySelector("text")?.textContent ?? "";
    return { element, x: read("x"), y: read("y"), width: read("width"), label };
  });
  /** @typedef {(typeof boxes)[number]} Box */

  /** @type {(outer: Box, inner: Box) => boolean} */
  const spans = (outer, inner) =>
    inner.x >= outer.x - SLACK_PERCENT &&
    inner.x + inner.width <= outer.x + outer.width + SLACK_PERCENT;

  /** @param {Box} focus */
  function zoom(focus) {
    const scale = 100 / focus.width;
    for (const box of boxes) {
      const above = box.y < focus.y;
      box.element.classList.toggle("above", above);
      box.element.classList.toggle("hidden", above ? !spans(box, focus) : !spans(focus, box));
      box.element.setAttribute("x", `${above ? 0 : (box.x - focus.x) * scale}%`);
      box.element.setAttribute("width", `${above ? 100 : box.width * scale}%`);
    }
  }

  /**
   * Marks the boxes whose label holds `text`, and returns their share of the time in percent.
   * @param {string} text
   */
  function search(text) {
    const wanted = text.toLowerCase();
    const matches = boxes.filter((box) =>
      box.element.classList.toggle("match", !!text && box.label.toLowerCase().includes(wanted)),
    );
    let covered = 0;
    let end = 0;
    for (const box of matches.sort((a, b) => a.x - b.x)) {
      covered += Math.max(0, box.x + box.width - Math.max(box.x, end));
      end = Math.max(end, box.x + box.width);
    }
    return covered;
  }

  const html = (/** @type {string} */ name) =>
    document.createElementNS("http://www.w3.org/1999/xhtml", name);
  const input = /** @type {HTMLInputElement} */ (html("input"));
  const status = html("output");
  const bar = document.createElementNS("http://www.w3.org/2000/svg", "foreignObject");
  for (const [name, value] of Object.entries({ x: 420, y: 32, width: 520, height: 28 }))
    bar.setAttribute(name, String(value));
  input.placeholder = "Search functions and files";
  bar.append(input, status);
  document.documentElement.append(bar);

  function update() {
    const share = search(input.value);
    status.textContent = input.value
      ? `${share.toFixed(1)}% of the time`
      : "Click a box to zoom, Escape to reset";
  }

  for (const box of boxes) box.element.addEventListener("click", () => zoom(box));
  input.addEventListener("input", update);
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    input.value = "";
    update();
    zoom(boxes[0]);
  });
  update();
})();
