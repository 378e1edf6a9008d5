// The npm package as its users get it: from `npm pack`'s tarball, in a folder outside the checkout.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { ROOT } from "./paths.mjs";
import { scratch } from "./scratch.mjs";

let tarball;

/** The tarball's path. It is packed once in a test process. */
export function packedPackage() {
  if (tarball) return tarball;
  const folder = scratch();
  const args = ["pack", "./capture/npm", "--silent", "--offline", "--pack-destination", folder];
  const name = execFileSync("npm", args, { cwd: ROOT, encoding: "utf8" }).trim();
  return (tarball = path.join(folder, name));
}

function link(target, place) {
  mkdirSync(path.dirname(place), { recursive: true });
  if (!existsSync(place)) symlinkSync(target, place);
}

/**
 * Unpacks the tarball into a project's node_modules, under the name `as`, and returns the project.
 * Its commands are linked into node_modules/.bin, and its dependencies to the root install, so
 * nothing is fetched. Give the commands `TABCAP_BINARY: TABCAP` in their environment.
 */
export function installPackage(project, { as = "tabcap" } = {}) {
  const home = path.join(project, "node_modules", as);
  mkdirSync(home, { recursive: true });
  execFileSync("tar", ["-xzf", packedPackage(), "-C", home, "--strip-components=1"]);
  const { bin, dependencies } = JSON.parse(readFileSync(path.join(home, "package.json"), "utf8"));
  for (const [name, file] of Object.entries(bin)) {
    link(path.join(home, file), path.join(project, "node_modules/.bin", name));
  }
  for (const name of Object.keys(dependencies)) {
    link(path.join(ROOT, "node_modules", name), path.join(home, "node_modules", name));
  }
  return project;
}
