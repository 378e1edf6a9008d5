// Temporary folders that are removed when the test process exits, unless KEEP_SCRATCH is set.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

const folders = [];

process.on("exit", () => {
  for (const folder of folders) {
    if (process.env.KEEP_SCRATCH) console.error(`kept ${folder}`);
    else rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
});

/** Writes `{ "src/main.js": textOrBytes }` under a folder, making parent folders. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
}

/** Returns the path of a new folder that holds the given files. */
export function scratch(files = {}) {
  // The name is short because sockets live below it, and their paths are limited to 107 bytes.
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), "tc-")));
  folders.push(folder);
  writeFiles(folder, files);
  return folder;
}
