// Runs in input.html, and logs [name, { value, events }] for each case of input.test.mjs.
import { keyboard, mouse, touch } from "vitexec";

const field = document.querySelector("textarea");
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const lastX = () => window.events.findLast(({ type }) => type === "mousemove")?.x;

async function until(condition) {
  for (let tries = 0; tries < 200 && !condition(); tries++) await sleep(25);
}

async function observe(name, action) {
  window.events.length = 0;
  const value = await action();
  console.log(JSON.stringify([name, { value, events: window.events }]));
}

await observe("move", async () => {
  const began = performance.now();
  await Promise.all([mouse.moveTo(800, 0), keyboard.press("KeyE")]);
  return performance.now() - began;
});

await observe("typing", async () => {
  field.focus();
  await keyboard.type(String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i)));
  await keyboard.type("\r\n漢字é😀👩‍👧");
  return field.value;
});

await observe("chord", async () => {
  await keyboard.press("Control+A");
  await keyboard.press("Shift+KeyW");
  field.blur();
  return field.value;
});

await observe("press", async () => {
  await keyboard.press("KeyW");
  await keyboard.press("w", { durationMs: 300 });
});

await observe("hold", async () => {
  await keyboard.up("KeyD");
  keyboard.down("KeyD", { releaseAfterMs: 600 });
  await keyboard.down("KeyD", { releaseAfterMs: 900 });
  await until(() => window.events.length === 2);
});

await observe("drag", async () => {
  await mouse.down();
  await mouse.moveTo(700, 100);
  await mouse.up();
});

await observe("latest", async () => {
  await mouse.moveTo(0, 100);
  await mouse.moveLatest(1000, 0);
  await until(() => lastX() === 480);
  await sleep(100);
  const afterLimit = lastX();
  mouse.moveToLatest(1000, 100);
  await mouse.moveToLatest(30, 100);
  await until(() => lastX() === 30);
  const afterReplacement = lastX();
  mouse.moveLatest(400, 0);
  await mouse.stop();
  await sleep(500);
  return { afterLimit, afterReplacement, stopped: lastX() < 430 };
});

await observe("buttons", async () => {
  await mouse.click();
  await mouse.dblclick();
  await mouse.click("middle");
  await mouse.click("right");
  await mouse.wheel(0, 240);
  await until(() => scrollY === 240);
  return scrollY;
});
scrollTo(0, 0);

await observe("drop", async () => {
  await mouse.moveTo(250, 550);
  await mouse.down();
  await mouse.moveTo(450, 550);
  await mouse.up();
  await until(() => document.querySelector("#dock").title);
  return document.querySelector("#dock").title;
});

await observe("lock", async () => {
  const moved = async (x, y) => {
    window.events.length = 0;
    await mouse.move(x, y);
    return ["dx", "dy"].map((axis) => window.events.reduce((sum, event) => sum + event[axis], 0));
  };
  await mouse.moveTo(650, 550);
  await mouse.click();
  await until(() => document.pointerLockElement);
  const locked = document.pointerLockElement?.id === "stage";
  const result = { locked, far: await moved(3000, -500), tiny: await moved(0.2, -0.2) };
  document.exitPointerLock();
  await until(() => !document.pointerLockElement);
  return result;
});

await observe("tap", async () => {
  await touch.tap(900, 200);
  await until(() => window.events.some(({ type }) => type === "click"));
});

await observe("swipe", async () => {
  await touch.swipe(900, 450, 900, 100);
  await until(() => scrollY > 200);
  return scrollY;
});

await observe("mistakes", async () => {
  const mistakes = [
    () => keyboard.press("Kaboom"),
    () => mouse.click("back"),
    () => mouse.move(NaN, 0),
    () => keyboard.press("KeyW", { durationMs: 0 }),
    () => keyboard.down("KeyQ").then(() => keyboard.press("KeyQ")),
    () => mouse.down().then(() => mouse.click()),
    () => Promise.all([mouse.move(-300, 0), mouse.move(10, 0)]),
  ];
  const messages = [];
  for (const mistake of mistakes) await mistake().catch((error) => messages.push(error.message));
  await keyboard.up("KeyQ");
  await mouse.stop();
  await mouse.up();
  return messages;
});

await keyboard.down("Shift");
await mouse.down();
for (const type of ["keyup", "mouseup"]) {
  addEventListener(type, ({ key, button }) =>
    console.log(JSON.stringify([`released ${type}`, key ?? button])),
  );
}
