// Checks a call's input and options, and puts them in the shape that the WebAssembly takes.
import { type ExportName, invoke, invokeSync } from "./modules.ts";
import type { Bytes, Options } from "./types.ts";

/** Calls an export that takes `(bytes, settings, files, ...more)`. */
export async function call<T>(
  name: ExportName,
  input: Bytes,
  options: Options,
  ...more: unknown[]
): Promise<T> {
  return invoke(name, ...request(input, options), ...more);
}

export function callSync<T>(name: ExportName, input: Bytes, options: Options): T {
  return invokeSync(name, ...request(input, options));
}

function request(input: Bytes, all: Options): [Uint8Array, string, Map<string, Uint8Array>] {
  if (typeof all !== "object" || all === null) throw new TypeError("options must be an object");
  const { fileName, files = {}, timings = false, ...options } = all;
  const named = new Map(
    Object.entries(files).map(([name, file]) => [name, byteView(file, `the file \`${name}\``)]),
  );
  return [byteView(input, "the input"), JSON.stringify({ fileName, timings, options }), named];
}

export function byteView(bytes: Bytes, what: string): Uint8Array {
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  if (ArrayBuffer.isView(bytes)) {
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }
  throw new TypeError(`${what} must be an ArrayBuffer or a typed array`);
}
