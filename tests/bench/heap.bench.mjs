// A 274 MB snapshot of tests/pages/leak.html, against DevTools' own engine.
// PARTS selects among: summary, nodes, decode.
import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import {
  atLeast,
  atMost,
  inTurns,
  measure,
  oracles,
  PAGES,
  ratio,
  ROOT,
  scratch,
  TABCAP,
  Table,
  wanted,
} from "./support/index.mjs";

const RECORDS = 500_000;
const devtools = oracles();
const table = new Table("Heap snapshots", "peer");

function capture(records, file) {
  const page = `/leak.html?records=${records}`;
  return measure(TABCAP, ["--root", PAGES, "--path", page, "--heap-snapshot", file, ""]);
}

/** Taken once, and kept for later runs. */
async function snapshot(records) {
  const file = path.join(ROOT, `build/bench/leak-${records}.heapsnapshot`);
  if (!existsSync(file)) await capture(records, file);
  return file;
}

async function summarize(program, args, records) {
  const figures = await measure(program, args, { childless: true });
  const { classes } = JSON.parse(figures.stdout);
  assert.equal(classes.find(({ name }) => name === "LeakedRecord").count, records);
  return figures;
}

async function compareSummaries() {
  const [big, small] = [await snapshot(RECORDS), await snapshot(RECORDS / 10)];
  const { ours, tenth, peer } = await inTurns(3, {
    ours: () => summarize(TABCAP, ["heap", "summary", big, "--json"], RECORDS),
    tenth: () => summarize(TABCAP, ["heap", "summary", small, "--json"], RECORDS / 10),
    peer: () => (devtools.skip ? {} : summarize(devtools.node, [devtools.heap, big], RECORDS)),
  });
  if (devtools.skip) {
    table.skip("summary against DevTools", devtools.skip);
  } else {
    const both = (field) => ({ ours: ours[field], peer: peer[field] });
    table.add("summary time, against DevTools", {
      ...both("seconds"),
      unit: "s",
      target: ratio(atMost(0.166)),
    });
    table.add("summary memory, against DevTools", {
      ...both("peakRssMb"),
      unit: "MB",
      target: ratio(atMost(0.333)),
    });
  }
  const scale = statSync(big).size / statSync(small).size;
  const growth = (field) => ({ ours: ours[field] / tenth[field] / scale, target: atMost(1.3) });
  table.add("time a byte, over that at a tenth of the size", growth("seconds"));
  table.add("memory a byte, over that at a tenth of the size", growth("peakRssMb"));
}

async function compareNodes() {
  if (devtools.skip) return table.skip("nodes against DevTools", devtools.skip);
  const file = await snapshot(RECORDS / 10);
  const decoded = path.join(scratch(), "heap.json");
  await measure(TABCAP, ["heap", "decode", file, "-o", decoded]);
  const { nodes } = JSON.parse(readFileSync(decoded, "utf8"));
  const peer = await measure(devtools.node, [devtools.heap, file, "--all-nodes"]);
  const expected = JSON.parse(peer.stdout).nodes;
  const equal = expected.filter(
    (node, i) =>
      node.self === nodes[i].selfSize &&
      node.retained === nodes[i].retainedSize &&
      node.distance === nodes[i].distance &&
      node.dominatorId === nodes[i].dominatorId &&
      (node.detachedness === 2) === nodes[i].detached,
  );
  table.add("nodes that agree with DevTools", {
    ours: equal.length,
    peer: expected.length,
    target: ratio(atLeast(1)),
  });
}

async function compareCaptures() {
  const captureAs = (name) => async () => {
    const file = path.join(scratch(), name);
    const figures = await capture(RECORDS, file);
    rmSync(file);
    return figures;
  };
  const { decoded, raw } = await inTurns(3, {
    decoded: captureAs("heap.json"),
    raw: captureAs("raw.heapsnapshot"),
  });
  table.add("decoded capture, against raw", {
    ours: decoded.seconds,
    peer: raw.seconds,
    unit: "s",
    target: ratio(atMost(1.5)),
  });
}

if (wanted("summary")) await compareSummaries();
if (wanted("nodes")) await compareNodes();
if (wanted("decode")) await compareCaptures();
table.print();
