// Builds the npm package, the page and the command-line tool. Each step is incremental.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { installNodePackages } from "./install.mjs";
import { WASM_TARGET, wasmEnvironment } from "./rust.mjs";
import { ROOT, run, runNodeTool, say } from "./shell.mjs";

/** Whether to trade the speed of the result for the speed of the build. */
export const IS_QUICK = process.argv.includes("--quick") || process.env.SHADERLIFT_QUICK === "1";

export const PACKAGE_ENTRY = path.join(ROOT, "web", "dist", "index.js");

const GENERATED = path.join(ROOT, "web", "generated");
const TARGET = path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
/** This may be built by another compiler than the native one, and two would undo each other's work. */
const WASM_FOLDER = path.join(TARGET, "wasm");

/** The small modules have a budget of bytes. The full one has the translator optimised for speed. */
const FOR_SPEED = [
  "",
  "-amd",
  "-emit",
  "-input",
  "-ir",
  "-maxwell",
  "-passes",
  "-readable",
  "-resources",
  "-wasm",
].flatMap((name) => ["--config", `profile.wasm.package.shaderlift${name}.opt-level=3`]);

/** Leaves the WebAssembly modules in web/generated and the JavaScript in web/dist. */
export function buildPackage() {
  installNodePackages();
  // The modules share one output file, so cargo would link all three again each time.
  const stamp = path.join(WASM_FOLDER, "modules.sha256");
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, "utf8") !== modulesDigest()) {
    buildModule("full", IS_QUICK ? [] : FOR_SPEED);
    for (const isa of ["rdna2", "maxwell"]) {
      if (IS_QUICK) copyFullAs(isa);
      else buildModule(isa, ["--no-default-features", "--features", isa]);
    }
    fs.writeFileSync(stamp, modulesDigest());
  }

  say("Compiling the package's TypeScript");
  runNodeTool("typescript", "tsc", ["--project", "web"]);
}

/**
 * @param {string} name
 * @param {string[]} flags For cargo.
 */
function buildModule(name, flags) {
  const options = { env: wasmEnvironment(), isProgress: true };
  const profile = IS_QUICK ? "wasm-quick" : "wasm";
  const common = ["--locked", "--target-dir", WASM_FOLDER];

  say(`Compiling the ${name} module to WebAssembly (${IS_QUICK ? "unoptimised" : "optimised"})`);
  const build = ["--package", "shaderlift-wasm", "--target", WASM_TARGET, "--profile", profile];
  run("cargo", ["build", ...common, ...build, ...flags], options);

  const module = path.join(WASM_FOLDER, WASM_TARGET, profile, "shaderlift_wasm.wasm");
  const bindgen = [module, GENERATED, name, ...(IS_QUICK ? ["--keep-names"] : [])];
  const tool = ["--package", "shaderlift-bindgen", "--profile", "wasm-quick"];
  run("cargo", ["run", ...common, ...tool, "--", ...bindgen], options);
}

/** A hash of the modules, and of all that they are made from. */
function modulesDigest() {
  const hash = createHash("sha256").update(`${IS_QUICK}`);
  /** @param {string} name */
  const add = (name) => {
    const file = path.join(ROOT, name);
    const kind = fs.statSync(file, { throwIfNoEntry: false });
    if (kind?.isFile()) hash.update(name).update(fs.readFileSync(file));
    const inside = kind?.isDirectory() ? fs.readdirSync(file).toSorted() : [];
    for (const entry of inside) if (entry !== "tests") add(path.join(name, entry));
  };
  [".cargo", "Cargo.toml", "Cargo.lock", "crates", "web/wasm", "web/bindgen"].forEach(add);
  ["scripts/lib/artifacts.mjs", "web/generated"].forEach(add);
  return hash.digest("hex");
}

/**
 * A quick build makes one module, which stands in for all.
 * @param {string} name
 */
function copyFullAs(name) {
  for (const ending of [".js", ".d.ts", "_bg.wasm", "_bg.wasm.d.ts"]) {
    fs.copyFileSync(path.join(GENERATED, `full${ending}`), path.join(GENERATED, name + ending));
  }
}

/** Leaves a static site in www/dist. It needs the package. */
export function buildPage() {
  say("Building the page");
  runNodeTool("vite", "vite", ["build", "www", "--logLevel", "warn"]);
}

/** Builds the command-line tool as users get it, and returns its path. */
export function buildCli() {
  say(`Compiling the command-line tool (${IS_QUICK ? "unoptimised" : "optimised"})`);
  const build = ["build", "--locked", "--bin", "shaderlift"];
  run("cargo", [...build, ...(IS_QUICK ? [] : ["--release"])], { isProgress: true });
  return nativeProgram(IS_QUICK ? "debug" : "release", "shaderlift");
}

/**
 * Builds the command-line tool and the examples as the tests do, with checks for overflow and with
 * the IR verified after each pass. They are then in `nativeProgram("debug", ...)`.
 */
export function buildCheckedPrograms() {
  say("Compiling the native programs, with their checks on");
  run("cargo", ["test", "--locked", "--no-run", "--quiet"], { isProgress: true });
}

/** @param {string[]} names The profile's folder, and the way on from there. */
export function nativeProgram(...names) {
  return path.join(TARGET, ...names) + (process.platform === "win32" ? ".exe" : "");
}
