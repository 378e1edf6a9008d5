// Everything that a benchmark needs, in one import.
export * from "../../e2e/support/index.mjs";
export * from "./jobs.mjs";
export * from "./measure.mjs";
export * from "./peers.mjs";
export * from "./table.mjs";
