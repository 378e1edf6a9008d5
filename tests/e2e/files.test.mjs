// Output paths that are shared, or are streams, and input files in a form that we do not read.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { open } from "node:fs/promises";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { run, runOk, scratch, start, TABCAP, writeFiles } from "./support/index.mjs";

const PAGE = { "index.html": "<h1>Hello</h1>" };
const inFolder = (files) => {
  const cwd = scratch();
  writeFiles(cwd, files);
  return cwd;
};
const makePipe = (cwd, name) => {
  execFileSync("mkfifo", [path.join(cwd, name)]);
  return path.join(cwd, name);
};

test("two captures on one file are refused, however its path is spelled", async () => {
  for (const second of ["out.json", "./sub/../out.json", "link/out.json"]) {
    const cwd = inFolder({ ...PAGE, "sub/keep": "", "out.json": "older" });
    symlinkSync(".", path.join(cwd, "link"));
    const args = ["--network-trace", "out.json", "--cpu-profile", second, "1"];
    const { stderr } = await run(args, { cwd, status: 2 });
    assert.match(stderr, /two captures cannot both be written to .*out\.json/);
    assert.equal(readFileSync(path.join(cwd, "out.json"), "utf8"), "older");
    assert.deepEqual(readdirSync(cwd).sort(), ["index.html", "link", "out.json", "sub"]);
  }
  const args = ["--network-trace", "state.json", "--save-storage-state", "state.json", "1"];
  assert.match((await run(args, { cwd: inFolder(PAGE), status: 2 })).stderr, /two captures/);
});

test("a capture on standard output has it to itself, and the logs go to standard error", async () => {
  const command = `"$0" --network-trace /dev/stdout 'await fetch("/"); console.log("a line")' | cat`;
  const options = { cwd: inFolder(PAGE), program: "sh" };
  const { json, stderr } = await runOk(["-c", command, TABCAP], options);
  assert.ok(json.log.entries.some((entry) => entry.response.status === 200));
  assert.match(stderr, /\[log\] a line/);
});

test("a named pipe gets a whole capture", async () => {
  const cwd = inFolder(PAGE);
  const read = buffer(createReadStream(makePipe(cwd, "out.har")));
  await runOk(["--network-trace", "out.har", "1"], { cwd });
  assert.equal(JSON.parse(await read).log.version, "1.2");
});

test("a named pipe with nobody at its other end heeds the timeout and signals", async () => {
  const cwd = inFolder(PAGE);
  makePipe(cwd, "pipe.har");
  makePipe(cwd, "pipe.js");
  const written = await run(["--timeout", "1", "--network-trace", "pipe.har", "1"], { cwd });
  assert.match(written.stderr, /waiting for a program to read from the pipe pipe\.har/);
  assert.equal(written.status, 124);
  const read = await run(["--timeout", "1", "pipe.js"], { cwd, status: 124 });
  assert.match(read.stderr, /reading .*pipe\.js/);

  // The pipe opens for writing once tabcap has opened it for reading: it is waiting by then.
  const command = start(["pipe.js"], { cwd });
  const writer = await open(path.join(cwd, "pipe.js"), "w");
  command.signal("SIGINT");
  await once(command.child, "exit");
  await writer.close();
  const { status, signal } = await command.finished;
  assert.ok(status === 130 || signal === "SIGINT", `${status} ${signal}`);
});

test("every reader names UTF-16 and zip as the cause", async () => {
  const text = '{"log":{"entries":[]}}';
  const cwd = inFolder({
    ...PAGE,
    "marked.json": Buffer.from(`\ufeff${text}`, "utf16le"),
    "big-endian.json": Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    "unmarked.json": Buffer.from(text, "utf16le"),
    "zipped.json": Buffer.concat([Buffer.from("PK\x03\x04"), Buffer.alloc(60)]),
  });
  const readers = [
    (file) => ["har", "summary", file],
    (file) => ["trace", "summary", file],
    (file) => ["profile", "summary", file],
    (file) => ["heap", "summary", file],
    (file) => ["--storage-state", file, "1"],
  ];
  for (const file of ["marked.json", "big-endian.json", "unmarked.json", "zipped.json"]) {
    for (const reader of readers) {
      const { status, stderr } = await run(reader(file), { cwd });
      assert.notEqual(status, 0);
      assert.match(
        stderr,
        file === "zipped.json" ? /zip archive/ : /UTF-16/,
        reader(file).join(" "),
      );
    }
  }
});
