// A page on which an order fails, a request hangs and an assertion breaks, for tests of the report.
import { serve } from "./server.mjs";

export const PASSWORD = "Lamp-7731-post";
const REFUSAL = `{"error":"stock service timed out","orderId":12345678901234567890,"retry":[]}`;

const PAGE = `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="/shop.css">
<link rel="prefetch" href="/beacon"><meta http-equiv="refresh" content="600;url=/beacon">
<body onload="window.hasLoaded = true"><h1>Checkout</h1><img src="/beacon" alt="" hidden>
<input id="name"> <input id="pass" type="password"> <button id="pay" onclick="pay()">Pay</button>
<p id="state">Ready</p><p class="private">Ada's address</p><div id="host"></div>
<a href="/beacon">Help</a><iframe src="/frame" height="40"></iframe>
<script>
host.attachShadow({ mode: "open" }).innerHTML = "<style>b { color: green }</style><b>In a shadow</b>";
async function pay() {
  fetch("/api/prices");
  state.textContent = "Paying";
  const body = JSON.stringify({ items: [{ sku: "A-1", count: 2 }], password: pass.value });
  const headers = { "content-type": "application/json", "x-shop": "north" };
  await (await fetch("/api/orders?with=a-rather-long-query&and=more-of-it", { method: "POST", body, headers })).text();
  await new Promise((done) => setTimeout(done, 300));
  state.textContent = "Refused";
  checkTotal();
}
function checkTotal() { console.assert(false, "the total is off"); }
</script>`;

/** Quotes of both kinds, to be found again in the report's command. */
export const ORDER = `import { page } from 'tabcap';
await page.fill({ selector: "#name", value: "Ada" });
await page.fill({ selector: "#pass", value: ${JSON.stringify([...PASSWORD])}.join("") });
console.warn("an early warning");
document.querySelector("#pay").click();
await new Promise((done) => setTimeout(done, 1500));`;

export const serveFailingShop = () =>
  serve({
    "/": PAGE,
    "/shop.css": "h1 { color: rgb(0, 0, 255) } body { background-image: url(/beacon) }",
    "/frame": "<i>In a frame</i><script>document.title = 'ran'</script>",
    "/beacon": { status: 204 },
    "/error-page": {
      status: 502,
      body: "<!doctype html><style>p { margin: 0 }</style><h1>Bad Gateway</h1>\n<p>No <b>upstream</b>",
    },
    "/api/prices": () => {},
    "/api/orders": {
      status: 500,
      headers: { "content-type": "application/json", "x-request-id": "req-77" },
      body: REFUSAL,
    },
  });
