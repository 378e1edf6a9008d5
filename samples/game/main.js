// Joins the game to the page: input in, frames out.
import { draw } from "./draw.js";
import { stepEffects } from "./effects.js";
import { controls, HEIGHT, start, step, WIDTH } from "./game.js";
import "./sound.js";

const LONGEST_STEP = 1 / 50;
const STEERING = { KeyA: "left", ArrowLeft: "left", KeyD: "right", ArrowRight: "right" };

const canvas = Object.assign(document.querySelector("canvas"), { width: WIDTH, height: HEIGHT });
const pen = canvas.getContext("2d", { alpha: false });

function onKey({ type, code }) {
  if (code in STEERING) controls[STEERING[code]] = type === "keydown";
  if (code === "Space" && type === "keydown") start();
}

function onPointer({ clientX, clientY, buttons }) {
  const { left, top, width } = canvas.getBoundingClientRect();
  controls.aim = { x: ((clientX - left) * WIDTH) / width, y: ((clientY - top) * WIDTH) / width };
  controls.firing = buttons !== 0;
}

for (const type of ["keydown", "keyup"]) addEventListener(type, onKey);
for (const type of ["pointerdown", "pointermove", "pointerup"]) addEventListener(type, onPointer);

let before = 0;

function frame(nowMs) {
  const now = nowMs / 1000;
  const dt = Math.min(now - before, 0.1); // A hidden tab pauses the game.
  before = now;
  for (let left = dt; left > 0; left -= LONGEST_STEP) step(Math.min(left, LONGEST_STEP));
  stepEffects(dt);
  draw(pen, now);
  requestAnimationFrame(frame);
}

frame(0);
