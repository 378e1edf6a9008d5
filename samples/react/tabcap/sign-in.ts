// tabcap --path /sign-in --record sign-in.mp4 sign-in.ts
import { keyboard } from "tabcap";
import { click, waitFor } from "./support/ui.ts";

await click("[name=email]");
await keyboard.type("you@example.com");
await keyboard.press("Tab");
await keyboard.type("open-sesame");
await keyboard.press("Enter");

console.log((await waitFor("[role=status]")).textContent);
