import type { Plugin } from "vite";

export * from "./types/input.js";
export * from "./types/page.js";

export interface TabcapOptions {
  /**
   * The folder, below Vite's root, whose top-level scripts become pages; `false` for none. By
   * default both `tabcap` and `vitexec`.
   */
  directory?: string | false;
  /** More pages, as `{ "/checkout.html": "/checks/checkout.ts" }`. */
  pages?: Record<string, string>;
}

/** Makes a page of each script: the app's index.html plus that script, also in `vite build`. */
export function tabcap(options?: TabcapOptions): Plugin[];

/** Lets local programs read and drive the open tab, under `/__tabcap/` on the dev server. */
export function peek(): Plugin;

export { peek as aipeekPlugin, tabcap as vitexec };
export type { TabcapOptions as VitexecPluginOptions };
