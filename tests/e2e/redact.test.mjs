// tabcap redact, and what else masks without a browser. finder_test.c has the forms of text.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { maskedHeader, maskedUrl } from "../../capture/npm/readers/secrets.js";
import { leaks, readBundle, unnumbered, unzip } from "./support/bundle.mjs";
import { run, runOk, scratch } from "./support/index.mjs";

const made = (name) => createHash("sha256").update(name).digest("base64url").replace(/[-_]/g, "x");
const [COOKIE, BEARER, REFRESH, FRAME, LINK, CSRF, UNNAMED] = [..."abcdefg"].map(made);
const PASSWORD = "Tr0ub&dor 3";
const SECRETS = [COOKIE, BEARER, REFRESH, FRAME, LINK, CSRF, PASSWORD];
const COMMIT = createHash("sha1").update("").digest("hex");
const HARMLESS = [
  COMMIT,
  "must contain a digit",
  "Bearer undefined",
  "SameSite=Lax",
  "plan enterprise",
];

const pairs = (object) => Object.entries(object).map(([name, value]) => ({ name, value }));
const base64 = (text) => Buffer.from(text).toString("base64");

function entry(url, { sent = {}, received = {}, request, content, ...more } = {}) {
  return {
    startedDateTime: "2026-01-02T03:04:05.000Z",
    time: 5,
    request: { method: "GET", url: `https://shop.example${url}`, headers: pairs(sent), ...request },
    response: { status: 200, headers: pairs(received), content: { size: 1, ...content } },
    ...more,
  };
}

const HAR = {
  log: {
    version: "1.2",
    entries: [
      // A secret is masked also before the place that gives it away.
      entry(`/files/${BEARER}`, {
        content: {
          mimeType: "text/html",
          text: `<meta name=csrf-token content=${CSRF}>plan enterprise`,
        },
      }),
      entry("/login", {
        request: {
          postData: {
            params: pairs({ user: "ada", password: PASSWORD }),
            text: `${new URLSearchParams({ password: PASSWORD })}`,
          },
        },
        received: { "Set-Cookie": `sid=${COOKIE}; SameSite=Lax\nplan=enterprise` },
        // As Charles saves text.
        content: { text: base64(JSON.stringify({ refresh_token: REFRESH })), encoding: "base64" },
      }),
      entry(`/invite/${LINK}`, {
        sent: { authorization: `Bearer ${BEARER}` },
        request: { cookies: pairs({ sid: COOKIE }) },
        content: {
          text: JSON.stringify({
            commit: COMMIT,
            errors: { password: "must contain a digit" },
            voucher: UNNAMED,
          }),
        },
      }),
      entry("/socket", {
        sent: { Authorization: "Bearer undefined" },
        _webSocketMessages: [
          { type: "send", opcode: 2, data: base64(`\x01\x02{"token":"${FRAME}"}`) },
        ],
      }),
    ],
  },
};

test("a HAR loses its secrets and nothing else, and the account has no value", async () => {
  const text = JSON.stringify(HAR, null, 2);
  const cwd = scratch({ "a.har": text });
  const { stdout } = await runOk(["redact", "a.har", "-o", "b.har"], { cwd });
  const masked = readFileSync(path.join(cwd, "b.har"), "utf8");
  assert.deepEqual(leaks(text, SECRETS), SECRETS);
  assert.deepEqual(leaks(masked, SECRETS), []);
  assert.deepEqual(leaks(stdout, [...SECRETS, UNNAMED]), []);
  assert.deepEqual(
    HARMLESS.filter((part) => !masked.includes(part)),
    [],
  );
  assert.equal(masked.split("\n").length, text.split("\n").length);
  assert.match(stdout, /1 +2 +a cookie +sid +\[redacted-\d+]/);
  assert.match(stdout, /1 +voucher +b\.har +entries\[2]\.response\.content\.text\n$/);

  const [first, login, invite] = JSON.parse(masked).log.entries;
  assert.equal(`Bearer ${path.basename(first.request.url)}`, invite.request.headers[0].value);
  assert.equal(`password=${login.request.postData.params[1].value}`, login.request.postData.text);
  assert.equal(unnumbered(atob(login.response.content.text)), '{"refresh_token":"[redacted]"}');

  const again = ["redact", "b.har", "-o", "b.har", "--secret-env", "VOUCHER", "--json"];
  const { redaction } = (await runOk(again, { cwd, env: { VOUCHER: UNNAMED } })).json;
  const [standIn] = redaction.masked[0].standIns;
  assert.deepEqual(
    [redaction.maskedCount, redaction.left, masked.includes(standIn)],
    [1, [], false],
  );
  assert.equal(readFileSync(path.join(cwd, "b.har"), "utf8"), masked.replace(UNNAMED, standIn));
});

test("a pipe, gzip, a byte order mark and a file that is cut short are read alike", async () => {
  const text = JSON.stringify(HAR);
  const cut = text.slice(0, text.indexOf(`Bearer ${BEARER}`) + 70);
  for (const input of [gzipSync(text), `\ufeff${text}`, cut]) {
    const { cwd, stderr } = await runOk(["redact", "-", "-o", "a.har.gz"], { input });
    const masked = gunzipSync(readFileSync(path.join(cwd, "a.har.gz"))).toString();
    assert.deepEqual(leaks(masked, SECRETS), []);
    assert.equal(/standard input is cut short/.test(stderr), input === cut);
  }
});

test("har summary prints no secret", async () => {
  const { stdout } = await runOk(["har", "summary", "-"], { input: JSON.stringify(HAR) });
  assert.match(stdout, /\/files\/\[redacted-\d+]/);
  assert.deepEqual(leaks(stdout, SECRETS), []);
});

const TRACE = JSON.stringify({
  traceEvents: [{ name: "ResourceSendRequest", args: { data: { url: `/a?api_key=${BEARER}` } } }],
  metadata: {
    command_line: "chromium --proxy-server=internal",
    sourceMaps: [{ sourceMap: { sources: ["/home/ada/shop/a.ts"], sourcesContent: ["// plans"] } }],
  },
});

test("a trace also loses sources, the command line and the home folder", async () => {
  const place = { cwd: scratch({ "a.json": TRACE }), env: { HOME: "/home/ada" } };
  const redacted = async (...options) => {
    await runOk(["redact", "a.json", "-o", "b.json", ...options], place);
    return JSON.parse(readFileSync(path.join(place.cwd, "b.json"), "utf8"));
  };
  const { traceEvents, metadata } = await redacted();
  assert.equal(traceEvents[0].args.data.url, "/a?api_key=[redacted-1]");
  assert.deepEqual(metadata, {
    command_line: "[redacted]",
    sourceMaps: [{ sourceMap: { sources: ["~/shop/a.ts"], sourcesContent: [] } }],
  });
  assert.match(JSON.stringify(await redacted("--evidence-sources")), /plans/);
});

/** A bundle as release 0.1.0 wrote them, with secrets that it did not know. */
function oldBundle(moreNames = []) {
  const rows = [
    { atMs: 1, kind: "input", action: "type", target: "input[name=password]", text: "sunshine" },
    { atMs: 2, kind: "mark", name: `opened ${LINK}` },
    { atMs: 3, kind: "error", text: `refused ${BEARER} in the sunshine` },
  ];
  const files = {
    "report.html": BEARER,
    "summary.md": BEARER,
    "timeline.jsonl": rows.map((row) => `${JSON.stringify(row)}\n`).join(""),
    "video.mp4": `\0\0opened ${LINK}\0`,
    "network.har": JSON.stringify(HAR),
    "trace.json.gz": gzipSync(TRACE),
  };
  const manifest = {
    ...{ schemaVersion: 1, tool: { name: "tabcap", version: "0.1.0" }, redacted: false },
    command: ["tabcap", "--path", `/invite/${LINK}`, "--duration", "1s"],
    files: [...Object.keys(files), ...moreNames].map((name) => ({ path: name })),
  };
  return scratch({ ...files, "manifest.json": JSON.stringify(manifest), "notes.txt": BEARER });
}

test("a bundle is redacted anew, as a folder or a zip file, and its manifest stays true", async () => {
  const { cwd, json, stderr } = await runOk(["redact", oldBundle(), "-o", "a.zip", "--json"]);
  assert.match(stderr, /notes\.txt is not in the manifest/);
  await runOk(["redact", "a.zip", "-o", "again"], { cwd });
  for (const folder of [unzip(path.join(cwd, "a.zip")), path.join(cwd, "again")]) {
    const bundle = readBundle(folder);
    assert.equal(bundle.names.length, 7);
    for (const name of bundle.names) assert.deepEqual(leaks(bundle.text(name), SECRETS), [], name);
    assert.equal(bundle.text("video.mp4"), `\0\0opened ${"*".repeat(LINK.length)}\0`);
    bundle.find({ action: "type", text: /^\[redacted-\d+]$/ });
    assert.match(bundle.text("summary.md"), /refused \[redacted-\d+] in the sunshine/);
    assert.deepEqual([bundle.manifest.redacted, bundle.manifest.tool.version], [true, "0.1.0"]);
    assert.deepEqual(bundle.manifest.redaction, json.redaction);
  }
});

test("what cannot be redacted is refused, and nothing is written", async () => {
  const cwd = scratch({
    "a.txt": "token=1",
    "a.json": '{"a":1}',
    "a.zip": "PK",
    "b.har": '{"log":{}}]',
  });
  const linked = oldBundle(["link.json"]);
  symlinkSync(path.join(cwd, "a.json"), path.join(linked, "link.json"));
  for (const [input, message] of [
    ["a.txt", /a\.txt is not a HAR, a trace or a bundle/],
    ["a.json", /a\.json is not a HAR/],
    ["b.har", /b\.har: .* at byte/],
    ["a.zip", /a\.zip: Not a zip/],
    ["none.har", /cannot read none\.har/],
    [".", /is not a bundle/],
    [oldBundle(["../a.json"]), /lists a file outside/],
    [linked, /link\.json is not a plain file/],
  ]) {
    const { status, stderr } = await run(["redact", input, "-o", "out"], { cwd });
    assert.match(stderr, message);
    assert.ok(status !== 0 && !existsSync(path.join(cwd, "out")));
  }
  assert.match((await run(["redact", "a.json"], { cwd, status: 2 })).stderr, /-o/);
});

test("the page's readers and the command read the policy alike", async () => {
  const names = [
    "password",
    "user[pwd]",
    "accessToken",
    "X-Amz-Signature",
    "jsessionid",
    "ticket",
    "code",
  ].concat("pageToken", "token_type", "showPassword", "secret_key_base", "state", "apiKey2", "otp");
  const urls = [
    ...names.flatMap((name) => [
      `/?${name}=${made(name)}&a=1`,
      `/?${name}=lamp`,
      `/?${name}=undefined`,
    ]),
    ...["/reset-password/", "/auth/users/", "/orders/", "/sign-in/a/"].map(
      (route) => route + made(route),
    ),
    ...[`/login/${made("h")}.js`, `/a/gh${"p"}_${made("i")}`, "//ada:lamp@h/"],
  ].map((url) => (url.startsWith("//") ? `https:${url}` : `https://h${url}`));
  const headers = [
    ...["Bearer lamp", "Bearer undefined"].map((value) => ["Authorization", value]),
    ...[
      ["X-Api-Key", "lamp"],
      ["Cookie", "a=1; b=2"],
      ["X-Request-Id", made("j")],
      ["X-Auth", made("k")],
    ],
  ];
  const input = JSON.stringify([
    { url: urls, headers: headers.map(([name, value]) => ({ name, value })) },
  ]);
  const { cwd } = await runOk(["redact", "-", "-o", "a.json"], { input });
  const masked = unnumbered(readFileSync(path.join(cwd, "a.json"), "utf8"));
  const [ours] = JSON.parse(masked.replaceAll("[redacted]", "***"));
  assert.deepEqual(urls.map(maskedUrl), ours.url);
  assert.deepEqual(
    headers.map((header) => maskedHeader(...header)),
    ours.headers.map(({ value }) => value),
  );
});
