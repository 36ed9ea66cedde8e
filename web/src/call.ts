// Checks a call's input and options, and puts them in the shape that the WebAssembly takes.
import { type ExportName, invoke, invokeSync } from "./modules.ts";
import type { Bytes, LinkedInput, Options } from "./types.ts";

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

export function request(input: Bytes, all: Options): [Uint8Array, string, Map<string, Uint8Array>] {
  if (typeof all !== "object" || all === null) throw new TypeError("options must be an object");
  const { fileName, files = {}, link = [], timings = false, ...options } = all;
  if (!Array.isArray(link)) throw new TypeError("`link` must be an array");
  const named = new Map<string, Uint8Array>();
  const add = (prefix: string, more: NonNullable<Options["files"]>): void => {
    for (const [name, file] of Object.entries(more)) {
      named.set(prefix + name, byteView(file, `the file \`${name}\``));
    }
  };
  add("", files);
  // A linked input and its files travel among the first one's, under names that no file has.
  const linkedNames = link.map((other: LinkedInput | undefined, index) => {
    named.set(`\0${index}/`, byteView(other?.bytes, `\`link[${index}].bytes\``));
    add(`\0${index}/`, other?.files ?? {});
    return other?.fileName ?? null;
  });
  const settings = JSON.stringify({ fileName, linkedNames, timings, options });
  return [byteView(input, "the input"), settings, named];
}

export function byteView(bytes: Bytes | undefined, what: string): Uint8Array {
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  if (ArrayBuffer.isView(bytes)) {
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }
  throw new TypeError(`${what} must be an ArrayBuffer or a typed array`);
}
