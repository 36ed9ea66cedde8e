// Translates console shader dumps into SPIR-V and WGSL, in Node and in browsers.
import { call, callSync } from "./call.ts";
import type { Bytes, Format, Listing, Options, Translation } from "./types.ts";

export { ShaderliftError } from "./error.ts";
export { explain } from "./explain.ts";
export { initialize, type InitializeOptions } from "./initialize.ts";
export { isContainer, open, type OpenOptions } from "./open.ts";
export type * from "./origin.ts";
export type * from "./types.ts";

/**
 * Translates a dump, or a `capture.json` whose other files are in `options.files`.
 *
 * ```js
 * const { modules } = await translate(bytes, { to: "wgsl" });
 * console.log(modules[0].code);
 * ```
 *
 * @throws A `ShaderliftError` with every problem in the input, or a `TypeError` for a wrong call.
 */
export function translate<To extends Format = "spv">(
  input: Bytes,
  options: Options<To> = {},
): Promise<Translation<To>> {
  return call("translate", input, options);
}

/** `translate` without the promise. In a browser, `await initialize()` must come first. */
export function translateSync<To extends Format = "spv">(
  input: Bytes,
  options: Options<To> = {},
): Translation<To> {
  return callSync("translate", input, options);
}

/** Disassembles each shader of a dump or a capture, whether or not it can be translated. */
export function disassemble(input: Bytes, options: Options = {}): Promise<Listing[]> {
  return call("disassemble", input, options);
}
