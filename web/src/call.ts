// Checks a call's arguments, passes them to the WebAssembly module, and unwraps its reply.
import { ShaderliftError } from "./error.ts";
import { withInstance } from "./instance.ts";
import type { Bytes, Diagnostic, Options } from "./types.ts";

type Export<T> = (bytes: Uint8Array, settings: string, files: Map<string, Uint8Array>) => Reply<T>;
type Reply<T> = { value: T } | { diagnostics: Diagnostic[] } | { badOption: string };

export async function call<T>(wasm: Export<T>, input: Bytes, all: Options): Promise<T> {
  if (typeof all !== "object" || all === null) throw new TypeError("options must be an object");
  const { fileName, files = {}, timings = false, ...options } = all;
  const bytes = byteView(input, "the input");
  const settings = JSON.stringify({ fileName, timings, options });
  const named = new Map(
    Object.entries(files).map(([name, file]) => [name, byteView(file, `the file \`${name}\``)]),
  );

  const reply = await withInstance(() => wasm(bytes, settings, named));
  if ("value" in reply) return reply.value;
  if ("badOption" in reply) throw new TypeError(`bad option: ${reply.badOption}`);
  throw new ShaderliftError(reply.diagnostics);
}

function byteView(bytes: Bytes, what: string): Uint8Array {
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  if (ArrayBuffer.isView(bytes)) {
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }
  throw new TypeError(`${what} must be an ArrayBuffer or a typed array`);
}
