// Builds the npm package, and with --page the page too.
import { buildPackage, buildPage } from "./lib/artifacts.mjs";

buildPackage();
if (process.argv.includes("--page")) buildPage();
