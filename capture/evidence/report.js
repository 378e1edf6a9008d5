// report.html. Only the rows in view exist as elements, and text from the page only ever becomes
// textContent.
(() => {
  const ROW_HEIGHT = 28;
  const SHOWN_LENGTH = 300;
  const KINDS = {
    error: "Error",
    console: "Console",
    request: "Request",
    input: "Input",
    navigation: "Page",
    longTask: "Long task",
    mark: "Mark",
  };
  /** Each view but the first is of one kind, with a bar for each row. */
  const VIEWS = { Timeline: "", Network: "request", "Long tasks": "longTask" };

  /** @typedef {{ atMs: number, kind: string, [field: string]: any }} Row */

  const byId = (/** @type {string} */ id) =>
    /** @type {HTMLElement} */ (document.getElementById(id));
  const video = /** @type {HTMLVideoElement} */ (byId("video"));
  const overview = /** @type {HTMLCanvasElement} */ (byId("overview"));
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  const list = byId("list");

  const { facts, files } = JSON.parse(byId("run").textContent);
  /** @type {Row[]} */
  const rows = JSON.parse(`[${byId("timeline").textContent.trim().replaceAll("\n", ",")}]`);

  const hiddenKinds = new Set();
  let view = "";
  let shown = rows;
  /** @type {Row | undefined} */
  let selected;
  /** Where we put the video, to tell that from a seek of the viewer's. */
  let soughtSeconds = 0;
  /** The time that the bars of the view cover. */
  let extent = { fromMs: 0, toMs: 1 };

  /** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
  function make(tag, className, ...children) {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children);
    return element;
  }

  /** @type {(element: HTMLElement, colour: string) => HTMLElement} */
  function tint(element, colour) {
    element.style.setProperty("--tint", `var(--${colour})`);
    return element;
  }

  // Words

  const seconds = (/** @type {number} */ ms) => `${(ms / 1000).toFixed(2)} s`;
  const duration = (/** @type {number} */ ms) => (ms < 1000 ? `${Math.round(ms)} ms` : seconds(ms));
  const kindOf = (/** @type {Row} */ row) =>
    row.level === "error" || row.level === "assert" ? "error" : row.kind;
  const isError = (/** @type {Row} */ row) => kindOf(row) === "error" || Boolean(row.failed);
  const colourOf = (/** @type {Row} */ row) =>
    isError(row) ? "error" : row.level === "warning" ? "warning" : row.kind;

  const origin = rows.find((row) => row.kind === "navigation")?.url.match(/^\w+:\/\/[^/]+/)?.[0];
  const shortUrl = (/** @type {string} */ url) =>
    url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;

  /** @param {Row} row */
  function describe(row) {
    const join = (/** @type {unknown[]} */ ...parts) => parts.filter(Boolean).join(" ");
    switch (row.kind) {
      case "request":
        return join(row.status || (row.failed && "failed"), row.method, shortUrl(row.url));
      case "input": {
        const what = row.key === " " ? "Space" : (row.key ?? row.text);
        return join(row.action, what, what && row.target && "in", row.target);
      }
      case "longTask":
        return row.file ? join(row.function, `${row.file}:${row.line}`, row.code) : row.work;
      default:
        return String(row.text ?? row.name ?? shortUrl(row.url ?? ""));
    }
  }

  // The list

  /** @type {(row: Row) => HTMLElement} */
  function drawBar(row) {
    const percent = (/** @type {number} */ ms) => `${(100 * ms) / (extent.toMs - extent.fromMs)}%`;
    const bar = make("span", "span");
    bar.style.left = percent(row.atMs - extent.fromMs);
    bar.style.width = percent(row.durationMs);
    return make("span", "track", bar);
  }

  /** @type {(row: Row, index: number) => HTMLElement} */
  function drawRow(row, index) {
    const colour = colourOf(row);
    const element = make(
      "div",
      colour === row.kind && !isError(row) ? "row" : "row alarming",
      make("span", "time", seconds(row.atMs)),
      view ? "" : make("span", "kind", KINDS[/** @type {"error"} */ (kindOf(row))]),
      make("span", "text", describe(row).slice(0, SHOWN_LENGTH)),
      row.durationMs >= 0 ? make("span", "figure", duration(row.durationMs)) : "",
      view ? drawBar(row) : "",
    );
    element.style.top = `${index * ROW_HEIGHT}px`;
    return Object.assign(tint(element, colour), {
      id: `row-${index}`,
      role: "option",
      ariaPosInSet: index + 1,
      ariaSetSize: shown.length,
      ariaSelected: row === selected,
    });
  }

  function drawList() {
    const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - 5);
    const inView = shown.slice(first, first + Math.ceil(list.clientHeight / ROW_HEIGHT) + 10);
    byId("rows").replaceChildren(...inView.map((row, i) => drawRow(row, first + i)));
    const active = list.querySelector("[aria-selected=true]");
    list.setAttribute("aria-activedescendant", active?.id ?? "");
  }

  function drawDetails() {
    const fields = Object.entries(selected ?? { command: facts.command.join(" ") });
    const items = fields
      .filter(([, value]) => value !== null && value !== false && value !== "")
      .flatMap(([name, value]) => [
        make("dt", "", name),
        make("dd", "", make("pre", "", name === "stack" ? unindent(value) : String(value))),
      ]);
    byId("details").replaceChildren(make("dl", "", ...items));
  }

  const unindent = (stack = "") => stack.replace(/^ +/gm, "");

  /** @param {Row | undefined} row */
  function select(row) {
    selected = row;
    const top = row ? shown.indexOf(row) * ROW_HEIGHT : -1;
    if (top >= 0 && (top < list.scrollTop || top + ROW_HEIGHT > list.scrollTop + list.clientHeight))
      list.scrollTop = top - list.clientHeight / 2;
    drawList();
    drawDetails();
  }

  /** @param {Row | undefined} row */
  function seekTo(row) {
    if (!row) return;
    video.pause();
    // Those of a paused video would hide the keys that are drawn at its foot.
    video.controls = false;
    video.currentTime = Math.max(0, row.atMs / 1000);
    soughtSeconds = video.currentTime;
    select(row);
    drawPlayhead();
  }

  function applyFilters() {
    const words = search.value.toLowerCase();
    shown = rows.filter(
      (row) =>
        (view ? row.kind === view : !hiddenKinds.has(kindOf(row))) &&
        (!words || describe(row).toLowerCase().includes(words)),
    );
    const toMs = shown.reduce((end, row) => Math.max(end, row.atMs + row.durationMs), -Infinity);
    extent = { fromMs: shown[0]?.atMs, toMs: toMs + 1 };
    byId("rows").style.height = `${shown.length * ROW_HEIGHT}px`;
    byId("kinds").hidden = Boolean(view);
    const lost = facts.quality.timeline?.droppedRows;
    byId("count").textContent =
      `${shown.length.toLocaleString()} of ${rows.length.toLocaleString()} events` +
      (lost ? `; ${lost.toLocaleString()} more did not fit` : "");
    select(selected);
  }

  // The strip under the video

  /** @type {ImageData | undefined} */
  let overviewPicture;
  const brush = /** @type {CanvasRenderingContext2D} */ (overview.getContext("2d"));
  const placeOf = (/** @type {number} */ ms) => (ms / facts.durationMs) * overview.width;
  const paletteColour = (/** @type {string} */ name) =>
    getComputedStyle(overview).getPropertyValue(`--${name}`);

  function drawOverview() {
    overview.width = Math.max(1, overview.clientWidth * devicePixelRatio);
    overview.height = overview.clientHeight * devicePixelRatio;
    const lanes = [["mark", "navigation"], ["input"], ["request"], ["longTask"], ["console"]];
    const step = overview.height / (lanes.length + 1);
    const thin = 3 * devicePixelRatio;
    for (const colour of [...lanes.flat(), "warning", "error"]) {
      brush.fillStyle = paletteColour(colour);
      let paintedTo = -Infinity;
      for (const row of rows) {
        const left = placeOf(row.atMs);
        const width = Math.max(thin, placeOf(row.durationMs ?? 0));
        if (colourOf(row) !== colour || left + width < paintedTo + 1) continue;
        const lane = lanes.findIndex((kinds) => kinds.includes(row.kind));
        if (lane < 0) brush.fillRect(Math.min(left, overview.width - thin), 0, thin, step * 6);
        else brush.fillRect(left, (lane + 0.65) * step, width, step * 0.7);
        paintedTo = left + width;
      }
    }
    overviewPicture = brush.getImageData(0, 0, overview.width, overview.height);
    drawPlayhead();
  }

  function drawPlayhead() {
    if (overviewPicture) brush.putImageData(overviewPicture, 0, 0);
    brush.fillStyle = paletteColour("ink");
    brush.fillRect(placeOf(video.currentTime * 1000), 0, devicePixelRatio, overview.height);
  }

  // Following the video

  function followVideo() {
    drawPlayhead();
    if (video.paused && Math.abs(video.currentTime - soughtSeconds) < 0.001) return;
    const row = shown.findLast(({ atMs }) => atMs <= video.currentTime * 1000);
    if (row !== selected) select(row);
  }

  function followWhilePlaying() {
    followVideo();
    if (!video.paused) requestAnimationFrame(followWhilePlaying);
  }

  // The keyboard

  function nextError() {
    const errors = shown.filter(isError);
    const after = selected ? errors.indexOf(selected) : -1;
    const later = errors.find(({ atMs }) => atMs >= (selected?.atMs ?? -Infinity));
    return (after >= 0 ? errors[after + 1] : later) ?? errors[0];
  }

  /** @param {KeyboardEvent} event */
  function onListKey(event) {
    const page = Math.floor(list.clientHeight / ROW_HEIGHT);
    /** @type {Record<string, number>} */
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Enter: 0 };
    const step = { ...steps, Home: -Infinity, End: Infinity }[event.key];
    if (step !== undefined) {
      const index = (selected ? shown.indexOf(selected) : -1) + step;
      seekTo(shown[Math.max(0, Math.min(shown.length - 1, index))]);
    } else if (event.key === " ") {
      if (video.paused) video.play().catch(() => {});
      else video.pause();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {KeyboardEvent} event */
  function onPageKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target === search) {
      if (event.key === "Enter" || event.key === "ArrowDown") list.focus();
    } else if (event.key === "/") {
      event.preventDefault();
      search.focus();
      search.select();
    } else if (event.key.toLowerCase() === "e") {
      seekTo(nextError());
      list.focus();
    }
  }

  // Setting up

  /** @type {(label: string, pressed: boolean, onClick: (button: HTMLElement) => void) => HTMLElement} */
  function makeToggle(label, pressed, onClick) {
    const button = Object.assign(make("button", "", label), { ariaPressed: String(pressed) });
    button.addEventListener("click", () => {
      onClick(button);
      applyFilters();
    });
    return button;
  }

  function showControls() {
    const views = Object.entries(VIEWS).map(([label, kind]) =>
      makeToggle(label, kind === view, (button) => {
        view = kind;
        for (const each of views) each.ariaPressed = String(each === button);
      }),
    );
    byId("views").append(...views);
    for (const [kind, label] of Object.entries(KINDS)) {
      const count = rows.filter((row) => kindOf(row) === kind).length;
      const toggle = makeToggle(`${label} ${count.toLocaleString()}`, true, (button) => {
        if (!hiddenKinds.delete(kind)) hiddenKinds.add(kind);
        button.ariaPressed = String(!hiddenKinds.has(kind));
      });
      if (count > 0) byId("kinds").append(tint(toggle, kind));
    }
  }

  function showRun() {
    const { ok } = facts.outcome;
    const error = rows.find((row) => kindOf(row) === "error");
    const title = rows.find((row) => row.kind === "navigation")?.url ?? "tabcap report";
    document.title = byId("title").textContent = title;
    tint(byId("verdict"), !ok ? "error" : error ? "warning" : "good").textContent = !ok
      ? "Failed"
      : error
        ? "Finished with errors"
        : "Finished";
    byId("setting").textContent = [
      seconds(facts.durationMs),
      facts.startedAt.replace("T", " ").replace("Z", " UTC"),
      facts.browser.version ?? "no browser",
      ...(facts.redacted ? [] : ["not redacted"]),
    ].join("  ·  ");

    byId("first-error").hidden = !error;
    byId("error-text").textContent = error?.text.slice(0, SHOWN_LENGTH);
    byId("error-stack").textContent = unindent(error?.stack);
    byId("error-seek").textContent = `Go to ${seconds(error?.atMs ?? 0)}`;
    byId("error-seek").addEventListener("click", () => seekTo(error));

    const link = (/** @type {string} */ name) =>
      Object.assign(make("a", "", name), { href: encodeURIComponent(name) });
    byId("files").append(
      `tabcap ${facts.tool.version}`,
      ...[...files, "summary.md", "manifest.json"].map(link),
    );
  }

  function showRedaction() {
    if (!facts.redaction) return;
    const { maskedCount, masked, removed, leftCount, left } = facts.redaction;
    /** @type {(count: number, thing: string) => string} */
    const counted = (count, thing) => `${count.toLocaleString()} ${thing}${count === 1 ? "" : "s"}`;
    /** @type {(caption: string, headings: string[], rows: unknown[][]) => HTMLElement | ""} */
    const table = (caption, headings, lines) => {
      const line = (/** @type {string} */ tag, /** @type {unknown[]} */ cells) =>
        make("tr", "", ...cells.map((cell) => make(tag, "", String(cell))));
      const body = [line("th", headings), ...lines.map((cells) => line("td", cells))];
      return lines.length > 0 ? make("table", "", make("caption", "", caption), ...body) : "";
    };
    const removals = [
      removed.sourceMaps && `the original source of ${counted(removed.sourceMaps, "source map")}`,
      removed.commandLines && "the browser's command line",
      removed.homePaths && `the home folder's path in ${counted(removed.homePaths, "place")}`,
    ].filter(Boolean);
    const title = `${counted(maskedCount, "secret")} masked`;
    byId("redaction-body").append(
      make("h2", "", title),
      table(
        "Masked",
        ["Stand-in", "Why", "Name", "Values", "Places"],
        masked.map((/** @type {any} */ { standIns, why, name, valueCount, placeCount }) => {
          const more = valueCount > standIns.length ? " …" : "";
          return [standIns.join(" ") + more, why, name, valueCount, placeCount];
        }),
      ),
      removals.length > 0 ? make("p", "", `Removed: ${removals.join(", ")}.`) : "",
      table(
        `Left in ${counted(leftCount, "place")}, though it looks random`,
        ["File", "First at", "Name", "Places"],
        left.map((/** @type {any} */ each) => [each.file, each.where, each.name, each.placeCount]),
      ),
    );
    const button = byId("redaction-open");
    button.textContent = title + (leftCount ? `, ${leftCount.toLocaleString()} to check` : "");
    button.hidden = false;
  }

  function showVideo() {
    const name = files.find((/** @type {string} */ file) => /\.(mp4|webm)$/i.test(file));
    const withoutVideo = () => {
      video.hidden = true;
      byId("no-video").hidden = false;
    };
    video.addEventListener("error", withoutVideo);
    video.addEventListener("play", followWhilePlaying);
    video.addEventListener("seeked", followVideo);
    for (const type of ["pointerenter", "focus"])
      video.addEventListener(type, () => (video.controls = true));
    if (name) video.src = encodeURIComponent(name);
    else withoutVideo();
  }

  showRun();
  showRedaction();
  showVideo();
  showControls();
  applyFilters();
  search.addEventListener("input", applyFilters);
  list.addEventListener("scroll", drawList);
  list.addEventListener("keydown", onListKey);
  // By its place: while the video plays, a row's element may not last from press to release.
  byId("rows").addEventListener("click", (event) => {
    const { top } = byId("rows").getBoundingClientRect();
    const pressed = /** @type {Element} */ (event.target).closest(".row");
    seekTo(
      shown[pressed ? Number(pressed.ariaPosInSet) - 1 : Math.floor((event.y - top) / ROW_HEIGHT)],
    );
  });
  overview.addEventListener("click", (event) => {
    video.currentTime = ((event.offsetX / overview.clientWidth) * facts.durationMs) / 1000;
  });
  addEventListener("keydown", onPageKey);
  new ResizeObserver(drawList).observe(list);
  new ResizeObserver(drawOverview).observe(overview);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawOverview);
})();
