// Builds the page and serves it.
import path from "node:path";
import { buildPackage, buildPage } from "./lib/artifacts.mjs";
import { ROOT, say } from "./lib/shell.mjs";

buildPackage();
buildPage();

// Vite is not there until the build has installed it.
const { preview } = await import("vite");
const server = await preview({
  root: path.join(ROOT, "www"),
  preview: { host: "127.0.0.1", port: Number(process.env.PORT ?? 4173) },
});
say("Serving the page. Ctrl+C stops it.");
console.log(server.resolvedUrls?.local.join("\n"));
