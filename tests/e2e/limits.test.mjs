// Input past a limit, or past the memory that there is, under `ulimit -v`. The sanitizers cannot run
// under such a cap.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { run, scratch, TABCAP } from "./support/index.mjs";

const MIB = 2 ** 20;
const seed = (name) => readFileSync(new URL(`../fuzz/seeds/${name}`, import.meta.url), "utf8");
const HEAP = seed("heap/small.json");
const HAR_START = '{"log":{"entries":[';

/** A gzip file of some kilobytes for each megabyte of `filler`: gzip members may be joined. */
function bomb(start, filler, mebibytes, end = "") {
  const member = gzipSync(filler.repeat(MIB / filler.length));
  return Buffer.concat([gzipSync(start), ...Array(mebibytes).fill(member), gzipSync(end)]);
}

function runCapped(args, { capMib = 96, ...options }) {
  const leadingArgs = ["-c", `ulimit -v ${capMib * 1024} && exec "$@"`, "sh", TABCAP];
  return run(args, { program: "sh", leadingArgs, ...options });
}

async function assertFails(command, input, status, message, options) {
  const result = await runCapped(command.split(" "), { input, status, ...options });
  assert.match(result.stderr, message);
  return result;
}

/** A folder with a file of that size, which takes no room on the disk. */
function withSparseFile(name, size) {
  const cwd = scratch();
  writeFileSync(path.join(cwd, name), "");
  truncateSync(path.join(cwd, name), size);
  return cwd;
}

describe("past a limit", () => {
  test("nesting is refused where it is read, and costs nothing where it is skipped", async () => {
    const tooDeep = /nests deeper than 10000 levels/;
    await assertFails("profile summary -", bomb('{"head":', '{"children":[', 200), 2, tooDeep);
    await assertFails("trace summary -", bomb("", '{"profile":', 200), 2, tooDeep);
    for (const kind of ["heap", "har"])
      await assertFails(`${kind} summary -`, bomb('{"other":', "[", 100), 2, /truncated/);
  });

  test("a count that a small file claims is not allocated", async () => {
    const nodes = HEAP.replace('"node_count":4', '"node_count":3999999999');
    await assertFails("heap summary -", nodes, 2, /declares 3999999999 nodes, and it has 4/);
    const edges = HEAP.replace('"nodes":[9,0,1,0,1,', '"nodes":[9,0,1,0,3000000000,');
    await assertFails("heap summary -", edges, 2, /claim 3000000003 edges, of 4/);
    const input = seed("profile/counts.json").replace('"hitCount":3', '"hitCount":2000000000');
    const { stdout } = await runCapped(["profile", "summary", "-"], { input, status: 0 });
    assert.match(stdout, /3\.0 ms/);
  });

  test("a string or a number is refused", async () => {
    const string = bomb('{"snapshot":"', "x", 4096);
    await assertFails("heap summary -", string, 2, /longer than 1 GiB/, { capMib: 1700 });
    await assertFails("trace summary -", bomb('[{"ts":', "1", 4096), 2, /shorter number/);
  });

  test("a script, steps or a storage state are refused, even if endless", async () => {
    const cwd = withSparseFile("big.js", 2 ** 40);
    await assertFails("big.js", "", 2, /big\.js is larger than the limit of 16\.8 MB/, { cwd });
    await assertFails("chain big.js", "", 2, /larger than the limit of 16\.8 MB/, { cwd });
    const state = "--storage-state /dev/zero go()";
    await assertFails(state, "", 2, /larger than the limit of 67\.1 MB/, { capMib: 256 });
  });

  test("a source map is passed over, with a warning", async () => {
    const cwd = withSparseFile("x.js.map", 512 * MIB + 1);
    const input = seed("profile/counts.json");
    const args = ["profile", "summary", "--source-maps", ".", "-"];
    const { stderr } = await runCapped(args, { input, cwd, status: 0 });
    assert.match(stderr, /warning: .*x\.js\.map is larger than the limit/);
  });
});

describe("past the memory", () => {
  const nodesStart = HEAP.slice(0, HEAP.indexOf('"nodes":[') + '"nodes":['.length);
  const cases = {
    "endless nodes": ["heap summary -", nodesStart, "0,", 4096],
    "endless samples": ["profile summary -", '{"samples":[', "1,", 4096],
    "endless requests": ["har summary -", HAR_START, '{"request":{"url":"u"}},', 4096],
    "an endless key": ["heap summary -", '{"', "x", 4096],
    "a URL that fits once": ["har summary -", `${HAR_START}{"request":{"url":"`, "x", 48, '"}}]}}'],
    "a name that fits twice": [
      "trace summary -",
      '[{"ph":"I","cat":"blink.user_timing","name":"',
      "x",
      28,
      '"}]',
    ],
    "arguments that do not fit as a tree": [
      "trace summary -",
      '[{"ph":"M","name":"thread_name","args":[',
      "0,",
      8,
      "0]}]",
    ],
  };
  for (const [name, [command, ...parts]] of Object.entries(cases))
    test(name, () => assertFails(command, bomb(...parts), 3, /out of memory/));

  test("no part of an output file stays", async () => {
    const header = bomb('{"snapshot":"', "x", 48, '"}');
    const { cwd } = await assertFails("heap decode - -o out.json", header, 3, /out of memory/);
    assert.deepEqual(readdirSync(cwd), []);
  });

  test("a response's body is never held", async () => {
    const start = `${HAR_START}{"request":{"url":"u"},"response":{"content":{"size":7,"text":"`;
    const input = bomb(start, "x", 128, '"}}}]}}');
    const { json } = await runCapped(["har", "summary", "--json", "-"], { input, status: 0 });
    assert.equal(json.requestCount, 1);
  });
});
