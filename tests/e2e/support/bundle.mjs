// Reads an evidence bundle, and checks it against its manifest.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync, inflateRawSync } from "node:zlib";
import { scratch } from "./scratch.mjs";

/** Unpacks a zip file by its directory, into a new folder. */
export function unzip(file) {
  const zip = readFileSync(file);
  const end = zip.lastIndexOf("PK\x05\x06", undefined, "latin1");
  const lengths = (at, count) =>
    Array.from({ length: count }, (_, i) => zip.readUInt16LE(at + 2 * i));
  const files = {};
  for (let at = zip.readUInt32LE(end + 16); at < end;) {
    const [name, extra, comment] = lengths(at + 28, 3);
    const header = zip.readUInt32LE(at + 42);
    const start = lengths(header + 26, 2).reduce((sum, length) => sum + length, header + 30);
    const packed = zip.subarray(start, start + zip.readUInt32LE(at + 20));
    const isStored = zip.readUInt16LE(at + 10) === 0;
    files[zip.toString("utf8", at + 46, at + 46 + name)] = isStored
      ? packed
      : inflateRawSync(packed);
    at += 46 + name + extra + comment;
  }
  return scratch(files);
}

/** The text with each numbered stand-in as "[redacted]". */
export const unnumbered = (text) => text.replace(/\[redacted-\d+]/g, "[redacted]");

/** Returns `{ folder, names, manifest, rows, file(name), text(name), json(name), find(fields) }`. */
export function readBundle(folder) {
  const file = (name) => path.join(folder, name);
  const text = (name) => {
    const bytes = readFileSync(file(name));
    return (name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
  };
  const json = (name) => JSON.parse(text(name));
  const manifest = json("manifest.json");
  const names = readdirSync(folder).sort();
  assert.deepEqual([...manifest.files.map((entry) => entry.path), "manifest.json"].sort(), names);
  for (const { path: name, sizeBytes, sha256 } of manifest.files) {
    const bytes = readFileSync(file(name));
    assert.deepEqual(
      [bytes.length, createHash("sha256").update(bytes).digest("hex")],
      [sizeBytes, sha256],
    );
  }
  const rows = text("timeline.jsonl").split("\n").slice(0, -1).map(JSON.parse);
  const find = (fields) => {
    const fits = (value, wanted) => (wanted?.test ? wanted.test(value) : value === wanted);
    const row = rows.find((each) => Object.keys(fields).every((f) => fits(each[f], fields[f])));
    const excerpt = () => text("timeline.jsonl").slice(0, 3000);
    return row ?? assert.fail(`no row has ${Object.entries(fields).join(" ")}:\n${excerpt()}`);
  };
  return { folder, names, manifest, rows, file, text, json, find };
}

/** The secrets that `text` holds: plain, escaped in the usual ways, or inside base64. */
export function leaks(text, secrets) {
  const runs = text.match(/[\w+/-]{12,}/g) ?? [];
  const decoded = [0, 1, 2, 3].map((skip) =>
    [...new Set(runs)].map((digits) => Buffer.from(digits.slice(skip), "base64")).join("\n"),
  );
  const inJson = (value) => JSON.stringify(value).slice(1, -1);
  return secrets.filter((secret) => {
    const inForm = new URLSearchParams({ "": secret }).toString().slice(1);
    const forms = [
      secret,
      inJson(secret),
      inJson(inJson(secret)),
      encodeURIComponent(secret),
      inForm,
    ];
    return [text, ...decoded].some((where) => forms.some((form) => where.includes(form)));
  });
}
