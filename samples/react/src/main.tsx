import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { Shell } from "@/components/Shell";
import "@/style.css";

// Rendered at once, so that the page is ready for input by its load event.
flushSync(() => createRoot(document.getElementById("root")!).render(<Shell />));
