// Checks the formatting, lints and types of all the code. Name `rust` or `web` to check only that.
import { buildPackage } from "./lib/artifacts.mjs";
import { attempt, runNodeTool } from "./lib/shell.mjs";
import { runSuites } from "./lib/suites.mjs";

const FOLDERS = [
  "examples",
  "scripts",
  "tests/browser",
  "tests/node",
  "tests/support",
  "web/src",
  "www",
];

function rust() {
  const clippy = ["clippy", "--locked", "--workspace", "--all-targets", "--", "--deny", "warnings"];
  const format = ["fmt", "--all", "--check"];
  // The fuzz targets are outside the workspace; `npm run fuzz` is what compiles them.
  const formatFuzz = ["fmt", "--manifest-path", "fuzz/Cargo.toml", "--check"];
  return [format, formatFuzz, clippy].map((args) => attempt("cargo", args)).every(Boolean);
}

function web() {
  // The page and the tests take their types from the built package.
  buildPackage();
  runNodeTool("prettier", "prettier", ["--check", ...FOLDERS]);
  runNodeTool("oxlint", "oxlint", ["--deny-warnings", ...FOLDERS]);
  runNodeTool("typescript", "tsc", ["--project", "www"]);
  runNodeTool("typescript", "tsc", ["--project", "."]);
  return true;
}

await runSuites({ rust, web }, {});
