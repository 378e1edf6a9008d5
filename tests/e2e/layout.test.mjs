// The shape of the program: calls go one way, and FFmpeg stays out of commands that do not encode.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ROOT, TABCAP } from "./support/index.mjs";

const MAY_INCLUDE = {
  cli: ["capture", "encode", "heap", "trace", "util"],
  capture: ["encode", "heap", "trace", "util"],
  encode: ["util"],
  heap: ["util"],
  trace: ["util"],
  util: [],
};

function sources(folder) {
  return readdirSync(path.join(ROOT, folder), { recursive: true })
    .filter((name) => /\.[ch]$/.test(name) && !name.includes("node_modules"))
    .map((name) => path.join(folder, name));
}

/** Every #include and EMBED of a folder, as `{ file, target, isOurs }`. */
function includes(folder) {
  const found = sources(folder).flatMap((file) => {
    const text = readFileSync(path.join(ROOT, file), "utf8");
    const matches = text.matchAll(/^\s*(?:#\s*include|EMBED\(\w+,)\s*(["<])([^">]+)/gm);
    return [...matches].map(([, quote, target]) => ({ file, target, isOurs: quote === '"' }));
  });
  assert.ok(found.length > 0, `no includes were found in ${folder}/`);
  return found;
}

for (const [folder, below] of Object.entries(MAY_INCLUDE)) {
  test(`${folder}/ includes only ${[folder, ...below].join(", ")}, from the root`, () => {
    const wrong = includes(folder).filter(({ target, isOurs }) => {
      const [top] = path.normalize(target).split("/");
      return (isOurs || top in MAY_INCLUDE) && top !== folder && !below.includes(top);
    });
    assert.deepEqual(wrong, []);
  });
}

// A folder of capture/ may include only those of later rows, and the two files at its top.
const CAPTURE_LAYERS = [
  ["library", "doctor"],
  ["run"],
  ["evidence"],
  ["verbs"],
  ["sources"],
  ["page"],
  ["input", "app"],
  ["clock"],
  ["cdp"],
  ["net", "redact"],
  ["npm"],
];

test("each folder of capture/ includes only those below it", () => {
  const folderOf = (file) => path.dirname(path.normalize(file)).split("/")[1];
  const layerOf = (file) => {
    if (!folderOf(file)) return CAPTURE_LAYERS.length;
    const layer = CAPTURE_LAYERS.findIndex((row) => row.includes(folderOf(file)));
    assert.notEqual(layer, -1, `${file} is in a folder that has no place in CAPTURE_LAYERS`);
    return layer;
  };
  const between = includes("capture").filter(
    ({ file, target }) => target.startsWith("capture/") && folderOf(file) !== folderOf(target),
  );
  assert.ok(between.length > 0, "no include between capture/'s folders was found");
  const upward = between.filter(({ file, target }) => layerOf(target) <= layerOf(file));
  assert.deepEqual(upward, []);
});

test("only app/ calls an app's table of operations", () => {
  const users = Object.keys(MAY_INCLUDE)
    .flatMap(includes)
    .filter(({ target }) => target === "capture/app/servers.h");
  assert.deepEqual([...new Set(users.map(({ file }) => path.dirname(file)))], ["capture/app"]);
});

test("only encode/ includes FFmpeg and libpng", () => {
  const all = Object.keys(MAY_INCLUDE).flatMap(includes);
  const isCodec = ({ target }) => /^(lib(av|sw|png)\w*\/|png\.h)/.test(target);
  const direct = all.filter(isCodec);
  assert.ok(direct.length > 0, "no include of FFmpeg or libpng was recognised");

  const exposing = new Set(direct.map(({ file }) => file));
  for (const header of exposing) {
    for (const { file, target } of all) if (target === header) exposing.add(file);
  }
  const outside = [...exposing].filter((file) => !file.startsWith("encode/"));
  assert.deepEqual(outside, []);
});

test("only util/platform_linux.c uses what only Linux has", () => {
  const LINUX =
    /"\/proc\/(?!self\/")|\b(\w+_np|eventfd|epoll_\w+|pidfd_\w+|prctl|sendfile|fallocate|sched_getaffinity)\(|\b(SO_PEERCRED|POLLRDHUP|SCHED_IDLE|MADV_HUGEPAGE|F_SETSIG|O_TMPFILE)\b/;
  const users = Object.keys(MAY_INCLUDE)
    .flatMap(sources)
    .filter((file) => LINUX.test(readFileSync(path.join(ROOT, file), "utf8")));
  assert.deepEqual(users, ["util/platform_linux.c"]);
});

test("the command does not link FFmpeg, libcurl or libzip", () => {
  const libraries = execFileSync("ldd", [TABCAP], { encoding: "utf8" });
  assert.match(libraries, /libcjson/);
  assert.doesNotMatch(libraries, /lib(avcodec|avformat|avutil|swresample|swscale|x264|curl|zip)/);
});
