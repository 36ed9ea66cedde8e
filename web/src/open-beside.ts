// `open` for a file in a folder, whose other files are read only if the file asks for them.
import { request } from "./call.ts";
import { invoke } from "./modules.ts";
import type { Bytes, Opened } from "./types.ts";

/** Gives a file by its path from the opened file's folder, if there is one. It must not throw. */
export type ReadBeside = (name: string) => Uint8Array | undefined;

export function openBeside(input: Bytes, fileName: string, read: ReadBeside): Promise<Opened> {
  return callBeside("open", input, fileName, read);
}

export function isContainerBeside(
  input: Bytes,
  fileName: string,
  read: ReadBeside,
): Promise<boolean> {
  return callBeside("isContainer", input, fileName, read);
}

async function callBeside<T>(
  name: "open" | "isContainer",
  input: Bytes,
  fileName: string,
  read: ReadBeside,
): Promise<T> {
  const [bytes, settings, files] = request(input, { fileName });
  // The WebAssembly asks a map of files nothing but `get`.
  return invoke(name, bytes, settings, Object.assign(files, { get: read }));
}
