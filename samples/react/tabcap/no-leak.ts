// tabcap --path /leaks --find-leaks no-leak.ts
import { click } from "./support/ui.ts";

await click("#fill-cache");
await click("#toggle-panel");
await click("#toggle-panel");
