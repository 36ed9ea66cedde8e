// Finds or installs a Rust that compiles to WebAssembly.
import fs from "node:fs";
import path from "node:path";
import { installFromConda, TOOLCHAIN } from "./install.mjs";
import { attempt, fail, findProgram, outputOf, say } from "./shell.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";

/** @param {string} rustc */
function hasWasmTarget(rustc) {
  const folder = outputOf(rustc, ["--print", "target-libdir", "--target", WASM_TARGET]);
  return folder !== undefined && fs.existsSync(folder);
}

/**
 * The variables under which `cargo` can build for WebAssembly.
 * @returns {NodeJS.ProcessEnv}
 */
export function wasmEnvironment() {
  if (hasWasmTarget("rustc")) return {};

  const folder = path.join(TOOLCHAIN, "rust");
  const programs = path.join(folder, "bin");
  // cargo takes rustc from the search path, wherever cargo itself is.
  const conda = { PATH: programs + path.delimiter + process.env.PATH };
  if (hasWasmTarget(path.join(programs, "rustc"))) return conda;

  if (findProgram("rustup")) {
    say(`Adding Rust's ${WASM_TARGET} target with rustup`);
    const isAdded = attempt("rustup", ["target", "add", WASM_TARGET], { isProgress: true });
    if (isAdded && hasWasmTarget("rustc")) return {};
  }
  const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`];
  if (installFromConda(folder, packages)) return conda;
  return fail(`Rust with the ${WASM_TARGET} target is needed. Install rustup or micromamba.`);
}
