// Scratch Vite projects, on the oldest and the newest Vite that tabcap supports.
import { cpSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import path from "node:path";
import { ROOT, SAMPLES } from "./paths.mjs";
import { scratch, writeFiles } from "./scratch.mjs";

const INSTALLED_AS = { 5: "vite5", 8: "vite" };

export const VITE_VERSIONS = Object.keys(INSTALLED_AS).map(Number);

function link(folder, name, installedAs = name) {
  const place = path.join(folder, "node_modules", name);
  mkdirSync(path.dirname(place), { recursive: true });
  symlinkSync(realpathSync(path.join(ROOT, "node_modules", installedAs)), place);
}

/**
 * Returns the folder of a new project with the given files and a package.json. Its node_modules
 * links to Vite and to any other `packages` of the root install, as pnpm would lay it out.
 */
export function viteProject(files, { version = 8, packages = [] } = {}) {
  const manifest = { private: true, type: "module", devDependencies: { vite: `^${version}.0.0` } };
  const folder = scratch({ "package.json": JSON.stringify(manifest), ...files });
  link(folder, "vite", INSTALLED_AS[version]);
  for (const name of packages) link(folder, name);
  return folder;
}

/** Returns a copy of samples/react that a test may change, with the given files written over it. */
export function reactProject(files = {}, { version } = {}) {
  const packages = ["react", "react-dom", "@vitejs/plugin-react"];
  const folder = viteProject({}, { version, packages });
  const filter = (file) => path.basename(file) !== "node_modules";
  cpSync(path.join(SAMPLES, "react"), folder, { recursive: true, filter });
  writeFiles(folder, files);
  return folder;
}
