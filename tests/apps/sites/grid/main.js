import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";

ModuleRegistry.registerModules([AllCommunityModule]);

window.orders = Array.from({ length: 10_000 }, (_, id) => ({
  name: `Order ${id}`,
  amount: (id * 7919) % 10_000,
  note: "none",
}));

createGrid(document.querySelector("#grid"), {
  rowData: window.orders,
  rowHeight: 40,
  defaultColDef: { flex: 1 },
  columnDefs: [{ field: "name" }, { field: "amount" }, { field: "note", editable: true }],
  getRowStyle: ({ data }) => (data.note === "none" ? undefined : { background: "#00ff00" }),
  onCellValueChanged: ({ api }) => api.redrawRows(),
});
