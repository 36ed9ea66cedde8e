// Builds the npm package, the page and the command-line tool. Each step is incremental.
import fs from "node:fs";
import path from "node:path";
import { installNodePackages } from "./install.mjs";
import { WASM_TARGET, wasmEnvironment } from "./rust.mjs";
import { ROOT, run, runNodeTool, say } from "./shell.mjs";

/** Whether to trade the speed of the result for the speed of the build. */
export const IS_QUICK = process.argv.includes("--quick") || process.env.SHADERLIFT_QUICK === "1";

export const PACKAGE_ENTRY = path.join(ROOT, "web", "dist", "index.js");

/** Leaves the WebAssembly module in web/generated and the JavaScript in web/dist. */
export function buildPackage() {
  installNodePackages();
  const options = { env: wasmEnvironment(), isProgress: true };
  const profile = IS_QUICK ? "wasm-quick" : "wasm";
  // This may be another compiler than the native one, and two would undo each other's work.
  const folder = path.join("target", "wasm");
  const common = ["--locked", "--target-dir", folder];

  say(`Compiling the translator to WebAssembly (${IS_QUICK ? "unoptimised" : "optimised"})`);
  const build = ["--package", "shaderlift-wasm", "--target", WASM_TARGET, "--profile", profile];
  run("cargo", ["build", ...common, ...build], options);

  say("Writing its JavaScript bindings");
  const module = path.join(folder, WASM_TARGET, profile, "shaderlift_wasm.wasm");
  const bindgen = [module, path.join("web", "generated"), ...(IS_QUICK ? ["--keep-names"] : [])];
  const tool = ["--package", "shaderlift-bindgen", "--profile", "wasm-quick"];
  run("cargo", ["run", ...common, ...tool, "--", ...bindgen], options);

  say("Compiling the package's TypeScript");
  runNodeTool("typescript", "tsc", ["--project", "web"]);
}

/** Leaves a static site in www/dist. It needs the package. */
export function buildPage() {
  say("Building the page");
  runNodeTool("vite", "vite", ["build", "www", "--logLevel", "warn"]);
}

/** Builds the command-line tool, and returns its path. */
export function buildCli() {
  say(`Compiling the command-line tool (${IS_QUICK ? "unoptimised" : "optimised"})`);
  run("cargo", ["build", "--locked", ...(IS_QUICK ? [] : ["--release"])], { isProgress: true });
  const program = path.join(ROOT, "target", IS_QUICK ? "debug" : "release", "shaderlift");
  return fs.existsSync(`${program}.exe`) ? `${program}.exe` : program;
}

/** Builds the runner that evaluates captures as GLASM, and returns its path. */
export function buildGlasmRunner() {
  const example = ["--example", "run_glasm", ...(IS_QUICK ? [] : ["--release"])];
  run("cargo", ["build", "--locked", ...example], { isProgress: true });
  const program = path.join(
    ROOT,
    "target",
    IS_QUICK ? "debug" : "release",
    "examples",
    "run_glasm",
  );
  return fs.existsSync(`${program}.exe`) ? `${program}.exe` : program;
}
