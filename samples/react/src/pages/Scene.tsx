import { useEffect, useRef, useState } from "react";
import { app } from "@/app";
import { render } from "@/lib/render";

const KEYS = ["W", "A", "S", "D"];

/** Keeps the set of held keys in the app, and returns them for display. */
function useHeldKeys() {
  const [held, setHeld] = useState<string[]>([]);
  useEffect(() => {
    function onKey({ type, code }: KeyboardEvent) {
      if (type === "keydown") app.held.add(code);
      else app.held.delete(code);
      setHeld([...app.held]);
    }
    addEventListener("keydown", onKey);
    addEventListener("keyup", onKey);
    return () => {
      removeEventListener("keydown", onKey);
      removeEventListener("keyup", onKey);
      app.held.clear();
    };
  }, []);
  return held;
}

export function Scene() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const held = useHeldKeys();

  useEffect(() => {
    const pen = canvas.current!.getContext("2d", { alpha: false })!;
    let before = performance.now();
    let request = requestAnimationFrame(function frame() {
      const now = performance.now();
      app.step((now - before) / 1000);
      before = now;
      render(pen);
      request = requestAnimationFrame(frame);
    });
    return () => cancelAnimationFrame(request);
  }, []);

  return (
    <section className="scene">
      <canvas ref={canvas} width={952} height={520} role="img" aria-label="A cube among pillars" />
      <div className="keys">
        {KEYS.map((key) => (
          <kbd key={key} data-held={held.includes(`Key${key}`)}>
            {key}
          </kbd>
        ))}
      </div>
    </section>
  );
}
