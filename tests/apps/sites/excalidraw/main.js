import { Excalidraw } from "@excalidraw/excalidraw";
import "@excalidraw/excalidraw/index.css";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

const excalidrawAPI = (api) => (window.sketch = api);
createRoot(document.querySelector("#root")).render(createElement(Excalidraw, { excalidrawAPI }));
