import { defineConfig } from "vite";
import { offline } from "./offline.ts";

export default defineConfig({
  // The site works from any sub-path.
  base: "./",
  // The content security policy allows no data: URL.
  build: { assetsInlineLimit: 0, target: "es2023" },
  worker: { format: "es" },
  plugins: [offline()],
});
