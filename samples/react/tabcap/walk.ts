// tabcap --path /scene --record walk.mp4 walk.ts
import { keyboard } from "tabcap";
import { app } from "@/app";

for (const key of ["KeyW", "KeyD", "KeyW", "KeyA"]) {
  await keyboard.press(key, { durationMs: 600 });
  console.log(key, app.getSnapshot().object);
}
