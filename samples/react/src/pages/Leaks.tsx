import { useEffect, useState } from "react";
import { cacheThumbnails, flashToast, growAuditLog, watchResizes } from "@/lib/memory";

interface TrialProps {
  id: string;
  title: string;
  action: string;
  unit: string;
  run: () => number;
}

const TRIALS: TrialProps[] = [
  {
    id: "leak-array",
    title: "Growing array",
    action: "Log entries",
    unit: "Entries",
    run: growAuditLog,
  },
  {
    id: "leak-listener",
    title: "Forgotten listener",
    action: "Watch resizes",
    unit: "Listeners",
    run: watchResizes,
  },
  {
    id: "leak-dom",
    title: "Detached DOM",
    action: "Flash a toast",
    unit: "Toasts",
    run: flashToast,
  },
  {
    id: "fill-cache",
    title: "Bounded cache",
    action: "Fill the cache",
    unit: "Thumbnails",
    run: cacheThumbnails,
  },
];

function Trial({ id, title, action, unit, run }: TrialProps) {
  const [held, setHeld] = useState(0);
  return (
    <li className="row">
      <div>
        <h2>{title}</h2>
        <p>
          {unit} held: {held}
        </p>
      </div>
      <button id={id} onClick={() => setHeld(run())}>
        {action}
      </button>
    </li>
  );
}

/** Listens while it is mounted, and cleans up after itself. */
function WidthPanel() {
  const [width, setWidth] = useState(innerWidth);
  useEffect(() => {
    const update = () => setWidth(innerWidth);
    addEventListener("resize", update);
    return () => removeEventListener("resize", update);
  }, []);
  return <p id="panel">The window is {width} px wide</p>;
}

function PanelToggle() {
  const [shown, setShown] = useState(false);
  return (
    <li className="row">
      <div>
        <h2>Clean mount and unmount</h2>
        {shown ? <WidthPanel /> : <p>The panel is unmounted</p>}
      </div>
      <button id="toggle-panel" aria-pressed={shown} onClick={() => setShown(!shown)}>
        Toggle the panel
      </button>
    </li>
  );
}

export function Leaks() {
  return (
    <ul className="card">
      {TRIALS.map((trial) => (
        <Trial key={trial.id} {...trial} />
      ))}
      <PanelToggle />
    </ul>
  );
}
