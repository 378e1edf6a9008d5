// The offline heap commands, on snapshots from Node, from Chromium, and made by hand.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { ROOT, run, runOk, scratch, shared } from "./support/index.mjs";

const APP = `
class LeakedRecord {
  constructor(index) {
    this.tags = [{ kind: "tag", text: "tag " + index }];
  }
}
class Session {}
class Note {}
class Shared {}
globalThis.leakedRecords = Array.from({ length: 500 }, (_, index) => new LeakedRecord(index));
globalThis.sessions = new Map([["ada", new Session()]]);
globalThis.notes = new WeakMap([[sessions.get("ada"), new Note()]]);
globalThis.first = { "odd key": new Shared() };
globalThis.second = ((kept) => function remember() { return kept; })(first["odd key"]);
globalThis.copies = Array.from({ length: 300 }, () => Buffer.from("ab".repeat(200)).toString());
v8.writeHeapSnapshot("before");
leakedRecords.splice(0, 20, ...Array.from({ length: 120 }, (_, index) => new LeakedRecord(index)));
v8.writeHeapSnapshot("after");
`;

const cwd = scratch({ "app.cjs": `const v8 = require("node:v8");${APP}` });
execFileSync(process.execPath, ["app.cjs"], { cwd });

const heap = (...args) => runOk(["heap", ...args], { cwd });
const ask = async (...args) => (await heap(...args, "--json", "--top", 0)).json;
const read = (name) => readFileSync(path.resolve(cwd, name));
const pathsOf = async (...args) => (await ask("retainers", ...args)).paths.map((row) => row.path);

function save(name, content) {
  writeFileSync(path.join(cwd, name), content);
  return name;
}

async function decode(file, output, ...options) {
  await heap("decode", file, "-o", output, ...options);
  return JSON.parse(read(output));
}

/** A root, and a list of nodes with the given names that each hold the next. */
function chainSnapshot(names, { type = 1 } = {}) {
  const strings = [...new Set(["", "next", ...names])];
  const count = names.length + 1;
  const row = (name, i) => [type, strings.indexOf(name), 3 + 2 * i, 10, i + 2 < count ? 1 : 0];
  return {
    snapshot: {
      meta: {
        node_fields: ["type", "name", "id", "self_size", "edge_count"],
        node_types: [["synthetic", "object", "native"]],
        edge_fields: ["type", "name_or_index", "to_node"],
        edge_types: [["property"]],
      },
      node_count: count,
    },
    nodes: [[0, 0, 1, 0, 1], ...names.map(row)].flat(),
    edges: names.flatMap((_, i) => [0, 1, 5 * (i + 1)]),
    strings,
  };
}

for (const name of ["chromium156-leak.heapsnapshot", "example.heapsnapshot"]) {
  const { path: file, skip } = shared(`corpus/heap/${name}`);
  test(`every class total of ${name} is DevTools'`, { skip }, async () => {
    const expected = JSON.parse(read(shared(`corpus/expected/${name}.json`).path));
    const summary = await ask("summary", file);
    for (const field of ["nodeCount", "edgeCount", "totalSize"]) {
      assert.equal(summary[field], expected[field], field);
    }
    assert.deepEqual(
      summary.classes.map((c) => [c.name, c.count, c.selfSize, c.retainedSize]).sort(),
      expected.classes.map((c) => [c.name, c.count, c.self, c.retained]).sort(),
    );
  });
}

const leakPage = shared("corpus/heap/chromium156-leak.heapsnapshot");

test("detached DOM is counted and traced to its variable", { skip: leakPage.skip }, async () => {
  assert.equal((await ask("summary", leakPage.path)).detachedDomNodeCount, 600);
  const { stdout } = await heap("retainers", leakPage.path, "--class", "Detached <div>");
  assert.match(
    stdout,
    / 600 .* Window\.leakedRecords → Array\[0\] → LeakedRecord\.element → Detached <div>\n$/,
  );
});

test("the jq recipes in the manual work", { skip: leakPage.skip }, async () => {
  await heap("decode", leakPage.path, "-o", "heap.json");
  const manual = readFileSync(path.join(ROOT, "docs/heap.md"), "utf8");
  const recipes = manual.match(/^(jq|head) .*heap\.json.*$/gm);
  const expected = [
    /^(.*\n){2}\{"name":"LeakedRecord","count":2000,"retainedSize":278360\}\n(.*\n){2}$/,
    /^1088071\n$/,
    /^(\{"id":\d+,"retainedSize":\d{3}\}\n){3}$/,
    /^\{"class":"Array","retainedSize":286\d{3}\}\n$/,
    /^\{"holder":"LeakedRecord.element","count":600\}\n$/,
  ];
  assert.equal(recipes.length, expected.length);
  recipes.forEach((recipe, i) => {
    assert.match(execFileSync("sh", ["-c", recipe], { cwd, encoding: "utf8" }), expected[i]);
  });
});

test("the summary has classes with their places, retainers and duplicates", async () => {
  const summary = await ask("summary", "before");
  const { count, location } = summary.classes.find(({ name }) => name === "LeakedRecord");
  assert.deepEqual([count, path.basename(location.url), location.line], [500, "app.cjs", 3]);
  // V8 may keep one more, as the literal's template.
  assert.ok([500, 501].includes(summary.classes.find(({ name }) => name === "{kind, text}").count));
  assert.ok(summary.biggestRetainers.some((row) => row.path === "global.copies → Array"));
  const [worst] = summary.duplicatedStrings;
  assert.deepEqual([worst.value, worst.count], ["ab".repeat(200), 300]);

  const short = (await heap("summary", "before", "--json", "--top", 3)).json;
  assert.deepEqual(short.classes, summary.classes.slice(0, 3));
  assert.match((await heap("summary", "before")).stdout, /global\.copies → Array\n/);
});

test("paths go through maps, weak maps and closures", async () => {
  assert.deepEqual(await pathsOf("before", "--class", "Note"), [
    `global.sessions → Map.get("ada") → Session (as a WeakMap's key) → Note`,
  ]);
  const { id } = (await ask("retainers", "before", "--class", "Shared")).paths[0];
  assert.deepEqual(await pathsOf("before", "--id", `@${id}`), [
    `global.first → Object["odd key"] → Shared`,
    "global.second → (closure remember).kept → Shared",
  ]);
});

test("a diff counts what came and what went", async () => {
  const diff = await ask("diff", "before", "after");
  const records = diff.classes.find(({ name }) => name === "LeakedRecord");
  assert.deepEqual([records.added, records.removed], [120, 20]);
  assert.equal(records.sizeDelta, (records.addedSize / 120) * 100);
  await heap("decode", "before", "-o", "before.json");
  assert.deepEqual(await ask("diff", "before.json", "after"), diff);
  assert.deepEqual((await ask("diff", "before", "before.json")).classes, []);
  assert.match((await heap("diff", "before", "after")).stdout, / 120 +20 +LeakedRecord /);
});

test("the decoded form is V8's graph, a record a line, with sizes that add up", async () => {
  const { summary, nodes, edges } = await decode("before", "decoded.json");
  const raw = JSON.parse(read("before"));
  const lines = read("decoded.json").toString().trimEnd().split("\n");
  assert.match(lines[0], /^\{"summary":\{"pruned":null,.*\},$/);
  assert.equal(lines.length, raw.snapshot.node_count + raw.snapshot.edge_count + 7);

  const retained = new Map(nodes.map((node) => [node.id, node.selfSize]));
  for (const node of nodes.slice(1)) {
    assert.equal(raw.nodes[node.index + 2], node.id);
    assert.equal(raw.nodes[node.index + 4], node.edgeCount);
    retained.set(node.dominatorId, retained.get(node.dominatorId) + node.retainedSize);
  }
  assert.ok(nodes.every((node) => retained.get(node.id) === node.retainedSize));
  for (const edge of edges) {
    const name = raw.edges[edge.index + 1];
    assert.equal(edge.name, /element|hidden/.test(edge.type) ? `${name}` : raw.strings[name]);
    assert.equal(edge.toNodeIndex, raw.edges[edge.index + 2]);
    assert.equal(edge.toId, nodes[edge.toNodeOrdinal].id);
    assert.equal(edge.fromId, raw.nodes[edge.fromNodeIndex + 2]);
  }
  const array = nodes[edges.find(({ name }) => name === "leakedRecords").toNodeOrdinal];
  assert.equal(nodes.find((node) => node.class === "LeakedRecord").distance, array.distance + 1);
  for (const list of ["topConstructorsByCount", "topConstructorsBySelfSize", "largeStrings"]) {
    assert.equal(summary[list].length, 50);
  }

  await heap("decode", "decoded.json", "-o", "again.json.gz");
  assert.ok(gunzipSync(read("again.json.gz")).equals(read("decoded.json")));
});

test("a file gives the same answer however it was saved", async () => {
  const expected = await ask("summary", "before");
  const sorted = (text) =>
    Object.fromEntries(Object.entries(JSON.parse(text)).sort(([a], [b]) => a.localeCompare(b)));
  await heap("decode", "before", "-o", "whole.json");
  const forms = [
    gzipSync(read("before")),
    `\uFEFF${JSON.stringify(sorted(read("before")), null, 1).replaceAll("\n", "\r\n")}`,
    JSON.stringify(sorted(read("whole.json"))),
  ];
  for (const form of forms) assert.deepEqual(await ask("summary", save("form", form)), expected);
  const piped = await runOk(["heap", "summary", "-", "--json", "--top", 0], { input: forms[0] });
  assert.deepEqual(piped.json, expected);
});

test("a pruned file says so, and still answers for the whole heap", async () => {
  const whole = await decode("before", "whole.json");
  const { summary, nodes, edges } = await decode(
    "before",
    "small.json",
    "--heap-min-retained",
    "1kB",
  );
  const facts = ({ id, retainedSize, distance, dominatorId }) => [
    id,
    retainedSize,
    distance,
    dominatorId,
  ];
  assert.deepEqual(
    nodes.map(facts),
    whole.nodes.filter((node) => node.retainedSize >= 1000).map(facts),
  );
  assert.deepEqual(summary.pruned, {
    minRetainedSize: 1000,
    nodeCount: nodes.length,
    edgeCount: edges.length,
  });
  assert.ok(edges.every((edge) => nodes[edge.toNodeOrdinal].id === edge.toId));
  assert.deepEqual((await ask("summary", "small.json")).classes, whole.summary.classes);
  assert.deepEqual(await decode("small.json", "same.json"), JSON.parse(read("small.json")));

  const { toId } = edges.find(({ name }) => name === "leakedRecords");
  assert.equal((await pathsOf("small.json", "--id", toId))[0], "global.leakedRecords → Array");
  const diff = await run(["heap", "diff", "small.json", "after"], { cwd, status: 2 });
  assert.match(diff.stderr, /first snapshot is pruned/);
});

test("an old file's detached nodes are known by their names", async () => {
  const old = chainSnapshot(["Holder", 'Detached <p id="a">'], { type: 2 });
  const summary = await ask("summary", save("old", JSON.stringify(old)));
  assert.equal(summary.detachedDomNodeCount, 1);
  assert.deepEqual(
    summary.classes.map(({ name }) => name),
    ["Holder", "Detached <p>"],
  );
});

test("a long list has a short path", async () => {
  const file = save("list", JSON.stringify(chainSnapshot([...Array(200_000).fill("Link"), "End"])));
  assert.deepEqual(await pathsOf(file, "--class", "End"), ["Link.next → … → End"]);
  const { count, paths } = await ask("retainers", file, "--class", "Link");
  assert.deepEqual([count, paths[0].retainedSize], [200_000, 2_000_010]);
});

test("any string stays text, for jq and for a terminal", async () => {
  const names = ["half \ud83d", "nul \0 here", '"\\\n', "\x1b[2J", "😀"];
  const file = save("strings", JSON.stringify(chainSnapshot(names)));
  await heap("decode", file, "-o", "strings.json");
  const listed = execFileSync("jq", ["[.nodes[1:][].name]", "strings.json"], { cwd });
  assert.deepEqual(JSON.parse(listed), names.with(0, "half \uFFFD"));
  assert.ok(!(await heap("summary", file)).stdout.includes("\x1b"));
});

test("a bad file is refused with its cause, and nothing is written", async () => {
  const changed = (change) => {
    const snapshot = chainSnapshot(["A", "B"]);
    change(snapshot);
    return JSON.stringify(snapshot);
  };
  const small = await decode(
    save(
      "tiny",
      changed(() => {}),
    ),
    "tiny.json",
    "--heap-min-retained",
    1,
  );
  const cycle = small.nodes.with(1, { ...small.nodes[1], dominatorId: small.nodes[2].id });
  const cases = [
    ["", /it is empty/],
    ["<html>", /not a heap snapshot/],
    ["[{}]", /not a heap snapshot/],
    ['{"traceEvents":[]}', /but a trace/],
    ['{"nodes":[{"id":1}],"startTime":1}', /but a CPU profile/],
    ['{"log":{}}', /but a HAR file/],
    [read("before").subarray(0, 300_000), /truncated.* byte 300000/],
    [gzipSync(read("before")).subarray(0, 100_000), /truncated/],
    [changed((s) => delete s.strings), /no "strings"/],
    [changed((s) => s.snapshot.meta.node_fields.pop()), /"edge_count" is not in the header/],
    [changed((s) => (s.snapshot.node_count = 4e9)), /declares 4000000000 nodes, and it has 3/],
    [changed((s) => s.nodes.pop()), /ends within a row/],
    [changed((s) => (s.nodes[4] = 3e9)), /claim 3000000001 edges, of 2/],
    [changed((s) => (s.nodes[5] = 9)), /node 1 has a type/],
    [changed((s) => (s.nodes[6] = 9)), /node 1 names string 9/],
    [changed((s) => (s.nodes[8] = -1)), /node 1 has a number out of range/],
    [changed((s) => (s.edges[2] = 6)), /edge 0 leads to no node/],
    [changed((s) => (s.edges[5] = 15)), /edge 1 leads to no node/],
    [JSON.stringify({ ...small, schemaVersion: 2 }), /schemaVersion 1, and found 2/],
    [JSON.stringify({ ...small, edges: small.edges.slice(1) }), /not where edgeCount puts it/],
    [JSON.stringify({ ...small, nodes: cycle }), /dominatorId does not lead to the root/],
  ];
  for (const [content, cause] of cases) {
    const args = ["heap", "decode", save("bad", content), "-o", "never.json"];
    assert.match((await run(args, { cwd, status: 2 })).stderr, cause);
  }
  assert.ok(!existsSync(path.join(cwd, "never.json")));
});

test("a bad command line is refused with its cause", async () => {
  const cases = [
    [["summary", "absent"], /cannot read absent: no such file/],
    [["decode", "before"], /-o OUT/],
    [["decode", "before", "-o", "./before"], /would replace the snapshot/],
    [["retainers", "before"], /either --id N or --class NAME/],
    [["retainers", "before", "--id", "x"], /--id takes a node's id/],
    [["retainers", "before", "--id", 4e9], /no node with id 4000000000/],
    [["retainers", "before", "--class", "Nothing"], /no class "Nothing"/],
  ];
  for (const [args, cause] of cases) {
    assert.match((await run(["heap", ...args], { cwd, status: 2 })).stderr, cause);
  }
  const full = await run(["heap", "decode", "before", "-o", "/dev/full"], { cwd, status: 3 });
  assert.match(full.stderr, /no space left/);
});
