import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { run, runOk, shared } from "./support/index.mjs";
import { saved, summaryOf } from "./support/recordings.mjs";

const entry = (url, time, response, more) => ({
  startedDateTime: "2025-03-01T12:00:00.250Z",
  time,
  request: { method: "GET", url },
  response: { status: 200, headersSize: -1, bodySize: -1, ...response },
  ...more,
});
const content = (mimeType, size) => ({ content: { mimeType, size, text: "body" } });

const entries = [
  entry("http://app.test/", 30, { _transferSize: 400, ...content("text/html", 900) }),
  entry("http://app.test:80/old", 5, { status: 302, headersSize: 100, bodySize: 0 }),
  entry("http://app.test/a.js", 1, content("text/javascript", 5000), { _fromCache: "disk" }),
  entry(
    "http://user:pw@cdn.test:8080/b",
    700,
    { status: 503, _transferSize: 50 },
    { _resourceType: "xhr" },
  ),
  entry("http://gone.test/", 9, { status: 0, _error: "net::ERR_FAILED" }),
  entry(
    "http://app.test/poll",
    100,
    { status: 0 },
    { _unfinished: true, startedDateTime: "2025-03-01T13:30:01.5000000+01:30" },
  ),
];

test("totals, failures and rankings", async () => {
  const summary = await summaryOf("har", saved({ log: { entries } }));
  assert.deepEqual(summary, {
    ...summary,
    ...{ requestCount: 6, failedCount: 2, cachedCount: 1, redirectCount: 1, unfinishedCount: 1 },
    ...{ transferBytes: 550, contentBytes: 5900, durationMs: 1350, cutShort: false },
  });
  assert.deepEqual(
    summary.failures.map((r) => [r.status, r.error]),
    [
      [503, null],
      [0, "net::ERR_FAILED"],
    ],
  );
  assert.deepEqual(
    summary.slowest.map((r) => r.durationMs),
    [700, 100, 30, 9, 5, 1],
  );
  assert.equal(summary.largest[0].url, "http://app.test/a.js");
  assert.deepEqual(
    summary.byHost.map((group) => [group.host, group.requestCount, group.transferBytes]),
    [
      ["app.test", 4, 500],
      ["cdn.test:8080", 1, 50],
      ["gone.test", 1, 0],
    ],
  );
  assert.deepEqual(
    summary.byType.map(({ type }) => type),
    ["document", "other", "xhr", "script"],
  );
});

test("a response that the page left unread is no failure", async () => {
  const ended = (status, _error) => entry("http://app.test/", 1, { status, _error });
  const entries = [
    ended(204, "net::ERR_ABORTED"),
    ended(0, "net::ERR_ABORTED"),
    ended(200, "net::ERR_CONNECTION_RESET"),
  ];
  const { failures } = await summaryOf("har", saved({ log: { entries } }));
  assert.deepEqual(failures.map((request) => request.status).sort(), [0, 200]);
});

test("the text report, and a budget on it", async () => {
  const file = saved({ log: { entries } });
  const { stdout, stderr } = await run(["har", "summary", file, "--budget", "failedCount=0"], {
    status: 1,
  });
  assert.match(stdout, /^6 requests in 1350.0 ms: 2 failed/);
  assert.match(stdout, /net::ERR_FAILED +GET http:\/\/gone.test\//);
  assert.match(stderr, /failedCount is 2, over its budget of 0/);
});

test("a file that is cut short keeps its whole entries; an empty log has none", async () => {
  const cut = saved(JSON.stringify({ log: { entries } }).slice(0, -30));
  const { json, stderr } = await runOk(["har", "summary", cut, "--json"]);
  assert.deepEqual([json.requestCount, json.cutShort], [5, true]);
  assert.match(stderr, /cut short/);
  assert.equal((await summaryOf("har", saved({ log: { entries: [] } }))).requestCount, 0);
});

test("a date may have a space for its T, and one that cannot be read is not guessed", async () => {
  const durationWith = async (startedDateTime) => {
    const log = { entries: [entries[0], { ...entries[0], startedDateTime }] };
    return (await summaryOf("har", saved({ log }))).durationMs;
  };
  assert.equal(await durationWith("2025-03-01 12:00:01.250+00:00"), 1030);
  assert.equal(await durationWith("01/03/2025 12:00:01"), null);
});

test("a file of another kind is refused with the cause", async () => {
  for (const [value, message] of [
    [{ traceEvents: [] }, /use "tabcap trace summary"/],
    [[], /not a HAR file/],
    [{ log: {} }, /no "entries"/],
    [{ log: { entries: [entries[0], {}] } }, /entry 2 has no request.url/],
  ]) {
    assert.match((await run(["har", "summary", saved(value)], { status: 2 })).stderr, message);
  }
});

const corpus = shared("corpus/har");
test("the exports of other tools", { skip: corpus.skip }, async () => {
  for (const name of readdirSync(corpus.path)) {
    const file = path.join(corpus.path, name);
    const theirs = JSON.parse(readFileSync(file, "utf8").trim()).log.entries;
    const ours = await summaryOf("har", file);
    assert.deepEqual(
      ours.largest.map(({ url }) => url).sort(),
      theirs.map((e) => e.request.url).sort(),
    );
    const starts = theirs.map(({ startedDateTime }) => Date.parse(startedDateTime));
    const durationMs = Math.max(...theirs.map((e, i) => starts[i] + e.time)) - Math.min(...starts);
    assert.ok(Math.abs(ours.durationMs - durationMs) < 1, name);
  }
});
