export default { publicDir: "../node_modules/@excalidraw/excalidraw/dist/prod" };
