// One WebAssembly module: loaded on first use, and given a new instance after a trap.
import { ShaderliftError } from "./error.ts";

/** A `.wasm` file: its address, its response, its bytes, or the compiled module. */
export type WasmSource =
  string | URL | Response | ArrayBuffer | ArrayBufferView | WebAssembly.Module;

/** What wasm-bindgen's script for a module exports, beside the translator's own functions. */
export interface Glue {
  default(options: { module_or_path: unknown }): Promise<unknown>;
  initSync(options: { module: BufferSource }): unknown;
  __wbg_reset_state(): void;
  takePanicMessage(): string | undefined;
}

interface NodeFiles {
  readFileSync(path: URL | string): BufferSource;
}

// Unlike an import, this way to Node's modules is invisible to bundlers.
const node = (globalThis as { process?: { getBuiltinModule?(name: "node:fs"): NodeFiles } })
  .process;
const nodeFiles = node?.getBuiltinModule?.("node:fs");

/** Whether modules come from the disk, so that their size hardly matters. */
export const READS_FILES = nodeFiles !== undefined;

export class Instance<Exports extends Glue> {
  readonly exports: Exports;
  isLoaded = false;
  #source: WasmSource | (() => URL);
  #loading: Promise<void> | undefined;

  /** `locate` is called only if needed, since some bundles have no `import.meta.url`. */
  constructor(exports: Exports, locate: () => URL) {
    this.exports = exports;
    this.#source = locate;
  }

  /** Whether the caller has said where the module is. */
  get isLocated(): boolean {
    return typeof this.#source !== "function";
  }

  /** Says where the module is. Once it is loaded, that changes nothing. */
  locate(source: WasmSource): void {
    this.#source = source;
  }

  load(): Promise<void> {
    this.#loading ??= this.#instantiate().catch((error: unknown) => {
      // The network may be back by the next call.
      this.#loading = undefined;
      throw error;
    });
    return this.#loading;
  }

  /** Loads the module without waiting, which only Node can. Tells whether it is loaded. */
  loadNow(): boolean {
    const bytes = this.isLoaded || this.#loading ? undefined : this.#readFile();
    if (bytes) {
      this.exports.initSync({ module: bytes });
      this.isLoaded = true;
    }
    return this.isLoaded;
  }

  /** Runs `work` on a sound instance. Anything that it throws is taken for a trap. */
  guard<T>(work: () => T): T {
    try {
      return work();
    } catch (trap) {
      const reason = this.#panicMessage() ?? String(trap);
      // A trap unwinds nothing, so the old instance's stack and heap cannot be trusted.
      this.exports.__wbg_reset_state();
      throw internalError(reason, trap);
    }
  }

  async #instantiate(): Promise<void> {
    if (this.isLoaded) return;
    await this.exports.default({ module_or_path: this.#readFile() ?? this.#resolve() });
    this.isLoaded = true;
  }

  #resolve(): WasmSource {
    return typeof this.#source === "function" ? this.#source() : this.#source;
  }

  /** Node cannot fetch a file. */
  #readFile(): BufferSource | undefined {
    const source = this.#resolve();
    if (typeof source !== "string" && !(source instanceof URL)) return undefined;
    const address = String(source);
    if (address.startsWith("file:")) return nodeFiles?.readFileSync(new URL(address));
    const isPath = !/^[a-z]{2,}:/i.test(address) && !("location" in globalThis);
    return isPath ? nodeFiles?.readFileSync(address) : undefined;
  }

  #panicMessage(): string | undefined {
    try {
      return this.exports.takePanicMessage();
    } catch {
      // The instance may be too broken to answer.
      return undefined;
    }
  }
}

function internalError(reason: string, cause: unknown): ShaderliftError {
  const place = { stage: null, offset: null, instruction: null };
  const message = `the translator crashed: ${reason}`;
  const help = "this is a bug in shaderlift; please report it";
  return new ShaderliftError([{ severity: "error", code: "internal", message, ...place, help }], {
    cause,
  });
}
