// What "tabcap" is to Node, and so to a Vite config. Its types are in index.d.mts.
export { tabcap, tabcap as vitexec } from "./pages/plugin.mjs";
export { peek, peek as aipeekPlugin } from "./peek/plugin.mjs";
export { gamepad, keyboard, mark, mouse, page, touch } from "./script.js";
