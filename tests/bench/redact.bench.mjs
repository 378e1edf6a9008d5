// How the time of "tabcap redact" grows with the bytes and with the secrets of a HAR.
import { randomBytes } from "node:crypto";
import { atMost, inTurns, measure, ratio, scratch, TABCAP, Table } from "./support/index.mjs";

function har(entryCount, bodyOf) {
  const entries = Array.from({ length: entryCount }, (_, i) => ({
    request: { method: "GET", url: `https://shop.example/${i}` },
    response: { status: 200, content: { mimeType: "application/json", text: bodyOf() } },
  }));
  return JSON.stringify({ log: { version: "1.2", entries } });
}

const rows = (make) => () => JSON.stringify(Array.from({ length: 1000 }, make));
const kinds = {
  "300,000 secrets": rows(() => ({ token: randomBytes(16).toString("hex") })),
  "30 MB of plain text": rows((_, id) => ({ id, note: "the password is too short, ".repeat(3) })),
};

const table = new Table("tabcap redact", "a tenth of it");
for (const [name, bodyOf] of Object.entries(kinds)) {
  const cwd = scratch({ "whole.har": har(300, bodyOf), "tenth.har": har(30, bodyOf) });
  const redact = (file) => () => measure(TABCAP, ["redact", file, "-o", "out.har"], { cwd });
  const { ours, peer } = await inTurns(3, { ours: redact("whole.har"), peer: redact("tenth.har") });
  table.add(name, { ours: ours.seconds, peer: peer.seconds, unit: "s", target: ratio(atMost(15)) });
}
table.print();
