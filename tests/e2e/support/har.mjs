// Reads a HAR file, and asserts what must hold for every one that we write.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const Ajv = require("ajv");
const ajv = new Ajv({ allErrors: true });
ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-06.json"));
ajv.addSchema(Object.values(require("har-schema")));

export function readHar(file) {
  const har = JSON.parse(readFileSync(file, "utf8"));
  assert.ok(ajv.validate("har.json", har), ajv.errorsText());
  for (const { time, timings, request, pageref } of har.log.entries) {
    const { blocked, dns, connect, send, wait, receive } = timings;
    assert.ok(Math.min(blocked, send, wait, receive) >= 0, request.url);
    const sum = blocked + Math.max(dns, 0) + Math.max(connect, 0) + send + wait + receive;
    assert.ok(Math.abs(sum - time) < 1e-6, request.url);
    assert.ok(!pageref || har.log.pages.some((page) => page.id === pageref));
  }
  return har.log;
}

/** The bytes of a response's `content` or a request's `postData`. */
export function bytesOf({ text, encoding, _encoding, comment }) {
  assert.equal(typeof text, "string", comment);
  return Buffer.from(text, encoding ?? _encoding ?? "utf8");
}
