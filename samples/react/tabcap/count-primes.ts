// tabcap --path /primes --cpu-profile primes.cpuprofile count-primes.ts
import { click, waitFor } from "./support/ui.ts";

await click("#count-primes");

console.log("primes:", (await waitFor("output")).textContent);
