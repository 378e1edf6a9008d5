import { useState } from "react";
import { countPrimes } from "@/lib/primes";

const LIMIT = 60_000;

export function Primes() {
  const [result, setResult] = useState<{ count: number; ms: number }>();
  function count() {
    const began = performance.now();
    setResult({ count: countPrimes(LIMIT), ms: Math.round(performance.now() - began) });
  }
  return (
    <section className="card row">
      <div>
        <h2>Primes below {LIMIT.toLocaleString("en")}</h2>
        <output className="figure">{result?.count.toLocaleString("en") ?? "?"}</output>
        <p>{result ? `The page froze for ${result.ms} ms.` : "Counting blocks the main thread."}</p>
      </div>
      <button id="count-primes" className="primary" onClick={count}>
        Count primes
      </button>
    </section>
  );
}
