import { Excalidraw } from "@excalidraw/excalidraw";
import "@excalidraw/excalidraw/index.css";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

const excalidrawAPI = (api) => (window.sketch = api);
const CORNERS = { rectangle: [1, 2, 3, 4], diamond: [1, 2, 3, 4] };

/** Once a shape is let go, the title counts the corners of all that are large enough to see. */
function onPointerUp() {
  const shapes = window.sketch.getSceneElements().filter(({ width }) => width > 100);
  document.title = shapes.reduce((sum, { type }) => sum + (CORNERS[type]?.length ?? 0), 0);
}

const sketch = createElement(Excalidraw, { excalidrawAPI, onPointerUp });
createRoot(document.querySelector("#root")).render(sketch);
