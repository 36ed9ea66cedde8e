// Loads the WebAssembly module on first use, and replaces its instance after a trap.
import initialize, { __wbg_reset_state, takePanicMessage } from "../generated/shaderlift.js";
import { ShaderliftError } from "./error.ts";

interface NodeProcess {
  getBuiltinModule(name: "node:fs/promises"): { readFile(url: URL): Promise<BufferSource> };
}

let loading: Promise<unknown> | undefined;

/** Runs `work` on a sound instance. Anything that it throws is taken for a trap. */
export async function withInstance<T>(work: () => T): Promise<T> {
  loading ??= initialize({ module_or_path: moduleSource() }).catch((error: unknown) => {
    // The network may be back by the next call.
    loading = undefined;
    throw error;
  });
  await loading;
  try {
    return work();
  } catch (trap) {
    const reason = panicMessage() ?? String(trap);
    // A trap unwinds nothing, so the old instance's stack and heap cannot be trusted.
    __wbg_reset_state();
    throw internalError(reason, trap);
  }
}

function moduleSource(): URL | Promise<BufferSource> {
  const url = new URL("../generated/shaderlift_bg.wasm", import.meta.url);
  const node = (globalThis as { process?: NodeProcess }).process;
  // Node cannot fetch a file. Unlike an import, this way to its modules is invisible to bundlers.
  return url.protocol === "file:" && node
    ? node.getBuiltinModule("node:fs/promises").readFile(url)
    : url;
}

function panicMessage(): string | undefined {
  try {
    return takePanicMessage();
  } catch {
    // The instance may be too broken to answer.
    return undefined;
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
