// What the scripts share: finding an element, and clicking it with the real mouse.
import { mouse } from "tabcap";

export async function waitFor(selector: string): Promise<Element> {
  for (const end = performance.now() + 10_000; performance.now() < end;) {
    const element = document.querySelector(selector);
    if (element) return element;
    await new Promise(requestAnimationFrame);
  }
  throw new Error(`nothing matches ${selector}`);
}

export async function click(selector: string) {
  const { x, y, width, height } = (await waitFor(selector)).getBoundingClientRect();
  await mouse.moveTo(x + width / 2, y + height / 2);
  await mouse.click();
}
