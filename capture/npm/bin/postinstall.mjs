// After an install from git: builds the program now, so that the first command need not. A failure
// leaves the plugins usable, and the command tries again.
import { findBinary } from "../binary.mjs";

// npm also runs this in a checkout, for the tools that test it.
if (import.meta.url.includes("/node_modules/")) {
  try {
    findBinary();
  } catch (error) {
    console.error(`tabcap: ${error instanceof Error ? error.message : error}`);
  }
}
