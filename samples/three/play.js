// tabcap play.js --clock virtual --record bells.mp4
import { keyboard, mouse } from "tabcap";

const locked = new Promise((resolve) => document.addEventListener("pointerlockchange", resolve));
await mouse.click();
await locked;
await keyboard.press("KeyW", { durationMs: 3000 });
await mouse.move(-400, 0, { durationMs: 500 });
console.log(document.querySelector("output").value);
