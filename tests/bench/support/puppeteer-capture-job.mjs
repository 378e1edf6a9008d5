// Records a page frame by frame with puppeteer-capture. Takes the job as JSON. It imports nothing of
// the harness, so that only the peer is timed.
import { createRequire } from "node:module";
import path from "node:path";

const { packages, browser: executablePath, url, seconds, record } = JSON.parse(process.argv[2]);
const { capture, launch } = createRequire(path.join(packages, "package.json"))("puppeteer-capture");

const browser = await launch({
  executablePath,
  defaultViewport: { width: 1280, height: 720 },
  args: process.getuid() === 0 ? ["--no-sandbox"] : [],
});
try {
  const page = await browser.newPage();
  const recorder = await capture(page, { fps: 60 });
  await page.goto(url);
  await recorder.start(record);
  await recorder.waitForTimeout(seconds * 1000);
  await recorder.stop();
} finally {
  await browser.close();
}
