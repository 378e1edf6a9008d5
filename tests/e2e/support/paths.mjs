// Where things are: the checkout, the command under test, and files that only some machines have.
import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = path.resolve(fileURLToPath(import.meta.url), "../../../..");
export const TABCAP = path.resolve(process.env.TABCAP || path.join(ROOT, "build/tabcap"));
export const PAGES = path.join(ROOT, "tests/pages");
export const SAMPLES = path.join(ROOT, "samples");

/**
 * Looks for a file in the optional folder of public test files beside the checkout.
 * `skip` is false or a reason, as node:test takes it: `test("...", { skip }, ...)`.
 */
export function shared(name) {
  const file = path.join(ROOT, "../shared", name);
  return { path: file, skip: !existsSync(file) && `../shared/${name} is absent` };
}
