// `open` for a file in a folder, whose other files are read only if the file asks for them.
import { request } from "./call.ts";
import { type ExportName, invoke } from "./modules.ts";
import type { Bytes, Opened, Options } from "./types.ts";

/** Gives a file by its path from the opened file's folder, if there is one. It must not throw. */
export type ReadBeside = (name: string) => Uint8Array | undefined;

export function openBeside(input: Bytes, fileName: string, read: ReadBeside): Promise<Opened> {
  return callBeside("open", input, { fileName }, read);
}

export function isContainerBeside(
  input: Bytes,
  fileName: string,
  read: ReadBeside,
): Promise<boolean> {
  return callBeside("isContainer", input, { fileName }, read);
}

/** As `call`, with `read` in place of the option `files`. */
export async function callBeside<T>(
  name: ExportName,
  input: Bytes,
  options: Options,
  read: ReadBeside,
  ...more: unknown[]
): Promise<T> {
  const [bytes, settings, linked] = request(input, options);
  // The WebAssembly asks a map of files nothing but `get`.
  const get = (file: string): Uint8Array | undefined => linked.get(file) ?? read(file);
  return invoke(name, bytes, settings, { get }, ...more);
}
