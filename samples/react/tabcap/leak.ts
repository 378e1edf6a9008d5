// tabcap --path /leaks --find-leaks leak.ts
import { click } from "./support/ui.ts";

await click("#leak-array");
await click("#leak-listener");
await click("#leak-dom");
