// The WebAssembly modules, and the choice between them. A small module for each instruction set
// translates dumps and captures to SPIR-V and WGSL. The full one does everything, and faster. It is
// loaded when a call needs it, or in Node from the start.
import * as fullExports from "../generated/full.js";
import * as maxwellExports from "../generated/maxwell.js";
import * as rdna2Exports from "../generated/rdna2.js";
import { ShaderliftError } from "./error.ts";
import { type Glue, Instance, READS_FILES } from "./instance.ts";
import { likelyIsa } from "./likely-isa.ts";
import type { Diagnostic } from "./types.ts";

/** The name of a function that the full module exports. */
export type ExportName = Exclude<keyof typeof fullExports, keyof Glue>;

type Reply<T> = { value: T } | { diagnostics: Diagnostic[] } | { badOption: string };

export const full = new Instance(
  fullExports,
  () => new URL("../generated/full_bg.wasm", import.meta.url),
);
export const small = {
  rdna2: new Instance(rdna2Exports, () => new URL("../generated/rdna2_bg.wasm", import.meta.url)),
  maxwell: new Instance(
    maxwellExports,
    () => new URL("../generated/maxwell_bg.wasm", import.meta.url),
  ),
};

/** Calls a function of the WebAssembly, in the smallest module that can answer. */
export async function invoke<T>(name: ExportName, ...parameters: unknown[]): Promise<T> {
  const first = smallModuleFor(name, parameters);
  if (first) {
    await first.load();
    const reply = ask<T>(first, name, parameters);
    if (!needsFull(reply)) return unwrap(reply);
  }
  await full.load();
  return unwrap(ask<T>(full, name, parameters));
}

/** The same, with the modules that are loaded or that Node can load on the spot. */
export function invokeSync<T>(name: ExportName, ...parameters: unknown[]): T {
  const first = smallModuleFor(name, parameters);
  if (first) {
    if (!first.loadNow()) throw new Error("a synchronous call needs `await initialize()` first");
    const reply = ask<T>(first, name, parameters);
    if (!needsFull(reply)) return unwrap(reply);
  }
  if (!full.loadNow()) {
    throw new Error("this synchronous call needs `await initialize({ full: true })` first");
  }
  return unwrap(ask<T>(full, name, parameters));
}

/** Every function of a small module takes the input first. */
function smallModuleFor(name: ExportName, [input]: unknown[]): Instance<Glue> | undefined {
  if (full.isLoaded || full.isLocated || !(input instanceof Uint8Array)) return undefined;
  const instance = small[likelyIsa(input)];
  return name in instance.exports && (instance.isLoaded || !READS_FILES) ? instance : undefined;
}

function ask<T>(instance: Instance<Glue>, name: ExportName, parameters: unknown[]): Reply<T> {
  const work = Reflect.get(instance.exports, name) as (...parameters: unknown[]) => Reply<T>;
  return instance.guard(() => work(...parameters));
}

function needsFull(reply: Reply<unknown>): boolean {
  return "diagnostics" in reply && reply.diagnostics.some(({ code }) => code === "feature-missing");
}

function unwrap<T>(reply: Reply<T>): T {
  if ("value" in reply) return reply.value;
  if ("badOption" in reply) throw new TypeError(`bad option: ${reply.badOption}`);
  throw new ShaderliftError(reply.diagnostics);
}
