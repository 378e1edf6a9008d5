// Everything that an end-to-end test needs, in one import.
export * from "./command.mjs";
export * from "./media.mjs";
export * from "./paths.mjs";
export * from "./sandbox.mjs";
export * from "./scratch.mjs";
export * from "./server.mjs";
export * from "./statistics.mjs";
export * from "./video-check.mjs";
export * from "./vite.mjs";
