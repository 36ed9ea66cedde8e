// Lists the shaders in containers, emulators' caches and archives.
import { call } from "./call.ts";
import type { Bytes, Opened, Options } from "./types.ts";

/** A file's name, and the files beside it. */
export type OpenOptions = Pick<Options, "fileName" | "files">;

/**
 * Lists the shaders in any file. Damage does not stop the rest: the result says what was left out.
 *
 * ```js
 * const { entries } = await open(bytes, { fileName: "vulkan.bin" });
 * for (const { name, bytes } of entries) console.log(name, await translate(bytes, { to: "wgsl" }));
 * ```
 */
export function open(input: Bytes, options: OpenOptions = {}): Promise<Opened> {
  return call("open", input, options);
}

/** Whether a file may hold many shaders, or is a part of one that may. It loads no reader. */
export function isContainer(input: Bytes, options: OpenOptions = {}): Promise<boolean> {
  return call("isContainer", input, options);
}
