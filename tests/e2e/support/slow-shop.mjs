// A page with one planted cause for each thing that "trace summary" explains.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { crc32, deflateSync } from "node:zlib";
import { serve } from "./server.mjs";

/** Noise, since the browser takes a picture of few bytes for a placeholder and no LCP. */
function png(width, height) {
  const chunk = (type, data) => {
    const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    whole.writeUInt32BE(data.length);
    whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4);
    return whole;
  };
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const rows = Buffer.alloc((width + 1) * height).map((_, i) =>
    i % (width + 1) ? Math.imul(i, i) >>> 7 : 0,
  );
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    ...[chunk("IHDR", header), chunk("IDAT", deflateSync(rows)), chunk("IEND", Buffer.alloc(0))],
  ]);
}

const after = (ms, reply) => () => sleep(ms, reply);
const someFont = () =>
  readFileSync(execFileSync("fc-match", ["-f", "%{file}", "monospace:bold"], { encoding: "utf8" }));

const PAGE = `<!doctype html><title>Shop</title>
  <link rel="stylesheet" href="/site.css"><script src="/blocking.js"></script>
  <script type="module" src="/app.js"></script>
  <button id="buy" class="primary">Buy</button>
  <div id="top"></div><p id="intro">${"Fresh fruit, every day of the year. ".repeat(12)}</p>
  <div id="middle"></div><div id="list" style="height: 150px; background: teal"></div>`;

// Each step waits for the shift of the one before, so that no two share a frame.
const APP = `import { total } from "/prices.js";
const shifted = () =>
  new Promise((done) => new PerformanceObserver(() => setTimeout(done, 50)).observe({ type: "layout-shift" }));
let largest;
new PerformanceObserver((list) => (largest = list.getEntries().at(-1))).observe({ type: "largest-contentful-paint" });
async function load() {
  while (!performance.getEntriesByName("first-contentful-paint").length) await new Promise(requestAnimationFrame);
  middle.innerHTML = '<img id="hero" loading="lazy" src="/hero.png">';
  await shifted();
  document.querySelector("#top").innerHTML = '<iframe src="/ad.html" height="60"></iframe>';
  await shifted();
  intro.style.fontFamily = "Brand, serif";
  await Promise.all([document.fonts.load("20px Brand"), hero.decode()]);
  while (!largest?.url) await new Promise(requestAnimationFrame);
}
window.loaded = load();
buy.onclick = function checkOut() { buy.textContent = total(); };
//# sourceMappingURL=app.js.map`;

/** Loads the shop to its end, and clicks its slow button. */
export const SLOW_SHOP_SCRIPT = `import { page } from "tabcap";
  await loaded;
  await page.click({ selector: "#buy" });
  await new Promise((done) => setTimeout(done, 200));`;

export function serveSlowShop() {
  const lines = APP.split("\n").map((_, i) => (i ? "AACA" : "AAAA"));
  return serve({
    "/": after(100, PAGE),
    "/site.css": after(200, `@import "/theme.css"; body { margin: 0 }`),
    "/theme.css": after(
      100,
      `@font-face { font-family: Brand; src: url(/brand.ttf); font-display: swap }
      p { font: 20px serif; width: 600px }`,
    ),
    "/blocking.js": after(50, "window.settings = {};"),
    "/app.js": APP,
    "/app.js.map": JSON.stringify({
      ...{ version: 3, sources: ["src/shop.js"], sourcesContent: [APP] },
      ...{ names: [], mappings: lines.join(";") },
    }),
    "/prices.js": `export function total() {
      for (const end = Date.now() + 250; Date.now() < end; );
      return 7;
    }`,
    "/hero.png": after(300, png(700, 250)),
    "/ad.html": "An advert",
    "/brand.ttf": after(200, { headers: { "content-type": "font/ttf" }, body: someFont() }),
  });
}
