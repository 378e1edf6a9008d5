// tabcap --screenshot todos.png add-todo.ts
import { keyboard } from "tabcap";
import { store } from "@/store";
import { click, waitFor } from "./support/ui.ts";

await click("#new-todo");
await waitFor("dialog[open]");
await keyboard.type("Record a video of this");
await keyboard.press("Enter");

console.log("added", store.getState().todos.at(-1));
