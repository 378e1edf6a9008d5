// `cycle(name)` makes one library's widget, uses it and takes it down, as its manual says to.
// `cycle(name, { forget: true })` only removes its element.
const lines = Array.from({ length: 200 }, (_, i) => `let line${i} = ${i};`).join("\n");
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30)));

/** Each returns the function that takes the widget down. */
const widgets = {
  async react(host) {
    const { createElement, useEffect, useState } = await import("react");
    const { createRoot } = await import("react-dom/client");
    function List() {
      const [width, setWidth] = useState(0);
      useEffect(() => {
        const measure = () => setWidth(innerWidth);
        measure();
        addEventListener("resize", measure);
        return () => removeEventListener("resize", measure);
      }, []);
      return lines.split("\n").map((line) => createElement("p", { key: line }, line, width));
    }
    const root = createRoot(host);
    root.render(createElement(List));
    return () => root.unmount();
  },

  async codemirror(host) {
    const { basicSetup, EditorView } = await import("codemirror");
    const view = new EditorView({ doc: lines, extensions: basicSetup, parent: host });
    view.dispatch({ changes: { from: 0, insert: "new" } });
    return () => view.destroy();
  },

  async prosemirror(host) {
    const { exampleSetup } = await import("prosemirror-example-setup");
    const { schema } = await import("prosemirror-schema-basic");
    const { EditorState } = await import("prosemirror-state");
    const { EditorView } = await import("prosemirror-view");
    const state = EditorState.create({ schema, plugins: exampleSetup({ schema, menuBar: false }) });
    const view = new EditorView(host, { state });
    view.dispatch(view.state.tr.insertText("new"));
    return () => view.destroy();
  },

  async imask(host) {
    const { default: IMask } = await import("imask");
    const input = host.appendChild(document.createElement("input"));
    const mask = IMask(input, { mask: "+{1} (000) 000-0000" });
    mask.value = "5550100";
    return () => mask.destroy();
  },

  async grid(host) {
    const { AllCommunityModule, createGrid } = await import("ag-grid-community");
    const rowData = lines.split("\n").map((line) => ({ line }));
    const options = { rowData, columnDefs: [{ field: "line" }] };
    const grid = createGrid(host, options, { modules: [AllCommunityModule] });
    return () => grid.destroy();
  },

  async three(host) {
    const THREE = await import("three");
    const renderer = (window.renderer ??= new THREE.WebGLRenderer());
    host.append(renderer.domElement);
    const box = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial());
    renderer.render(new THREE.Scene().add(box), new THREE.PerspectiveCamera());
    return () => [box.geometry, box.material].forEach((part) => part.dispose());
  },

  async monaco(host) {
    const monaco = await import("monaco-editor");
    const worker = await import("monaco-editor/editor/editor.worker.js?worker");
    window.MonacoEnvironment = { getWorker: () => new worker.default() };
    const editor = monaco.editor.create(host, { value: lines });
    return () => editor.dispose();
  },
};

window.cycle = async (name, { forget } = {}) => {
  const host = document.body.appendChild(document.createElement("div"));
  host.style.height = "300px";
  const takeDown = await widgets[name](host);
  await painted();
  if (!forget) takeDown();
  host.remove();
  await painted();
};
