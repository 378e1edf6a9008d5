// Does with Puppeteer what `tabcap run` does: reach an open page, and evaluate a line in it.
import { createRequire } from "node:module";
import path from "node:path";

const [packages, browserWSEndpoint, expression] = process.argv.slice(2);
const puppeteer = createRequire(path.join(packages, "package.json"))("puppeteer-core");

const browser = await puppeteer.connect({ browserWSEndpoint, defaultViewport: null });
const [page] = await browser.pages();
console.log(`[log] ${await page.evaluate(expression)}`);
await browser.disconnect();
