// A real, small file system that a test can fill, in a mount namespace of its own.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { TABCAP } from "./paths.mjs";
import { scratch } from "./scratch.mjs";

const SIZE_MB = 16;
const MOUNT = `mount -t tmpfs -o size=${SIZE_MB}m tmpfs "$0" && mkdir "$0/out"`;

/** False, or why this machine cannot make one. */
export function noSmallDisk() {
  const { status } = spawnSync("unshare", ["--mount", "sh", "-c", MOUNT, scratch()]);
  return status !== 0 && "needs root and unshare to mount a file system";
}

/** Resolves with `{ folder, options, fill }`. With `options`, `start` runs tabcap in that folder. */
export async function smallDisk(t) {
  const point = scratch();
  const holder = spawn("unshare", ["--mount", "sh", "-c", `${MOUNT} && echo && exec cat`, point]);
  t.after(() => holder.stdin.end());
  await once(holder.stdout, "data");
  const root = `/proc/${holder.pid}/root${point}`;
  const enter = ["--target", holder.pid, "--mount", "env", `--chdir=${point}/out`, TABCAP];
  return {
    folder: `${root}/out`,
    options: { program: "nsenter", leadingArgs: enter },
    fill() {
      try {
        appendFileSync(`${root}/ballast`, Buffer.alloc(SIZE_MB << 20));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
  };
}
