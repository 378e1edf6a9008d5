import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { api } from "./api.ts";

export default defineConfig({
  plugins: [react(), api()],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
});
