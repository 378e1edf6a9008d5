// PARTS: flow (ten steps across three documents, beside Playwright) and routes (what routes that
// match nothing cost a page of 500 requests).
import assert from "node:assert/strict";
import path from "node:path";
import {
  atMost,
  browserPath,
  inTurns,
  measure,
  ratio,
  ROOT,
  scratch,
  serve,
  TABCAP,
  Table,
  wanted,
} from "./support/index.mjs";

const ours = (...args) => measure(TABCAP, ["--browser-path", browserPath(), ...args]);

async function timeFlow() {
  const site = await serve({
    "/": `<form action=/cart><input name=user><input name=city><button>Sign in</button></form>`,
    "/cart": `<h1>Your cart</h1><button id=add onclick="count.value++">Add</button><output id=count>0</output>
      <form action=/done><input name=note><button id=pay>Pay</button></form>`,
    "/done": ({ url }) => `<h1>Thank you, ${url.split("=")[1]}</h1>`,
  });
  const steps = JSON.stringify([
    { type: "fill", selector: "[name=user]", value: "Ada" },
    { type: "fill", selector: "[name=city]", value: "London" },
    { type: "click", selector: "button" },
    { type: "expect", text: "Your cart" },
    { type: "click", selector: "#add" },
    { type: "click", selector: "#add" },
    { type: "expect", text: "2" },
    { type: "fill", selector: "[name=note]", value: "soon" },
    { type: "click", selector: "#pay" },
    { type: "expect", text: "Thank you, soon" },
  ]);
  const peerScript = path.join(ROOT, "tests/bench/support/playwright-flow.mjs");
  const contenders = {
    tabcap: () => ours("--url", site.url, steps),
    peer: () => measure(process.execPath, [peerScript, browserPath(), site.url, steps]),
  };
  for (const warmUp of Object.values(contenders)) await warmUp();
  const { tabcap, peer } = await inTurns(7, contenders);
  const table = new Table("Launch, ten steps across three documents, and exit", "Playwright");
  const target = ratio(atMost(0.7));
  table.add("time", { ours: tabcap.seconds, peer: peer.seconds, unit: "s", target });
  table.print();
  await site.close();
}

async function timeRoutes() {
  const names = Array.from({ length: 500 }, (_, i) => `/m${i}.js`);
  const site = await serve({
    "/": `<script type=module>${names.map((name) => `import "${name}";`).join("")}</script>`,
    ...Object.fromEntries(names.map((name) => [name, "self.count = (self.count ?? 0) + 1"])),
  });
  const globs = ["/api/**", "**/*.{png,jpg}", "https://ads.test/**"];
  const folder = scratch({ "a.json": JSON.stringify(globs.map((url) => ({ url, status: 503 }))) });
  const script = "console.log(count, performance.getEntriesByType('navigation')[0].loadEventStart)";
  async function load(...flags) {
    const { stdout } = await ours("--url", site.url, ...flags, script);
    const [count, ms] = stdout.match(/[\d.]+/g).map(Number);
    assert.equal(count, names.length);
    return { ms };
  }
  await load();
  const { routed, plain } = await inTurns(7, {
    routed: () => load("--routes", path.join(folder, "a.json")),
    plain: () => load(),
  });
  const table = new Table("A page of 500 requests, with routes that match none", "no routes");
  table.add("load", { ours: routed.ms, peer: plain.ms, unit: "ms", target: ratio(atMost(1.05)) });
  table.print();
  await site.close();
}

if (wanted("flow")) await timeFlow();
if (wanted("routes")) await timeRoutes();
