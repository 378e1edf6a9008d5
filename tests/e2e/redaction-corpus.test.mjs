// One app, in both directions: no planted secret is in any file or frame of its bundle, and no text
// that explains a bug is lost. finder_test.c has many more forms, without a browser.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import path from "node:path";
import { before, test } from "node:test";
import { leaks, readBundle } from "./support/bundle.mjs";
import { run, serve, videoFrames } from "./support/index.mjs";

const digest = (name, encoding) => createHash("sha256").update(name).digest(encoding);
const made = (name) => digest(name, "base64url").replace(/[-_]/g, "x").slice(0, 36);
const part = (object) => Buffer.from(JSON.stringify(object)).toString("base64url");

/** Each is a response of its own, around a secret that only this place gives away. */
const PLACES = {
  "hidden.html": (s) => `<input type="hidden" name="authenticity_token" value="${s}">`,
  "meta.html": (s) => `<meta content="${s}" name="csrf-token">`,
  "hydration.html": (s) => `<script>push([1,"{\\"accessToken\\":\\"${s}\\"}"])</script>`,
  "literal.js": (s) => `const config = { clientSecret:\n  '${s}' };`,
  "fallback.js": (s) => `const key = env.API_KEY || "${s}";`,
  "soap.xml": (s) => `<Login><wsse:Password>${s}</wsse:Password></Login>`,
  "query.graphql": (s) => `mutation { login(password: "${s}") { id } }`,
  "pairs.json": (s) => JSON.stringify([{ name: "db_password", value: s }]),
  "list.json": (s) => JSON.stringify({ recoveryCodes: [s] }),
  "ticket.html": (s) => `<a href="/cas?service=shop&amp;ticket=ST-1-${s}">`,
  "route.html": (s) => `<a href="/reset-password/${s}">`,
  "jwt.txt": (s) => `${part({ alg: "HS256" })}.${part({ sub: "1234567890" })}.${s}`,
  "pem.txt": (s) => `-----BEGIN ${"PRIVATE"} KEY-----\n${s}\n-----END ${"PRIVATE"} KEY-----`,
  "bearer.txt": (s) => `retrying with Bearer ${s}`,
  "prefix.txt": (s) => `cloning with ${"ghp"}_${s}`,
  "database.txt": (s) => `postgres://shop:${s}@db.example/shop`,
};
const CARD = "4012888888881881";
const HTTP_PASSWORD = "plain-words-only";
const STORED = made("stored");
const SECRETS = [...Object.keys(PLACES).map(made), CARD, STORED, HTTP_PASSWORD];
const CREDENTIALS = btoa(`ada:${HTTP_PASSWORD}`);

/** The app has cookies and tokens whose values are words of these. */
const HARMLESS = [
  "resetPassword failed: required, at checkout.js:6",
  "Authorization: Bearer undefined",
  '{"errors":{"password":"must contain a digit"}}',
  '{"password":"Mot de passe","token":"Jeton"}',
  `deployed commit ${digest("commit", "hex").slice(0, 40)}`,
  `loading /assets/index-${made("asset").slice(0, 8)}.js`,
  '{"max_tokens":4096,"pageToken":"c2Vjb25kLXBhZ2U"}',
  "plan enterprise is served by https://shop.example",
  "order 4532015112830367 was refused",
];

const APP = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<style>body { margin: 0 } input { font: bold 30px monospace; width: 320px; color: red }</style>
<input autocomplete="cc-number"><input style="color: blue" value="WWWWWWWW">`;

// Each secret is also logged bare, where only what was learned can mask it.
const SCRIPT = `
  import { keyboard } from "tabcap";
  const text = async (url) => (await fetch(url)).text();
  const field = document.querySelector("input");
  field.focus();
  await keyboard.type("${CARD}");
  localStorage.refresh_token = [...${JSON.stringify([...STORED])}].join("");
  for (const name of ${JSON.stringify(Object.keys(PLACES))}) console.log(await text("/" + name));
  for (const line of JSON.parse(await text("/harmless.json"))) console.error(line);
  console.log(await text("/bare.txt"));
  throw new Error("resetPassword failed: " + field.value + " " + localStorage.refresh_token);`;

// Of the shapes, the secret is more than its random part.
const BARE = SECRETS.filter(
  (value) => !["jwt.txt", "prefix.txt", "ticket.html"].map(made).includes(value),
);

const server = await serve({
  "/": ({ headers }) =>
    headers.authorization === `Basic ${CREDENTIALS}`
      ? {
          headers: { "set-cookie": ["plan=enterprise; SameSite=Lax", "session=checkout"] },
          body: APP,
        }
      : { status: 401, headers: { "www-authenticate": "Basic" } },
  "/harmless.json": JSON.stringify(HARMLESS),
  "/bare.txt": BARE.join(" | "),
  ...Object.fromEntries(
    Object.entries(PLACES).map(([name, around]) => [`/${name}`, around(made(name))]),
  ),
});

let bundle;
before(async () => {
  const page = ["--url", server.url, "--http-credentials", `ada:${HTTP_PASSWORD}`];
  const video = ["--viewport", "400x200", "--record-fps", "20"];
  const { cwd } = await run([...page, ...video, "--evidence", "out", SCRIPT], { status: 1 });
  bundle = readBundle(path.join(cwd, "out"));
});

test("no planted secret is in any file", () => {
  assert.equal(bundle.rows.filter(({ level }) => level === "log").length, 17);
  for (const name of bundle.names.filter((each) => !/\.(mp4|png)$/.test(each)))
    assert.deepEqual(leaks(bundle.text(name), [...SECRETS, CREDENTIALS]), [], name);
  assert.deepEqual(bundle.manifest.variables, ["TABCAP_HTTP_CREDENTIALS"]);
});

test("every frame covers the card's field, shows the other one, and has no key cap", async () => {
  const frames = await videoFrames(bundle.file("video.mp4"), { width: 400, height: 200 });
  for (const { data, seconds } of frames) {
    const has = (holds) => data.some((red, at) => at % 3 === 0 && holds(red, data[at + 2], at));
    assert.ok(!has((red, blue) => red - blue > 60), `the card shows at ${seconds} s`);
    assert.ok(has((red, blue) => blue - red > 150));
    assert.ok(!has((red, _, at) => at > data.length * 0.6 && red < 200));
  }
});

test("no harmless text is lost", () => {
  const logged = bundle.rows.filter(({ level }) => level === "error").map(({ text }) => text);
  assert.deepEqual(logged, HARMLESS);
  const { entries } = bundle.json("network.har").log;
  const { response } = entries.find(({ request }) => request.url.endsWith("/harmless.json"));
  assert.deepEqual(JSON.parse(response.content.text), HARMLESS);
  assert.match(bundle.text("network.har"), /plan=\[redacted-\d+]; SameSite=Lax/);
  for (const name of ["summary.md", "report.html"])
    assert.ok(bundle.text(name).includes(HARMLESS[0]), name);
  assert.match(bundle.manifest.outcome.error, /^Error: resetPassword failed: \[redacted-\d+] \[/);
});
