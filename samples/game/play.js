// Plays for eight seconds: it reads the game's live state, and answers with real input.
//
//   tabcap --root samples/game --record demo.mp4 samples/game/play.js
import { keyboard, mouse } from "tabcap";
import { game, SHOT_SPEED, WIDTH } from "/game.js";

const PLAY_MS = 7500;
const lowest = (things) => things.toSorted((a, b) => b.y - a.y)[0];
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** From the game's coordinates to the page's. */
function onPage(x, y) {
  const { left, top, width } = document.querySelector("canvas").getBoundingClientRect();
  return [left + (x * width) / WIDTH, top + (y * width) / WIDTH];
}

/** Aims at where the lowest crystal will be when a shot gets there. */
async function aim() {
  const target = lowest(game.crystals.filter(({ y }) => y > 90));
  if (!target) return;
  const { x, y, vx, vy } = target;
  const flight = Math.hypot(x - game.ship.x, y - game.ship.y) / SHOT_SPEED;
  await mouse.moveToLatest(...onPage(x + vx * flight, y + vy * flight));
}

let held;

/** Flies under the next spark to land. */
async function steer() {
  const { ship, sparks } = game;
  const goal = lowest(sparks.filter(({ y }) => y < ship.y))?.x ?? WIDTH / 2;
  const gap = goal - (ship.x + ship.vx * 0.12);
  const wanted = Math.abs(gap) < 36 ? undefined : gap < 0 ? "KeyA" : "KeyD";
  if (wanted === held) return;
  if (held) await keyboard.up(held);
  if (wanted) await keyboard.down(wanted);
  held = wanted;
}

await mouse.moveTo(...onPage(WIDTH / 2, 300));
await sleep(300);
await keyboard.press("Space");
await mouse.down();

for (const end = performance.now() + PLAY_MS; performance.now() < end; await sleep(30)) {
  await Promise.all([aim(), steer()]);
}

const { score, shattered, shields } = game;
console.log("played", { score, shattered, shields });
