// Stands in for a browser on descriptor 3, for playwright.c, and passes everything on to a
// Playwright server. It says why it failed in its last line of output.
import net from "node:net";
import { connect, findPlaywright, launchOptions, openBridge } from "../npm/playwright_bridge.mjs";

const { endpoint, headers, projects, ...wishes } = JSON.parse(process.env.TABCAP_BRIDGE ?? "");
const pipe = new net.Socket({ fd: 3 });
// The server closes what was ours when the connection ends.
pipe.on("close", () => process.exit());

/** @param {string} line "Name: value" */
const splitHeader = (line) => [line.slice(0, line.indexOf(":")), line.replace(/^.*?:\s*/, "")];

try {
  const chromium = findPlaywright(projects.map((/** @type {string} */ folder) => `${folder}/`));
  const browser = await connect(
    chromium,
    endpoint,
    launchOptions({ ...wishes, endpoint, audio: true }),
    {
      headers: Object.fromEntries(headers.map(splitHeader)),
    },
  );
  const bridge = await openBridge(await browser.newPage());
  bridge.carry(pipe);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
