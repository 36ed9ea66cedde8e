// Loads the WebAssembly ahead of the first call.
import { READS_FILES, type WasmSource } from "./instance.ts";
import { full, small } from "./modules.ts";

/** Where the WebAssembly is, and how much of it to load. */
export interface InitializeOptions {
  /**
   * The file `shaderlift/full.wasm`, to use in place of those beside the package's scripts: its
   * path, `URL`, `Response`, bytes or `WebAssembly.Module`. Naming those types would need the DOM's.
   */
  wasm?: string | object;
  /** Loads all that any call can need, and not only what SPIR-V and WGSL take. */
  full?: boolean;
}

/**
 * Loads the WebAssembly. Only synchronous calls need this, or a file kept in an unusual place.
 *
 * @throws A `TypeError` for an unknown option.
 */
export async function initialize(options: InitializeOptions = {}): Promise<void> {
  const { wasm, full: wantsFull = false, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) throw new TypeError(`bad option: unknown field \`${unknown}\``);
  if (wasm !== undefined) full.locate(wasm as WasmSource);
  const wanted = wantsFull || full.isLocated || READS_FILES ? [full] : Object.values(small);
  await Promise.all(wanted.map((instance) => instance.load()));
}
