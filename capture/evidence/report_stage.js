// The picture in report.html, which is the video or a copy of the DOM, and the strip under it.
import { byId, colourOf, domLabel, facts, files, isStream, make } from "./report_data.js";
import { makeButton, rows } from "./report_data.js";

/** @typedef {import("./report_data.js").Row} Row */

export const video = /** @type {HTMLVideoElement} */ (byId("video"));
const overview = /** @type {HTMLCanvasElement} */ (byId("overview"));
const brush = /** @type {CanvasRenderingContext2D} */ (overview.getContext("2d"));

/** Where we put the video, to tell that from a seek of the viewer's. */
let soughtSeconds = 0;
/** @type {ImageData | undefined} */
let overviewPicture;
/** @type {Map<Row | undefined, HTMLElement>} */
const pictureTabs = new Map();
/** @type {Row | undefined} */
let shownDom;

// The strip

const placeOf = (/** @type {number} */ ms) => (ms / facts.durationMs) * overview.width;
const paletteColour = (/** @type {string} */ name) =>
  getComputedStyle(overview).getPropertyValue(`--${name}`);

function drawOverview() {
  overview.width = Math.max(1, overview.clientWidth * devicePixelRatio);
  overview.height = Math.max(1, overview.clientHeight * devicePixelRatio);
  const lanes = [["mark", "navigation"], ["input"], ["request"], ["longTask"], ["console"]];
  const step = overview.height / (lanes.length + 1);
  const thin = 3 * devicePixelRatio;
  const colours = rows.map(colourOf);
  for (const colour of [...lanes.flat(), "warning", "error"]) {
    brush.fillStyle = paletteColour(colour);
    let paintedTo = -Infinity;
    rows.forEach((row, i) => {
      if (colours[i] !== colour) return;
      const left = placeOf(row.atMs);
      const width = Math.max(thin, isStream(row) ? 0 : placeOf(row.durationMs ?? 0));
      if (left + width < paintedTo + 1) return;
      const lane = lanes.findIndex((kinds) => kinds.includes(row.kind));
      if (lane < 0) brush.fillRect(Math.min(left, overview.width - thin), 0, thin, step * 6);
      else brush.fillRect(left, (lane + 0.65) * step, width, step * 0.7);
      paintedTo = left + width;
    });
  }
  overviewPicture = brush.getImageData(0, 0, overview.width, overview.height);
  drawPlayhead();
}

function drawPlayhead() {
  if (overviewPicture) brush.putImageData(overviewPicture, 0, 0);
  brush.fillStyle = paletteColour("ink");
  brush.fillRect(placeOf(video.currentTime * 1000), 0, devicePixelRatio, overview.height);
}

// The DOM

function fitDom() {
  const frame = byId("dom").querySelector("iframe");
  if (!frame || !shownDom) return;
  const { clientWidth, clientHeight } = byId("dom");
  const scale = Math.min(clientWidth / shownDom.width, clientHeight / shownDom.height);
  frame.style.transform = `translate(-50%, -50%) scale(${scale})`;
}

/** @param {Row} [dom] without one, the video shows */
function showPicture(dom) {
  if (dom === shownDom) return;
  shownDom = dom;
  for (const [row, tab] of pictureTabs) tab.ariaPressed = String(row === dom);
  byId("dom").hidden = byId("dom-open").hidden = !dom;
  if (!dom) return;
  video.pause();
  const src = encodeURIComponent(dom.file);
  const { width, height } = dom;
  // A new frame adds nothing to the history. An empty sandbox allows nothing.
  const frame = Object.assign(make("iframe", ""), { sandbox: "", title: domLabel(dom) });
  byId("dom").replaceChildren(Object.assign(frame, { width, height, src }));
  byId("dom-open").setAttribute("href", src);
  fitDom();
}

// The video

/** @param {string} text */
function explain(text) {
  Object.assign(byId("video-note"), { textContent: text, hidden: !text });
}

/** A browser seeks only where the server answers range requests, or in a copy of its own. */
async function ensureSeeking() {
  const { seekable, src } = video;
  if (!src.startsWith("http") || (seekable.length > 0 && seekable.end(0) > 0)) return;
  explain("This server sends no ranges, so the whole video is loading before it can seek.");
  try {
    video.src = URL.createObjectURL(await (await fetch(src)).blob());
    video.currentTime = soughtSeconds;
    explain("");
  } catch {
    explain("The video cannot seek, since this server sends no ranges. Open the report from disk.");
  }
}

/** @param {number} atMs */
function seekVideo(atMs) {
  video.currentTime = Math.max(0, atMs / 1000);
  soughtSeconds = Math.min(Math.max(0, atMs / 1000), video.duration || Infinity);
  drawPlayhead();
}

/** @param {Row} row */
export function showMoment(row) {
  video.pause();
  // Those of a paused video would hide the keys that are drawn at its foot.
  video.controls = false;
  seekVideo(row.atMs);
  showPicture(row.kind === "dom" ? row : undefined);
}

export function togglePlaying() {
  showPicture();
  if (video.paused) video.play().catch(() => {});
  else video.pause();
}

/** @param {(atMs: number) => void} onMoved told when the video moves by itself or by its viewer */
export function setUpStage(onMoved) {
  function follow() {
    drawPlayhead();
    const expected = Math.min(soughtSeconds, video.duration || Infinity);
    if (!video.paused || Math.abs(video.currentTime - expected) > 0.001)
      onMoved(video.currentTime * 1000);
  }
  function followWhilePlaying() {
    follow();
    if (!video.paused) requestAnimationFrame(followWhilePlaying);
  }
  const name = files.find((/** @type {string} */ file) => /\.(mp4|webm)$/i.test(file));
  if (name) video.src = encodeURIComponent(name);
  else explain("The run has no video.");
  video.addEventListener("error", () =>
    explain(`${name} is missing, or this browser cannot play it. Unpack all of a zip file first.`),
  );
  video.addEventListener("loadedmetadata", ensureSeeking);
  video.addEventListener("play", followWhilePlaying);
  video.addEventListener("seeked", follow);
  for (const type of ["pointerenter", "focus"])
    video.addEventListener(type, () => (video.controls = true));

  const { width = 16, height = 9 } = facts.quality.record ?? {};
  byId("picture").style.aspectRatio = `${width} / ${height}`;
  for (const dom of [
    undefined,
    ...rows.filter((row) => row.kind === "dom" && files.includes(row.file)),
  ]) {
    const tab = makeButton(dom ? domLabel(dom) : "Video", () => showPicture(dom));
    pictureTabs.set(dom, Object.assign(tab, { ariaPressed: String(!dom) }));
  }
  byId("pictures").append(...pictureTabs.values());
  byId("picture-bar").hidden = pictureTabs.size === 1;

  overview.addEventListener("click", (event) => {
    const atMs = (event.offsetX / overview.clientWidth) * facts.durationMs;
    showPicture();
    seekVideo(atMs);
    onMoved(atMs);
  });
  new ResizeObserver(drawOverview).observe(overview);
  new ResizeObserver(fitDom).observe(byId("dom"));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawOverview);
}
