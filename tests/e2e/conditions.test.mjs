// The device, the speeds and the user's settings that a page is given.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { readBundle } from "./support/bundle.mjs";
import { assertColour, frameAt, run, runOk, scratch, serve, start } from "./support/index.mjs";
import { openSession } from "./support/session.mjs";

const SETTINGS = `({
  mobile: /Mobile/.test(navigator.userAgent) && navigator.userAgentData.mobile,
  language: navigator.language,
  number: (1234.5).toLocaleString(),
  hour: new Date(0).getHours(),
})`;
const site = await serve({
  "/": `<meta name=viewport content="width=device-width"><button>Go</button>`,
  "/wide": "<p>No viewport",
  "/ping": "pong",
  "/colours": `<meta name=viewport content="width=device-width">
    <style>html { background: #00f } @media (orientation: landscape) { html { background: #f00 } }</style>`,
  "/away": () => ({ status: 302, headers: { location: `${site.crossSiteUrl}/landed` } }),
  "/frame": `<script>onmessage = async ({ data }) => parent.postMessage(await eval(data), "*")</script>`,
  "/worker.js": "onmessage = async ({ data }) => postMessage(await eval(data))",
});
after(() => site.close());
const lastRequest = (name) => site.requests.findLast((request) => request.path === name);

describe("a dark German phone in Tokyo", () => {
  const args = [
    ...["--url", site.url, "--device", "phone", "--color-scheme", "dark", "--reduced-motion"],
    ...["--locale", "de-DE", "--timezone", "Asia/Tokyo", "--geolocation", "35.68,139.69"],
    ...["--grant", "notifications", "--header", "X-Preview: yes"],
  ];
  const session = openSession("app", { cwd: scratch(), args });
  const value = async (code) => (await session.runOk(["eval", code, "--json"])).json.value;
  const emulate = async (...words) =>
    (await session.runOk(["emulate", ...words, "--json"])).json.conditions;
  const media = (query) => value(`matchMedia("(${query})").matches`);
  /** What the code gives in the page, in another site's frame and in a worker. */
  const everywhere = (code) => value(`inAll(${JSON.stringify(code)})`);
  before(async () => {
    await session.ready();
    await value(`(async () => {
      const frame = Object.assign(document.createElement("iframe"), { src: "${site.crossSiteUrl}/frame" });
      await new Promise((done) => document.body.append(Object.assign(frame, { onload: done })));
      const worker = new Worker("/worker.js");
      const next = (port) => new Promise((done) => (port.onmessage = (event) => done(event.data)));
      window.inAll = (code) => {
        frame.contentWindow.postMessage(code, "*");
        worker.postMessage(code);
        return Promise.all([eval(code), next(window), next(worker)]);
      };
    })()`);
  });
  after(() => session.close());

  test("has its screen, its preferences and its place", async () => {
    assert.deepEqual(await value("[innerWidth, innerHeight, devicePixelRatio]"), [390, 844, 3]);
    for (const query of [
      "pointer: coarse",
      "hover: none",
      "prefers-color-scheme: dark",
      "prefers-reduced-motion: reduce",
    ])
      assert.equal(await media(query), true, query);
    const where = `new Promise((done, fail) => navigator.geolocation.getCurrentPosition(
      ({ coords }) => done([coords.latitude, coords.longitude]), fail))`;
    assert.deepEqual(await value(where), [35.68, 139.69]);
    assert.equal(await value("Notification.permission"), "granted");
  });

  test("tells the same to frames, workers and the server", async () => {
    const settings = { mobile: true, language: "de-DE", number: "1.234,5", hour: 9 };
    assert.deepEqual(await everywhere(SETTINGS), [settings, settings, settings]);
    const { headers } = lastRequest("/");
    assert.match(headers["user-agent"], /Android.* Chrome\/\d+.* Mobile/);
    assert.equal(headers["sec-ch-ua-mobile"], "?1");
    assert.match(headers["accept-language"], /^de-DE,de/);
  });

  test("sends --header to its own origin only, also across a redirect", async () => {
    await value(`fetch("/away", { mode: "no-cors" }).then(() => 0)`);
    const sent = (name) => lastRequest(name).headers["x-preview"];
    assert.deepEqual(["/", "/away", "/worker.js", "/landed", "/frame"].map(sent), [
      "yes",
      "yes",
      "yes",
      undefined,
      undefined,
    ]);
  });

  test("goes offline everywhere and back, and still takes scripts", async () => {
    const reach = `fetch("/ping").then((r) => r.text(), () => "failed").then((text) => text + " " + navigator.onLine)`;
    await emulate("--network", "offline");
    assert.deepEqual(await everywhere(reach), Array(3).fill("failed false"));
    assert.deepEqual(await session.logs(`import "tabcap"; console.log("ran")`), ["[log] ran"]);
    await emulate("--network", "online");
    assert.deepEqual(await everywhere(reach), Array(3).fill("pong true"));
  });

  test("a slow network has at least its latency everywhere", async () => {
    await emulate("--network", "slow-4g");
    const times = await everywhere(`{ const start = performance.now();
      fetch("/ping?" + Math.random()).then(() => performance.now() - start) }`);
    await emulate("--network", "online");
    assert.ok(
      times.every((ms) => ms >= 550),
      String(times),
    );
  });

  test("a change that is refused changes nothing", async () => {
    const before = await emulate();
    for (const [flag, text] of [
      ["--timezone", "Mars/Olympus"],
      ["--grant", "everything"],
      ["--locale", "de_DE"],
      ["--geolocation", "91,0"],
    ]) {
      const { stderr } = await session.run(["emulate", "--color-scheme", "light", flag, text], {
        status: 2,
      });
      assert.ok(stderr.includes(flag) && stderr.includes(text), stderr);
    }
    assert.deepEqual(await emulate(), before);
    assert.deepEqual(await value("[new Date(0).getHours(), Notification.permission]"), [
      9,
      "granted",
    ]);
  });

  test("becomes another device, and itself again", async () => {
    await emulate(
      "--device",
      "desktop",
      "--color-scheme",
      "light",
      "--timezone",
      "UTC",
      "--locale",
      "en-GB",
    );
    const settings = { mobile: false, language: "en-GB", number: "1,234.5", hour: 0 };
    assert.deepEqual((await everywhere(SETTINGS))[0], settings);
    assert.deepEqual(await value("[innerWidth, devicePixelRatio]"), [1440, 1]);
    assert.equal(await media("pointer: coarse"), false);
    assert.equal(await media("prefers-color-scheme: dark"), false);
    await emulate("--viewport", "600x400");
    assert.deepEqual(await value("[innerWidth, innerHeight]"), [600, 400]);
    assert.equal((await emulate("--reset")).device, "phone");
    await session.runOk(["goto", `${site.url}/wide`]);
    assert.deepEqual(await value("[innerWidth, screen.width]"), [980, 390]);
  });
});

test("with a touch screen a click is a tap, also on a page that is laid out for a desktop", async () => {
  const watch = `document.body.innerHTML = "<button style='margin: 300px 0 0 300px'>Go</button>";
    window.seen = [];
    for (const type of ["pointerover", "touchend", "click"])
      document.querySelector("button").addEventListener(type, (event) => seen.push(event.pointerType ?? type));`;
  const steps = ["/", "/wide"].flatMap((url) => [
    { type: "goto", url },
    { type: "run", script: watch },
    { type: "click", text: "Go" },
    { type: "eval", expression: "seen.join()" },
  ]);
  const { stdout } = await runOk(["--url", site.url, "--device", "phone", JSON.stringify(steps)]);
  assert.deepEqual(stdout.match(/eval .*/g), Array(2).fill("eval touch,touchend,touch"));
});

test("a device's bundle has its conditions, no --header, and a video that follows a turn", async () => {
  const steps = [
    { type: "mark", name: "upright", pause: 0.3 },
    { type: "emulate", viewport: "667x375", pause: 0.6 },
  ];
  const flags = ["--device", "iphone-se", "--cpu-throttle", "2", "--header", "X-Gate: opensesame"];
  const { cwd } = await runOk([
    ...["--url", `${site.url}/colours`, ...flags, "--record-fps", "10", "--evidence", "b"],
    JSON.stringify(steps),
  ]);
  const bundle = readBundle(path.join(cwd, "b"));
  const { conditions, command, variables, quality } = bundle.manifest;
  assert.deepEqual(conditions, {
    ...{ viewport: "375x667", device: "iphone-se", deviceScaleFactor: 2, touch: true },
    ...{ cpuThrottle: 2, headerNames: ["X-Gate"] },
  });
  assert.equal(bundle.json("trace.json.gz").metadata.tabcap.conditions.cpuThrottle, 2);
  assert.match(command.join(" "), /--device iphone-se --cpu-throttle 2/);
  assert.deepEqual(variables, ["TABCAP_HEADERS"]);
  for (const name of bundle.names) assert.doesNotMatch(bundle.text(name), /opensesame/, name);
  assert.deepEqual([quality.record.width, quality.record.height], [750, 1334]);
  const video = bundle.file("video.mp4");
  const [upright, turned] = [
    await frameAt(video, 0.1),
    await frameAt(video, quality.record.durationMs / 1000 - 0.15),
  ];
  assertColour(upright.pixel(740, 1320), [0, 0, 255], 8);
  for (const x of [10, 740]) assertColour(turned.pixel(x, 667), [255, 0, 0], 8);
});

test("--url waits for a local server that is still starting", async () => {
  const gone = await serve({});
  await gone.close();
  const command = start(["--url", gone.url, "console.log(document.title)"]);
  await command.waitForLine(/waiting for the server/);
  const late = createServer((_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end("<title>Late</title>"),
  ).listen(gone.port, "127.0.0.1");
  const { stdout, status } = await command.finished;
  late.close().closeAllConnections();
  assert.deepEqual([status, stdout], [0, "logs:\n[log] Late\n"]);
});

test("a wrong condition is refused before a browser starts", async () => {
  const { stderr } = await run(["--header", "Bearer hunter2", "--browser-path", "none", "1"], {
    status: 2,
  });
  assert.match(stderr, /--header must be "Name: value"/);
  assert.doesNotMatch(stderr, /hunter2/);
});
