// Takes the steps of a flow with Playwright: node playwright-flow.mjs BROWSER URL STEPS
import { chromium } from "playwright-core";

const [executablePath, url, steps] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
await page.goto(url);
for (const { type, selector, value, text } of JSON.parse(steps)) {
  if (type === "click") await page.click(selector);
  else if (type === "fill") await page.fill(selector, value);
  else await page.getByText(text).waitFor();
}
await browser.close();
